//! The record of a run, and the trait of whatever takes records in.

use std::ops::AddAssign;

use wide::u8x16;

use super::{Tray, WordEnds};
use crate::base::Result;

/// The most words in a key.
pub const MAX_DEPTH: usize = 2047;

/// The most bytes in a word.
pub const MAX_WORD_BYTES: usize = 1 << 20;

/// What is known of a key. Tallies of the same key add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How often the key occurs.
    pub count: u64,
    /// How many of those occurrences are not the first in their document. It is 0 wherever
    /// documents are not followed, and nearly everywhere else, so it is seldom stored.
    pub repeats: u64,
}

impl Tally {
    /// The tally of a record that only leads to longer keys.
    pub const SILENT: Self = Self::of(0);

    /// The tally of a key that does not occur.
    pub const ZERO: Self = Self::of(0);

    /// A count with no repeats.
    #[inline(always)]
    pub const fn of(count: u64) -> Self {
        Self { count, repeats: 0 }
    }

    /// How many documents hold the key.
    #[inline(always)]
    pub const fn documents(self) -> u64 {
        self.count.saturating_sub(self.repeats)
    }
}

impl AddAssign for Tally {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        // The largest count stands for an overflow, which whoever writes a result refuses.
        self.count = self.count.saturating_add(other.count);
        self.repeats = self.repeats.saturating_add(other.repeats);
    }
}

/// A word or any other bytes, lent with whatever follows it in memory so that it can be moved as one 16-byte block.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    from_start: &'a [u8],
    len: usize,
}

impl<'a> Word<'a> {
    /// The size of the block in which a short word is moved.
    pub const BLOCK: usize = 16;

    /// The first `len` bytes of `from_start`.
    #[inline(always)]
    pub fn within(from_start: &'a [u8], len: usize) -> Self {
        Self { from_start, len }
    }

    /// The word's bytes.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.from_start[..self.len]
    }

    #[inline(always)]
    pub(super) fn padded(self) -> &'a [u8] {
        self.from_start
    }

    /// The number of bytes in the word.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.len
    }

    /// A block that starts with the word, if the word is short enough and can be read as one.
    #[inline(always)]
    pub fn block(self) -> Option<&'a [u8; Word::BLOCK]> {
        self.any_block().filter(|_| self.len <= Self::BLOCK)
    }

    #[inline(always)]
    pub(super) fn any_block<const BYTES: usize>(self) -> Option<&'a [u8; BYTES]> {
        self.from_start.first_chunk()
    }

    /// Copies the word to the start of `room`, as a block of so many bytes if it can.
    #[inline(always)]
    pub fn copy_to<const BYTES: usize>(self, room: &mut [u8]) {
        match (self.any_block::<BYTES>(), room.first_chunk_mut()) {
            (Some(block), Some(room)) if self.len <= BYTES => *room = *block,
            _ => copy_exactly(self.bytes(), room),
        }
    }

    /// The first `size` bytes.
    #[inline(always)]
    pub fn before(self, size: usize) -> Self {
        Self::within(self.from_start, size)
    }

    /// All but the first `size` bytes.
    #[inline(always)]
    pub fn after(self, size: usize) -> Self {
        Self::within(&self.from_start[size..], self.len - size)
    }

    /// The first 16 bytes as two numbers, filled up with zeros. Where those of two words differ, they
    /// compare as the words do.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the number is cut into its halves")]
    pub fn sort_prefix(self) -> [u64; 2] {
        let block = self.any_block().copied().unwrap_or_else(|| {
            let mut block = [0; Self::BLOCK];
            block[..self.from_start.len()].copy_from_slice(self.from_start);
            block
        });
        let beyond_end = u128::MAX.unbounded_shr(8 * self.len.min(Self::BLOCK) as u32);
        let prefix = u128::from_be_bytes(block) & !beyond_end;
        [(prefix >> 64) as u64, prefix as u64]
    }

    /// Where `byte` first is.
    #[inline(always)]
    pub fn find(self, byte: u8) -> Option<usize> {
        match self.any_block().map(|&block| u8x16::from_array(block).simd_eq(u8x16::splat(byte)).to_bitmask()) {
            Some(found) if found != 0 || self.len <= Self::BLOCK => {
                Some(found.trailing_zeros() as usize).filter(|&at| at < self.len)
            }
            _ => memchr::memchr(byte, self.bytes()),
        }
    }
}

/// Out of line, or the compiler would make one call of both ways to copy.
#[inline(never)]
fn copy_exactly(bytes: &[u8], room: &mut [u8]) {
    room[..bytes.len()].copy_from_slice(bytes);
}

impl<'a> From<&'a [u8]> for Word<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::within(bytes, bytes.len())
    }
}

/// Takes in the records of a run, in order.
pub trait Sink {
    /// Takes the key made of the first `depth - 1` words of the key before, and `word`.
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()>;

    /// The same, for a word that is known to hold no space.
    #[inline(always)]
    fn push_word(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        self.push(depth, word, tally)
    }

    /// Takes a key for each word of a chain: the first at `depth`, and each other one deeper.
    #[inline(always)]
    fn push_chain(&mut self, depth: usize, chain: Word<'_>, tally: Tally) -> Result<()> {
        let mut start = 0;
        for (end, depth) in WordEnds::of(chain).zip(depth..) {
            self.push(depth, chain.before(end).after(std::mem::replace(&mut start, end + 1)), tally)?;
        }
        Ok(())
    }

    /// A merge may leave out each record with a count from 1 to this. That is safe only where counts fall
    /// as keys grow, so that the extensions of such a record go with it.
    fn negligible(&self) -> u64 {
        0
    }

    /// Takes all records of a tray.
    fn push_tray(&mut self, tray: &Tray) -> Result<()> {
        let mut at = 0;
        while at < tray.records().len() {
            at = tray.give(at, self)?;
        }
        Ok(())
    }
}

impl<F: FnMut(usize, Word<'_>, Tally) -> Result<()>> Sink for F {
    #[inline(always)]
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        self(depth, word, tally)
    }
}
