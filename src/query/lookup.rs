//! The counts of phrases.

use std::collections::BTreeMap;

use super::phrase::{Phrases, SpecialWord};
use super::search::{Bucket, Wanted, search};
use super::{Counts, Unanswerable};
use crate::base::{Result, cores, in_parallel};
use crate::result::read::{RangeRows, Rows};
use crate::result::{WordHash, partition_of};
use crate::runs::trie::Tally;

/// Splitting fewer phrases than this is not worth another thread.
const MIN_PHRASES_PER_THREAD: usize = 4096;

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

/// The extensions of `ngram` lie between it and this, because no word has a byte below `!`.
pub(super) fn end_of_extensions(ngram: &[u8]) -> Vec<u8> {
    [ngram, b"!"].concat()
}

impl Counts {
    /// The range that holds `ngram`, if the result has it.
    pub(super) fn range_of(&self, ngram: &[u8]) -> usize {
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
        self.require_one_count_per_ngram()?;
        let absent = match self.options().min_count {
            1 => Answer::Counted(Tally::ZERO),
            min_count => Answer::Below(min_count),
        };
        let mut answers = vec![absent; phrases.len()];
        let threads = cores();
        let share = phrases.len().div_ceil(threads).max(MIN_PHRASES_PER_THREAD);
        let split =
            in_parallel(&Vec::from_iter(phrases.chunks(share).zip((0..).step_by(share))), |&(phrases, first)| {
                Ok(self.split_into_buckets(phrases, first))
            })?;
        let has_ngrams = |&range: &usize| split.iter().any(|(buckets, _)| buckets[range].len() > 0);
        let ranges = Vec::from_iter((0..self.spans.len()).filter(has_ngrams));
        let found = in_parallel(&ranges, |&range| {
            let mut wanted = Vec::with_capacity(split.iter().map(|(buckets, _)| buckets[range].len()).sum());
            split.iter().for_each(|(buckets, _)| wanted.extend(buckets[range].wanted()));
            wanted.sort_unstable_by(Wanted::compare);
            // Where there are fewer ranges than cores, several threads search each one.
            let share = wanted.len().div_ceil((threads / ranges.len()).max(1));
            in_parallel(&Vec::from_iter(wanted.chunks(share)), |wanted| search(&self.spans[range], wanted))
        })?;
        found.iter().flatten().flatten().for_each(|&(position, tally)| answers[position] = Answer::Counted(tally));
        split
            .iter()
            .flat_map(|(_, unknown)| unknown)
            .for_each(|&(position, why)| answers[position] = Answer::Unknown(why));
        let mut counted_words = BTreeMap::new();
        for (phrase, answer) in phrases.iter().zip(&mut answers).filter(|(_, answer)| **answer == absent) {
            if let Some(why) = self.why_not_zero(phrase.as_ref(), &mut counted_words)? {
                *answer = Answer::Unknown(why);
            }
        }
        Ok(answers)
    }

    /// Why a phrase that was not found has no answer, if it has none. `counted_words` caches which words the result holds.
    pub(super) fn why_not_zero(
        &self,
        phrase: &str,
        counted_words: &mut BTreeMap<&'static str, bool>,
    ) -> Result<Option<Unanswerable>> {
        let Some(SpecialWord { why, unless_counted }) = SpecialWord::find(phrase, self.options()) else {
            return Ok(None);
        };
        let Some(word) = unless_counted else { return Ok(Some(why)) };
        if !counted_words.contains_key(word) {
            counted_words.insert(word, self.has_ngram_starting_with(word.as_bytes())?);
        }
        Ok((!counted_words[word]).then_some(why))
    }

    fn has_ngram_starting_with(&self, word: &[u8]) -> Result<bool> {
        let (to, mut found) = (end_of_extensions(word), false);
        for range in &self.spans {
            let (mut rows, mut has_more) = (RangeRows::new(range, word, Some(&to)), true);
            while has_more && !found {
                has_more = rows.more(|_| {
                    found = true;
                    Ok(())
                })?;
            }
        }
        Ok(found)
    }

    /// Returns a bucket for each range, and the phrases that cannot be answered. The first phrase is at `first` among all phrases.
    fn split_into_buckets(
        &self,
        phrases: &[impl AsRef<str>],
        first: usize,
    ) -> (Vec<Bucket>, Vec<(usize, Unanswerable)>) {
        let mut splitter = Phrases::new(self, self.options().orders);
        let (mut buckets, mut unknown) = (vec![Bucket::default(); self.spans.len()], Vec::new());
        for (phrase, position) in phrases.iter().zip(first..) {
            let added =
                splitter.with_ngram(phrase.as_ref(), |ngram| buckets[self.range_of(ngram)].push(ngram, position));
            unknown.extend(added.err().map(|why| (position, why)));
        }
        (buckets, unknown)
    }
}
