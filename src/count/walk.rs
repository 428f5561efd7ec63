//! The walk along sorted stems, in which each stretch that starts alike is an n-gram.

use super::lexicon::Lexicon;
use super::speller::Speller;
use super::stem::{Stem, WORDS};
use super::window::{self, LANES};
use crate::base::{Result, U8x8, prefetch};
use crate::runs::trie::{PLAIN_COUNTS, Tally};
use crate::text::END;

/// So many stems are measured and then spelled, while their words are still in the cache.
const STAGE: usize = 256;
/// Beyond this size, the long words of a batch are not in the cache.
const CACHED_BYTES: usize = 4 << 20;

/// The counts of the n-grams that a stem is the first to have: a lane for each order, with 0 where
/// it has none. Any count over `MOST` is given as that.
type Counts = U8x8;
const MOST: u8 = PLAIN_COUNTS;

/// For each document, the last stretch of positions in which it was seen.
#[derive(Default)]
pub struct Stamps {
    last: Vec<u32>,
    stretch: u32,
}

impl Stamps {
    pub fn reset(&mut self, documents: usize) {
        self.last.clear();
        self.last.resize(documents, 0);
        self.stretch = 0;
    }
}

pub struct Walk<'a> {
    pub stems: &'a [Stem],
    /// The batch as word numbers, for the words that stems do not hold.
    pub text: &'a [u32],
    pub longest: usize,
    pub lexicon: &'a Lexicon,
    /// In a partition, the words whose n-grams of order 1 it has and that are still to come. Those
    /// are counted from the lexicon, because a word's positions are in many partitions.
    pub unigrams: Option<&'a [u32]>,
    /// The document of each position, if documents are counted.
    pub documents: &'a [u16],
    pub stamps: &'a mut Stamps,
    pub speller: Speller<'a>,
    /// Room for a tally of each order.
    pub tallies: &'a mut [Tally],
}

