//! The value that belongs to an n-gram.

use std::ops::AddAssign;

/// How often an n-gram occurs, and in how many documents. Tallies of the same n-gram add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How often the n-gram occurs.
    pub count: u64,
    /// How many of those occurrences are not the first in their document. It is always 0 unless document
    /// frequencies were counted. Use [`Tally::documents`] for the number of documents.
    pub repeats: u64,
}

impl Tally {
    /// The tally of an n-gram that does not occur.
    pub const ZERO: Self = Self::of(0);

    /// Another name for [`Tally::ZERO`], which programs may still use.
    #[doc(hidden)]
    pub const SILENT: Self = Self::ZERO;

    /// A count with no repeats.
    #[inline(always)]
    pub const fn of(count: u64) -> Self {
        Self { count, repeats: 0 }
    }

    /// How many documents contain the n-gram, if document frequencies were counted.
    #[inline(always)]
    pub const fn documents(self) -> u64 {
        self.count.saturating_sub(self.repeats)
    }
}

impl AddAssign for Tally {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        // `u64::MAX` marks an overflow. The writer of a result reports it as an error.
        self.count = self.count.saturating_add(other.count);
        self.repeats = self.repeats.saturating_add(other.repeats);
    }
}
