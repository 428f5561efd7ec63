//! The number by which a merge orders the current words of its runs.
//!
//! Of two current words, the deeper one comes first. At the same depth, they come in byte order. (`tournament.rs`
//! says why.) So the order depends only on the depth and on the word itself, and nearly always fits in 128 bits.

use crate::runs::MOST_RUNS;

const PREFIX_BYTES: usize = 12;

/// The key that comes first is the smaller number. From the highest bit:
///
/// | Bits | Content |
/// |---|---|
/// | 16 | The depth, inverted. |
/// | 96 | The first 12 bytes of the word, filled up with zeros. |
/// | 5 | The size of the word, or [`LONG`] if it is over 12. |
/// | 10 | The number of the cursor. |
/// | 1 | [`MAY_TIE`]. |
#[derive(Clone, Copy)]
pub struct MergeKey {
    pub high: u64,
    pub low: u64,
}

/// Set on a key that has won against a key with the same `high`. Another run may then have the same word.
pub const MAY_TIE: u64 = 1;
const LENGTH_SHIFT: u32 = 11;
/// Set if the key holds only the start of its word. Two such keys may need a comparison of the whole words.
pub const LONG: u64 = 16 << LENGTH_SHIFT;

/// For each size of a word: the masks of its bytes in `high` and in `low`, and the bits of the size. The fourth
/// number is unused, and makes the size of a row a power of two.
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

impl MergeKey {
    /// The key of a run that has ended. It has the depth 0, and so comes after all others.
    pub const NONE: Self = Self { high: u64::MAX << 48, low: 0 };

    /// The word starts this many bytes into the array that [`MergeKey::new`] takes. The depth replaces those bytes.
    pub const WORD_OFFSET: usize = 2;

    /// The key of the word that starts at `bytes[WORD_OFFSET]`. A `size` over 16 must be given as 16.
    #[inline(always)]
    pub fn new(depth: usize, bytes: &[u8; 16], size: usize) -> Self {
        let ([high_mask, low_mask, length, _], (halves, _)) = (BY_LENGTH[size], bytes.as_chunks());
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

    /// The bits of `low` that describe the word.
    #[inline(always)]
    pub fn tail(self) -> u64 {
        self.low >> LENGTH_SHIFT
    }

    /// The size of the word, unless it is long.
    #[inline(always)]
    pub fn word_size(self) -> Option<usize> {
        (self.low & LONG == 0).then_some((self.tail() & 15) as usize)
    }

    /// Whether two keys have the same depth and word. If they are [`LONG`], only the starts of the words are compared.
    #[inline(always)]
    pub fn ties_with(self, other: Self) -> bool {
        (self.high ^ other.high) | (self.tail() ^ other.tail()) == 0
    }
}
