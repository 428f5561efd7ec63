//! Counts the n-grams of a batch without building or hashing any.
//!
//! Words are numbered in byte order, and each *position* of the batch becomes a [`Stem`]. The stems
//! are dealt into small buckets, by their group and the start of their code, and each bucket is
//! sorted. In that order each stretch of stems that start alike is an n-gram, its size is the count,
//! and the n-grams come in the order of the output.

use std::hint::select_unpredictable;

use super::bucket;
use super::counting_sort::accumulate;
use super::lexicon::Lexicon;
use super::speller::Speller;
use super::stem::{Entry, Packing, Stem, Suffix, WORDS};
use super::walk::{Stamps, Walk};
use super::window::LANES;
use crate::base::{Pages, Result, narrow, prefetch};
use crate::result::{WordHash, partition_of};
use crate::runs::Partition;
use crate::runs::trie::{MAX_DEPTH, Sink, Tally, Tray};
use crate::text::{Batch, BatchCapacity, END, MAX_SENTENCE_WORDS, Vocabulary, WordId};

/// The most documents of one batch.
pub const MOST_DOCUMENTS: usize = u16::MAX as usize;

/// The average bucket has up to twice so many stems.
const BUCKET_STEMS: usize = 2048;

/// How the n-grams of a batch are grouped. Documents are given by the positions where they start.
#[derive(Clone, Copy)]
pub enum Grouping<'a> {
    /// By partition, for those that are wanted. With `documents`, those are counted too.
    Partitions { wanted: &'a [bool], documents: Option<&'a [u32]> },
    /// By document.
    Documents(&'a [u32]),
}

/// The buffers of one thread, which serve batch after batch.
pub struct Kernel {
    longest: usize,
    lexicon: Lexicon,
    by_partition: bool,
    /// A group has a bucket for each value of so many bits of a code.
    split: u32,
    /// The bucket of each position, which is one past the last where no n-gram is wanted.
    labels: Pages<u16>,
    /// The stems by bucket, where each bucket starts, and room to sort all but a very large one.
    stems: Pages<Stem>,
    starts: Vec<u32>,
    spare: Pages<Stem>,
    most_spare: usize,
    /// The batch as word numbers, if the stems have positions.
    text: Pages<u32>,
    /// The document of each position, if documents are counted.
    documents: Pages<u16>,
    stamps: Stamps,
    tallies: Vec<Tally>,
    tray: Tray,
}

impl Kernel {
    /// A kernel for n-grams of up to `longest` words.
    pub fn new(longest: usize, capacity: BatchCapacity) -> Self {
        let tokens = capacity.tokens + BatchCapacity::SLACK;
        Self {
            longest: longest.min(MAX_SENTENCE_WORDS + 2),
            lexicon: Lexicon::with_capacity(capacity.strings + BatchCapacity::SLACK),
            by_partition: false,
            split: 0,
            labels: Pages::with_capacity(tokens),
            stems: Pages::with_capacity(tokens),
            starts: Vec::new(),
            spare: Pages::with_capacity(tokens / 16),
            most_spare: tokens / 16,
            text: Pages::with_capacity(tokens),
            documents: Pages::with_capacity(tokens),
            stamps: Stamps::default(),
            tallies: vec![Tally::SILENT; MAX_DEPTH + 1],
            tray: Tray::new(0),
        }
    }

    /// Deals a batch into buckets, so that [`Kernel::emit`] can give the n-grams of each group.
    pub fn deal(&mut self, batch: Batch<'_>, grouping: Grouping<'_>) {
        self.lexicon.number(batch);
        self.documents.set_len(0);
        self.by_partition = matches!(grouping, Grouping::Partitions { .. });
        match grouping {
            Grouping::Partitions { wanted, documents } => {
                if let Some(starts) = documents {
                    label_documents(starts, batch.own, &mut self.documents);
                    self.stamps.reset(starts.len());
                }
                self.lexicon.tally_words(batch, &self.documents, wanted.len());
                // A word alone is counted from the lexicon, so a position needs two words to be of use.
                self.labels.set_len(if self.longest > 1 { batch.own } else { 0 });
                self.label(batch, wanted.len(), |_, word, next| {
                    let Partition(partition) = partition_of(WordHash(word.hash), WordHash(next.hash), wanted.len());
                    (partition, wanted[partition] & (next.number != END))
                });
            }
            Grouping::Documents(starts) => {
                label_documents(starts, batch.own, &mut self.labels);
                self.label(batch, starts.len(), |document, _, _| (document.into(), true));
            }
        }
        self.text.set_len(0);
        if self.longest > WORDS || !self.documents.is_empty() {
            self.lexicon.translate(batch.tokens, &mut self.text);
            self.text.extend_from_slice(&[END; LANES + 1]);
        }
        self.fill_buckets(batch);
    }

