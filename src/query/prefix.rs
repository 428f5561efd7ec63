//! The n-grams that start with a phrase.

use std::collections::BTreeMap;

use super::lookup::end_of_extensions;
use super::phrase::Phrases;
use super::{Counts, Unanswerable};
use crate::base::{PaddedBytes, Result};
use crate::result::read::{RangeRows, Rows, order_of};
use crate::result::{Orders, WordHash};
use crate::runs::trie::{KeyBuffer, Tally, merge_runs};
use crate::runs::{RunStorage, SpillFolder};

/// The memory for merging the extensions of a phrase.
const MEMORY: usize = 64 << 20;

impl Counts {
    /// Visits, in byte order, each n-gram that starts with the words of `phrase`, itself included. A
    /// phrase that the result cannot answer is an error. [`Counts::prefix_search`] gives the reason as data.
    pub fn extensions(&self, phrase: &str, visit: impl FnMut(&[u8], Tally) -> Result<()>) -> Result<()> {
        let outcome = self.prefix_search()?.extensions(phrase, visit)?;
        outcome.map_err(|why| why.to_error().at(format_args!("the phrase {phrase:?}")).in_file(self.folder()))
    }

    /// A search for the extensions of one phrase after another.
    pub fn prefix_search(&self) -> Result<PrefixSearch<'_>> {
        self.require_one_count_per_ngram()?;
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
        // The first word chooses the part. Only the n-grams of a common first word are spread by their second word.
        let is_in_one = order_of(&from) > 1 || !WordHash::of(&from).may_be_common();
        let ranges = &self.counts.spans[..];
        let ranges = if is_in_one { &ranges[self.counts.range_of(&from)..][..1] } else { ranges };
        let streams = ranges.iter().map(|range| RangeRows::new(range, &from, Some(&to)).into_stream()).collect();
        let (mut key, mut found) = (KeyBuffer::default(), false);
        let mut sink = |depth: usize, word: PaddedBytes<'_>, tally: Tally| {
            key.set(depth, word);
            found = true;
            if tally.count > 0 { visit(key.words().bytes(), tally) } else { Ok(()) }
        };
        let storage = RunStorage::new(&SpillFolder::new(std::env::temp_dir()), MEMORY, Default::default());
        merge_runs(Vec::new(), streams, MEMORY, &storage, &mut sink)?;
        let why = if found { None } else { self.counts.why_not_zero(phrase, &mut self.counted_words)? };
        Ok(why.map_or(Ok(()), Err))
    }
}
