//! A *stem* is the first five words at a position of a batch, packed into one integer that sorts as the words do.
//!
//! # Codes
//!
//! The first bits of a stem are a poor key for a radix sort: a few words, such as "the", start a large share of all
//! stems. So each stem also has a *code*, which is the arithmetic code of its words. Codes are in the same order as
//! the words, but are spread evenly.
//!
//! Each word gets a range of the numbers from 0 to 1, as wide as its share of the tokens. In "to be or not to be" and
//! its end, 7 tokens, "be" has the range from 0 to 2/7, and "to" the range from 4/7 to 6/7. The next word chooses a
//! range inside that of the first, and so on: the codes of "to be ..." lie between 4/7 and 4/7 + 2/7 * 2/7.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::text::{BatchCapacity, END};

/// How many words a stem holds.
pub const WORDS: usize = 5;
pub const WORD_BITS: u32 = 20;
/// The size of the code in a stem, and of a position.
pub const CODE_BITS: u32 = 24;

const _: () = assert!(BatchCapacity::MOST_STRINGS + 2 * BatchCapacity::SLACK < 1 << WORD_BITS);
const _: () = assert!(BatchCapacity::MOST_TOKENS + 2 * BatchCapacity::SLACK < 1 << CODE_BITS);

/// For each number of words, the mask of the bits that hold them.
const FIRST: [u128; WORDS + 1] = {
    let (mut masks, mut words) = ([0; _], 1);
    while words <= WORDS {
        masks[words] = masks[words - 1] >> WORD_BITS | u128::MAX << (u128::BITS - WORD_BITS);
        words += 1;
    }
    masks
};

/// From the highest bit: the numbers of five words, with [`END`] for each that is beyond the end of the sentence or
/// beyond the highest order. The lowest bits hold the code.
///
/// For orders over five and for document frequencies, the kernel must know where a stem came from. The lowest bits
/// then hold the position, and the code takes the place of the fifth word until the stem is
/// [completed](Stem::completed).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Stem(u128);

impl Stem {
    #[inline(always)]
    fn field(self, shift: u32, bits: u32) -> u32 {
        (self.0 >> shift & 0xFFFF_FFFF) as u32 & ((1 << bits) - 1)
    }

    /// The stem's [code](Suffix::code), without its last `ignored` bits. The caller must mask off the bits above it.
    #[inline(always)]
    pub fn code(self, packing: Packing, ignored: u32) -> u64 {
        (self.0 << 64 >> 64) as u64 >> (packing.code_shift + ignored)
    }

    #[inline(always)]
    pub fn position(self) -> usize {
        self.field(0, CODE_BITS) as usize
    }

    /// Replaces the code of a stem that has a position with its fifth word, which is read from `text`.
    #[inline(always)]
    pub fn completed(self, text: &[u32], longest: usize) -> Self {
        let (position, has_fifth) = (self.position(), (longest >= WORDS) & (self.words()[WORDS - 2] != END));
        let last = u128::from(select_unpredictable(has_fifth, text[position + WORDS - 1], END));
        Self(self.0 & FIRST[WORDS - 1] | last << FIRST[WORDS].trailing_zeros() | position as u128)
    }

    /// The numbers of the words.
    #[inline(always)]
    pub fn words(self) -> [u32; WORDS] {
        [1, 2, 3, 4, 5].map(|order| self.field(u128::BITS - order * WORD_BITS, WORD_BITS))
    }

    /// How many words there are before the first [`END`]. There is at least one.
    #[inline(always)]
    pub fn length(self) -> usize {
        ((u128::BITS - 1 - (self.0 & FIRST[WORDS] | 1 << 127).trailing_zeros()) / WORD_BITS) as usize + 1
    }

    /// The number of leading words that two stems have in common. [`END`] counts as a word.
    #[inline(always)]
    pub fn shared(self, other: Self) -> usize {
        ((self.0 ^ other.0 | !FIRST[WORDS]).leading_zeros() / WORD_BITS) as usize
    }
}

/// How many words the stems of a batch have, and where their codes are.
#[derive(Clone, Copy)]
pub struct Packing {
    words: u128,
    code_shift: u32,
}

impl Packing {
    pub fn new(longest: usize, with_positions: bool) -> Self {
        let words = FIRST[longest.min(WORDS - usize::from(with_positions))];
        Self { words, code_shift: if with_positions { CODE_BITS } else { 0 } }
    }
}

/// What the kernel needs to know about a word, in one piece of a cache line.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WordInfo {
    pub number: u32,
    /// The word's range of codes, in units of 2^-32.
    pub start: u32,
    pub width: u32,
    /// Its [`WordHash`](crate::result::WordHash), if the batch is grouped by partition.
    pub hash: u32,
}

/// The words and the code at a position. They follow in one step from those at the next position, so the kernel
/// goes through a batch backwards.
#[derive(Clone, Copy, Default)]
pub struct Suffix {
    words: u128,
    code: u32,
}

impl Suffix {
    /// Moves to the previous position, which has this word.
    #[inline(always)]
    pub fn prepend(&mut self, word: WordInfo) {
        let rest = select_unpredictable(word.number == END, 0, self.words >> WORD_BITS);
        self.words = u128::from(word.number) << (u128::BITS - WORD_BITS) | rest;
        self.code = word.start + ((u64::from(word.width) * u64::from(self.code)) >> 32) as u32;
    }

    /// The first `bits` of the code.
    #[inline(always)]
    pub fn code(self, bits: u32) -> u32 {
        ((u64::from(self.code) << bits) >> 32 & 0xFFFF_FFFF) as u32
    }

    #[inline(always)]
    pub fn stem(self, packing: Packing, position: u32) -> Stem {
        let low =
            (u64::from(self.code(CODE_BITS)) << CODE_BITS | u64::from(position)) >> (CODE_BITS - packing.code_shift);
        Stem(self.words & packing.words | u128::from(low))
    }
}
