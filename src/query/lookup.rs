//! The counts of phrases.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::phrase::{Doubt, Phrases};
use super::{Counts, Unanswerable};
use crate::base::{Result, cores, in_parallel};
use crate::result::read::{Rows, Span, SpanRows, order_of};
use crate::result::{INDEX_KEY_BYTES, Orders};
use crate::result::{WordHash, partition_of};
use crate::runs::trie::{Key, Tally, Word, merge_runs};
use crate::runs::{RunStorage, SpillFolder};

/// The memory for merging the extensions of a phrase.
const MEMORY: usize = 64 << 20;

/// Splitting fewer phrases than this is not worth another thread.
const LEAST_PHRASES_PER_THREAD: usize = 4096;

/// What a result knows of a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Its exact tally, which is 0 if it does not occur.
    Counted(Tally),
    /// It occurs fewer times than this, and perhaps never: the result left such n-grams out.
    Below(u64),
    /// The result cannot say. The phrase may well occur in the text.
    Unknown(Unanswerable),
}

/// The n-grams to search for in one span, end to end in one buffer.
#[derive(Clone, Default)]
struct Bucket {
    text: Vec<u8>,
    /// The size of each n-gram, and the place of its phrase among all phrases.
    ngrams: Vec<(usize, usize)>,
}

/// An n-gram to search for.
struct Wanted<'a> {
    prefix: [u64; 2],
    ngram: Word<'a>,
    place: usize,
}

impl Wanted<'_> {
    /// Byte order. Frequent phrases are short and asked for many times, so it pays not to read their text.
    #[inline(always)]
    fn compare(&self, other: &Self) -> Ordering {
        let is_decided_by_prefix = self.ngram.size().max(other.ngram.size()) <= Word::SHORT;
        match self.prefix.cmp(&other.prefix) {
            Ordering::Equal if !is_decided_by_prefix => self.ngram.bytes().cmp(other.ngram.bytes()),
            ordering => ordering,
        }
    }
}

impl Bucket {
    fn wanted(&self) -> impl Iterator<Item = Wanted<'_>> {
        let mut start = 0;
        self.ngrams.iter().map(move |&(size, place)| {
            let ngram = Word::within(&self.text[start..], size);
            start += size;
            Wanted { prefix: ngram.sort_prefix(), ngram, place }
        })
    }
}

