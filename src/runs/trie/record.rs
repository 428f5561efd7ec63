//! The record of a run, and the trait of whatever takes records in.

use std::ops::AddAssign;

use super::{Tray, Word, WordEnds};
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