impl Walk<'_> {
    /// Gives the n-grams of the stems to the sink.
    pub fn run(&mut self) -> Result<()> {
        let mut counts = [Counts::ZERO; STAGE + MOST as usize];
        for start in (0..self.stems.len()).step_by(STAGE) {
            let left = self.stems.len() - start;
            // The first of many equal stems has counted them all.
            if self.longest <= WORDS && self.before(start).shared(self.stems[start + left.min(STAGE) - 1]) == WORDS {
                continue;
            }
            self.measure(start, &mut counts[..left.min(STAGE + MOST as usize)]);
            match self.unigrams {
                Some(_) => self.spell::<{ WORDS - 1 }>(start, &mut counts[..left.min(STAGE)])?,
                None => self.spell::<WORDS>(start, &mut counts[..left.min(STAGE)])?,
            }
        }
        self.add_unigrams_before(u32::MAX)?;
        self.speller.tray.empty_into(self.speller.sink)
    }

    /// Finds the counts of the stems from `start` on, as if no more followed, and fetches what
    /// spelling them will need.
    #[inline(never)]
    fn measure(&self, start: usize, counts: &mut [Counts]) {
        let (slots, stems) = (self.lexicon.slots(), &self.stems[start..start + counts.len()]);
        let mut later = Counts::ZERO;
        let mut measure = |stem: &Stem, before: Stem| {
            prefetch(std::slice::from_ref(stem), STAGE);
            stem.words()[1..].iter().for_each(|&number| prefetch(slots, number as usize));
            let (sizes, shared) =
                (later + Counts::splat(1) - later.ones_if_at_least(MOST), Counts::first(stem.shared(before)));
            later = sizes & shared;
            sizes & !shared & Counts::first(stem.length())
        };
        for (counts, pair) in counts[1..].iter_mut().zip(stems.windows(2)).rev() {
            *counts = measure(&pair[1], pair[0]);
        }
        counts[0] = measure(&stems[0], self.before(start));
        if self.longest > WORDS {
            stems
                .iter()
                .for_each(|stem| [0, 2 * LANES].into_iter().for_each(|on| prefetch(self.text, stem.position() + on)));
        }
        if !self.documents.is_empty() {
            stems.iter().for_each(|stem| prefetch(self.documents, stem.position()));
        }
        let vocabulary = self.speller.vocabulary;
        if vocabulary.long_words().len() > CACHED_BYTES {
            stems.iter().flat_map(|stem| stem.words()).for_each(|number| vocabulary.prefetch(&slots[number as usize]));
        }
    }

    #[inline(always)]
    fn before(&self, at: usize) -> Stem {
        at.checked_sub(1).map_or(Stem::default(), |at| self.stems[at])
    }

    /// Adds the n-grams of the stems from `start` on, whose last `ORDERS` orders are counted here.
    #[inline(never)]
    fn spell<const ORDERS: usize>(&mut self, start: usize, counts: &mut [Counts]) -> Result<()> {
        let too_many = if self.documents.is_empty() { PLAIN_COUNTS } else { 2 };
        let (stems, first, mut at) = (&self.stems[start..], WORDS - ORDERS, 0);
        while at < counts.len() {
            if counts[at] & Counts::first(first) != Counts::ZERO {
                self.add_first_word(stems[at].words()[0])?;
                counts[at] = counts[at] & !Counts::first(first);
            }
            self.speller.tray.make_room(self.speller.sink)?;
            match (self.longest <= WORDS)
                .then(|| self.speller.add_plain::<ORDERS>(&stems[at..], &counts[at..], too_many))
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

    /// How many words or ends two stems' positions start with in common, where it is less than `longest`.
    #[inline(always)]
    fn shared(&self, a: Stem, b: Stem) -> usize {
        match a.shared(b) {
            WORDS if self.longest > WORDS => window::shared(self.text, a.position(), b.position(), self.longest),
            shared => shared,
        }
    }

    /// Adds the n-grams of more than `depth` words that a stem is the first to have.
    #[inline(never)]
    fn add_any(&mut self, at: usize, depth: usize) -> Result<()> {
        let (stem, mut padded) = (self.stems[at], [END; WORDS + LANES]);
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
            depth += self.speller.add_chain(depth + 1, &words[depth..], length - depth)?;
        }
        Ok(())
    }

    /// Adds the unigrams that come before a word, and returns whether the word's own is next.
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
            self.speller.add_word(1, number, self.lexicon.tally(number))?;
        }
        Ok(false)
    }

    #[inline(never)]
    fn add_first_word(&mut self, word: u32) -> Result<()> {
        let tally = if self.add_unigrams_before(word)? { self.lexicon.tally(word) } else { Tally::SILENT };
        self.speller.add_word(1, word, tally)
    }

    /// Adds n-grams that a stem shares with the next. A shorter one has the longer stretch.
    #[inline(always)]
    fn add_repeated(&mut self, at: usize, words: &[u32], orders: std::ops::Range<usize>) -> Result<()> {
        let (stems, mut end, mut seen, mut repeats) = (&self.stems[at..], 2, 0, 0);
        self.stamps.stretch = self.stamps.stretch.wrapping_add(1);
        for order in orders.clone().rev() {
            end += leading(&stems[end..], |&other| self.shared(stems[0], other) >= order);
            if !self.documents.is_empty() {
                for stem in &stems[std::mem::replace(&mut seen, end)..end] {
                    let stamp = &mut self.stamps.last[usize::from(self.documents[stem.position()])];
                    repeats += u64::from(std::mem::replace(stamp, self.stamps.stretch) == self.stamps.stretch);
                }
            }
            self.tallies[order] = Tally { count: end as u64, repeats };
        }
        orders.into_iter().try_for_each(|order| self.speller.add_word(order, words[order - 1], self.tallies[order]))
    }
}

/// Like `partition_point`, in a time that grows with the logarithm of the answer.
#[inline(always)]
fn leading(stems: &[Stem], is_alike: impl Fn(&Stem) -> bool) -> usize {
    let (mut known, mut probe) = (0, 0);
    while stems.get(probe).is_some_and(&is_alike) {
        (known, probe) = (probe + 1, 4 * probe + 1);
    }
    known + stems[known..probe.min(stems.len())].partition_point(is_alike)
}