/// The place and the tally of each of the sorted n-grams that the span has.
fn search(span: &Span, mut wanted: &[Wanted<'_>]) -> Result<Vec<(usize, Tally)>> {
    let (mut reader, mut found) = (span.reader()?, Vec::with_capacity(wanted.len()));
    let mut block = reader.blocks.start;
    while let [first, ..] = wanted
        && block < reader.blocks.end
    {
        block = reader.block_of(first.ngram.bytes(), block)?;
        let next_key = reader.key_after(block)?;
        // A key that was cut short does not tell where the next block starts.
        let next_start = next_key.as_deref().filter(|key| key.len() < INDEX_KEY_BYTES);
        let here =
            next_start.map_or(wanted.len(), |start| wanted.partition_point(|wanted| wanted.ngram.bytes() < start));
        let (mut left, later) = wanted.split_at(here);
        if let Some(mut lines) = reader.sorted_lines(block)? {
            for same in left.chunk_by(|a, b| a.compare(b).is_eq()) {
                if !lines.seek(same[0].ngram) {
                    break;
                }
                if let Some(tally) = lines.tally_of(same[0].ngram.bytes()) {
                    found.extend(same.iter().map(|wanted| (wanted.place, tally)));
                }
                left = &left[same.len()..];
            }
        } else {
            let longest = next_start.and_then(|_| left.iter().map(|wanted| order_of(wanted.ngram.bytes())).max());
            reader.visit(block, longest.unwrap_or(usize::MAX), |row| {
                let prefix = row.ngram.sort_prefix();
                while let [next, rest @ ..] = left
                    && next.prefix <= prefix
                    && next.ngram.bytes() <= row.ngram.bytes()
                {
                    found.extend((next.ngram.bytes() == row.ngram.bytes()).then_some((next.place, row.tally)));
                    left = rest;
                }
                Ok(!left.is_empty())
            })?;
        }
        wanted = if next_start.is_some() { later } else { left };
        block += 1;
    }
    Ok(found)
}

/// The extensions of `ngram` lie between it and this, because no word has a byte below `!`.
fn end_of_extensions(ngram: &[u8]) -> Vec<u8> {
    [ngram, b"!"].concat()
}

impl Counts {
    fn one_model(&self) -> Result<()> {
        match self.options().scope.is_per_doc() {
            true => Err(self.error("it holds a model for each document. Choose one with --doc NAME")),
            false => Ok(()),
        }
    }

    fn span_of(&self, ngram: &[u8]) -> usize {
        let mut hashes = ngram.split(|&byte| byte == b' ').map(WordHash::of);
        let first = hashes.next().unwrap_or(WordHash::NONE);
        let second = first.may_be_common().then(|| hashes.next()).flatten();
        partition_of(first, second.unwrap_or(WordHash::NONE), self.spans.len()).0
    }

    /// What the result knows of each phrase. A phrase is split and cased as the result's text was. One
    /// that the result cannot answer gets [`Answer::Unknown`], and the others are answered all the same.
    ///
    /// It works on all cores, and phrases that lie in one block share one reading of it. So ask for many at once.
    pub fn lookup(&self, phrases: &[impl AsRef<str> + Sync]) -> Result<Vec<Answer>> {
        self.one_model()?;
        let absent = match self.options().min_count {
            1 => Answer::Counted(Tally::SILENT),
            min_count => Answer::Below(min_count),
        };
        let mut answers = vec![absent; phrases.len()];
        let threads = cores();
        let share = phrases.len().div_ceil(threads).max(LEAST_PHRASES_PER_THREAD);
        let split =
            in_parallel(&Vec::from_iter(phrases.chunks(share).zip((0..).step_by(share))), |&(phrases, first)| {
                Ok(self.split_into_buckets(phrases, first))
            })?;
        let has_ngrams = |&span: &usize| split.iter().any(|(buckets, _)| !buckets[span].ngrams.is_empty());
        let spans = Vec::from_iter((0..self.spans.len()).filter(has_ngrams));
        let found = in_parallel(&spans, |&span| {
            let mut wanted = Vec::with_capacity(split.iter().map(|(buckets, _)| buckets[span].ngrams.len()).sum());
            split.iter().for_each(|(buckets, _)| wanted.extend(buckets[span].wanted()));
            wanted.sort_unstable_by(Wanted::compare);
            // Where there are fewer spans than cores, several threads search each one.
            let share = wanted.len().div_ceil((threads / spans.len()).max(1));
            in_parallel(&Vec::from_iter(wanted.chunks(share)), |wanted| search(&self.spans[span], wanted))
        })?;
        found.iter().flatten().flatten().for_each(|&(place, tally)| answers[place] = Answer::Counted(tally));
        split.iter().flat_map(|(_, unknown)| unknown).for_each(|&(place, why)| answers[place] = Answer::Unknown(why));
        let mut counted_words = BTreeMap::new();
        for (phrase, answer) in phrases.iter().zip(&mut answers).filter(|(_, answer)| **answer == absent) {
            if let Some(why) = self.doubt_about_absent(phrase.as_ref(), &mut counted_words)? {
                *answer = Answer::Unknown(why);
            }
        }
        Ok(answers)
    }

    /// Why a phrase that was not found has no answer, if it has none. `counted_words` caches which words the result holds.
    fn doubt_about_absent(
        &self,
        phrase: &str,
        counted_words: &mut BTreeMap<&'static str, bool>,
    ) -> Result<Option<Unanswerable>> {
        let Some(Doubt { why, unless_counted }) = Doubt::about(phrase, self.options()) else { return Ok(None) };
        let Some(word) = unless_counted else { return Ok(Some(why)) };
        if !counted_words.contains_key(word) {
            counted_words.insert(word, self.has_ngram_starting_with(word.as_bytes())?);
        }
        Ok((!counted_words[word]).then_some(why))
    }

    fn has_ngram_starting_with(&self, word: &[u8]) -> Result<bool> {
        let (to, mut found) = (end_of_extensions(word), false);
        for span in &self.spans {
            let (mut rows, mut has_more) = (SpanRows::new(span, word, Some(&to)), true);
            while has_more && !found {
                has_more = rows.more(|_| {
                    found = true;
                    Ok(())
                })?;
            }
        }
        Ok(found)
    }

    /// Returns a bucket for each span, and the phrases that cannot be answered. The first phrase has the place `first`.
    fn split_into_buckets(
        &self,
        phrases: &[impl AsRef<str>],
        first: usize,
    ) -> (Vec<Bucket>, Vec<(usize, Unanswerable)>) {
        let mut splitter = Phrases::new(self, self.options().orders);
        let (mut buckets, mut unknown) = (vec![Bucket::default(); self.spans.len()], Vec::new());
        for (phrase, place) in phrases.iter().zip(first..) {
            let added = splitter.with_ngram(phrase.as_ref(), |ngram| {
                let bucket = &mut buckets[self.span_of(ngram)];
                bucket.text.extend_from_slice(ngram);
                bucket.ngrams.push((ngram.len(), place));
            });
            unknown.extend(added.err().map(|why| (place, why)));
        }
        (buckets, unknown)
    }

    /// Visits, in byte order, each n-gram that starts with the words of `phrase`, itself included. A
    /// phrase that the result cannot answer is an error. [`Counts::prefix_search`] gives the reason as data.
    pub fn extensions(&self, phrase: &str, visit: impl FnMut(&[u8], Tally) -> Result<()>) -> Result<()> {
        let outcome = self.prefix_search()?.extensions(phrase, visit)?;
        outcome.map_err(|why| self.error(format!("it cannot answer {phrase:?}, because {why}")))
    }

    /// A search for the extensions of one phrase after another.
    pub fn prefix_search(&self) -> Result<PrefixSearch<'_>> {
        self.one_model()?;
        let orders = Orders::new(1, self.options().orders.max()).expect("the highest order is at least 1");
        Ok(PrefixSearch { counts: self, phrases: Phrases::new(self, orders), counted_words: BTreeMap::new() })
    }
}