    fn packing(&self) -> Packing {
        Packing::new(self.longest, !self.text.is_empty())
    }

    /// The words after the last position that has a label.
    fn unlabelled(&self, batch: Batch<'_>) -> (Suffix, Entry) {
        let (mut suffix, mut first) = (Suffix::default(), Entry::default());
        for &id in batch.tokens[batch.own..].iter().rev() {
            first = self.lexicon.entries()[id as usize];
            suffix.prepend(first);
        }
        (suffix, first)
    }

    /// Finds the bucket of each position, and where each bucket starts. From the label so far and two
    /// words, `group_of` tells the group and whether it is wanted.
    #[inline(never)]
    fn label(&mut self, batch: Batch<'_>, groups: usize, group_of: impl Fn(u16, Entry, Entry) -> (usize, bool)) {
        self.split = (batch.own / groups.max(1) / BUCKET_STEMS).max(1).ilog2();
        let ((mut suffix, mut next), split, none) = (self.unlabelled(batch), self.split, groups << self.split);
        self.starts.clear();
        self.starts.resize(none + 1, 0);
        let (entries, sizes) = (self.lexicon.entries(), &mut self.starts[..]);
        for (position, label) in self.labels.iter_mut().enumerate().rev() {
            let word = entry_at(position, batch.tokens, entries);
            suffix.prepend(word);
            let (group, is_wanted) = group_of(*label, word, std::mem::replace(&mut next, word));
            let bucket = select_unpredictable(
                is_wanted & (word.number != END),
                group << split | suffix.code(split) as usize,
                none,
            );
            sizes[bucket] += 1;
            *label = narrow(bucket);
        }
        accumulate(sizes);
    }

    /// Each bucket is filled from its end. All stems that are not wanted go to one place after the last.
    #[inline(never)]
    fn fill_buckets(&mut self, batch: Batch<'_>) {
        let ((mut suffix, _), none) = (self.unlabelled(batch), self.starts.len() - 1);
        let (packing, wanted) = (self.packing(), self.starts[none]);
        let mut ends: Vec<u32> = self.starts[1..].iter().copied().chain([wanted + 1]).collect();
        self.stems.set_len(wanted as usize + 1);
        let (entries, stems) = (self.lexicon.entries(), &mut *self.stems);
        for (&label, position) in self.labels.iter().zip(0..narrow(self.labels.len())).rev() {
            suffix.prepend(entry_at(position as usize, batch.tokens, entries));
            let end = &mut ends[usize::from(label)];
            let place = *end as usize - 1;
            *end -= u32::from(usize::from(label) != none);
            prefetch(stems, place.wrapping_sub(4));
            stems[place] = suffix.stem(packing, position);
        }
    }

    /// Gives the n-grams of one group of the batch to `sink`, in order. Groups must come in order, each once.
    pub fn emit(&mut self, group: usize, vocabulary: &Vocabulary, sink: &mut dyn Sink) -> Result<()> {
        let starts = &self.starts[group << self.split..=(group + 1) << self.split];
        let packing = self.packing();
        for ends in starts.windows(2) {
            let stems = &mut self.stems[ends[0] as usize..ends[1] as usize];
            self.spare.set_len(stems.len().min(self.most_spare));
            bucket::sort(stems, &mut self.spare, packing, self.split);
            if !self.text.is_empty() {
                bucket::complete(stems, &self.text, self.longest);
            }
        }
        let own = starts[0] as usize..starts[starts.len() - 1] as usize;
        let mut walk = Walk {
            stems: &self.stems[own.clone()],
            text: &self.text,
            longest: self.longest,
            lexicon: &self.lexicon,
            unigrams: self.by_partition.then(|| self.lexicon.unigrams(Partition(group))),
            documents: &self.documents,
            stamps: &mut self.stamps,
            speller: Speller { vocabulary, slots: self.lexicon.slots(), tray: &mut self.tray, sink },
            tallies: &mut self.tallies,
        };
        walk.run()?;
        // The records take about as much memory as the stems did, and so can take their place.
        self.stems.release(own);
        Ok(())
    }
}

/// The entry of a token, for a loop that goes backwards.
#[inline(always)]
fn entry_at(position: usize, tokens: &[WordId], entries: &[Entry]) -> Entry {
    const AHEAD: usize = 32;
    prefetch(entries, tokens.get(position.wrapping_sub(AHEAD)).map_or(0, |&id| id as usize));
    entries[tokens[position] as usize]
}

fn label_documents(starts: &[u32], size: usize, labels: &mut Pages<u16>) {
    labels.set_len(size);
    let ends = starts.iter().skip(1).map(|&start| start as usize).chain([size]);
    for ((&start, end), document) in starts.iter().zip(ends).zip(0..=u16::MAX) {
        labels[start as usize..end].fill(document);
    }
}
