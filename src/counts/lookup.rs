//! The counts of phrases.

use std::collections::BTreeMap;

use super::Counts;
use super::read::{Rows, SpanRows, order_of};
use crate::base::{Result, in_parallel};
use crate::sorted::{Key, Partition, Pool, Space, Tally, Word, WordHash, merge_runs};
use crate::text::{Phrase, PhraseSplitter};

/// The memory for merging the extensions of a phrase.
const MEMORY: usize = 64 << 20;

/// What a result knows of a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Its exact tally, which is 0 if it does not occur.
    Counted(Tally),
    /// It occurs fewer times than this, and perhaps never: the result left such n-grams out.
    Below(u64),
}

/// Splits and cases phrases as a result's text was.
struct Phrases<'a> {
    counts: &'a Counts,
    splitter: PhraseSplitter,
}

impl<'a> Phrases<'a> {
    fn new(counts: &'a Counts) -> Self {
        Self { counts, splitter: PhraseSplitter::new(&counts.options().text) }
    }

    /// The n-gram, unless the phrase has no words or spans sentences, and so cannot occur.
    fn ngram(&mut self, phrase: &str) -> Result<Option<Vec<u8>>> {
        match self.splitter.split(phrase)? {
            Phrase::Ngram([]) | Phrase::CrossesBoundary => Ok(None),
            Phrase::Ngram(ngram) => Ok(Some(ngram.to_vec())),
            Phrase::UncountedMarker(marker) => Err(self
                .counts
                .error(format!("it cannot answer {phrase:?}, because {marker} was not counted. Count with --markers"))),
        }
    }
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
        let mut next = || hashes.next().unwrap_or(WordHash::NONE);
        Partition::of(next(), next(), self.spans.len()).0
    }

    /// Fails unless the n-grams of some order from `order` to `up_to` were counted.
    fn check_order(&self, phrase: &str, order: usize, up_to: usize) -> Result<()> {
        let counted = self.options().orders;
        if order <= counted.max() && up_to >= counted.min() {
            return Ok(());
        }
        Err(self.error(format!("it cannot answer {phrase:?}, which is of order {order}: it holds the orders {counted}. Count again with others (-n)")))
    }

    /// What the result knows of each phrase. A phrase is split and cased as the result's text was.
    ///
    /// It reads one block for each phrase at most, on all cores.
    pub fn lookup(&self, phrases: &[impl AsRef<str>]) -> Result<Vec<Answer>> {
        self.one_model()?;
        let mut splitter = Phrases::new(self);
        let mut by_span: BTreeMap<usize, Vec<(Vec<u8>, usize)>> = BTreeMap::new();
        for (place, phrase) in phrases.iter().map(AsRef::as_ref).enumerate() {
            let Some(ngram) = splitter.ngram(phrase)? else { continue };
            self.check_order(phrase, order_of(&ngram), order_of(&ngram))?;
            by_span.entry(self.span_of(&ngram)).or_default().push((ngram, place));
        }
        by_span.values_mut().for_each(|wanted| wanted.sort_unstable());
        let by_block = in_parallel(&Vec::from_iter(&by_span), |&(&span, wanted)| {
            let (span, mut rest, mut groups) = (&self.spans[span], &wanted[..], Vec::new());
            while let Some((first, _)) = rest.first()
                && let [block, later @ ..] = &span.blocks()?[span.block_of(first)?..]
            {
                let group;
                (group, rest) = rest.split_at(
                    rest.partition_point(|(ngram, _)| later.first().is_none_or(|next| **ngram < *next.first)),
                );
                groups.push((span, block, group));
            }
            Ok(groups)
        })?;
        let found = in_parallel(&by_block.concat(), |&(span, block, mut wanted)| {
            let longest = wanted.iter().map(|(ngram, _)| order_of(ngram)).max().unwrap_or(0);
            let mut found = Vec::new();
            span.visit(block, longest, |row| {
                while let [(ngram, place), rest @ ..] = wanted
                    && **ngram <= *row.ngram.bytes()
                {
                    found.extend((**ngram == *row.ngram.bytes()).then_some((*place, row.tally)));
                    wanted = rest;
                }
                Ok(!wanted.is_empty())
            })?;
            Ok(found)
        })?;
        let absent = match self.options().min_count {
            ..2 => Answer::Counted(Tally::SILENT),
            min_count => Answer::Below(min_count),
        };
        let mut answers = vec![absent; phrases.len()];
        found.into_iter().flatten().for_each(|(place, tally)| answers[place] = Answer::Counted(tally));
        Ok(answers)
    }

    /// Visits, in byte order, each n-gram that starts with the words of `phrase`, itself included.
    pub fn extensions(&self, phrase: &str, mut visit: impl FnMut(&[u8], Tally) -> Result<()>) -> Result<()> {
        self.one_model()?;
        let Some(from) = Phrases::new(self).ngram(phrase)? else { return Ok(()) };
        self.check_order(phrase, order_of(&from), usize::MAX)?;
        // No word has a byte below "!".
        let to = [&from[..], b"!"].concat();
        let is_in_one = order_of(&from) > 1 || !WordHash::of(&from).may_be_common();
        let spans = if is_in_one { &self.spans[self.span_of(&from)..][..1] } else { &self.spans[..] };
        let streams = spans.iter().map(|span| SpanRows::new(span, &from, Some(&to)).into_stream()).collect();
        let mut key = Key::default();
        let mut sink = |depth: usize, word: Word<'_>, tally: Tally| {
            key.set(depth, word);
            if tally.count > 0 { visit(key.words().bytes(), tally) } else { Ok(()) }
        };
        merge_runs(Vec::new(), streams, MEMORY, &Space::new(&Pool::new(std::env::temp_dir()), MEMORY), &mut sink)
    }
}