/// Lists the n-grams that start with a phrase.
pub struct PrefixSearch<'a> {
    counts: &'a Counts,
    phrases: Phrases<'a>,
    counted_words: BTreeMap<&'static str, bool>,
}

impl PrefixSearch<'_> {
    /// Visits, in byte order, each n-gram that starts with the words of `phrase`, itself included. The
    /// inner error says why the result cannot answer this phrase, and the search can go on with others.
    pub fn extensions(
        &mut self,
        phrase: &str,
        mut visit: impl FnMut(&[u8], Tally) -> Result<()>,
    ) -> Result<Result<(), Unanswerable>> {
        let from = match self.phrases.with_ngram(phrase, <[u8]>::to_vec) {
            Ok(ngram) => ngram,
            Err(why) => return Ok(Err(why)),
        };
        let to = end_of_extensions(&from);
        let is_in_one = order_of(&from) > 1 || !WordHash::of(&from).may_be_common();
        let spans = &self.counts.spans[..];
        let spans = if is_in_one { &spans[self.counts.span_of(&from)..][..1] } else { spans };
        let streams = spans.iter().map(|span| SpanRows::new(span, &from, Some(&to)).into_stream()).collect();
        let (mut key, mut found) = (Key::default(), false);
        let mut sink = |depth: usize, word: Word<'_>, tally: Tally| {
            key.set(depth, word);
            found = true;
            if tally.count > 0 { visit(key.words().bytes(), tally) } else { Ok(()) }
        };
        let space = RunStorage::new(&SpillFolder::new(std::env::temp_dir()), MEMORY, Default::default());
        merge_runs(Vec::new(), streams, MEMORY, &space, &mut sink)?;
        let doubt = if found { None } else { self.counts.doubt_about_absent(phrase, &mut self.counted_words)? };
        Ok(doubt.map_or(Ok(()), Err))
    }
}
