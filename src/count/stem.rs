//! A *stem* is the first few words at a position, as one integer that sorts as they do.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use crate::text::{BatchCapacity, END};

/// How many words a stem holds.
pub const WORDS: usize = 5;
pub const WORD_BITS: u32 = 20;
/// The size of a code, and of a position.
pub const CODE_BITS: u32 = 24;

const _: () = assert!(BatchCapacity::MOST_STRINGS + 2 * BatchCapacity::SLACK < 1 << WORD_BITS);
const _: () = assert!(BatchCapacity::MOST_TOKENS + 2 * BatchCapacity::SLACK < 1 << CODE_BITS);

/// For each number of words, the bits that hold them.
const FIRST: [u128; WORDS + 1] = {
    let (mut masks, mut words) = ([0; _], 1);
    while words <= WORDS {
        masks[words] = masks[words - 1] >> WORD_BITS | u128::MAX << (u128::BITS - WORD_BITS);
        words += 1;
    }
    masks
};

/// From the top: the numbers of the words, with ends after the last, and in the lowest bits a code.
///
/// Where positions are wanted, they have the lowest bits. The code then stands in place of the last
/// word, until the stem is [completed](Stem::completed).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Stem(u128);

impl Stem {
    #[inline(always)]
    fn field(self, shift: u32, bits: u32) -> u32 {
        (self.0 >> shift & 0xFFFF_FFFF) as u32 & ((1 << bits) - 1)
    }

    /// The stem's [code](Suffix::code), less its last `ignored` bits. Higher bits are not part of it.
    #[inline(always)]
    pub fn code(self, packing: Packing, ignored: u32) -> u64 {
        (self.0 << 64 >> 64) as u64 >> (packing.code_shift + ignored)
    }

    #[inline(always)]
    pub fn position(self) -> usize {
        self.field(0, CODE_BITS) as usize
    }

    /// The stem with its last word from `text`, if n-grams can be so long, and with no code.
    #[inline(always)]
    pub fn completed(self, text: &[u32], longest: usize) -> Self {
        let (position, goes_on) = (self.position(), (longest >= WORDS) & (self.words()[WORDS - 2] != END));
        let last = u128::from(select_unpredictable(goes_on, text[position + WORDS - 1], END));
        Self(self.0 & FIRST[WORDS - 1] | last << FIRST[WORDS].trailing_zeros() | position as u128)
    }

    /// The numbers of the words.
    #[inline(always)]
    pub fn words(self) -> [u32; WORDS] {
        [1, 2, 3, 4, 5].map(|order| self.field(u128::BITS - order * WORD_BITS, WORD_BITS))
    }

    /// How many words there are before the end. There is at least one.
    #[inline(always)]
    pub fn length(self) -> usize {
        ((u128::BITS - 1 - (self.0 & FIRST[WORDS] | 1 << 127).trailing_zeros()) / WORD_BITS) as usize + 1
    }

    /// How many words or ends two stems start with in common.
    #[inline(always)]
    pub fn shared(self, other: Self) -> usize {
        ((self.0 ^ other.0 | !FIRST[WORDS]).leading_zeros() / WORD_BITS) as usize
    }
}

/// Which words the stems of a batch are made with, and where their codes stand.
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

/// All that the kernel asks of a token.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub number: u32,
    /// The codes that start with the word, which are as many as its share of the tokens.
    pub start: u32,
    pub width: u32,
    /// Its [`WordHash`](crate::result::WordHash), where there are partitions.
    pub hash: u32,
}

/// The rest of a sentence from some position on. It is built from the end.
#[derive(Clone, Copy, Default)]
pub struct Suffix {
    words: u128,
    code: u32,
}

impl Suffix {
    /// Puts a word in front.
    #[inline(always)]
    pub fn prepend(&mut self, word: Entry) {
        let rest = select_unpredictable(word.number == END, 0, self.words >> WORD_BITS);
        self.words = u128::from(word.number) << (u128::BITS - WORD_BITS) | rest;
        self.code = word.start + ((u64::from(word.width) * u64::from(self.code)) >> 32) as u32;
    }

    /// The first `bits` of the words' arithmetic code. Codes rise with the words, as stems do, but are
    /// spread evenly however common some words are. So a few of their bits do most of a sort.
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
