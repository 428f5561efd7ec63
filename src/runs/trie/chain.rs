//! Chains: words with one space between them, each of which extends the key by one at the same
//! tally. Most n-grams occur once, so most of a run is chains, and a chain moves in one step.

use wide::u8x16;

use super::Word;

/// The most bytes in a chain of more than one word.
pub const MAX_CHAIN_BYTES: usize = 254;

/// A chain of up to this many bytes is moved and searched as one block.
pub const WIDE: usize = 48;

/// A bit for each space in a block.
#[inline(always)]
pub(super) fn spaces<const BYTES: usize>(block: &[u8; BYTES]) -> u64 {
    let bits = |lanes: &[u8; 16]| u64::from(u8x16::from_array(*lanes).simd_eq(u8x16::splat(b' ')).to_bitmask());
    block.as_chunks().0.iter().rev().fold(0, |found, lanes| found << 16 | bits(lanes))
}

/// Where each word of a chain ends.
pub struct WordEnds<'a> {
    chain: Word<'a>,
    /// The ends that are still to come in the block that starts at `base`.
    base: usize,
    bits: u64,
}

impl<'a> WordEnds<'a> {
    /// The ends in `chain`.
    #[inline(always)]
    pub fn of(chain: Word<'a>) -> Self {
        Self { chain, base: 0, bits: ends_in_block(chain) }
    }

    /// Where the first word ends, and how many words there are.
    #[inline(always)]
    pub fn first_and_count(mut self) -> (usize, usize) {
        let first = self.next().expect("a chain has a word");
        let later =
            (self.base + WIDE..self.chain.size() + 1).step_by(WIDE).map(|base| ends_in_block(self.chain.after(base)));
        (first, 1 + later.chain([self.bits]).map(|bits| bits.count_ones() as usize).sum::<usize>())
    }
}

#[inline(always)]
fn ends_in_block(rest: Word<'_>) -> u64 {
    rest.first_chunk().map_or_else(|| ends_with_no_padding(rest.bytes()), |block| ends_in(block, rest.size()))
}

/// A bit for each word that ends in `block`, which is the start of a chain of `size` bytes.
#[inline(always)]
pub fn ends_in(block: &[u8; WIDE], size: usize) -> u64 {
    let found = spaces(block);
    if size < WIDE { found & ((1 << size) - 1) | 1 << size } else { found }
}

#[cold]
fn ends_with_no_padding(bytes: &[u8]) -> u64 {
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
            self.bits = ends_in_block(self.chain.after(self.base));
        }
        let end = self.base + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(end)
    }
}
