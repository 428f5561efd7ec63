//! Turns sorted stems into n-grams and their counts.
//!
//! In sorted order, the stems that start with the same n-gram are next to each other. The first of them reports the
//! n-gram, and its count is how many they are.
//!
//! # The counting step
//!
//! The scan goes through the stems *backwards*, and keeps one counter for each order. At each stem:
//!
//! 1. Add 1 to each counter. Counter `n` is now the number of stems, from this one on, with the same first `n` words.
//! 2. Say that the stem before this one has the same first `s` words. The n-grams of up to `s` words continue there,
//!    so their counters are carried on.
//! 3. This stem is the first with each of its longer n-grams. Their counters are final: report them, and reset them.
//!
//! For "to be or not to be" and the orders 1 to 3, read from the bottom:
//!
//! | Stem | After step 1 | `s` | Carried | Reported |
//! |---|---|---|---|---|
//! | be | 2 1 1 | 0 | 0 0 0 | 2 0 0 |
//! | be or not | 1 1 1 | 1 | 1 0 0 | 0 1 1 |
//! | not to be | 1 1 1 | 0 | 0 0 0 | 1 1 1 |
//! | or not to | 1 1 1 | 0 | 0 0 0 | 1 1 1 |
//! | to be | 2 2 1 | 0 | 0 0 0 | 2 2 0 |
//! | to be or | 1 1 1 | 2 | 1 1 0 | 0 0 1 |
//!
//! The counters are the bytes of one integer, so a step is a few instructions and has no branch. They stop at
//! [`MOST`]. A stem with such a count, or with a long word, takes a slower path that searches for the last equal
//! stem. So do all stems if the highest order is over five.

use super::lexicon::Lexicon;
use super::record_builder::RecordBuilder;
use super::stem::{Stem, WORDS};
use super::window::{self, WORDS_AT_ONCE};
use crate::base::{Result, U8x8, prefetch};
use crate::runs::trie::{RecordBuffer, Tally};
use crate::text::END;

/// This many stems are counted and then turned into records, while their words are still in the cache.
const STEMS_AT_ONCE: usize = 256;
/// Beyond this size, the long words of a batch do not fit in the cache, and are prefetched.
const CACHED_BYTES: usize = 4 << 20;

/// The counters stop here, so this value means "this many or more".
const MOST: u8 = RecordBuffer::PATH_COUNT_LIMIT;

/// The set of documents in which an n-gram has been seen. A document is in the set if its item in `last` equals
/// `generation`, so that adding 1 to `generation` empties the set.
#[derive(Default)]
pub struct SeenDocuments {
    last: Vec<u32>,
    generation: u32,
}

impl SeenDocuments {
    pub fn reset(&mut self, documents: usize) {
        self.last.clear();
        self.last.resize(documents, 0);
        self.generation = 0;
    }
}

/// The scan of one group's stems.
pub struct StemScan<'a> {
    pub stems: &'a [Stem],
    /// The batch as word numbers, for the words that stems do not hold.
    pub text: &'a [u32],
    pub longest: usize,
    pub lexicon: &'a Lexicon,
    /// If the group is a partition: the words whose unigrams are in it and have not been added yet. Unigrams are
    /// counted from the lexicon, because the stems of a common word are spread over many partitions.
    pub unigrams: Option<&'a [u32]>,
    /// The document of each position, if document frequencies are counted.
    pub documents: &'a [u16],
    pub seen_documents: &'a mut SeenDocuments,
    pub builder: RecordBuilder<'a>,
    /// Room for a tally of each order.
    pub tallies: &'a mut [Tally],
}

