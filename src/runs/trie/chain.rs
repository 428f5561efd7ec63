//! Finds the words of a chain, which has one space between each two of them.

use wide::u8x16;

use crate::base::PaddedBytes;

/// A chain of up to this many bytes is copied and searched with three vector registers, and no loop.
pub const WIDE: usize = 48;

/// Bit `i` is set if `bytes[i]` is a space.
#[inline(always)]
pub(super) fn spaces<const BYTES: usize>(bytes: &[u8; BYTES]) -> u64 {
    let bits = |chunk: &[u8; 16]| u64::from(u8x16::from_array(*chunk).simd_eq(u8x16::splat(b' ')).to_bitmask());
    bytes.as_chunks().0.iter().rev().fold(0, |found, chunk| found << 16 | bits(chunk))
}

/// An iterator over the positions where the words of a chain end: 2 and 6 for `or not`.
pub struct WordEnds<'a> {
    chain: PaddedBytes<'a>,
    /// Each set bit `i` stands for an end at `base + i` that has not been returned yet.
    base: usize,
    bits: u64,
}

impl<'a> WordEnds<'a> {
    #[inline(always)]
    pub fn of(chain: PaddedBytes<'a>) -> Self {
        Self { chain, base: 0, bits: first_end_bits(chain) }
    }

    /// The one end of a word that is not a chain, and so may contain spaces.
    #[inline(always)]
    pub fn of_one_word(word: PaddedBytes<'a>) -> Self {
        Self { chain: word, base: word.size(), bits: 1 }
    }

    /// Where the first word ends, and how many words there are.
    #[inline(always)]
    pub fn first_and_count(mut self) -> (usize, usize) {
        let first = self.next().expect("a chain has a word");
        let mut count = 1 + self.bits.count_ones() as usize;
        while self.base + WIDE <= self.chain.size() {
            self.base += WIDE;
            count += first_end_bits(self.chain.after(self.base)).count_ones() as usize;
        }
        (first, count)
    }
}

#[inline(always)]
fn first_end_bits(rest: PaddedBytes<'_>) -> u64 {
    rest.first_chunk().map_or_else(|| unpadded_end_bits(rest.bytes()), |chunk| word_end_bits(chunk, rest.size()))
}

/// Bit `i` is set if a word ends at `start[i]`. `start` is the beginning of a padded chain of `size` bytes.
#[inline(always)]
pub fn word_end_bits(start: &[u8; WIDE], size: usize) -> u64 {
    let found = spaces(start);
    if size < WIDE { found & ((1 << size) - 1) | 1 << size } else { found }
}

#[cold]
fn unpadded_end_bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(1, |found, &byte| found << 1 | u64::from(byte == b' '))
}

impl Iterator for WordEnds<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.base += WIDE;
            if self.base > self.chain.size() {
                return None;
            }
            self.bits = first_end_bits(self.chain.after(self.base));
        }
        let end = self.base + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(end)
    }
}
