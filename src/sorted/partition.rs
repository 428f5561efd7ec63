//! Which partition a key belongs to. This is part of the stored format.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

/// The most partitions of one job.
pub const MAX_PARTITIONS: usize = 4096;

/// The number of a partition, and of the part that is written for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Partition(pub usize);

/// The top half of a word's XXH3-64.
#[derive(Clone, Copy, Debug)]
pub struct WordHash(pub u32);

impl WordHash {
    /// Stands for the second word of a key that has only one.
    pub const NONE: Self = Self(0);

    /// Hashes a word.
    #[inline]
    pub fn of(word: &[u8]) -> Self {
        Self((XxHash3_64::oneshot(word) >> 32) as u32)
    }
}

impl Partition {
    /// The partition of the keys that start with these two words. A key and its extensions stay
    /// together, and yet no partition gets all that starts with "the".
    #[inline(always)]
    pub fn of(first: WordHash, second: WordHash, partitions: usize) -> Self {
        let pair = (first.0 as usize) << 32 | second.0 as usize;
        Self(((pair.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) * partitions) >> 32)
    }
}