impl StemScan<'_> {
    /// Gives the n-grams of the stems to the sink.
    pub fn run(&mut self) -> Result<()> {
        let mut counts = [U8x8::ZERO; STEMS_AT_ONCE + MOST as usize];
        for start in (0..self.stems.len()).step_by(STEMS_AT_ONCE) {
            let left = self.stems.len() - start;
            // If all these stems equal the one before them, they have no new n-gram.
            if self.longest <= WORDS
                && self.before(start).shared(self.stems[start + left.min(STEMS_AT_ONCE) - 1]) == WORDS
            {
                continue;
            }
            // A counter stops at `MOST`, so it is enough to look that many stems ahead.
            self.count(start, &mut counts[..left.min(STEMS_AT_ONCE + MOST as usize)]);
            match self.unigrams {
                Some(_) => self.add_records::<{ WORDS - 1 }>(start, &mut counts[..left.min(STEMS_AT_ONCE)])?,
                None => self.add_records::<WORDS>(start, &mut counts[..left.min(STEMS_AT_ONCE)])?,
            }
        }
        self.add_unigrams_before(u32::MAX)?;
        self.builder.sink.drain(self.builder.buffer)
    }

    /// Does the counting step for as many stems from `start` on as `counts` has items, as if no more stems followed.
    /// It also prefetches what their records will need.
    #[inline(never)]
    fn count(&self, start: usize, counts: &mut [U8x8]) {
        let (slots, stems) = (self.lexicon.slots(), &self.stems[start..start + counts.len()]);
        let mut carried = U8x8::ZERO;
        let mut step = |stem: &Stem, before: Stem| {
            prefetch(std::slice::from_ref(stem), STEMS_AT_ONCE);
            stem.words()[1..].iter().for_each(|&number| prefetch(slots, number as usize));
            count_step(&mut carried, *stem, before)
        };
        for (counts, pair) in counts[1..].iter_mut().zip(stems.windows(2)).rev() {
            *counts = step(&pair[1], pair[0]);
        }
        counts[0] = step(&stems[0], self.before(start));
        if self.longest > WORDS {
            stems.iter().for_each(|stem| {
                [0, 2 * WORDS_AT_ONCE].into_iter().for_each(|on| prefetch(self.text, stem.position() + on))
            });
        }
        if !self.documents.is_empty() {
            stems.iter().for_each(|stem| prefetch(self.documents, stem.position()));
        }
        let vocabulary = self.builder.vocabulary;
        if vocabulary.long_words().len() > CACHED_BYTES {
            stems.iter().flat_map(|stem| stem.words()).for_each(|number| vocabulary.prefetch(&slots[number as usize]));
        }
    }

    #[inline(always)]
    fn before(&self, at: usize) -> Stem {
        at.checked_sub(1).map_or(Stem::default(), |at| self.stems[at])
    }

    /// Adds the records of the stems from `start` on. `counts` is used for the last `ORDERS` of a stem's five orders.
    #[inline(never)]
    fn add_records<const ORDERS: usize>(&mut self, start: usize, counts: &mut [U8x8]) -> Result<()> {
        // An n-gram that occurs twice may do so in one document, which only the slow path finds out.
        let too_many = if self.documents.is_empty() { MOST } else { 2 };
        let (stems, first, mut at) = (&self.stems[start..], WORDS - ORDERS, 0);
        while at < counts.len() {
            if counts[at] & U8x8::first(first) != U8x8::ZERO {
                self.add_first_word(stems[at].words()[0])?;
                counts[at] = counts[at] & !U8x8::first(first);
            }
            self.builder.sink.drain_if_full(self.builder.buffer)?;
            match (self.longest <= WORDS)
                .then(|| self.builder.add_plain::<ORDERS>(&stems[at..], &counts[at..], too_many))
            {
                Some(done @ 1..) => at += done,
                _ => {
                    self.add_any(start + at, first)?;
                    at += 1;
                }
            }
        }
        Ok(())
    }

    /// Like [`Stem::shared`], but it continues in the text if the highest order is over five.
    #[inline(always)]
    fn shared(&self, a: Stem, b: Stem) -> usize {
        match a.shared(b) {
            WORDS if self.longest > WORDS => window::shared(self.text, a.position(), b.position(), self.longest),
            shared => shared,
        }
    }

    /// The slow path. Adds the n-grams of more than `depth` words that the stem at `at` is the first to have.
    #[inline(never)]
    fn add_any(&mut self, at: usize, depth: usize) -> Result<()> {
        let (stem, mut padded) = (self.stems[at], [END; WORDS + WORDS_AT_ONCE]);
        padded[..WORDS].copy_from_slice(&stem.words());
        let (words, length) = match self.longest > WORDS {
            true => (&self.text[stem.position()..], window::length(self.text, stem.position(), self.longest)),
            false => (&padded[..], stem.length()),
        };
        let mut depth = depth.max(self.shared(stem, self.before(at)));
        let repeated = self.stems.get(at + 1).map_or(0, |&next| self.shared(stem, next).min(length));
        if repeated > depth {
            self.add_repeated(at, words, depth + 1..repeated + 1)?;
            depth = repeated;
        }
        while depth < length {
            depth += self.builder.add_chain(depth + 1, &words[depth..], length - depth)?;
        }
        Ok(())
    }

    /// Adds the unigrams that come before a word, and returns whether this partition has the word's own unigram.
    #[inline(always)]
    fn add_unigrams_before(&mut self, word: u32) -> Result<bool> {
        while let Some(&[number, ref later @ ..]) = self.unigrams
            && number <= word
        {
            self.unigrams = Some(later);
            if let Some(&ahead) = later.get(8) {
                self.lexicon.prefetch(ahead);
            }
            if number == word {
                return Ok(true);
            }
            self.builder.add_word(1, number, self.lexicon.tally(number))?;
        }
        Ok(false)
    }

    /// Adds a new first word. If its unigram is in another partition, it is only a prefix here, with the count 0.
    #[inline(never)]
    fn add_first_word(&mut self, word: u32) -> Result<()> {
        let tally = if self.add_unigrams_before(word)? { self.lexicon.tally(word) } else { Tally::ZERO };
        self.builder.add_word(1, word, tally)
    }

    /// Adds the n-grams of these orders, which the stem at `at` shares with the next. The longest is counted first:
    /// each shorter one has the same stems and perhaps more, so the search can continue from there.
    #[inline(always)]
    fn add_repeated(&mut self, at: usize, words: &[u32], orders: std::ops::Range<usize>) -> Result<()> {
        let (stems, mut end, mut seen, mut repeats) = (&self.stems[at..], 2, 0, 0);
        self.seen_documents.generation = self.seen_documents.generation.wrapping_add(1);
        for order in orders.clone().rev() {
            end += leading(&stems[end..], |&other| self.shared(stems[0], other) >= order);
            if !self.documents.is_empty() {
                for stem in &stems[std::mem::replace(&mut seen, end)..end] {
                    let last_seen = &mut self.seen_documents.last[usize::from(self.documents[stem.position()])];
                    repeats += u64::from(
                        std::mem::replace(last_seen, self.seen_documents.generation) == self.seen_documents.generation,
                    );
                }
            }
            self.tallies[order] = Tally { count: end as u64, repeats };
        }
        orders.into_iter().try_for_each(|order| self.builder.add_word(order, words[order - 1], self.tallies[order]))
    }
}

