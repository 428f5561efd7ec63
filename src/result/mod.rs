//! The stored formats of n-gram counts, read and written.

mod options;
mod partitioner;
pub mod read;
pub mod statistics;
pub mod write;

pub use options::{CountOptions, Format, Orders, Scope};
pub use partitioner::{WordHash, partition_of};

/// An index keeps at most this many bytes of the first n-gram of each block.
pub const INDEX_KEY_BYTES: usize = 256;

/// What an index keeps of an n-gram.
fn index_key(ngram: &[u8]) -> &[u8] {
    &ngram[..ngram.len().min(INDEX_KEY_BYTES)]
}
