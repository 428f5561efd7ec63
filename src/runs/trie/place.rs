//! Where the head of a run stands in a merge.
//!
//! The parent of each run's head is a prefix of the key that was merged last. So of two heads the
//! deeper comes first, and at one depth the words decide: a head's place is a function of its own
//! word, and fits in two integers.

use crate::runs::MOST_RUNS;

const PREFIX_BYTES: usize = 12;

/// From the top: 16 bits of depth (inverted), the first 12 bytes of the word, 5 bits of its length
/// (`LONG` for any more), 10 bits that number the cursor, and `RIVALLED`.
#[derive(Clone, Copy)]
pub struct Place {
    pub high: u64,
    pub low: u64,
}

/// Of the heads that this one has beaten, one has the same `high`, and so may have the same word.
pub const RIVALLED: u64 = 1;
const LENGTH_SHIFT: u32 = 11;
pub const LONG: u64 = 16 << LENGTH_SHIFT;

/// For each length: the bits of a block that belong to the word's prefix, and the length's own.
const BY_LENGTH: [[u64; 4]; 17] = {
    let mut table = [[0; _]; _];
    let mut len = 0;
    while len < table.len() {
        let (bytes, code) = if len > PREFIX_BYTES { (PREFIX_BYTES, LONG) } else { (len, (len as u64) << LENGTH_SHIFT) };
        let mask = !(u128::MAX >> (8 * bytes)) >> 16;
        table[len] = [(mask >> 64) as u64, (mask << 64 >> 64) as u64, code, 0];
        len += 1;
    }
    table
};

impl Place {
    /// It has the depth 0, like a run that has ended.
    pub const NONE: Self = Self { high: u64::MAX << 48, low: 0 };

    /// The place of a word that starts at the third byte of `block`. Any `size` over 16 is given as 16.
    #[inline(always)]
    pub fn new(depth: usize, block: &[u8; 16], size: usize) -> Self {
        let ([high_mask, low_mask, length, _], (halves, _)) = (BY_LENGTH[size], block.as_chunks());
        let [high, low] = [u64::from_be_bytes(halves[0]), u64::from_be_bytes(halves[1])];
        Self { high: high & high_mask | (!depth as u64) << 48, low: low & low_mask | length }
    }

    #[inline(always)]
    pub fn of_cursor(self, number: usize) -> Self {
        Self { low: self.low | (number as u64) << 1, ..self }
    }

    #[inline(always)]
    pub fn cursor(self) -> usize {
        (self.low >> 1 & (MOST_RUNS as u64 - 1)) as usize
    }

    /// What `low` tells of the word.
    #[inline(always)]
    pub fn tail(self) -> u64 {
        self.low >> LENGTH_SHIFT
    }

    /// The size of the word, unless it is long.
    #[inline(always)]
    pub fn word_size(self) -> Option<usize> {
        (self.low & LONG == 0).then_some((self.tail() & 15) as usize)
    }

    /// Whether two heads agree as far as their places tell.
    #[inline(always)]
    pub fn ties_with(self, other: Self) -> bool {
        (self.high ^ other.high) | (self.tail() ^ other.tail()) == 0
    }
}
