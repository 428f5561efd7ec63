//! Which partition a key belongs to. This is part of the stored format.

use twox_hash::XxHash3_64;

use crate::runs::Partition;

/// The high 32 bits of a word's XXH3-64. The lowest of them is replaced by [`WordHash::may_be_common`].
#[derive(Clone, Copy, Debug)]
pub struct WordHash(pub u32);

impl WordHash {
    /// Stands for the second word of a key that has only one.
    pub const NONE: Self = Self(0);

    /// Hashes a word.
    #[inline]
    pub fn of(word: &[u8]) -> Self {
        const SHORT_CHARACTERS: usize = 4;
        let is_short = word.iter().filter(|&&byte| byte & 0xC0 != 0x80).nth(SHORT_CHARACTERS).is_none();
        let may_be_common = is_short || word.iter().any(u8::is_ascii_punctuation);
        Self((XxHash3_64::oneshot(word) >> 32) as u32 & !1 | u32::from(may_be_common))
    }

    /// Whether the word is short like `the`, or has punctuation like `<unk>`.
    #[inline(always)]
    pub fn may_be_common(self) -> bool {
        self.0 & 1 != 0
    }
}

/// The partition of the n-grams that start with these two words.
///
/// The second word is used only if the first may be very common. So the n-grams that start with "the" are spread
/// over all partitions, while those that start with "harbour" are all in one.
#[inline(always)]
pub fn partition_of(first: WordHash, second: WordHash, partitions: usize) -> Partition {
    let pair = u64::from(first.0) << 32 | u64::from(second.0 * u32::from(first.may_be_common()));
    Partition::of_hash(pair.wrapping_mul(0x9E37_79B9_7F4A_7C15), partitions)
}