/// The counting step at `stem`, which `before` precedes in sorted order. Returns a byte for each order: the count of
/// the n-gram if this stem is the first to have it, and otherwise 0.
#[inline(always)]
fn count_step(carried: &mut U8x8, stem: Stem, before: Stem) -> U8x8 {
    let counters = *carried + U8x8::splat(1) - carried.ones_if_at_least(MOST);
    let shared = U8x8::first(stem.shared(before));
    *carried = counters & shared;
    counters & !shared & U8x8::first(stem.length())
}

/// How many stems at the start are alike. The search is exponential, because the answer is usually small.
#[inline(always)]
fn leading(stems: &[Stem], is_alike: impl Fn(&Stem) -> bool) -> usize {
    let (mut known, mut probe) = (0, 0);
    while stems.get(probe).is_some_and(&is_alike) {
        (known, probe) = (probe + 1, 4 * probe + 1);
    }
    known + stems[known..probe.min(stems.len())].partition_point(is_alike)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::stem::{Packing, Suffix, WordInfo};

    #[test]
    fn the_counting_step_gives_the_documented_table() {
        let stem = |words: [u32; 3]| {
            let mut suffix = Suffix::default();
            words.iter().rev().for_each(|&number| suffix.prepend(WordInfo { number, ..WordInfo::default() }));
            suffix.stem(Packing::new(3, false), 0)
        };
        let stems = [[0, 0, 0], [1, 0, 0], [1, 3, 2], [2, 4, 1], [3, 2, 4], [4, 1, 0], [4, 1, 3]].map(stem);
        let mut carried = U8x8::ZERO;
        let table = stems.windows(2).rev().map(|pair| {
            let reported = count_step(&mut carried, pair[1], pair[0]);
            [carried, reported].map(|counts| format!("{}{}{}", counts.get(0), counts.get(1), counts.get(2))).join(" ")
        });
        assert_eq!(Vec::from_iter(table), ["110 001", "000 220", "000 111", "000 111", "100 011", "000 200"]);
    }
}
