//! Runs of keys with values, both of which are any bytes. They serve every stage that is not a count of n-grams.
//!
//! A run has its keys in byte order, each once and followed by its values, also in byte order. Equal values of one
//! key combine into one value with the number of times that it occurs.

mod encoding;
mod merge;

pub use encoding::{MAX_ITEM_BYTES, PairEncoder};
pub use merge::{PairMerger, Pairs};

/// The first 8 bytes of a key or a value, padded with zeros. Where these differ, they compare as the whole does.
#[inline]
pub fn sort_prefix(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&first) => u64::from_be_bytes(first),
        None => bytes.iter().zip((0..8).rev()).fold(0, |prefix, (&byte, at)| prefix | u64::from(byte) << (8 * at)),
    }
}

#[cfg(test)]
mod tests;
