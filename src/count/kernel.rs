//! Counts the n-grams of a batch by sorting, without building or hashing any n-gram.
//!
//! # Example
//!
//! The sentence is "to be or not to be", and the highest order is 3.
//!
//! 1. The words are numbered in byte order (`lexicon.rs`): be is 1, not 2, or 3 and to 4. The end of a sentence is 0.
//!    So the text is `4 1 3 2 4 1 0`.
//! 2. Each position becomes a [`Stem`], which is its first words packed into one integer (`stem.rs`):
//!    `413`, `132`, `324`, `241`, `410` and `100`.
//! 3. The stems are sorted. They are first distributed into buckets that fit in the cache, and then each bucket is
//!    sorted (`bucket.rs`).
//! 4. Now all occurrences of an n-gram are next to each other, and the n-grams are in the order of the output. One
//!    scan finds the n-grams that each stem is the first to have, and their counts (`scan.rs`):
//!
//! | Stem | Words | Shared with the stem before | New n-grams |
//! |---|---|---|---|
//! | `100` | be | 0 | be: 2 |
//! | `132` | be or not | 1 | be or: 1, be or not: 1 |
//! | `241` | not to be | 0 | not: 1, not to: 1, not to be: 1 |
//! | `324` | or not to | 0 | or: 1, or not: 1, or not to: 1 |
//! | `410` | to be | 0 | to: 2, to be: 2 |
//! | `413` | to be or | 2 | to be or: 1 |
//!
//! 5. The numbers of the new words are turned back into bytes, as records (`record_builder.rs`).
//!
//! A real batch has several *groups*, which are partitions or documents. Each group has its own buckets, and gives its
//! own run of records.

use std::hint::select_unpredictable;

use super::bucket;
use super::lexicon::Lexicon;
use super::record_builder::RecordBuilder;
use super::scan::{SeenDocuments, StemScan};
use super::stem::{Packing, Stem, Suffix, WORDS, WordInfo};
use super::window::WORDS_AT_ONCE;
use crate::base::{Pages, Result, accumulate, narrow, prefetch};
use crate::result::{WordHash, partition_of};
use crate::runs::Partition;
use crate::runs::trie::{MAX_DEPTH, RecordBuffer, RecordSink, Tally};
use crate::text::{Batch, BatchCapacity, END, MAX_SENTENCE_WORDS, Vocabulary, WordId};

/// The most documents of one batch.
pub const MOST_DOCUMENTS: usize = u16::MAX as usize;

/// An average bucket has between this many stems and twice as many.
const BUCKET_STEMS: usize = 2048;

/// How the n-grams of a batch are grouped. Documents are given by the positions where they start.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// By partition. Only the `wanted` partitions are counted. With `documents`, document frequencies are too.
    Partitions { wanted: &'a [bool], documents: Option<&'a [u32]> },
    /// By document.
    Documents(&'a [u32]),
}

/// The buffers of one thread, which are reused for each batch.
pub struct Kernel {
    longest: usize,
    lexicon: Lexicon,
    by_partition: bool,
    /// A group has one bucket for each value of this many leading bits of a code.
    bucket_bits: u32,
    /// The bucket of each position. A position at which no wanted n-gram starts gets an extra bucket after the last.
    labels: Pages<u16>,
    /// The stems of all buckets, and where each bucket starts.
    stems: Pages<Stem>,
    starts: Vec<u32>,
    /// Working memory for sorting a bucket, and the limit on its length.
    spare: Pages<Stem>,
    most_spare: usize,
    /// The batch as word numbers, if the stems have positions.
    text: Pages<u32>,
    /// The document of each position, if document frequencies are counted.
    documents: Pages<u16>,
    seen_documents: SeenDocuments,
    tallies: Vec<Tally>,
    buffer: RecordBuffer,
}

impl Kernel {
    /// A kernel for n-grams of up to `longest` words.
    pub fn new(longest: usize, capacity: BatchCapacity) -> Self {
        let tokens = capacity.tokens + BatchCapacity::SLACK;
        Self {
            longest: longest.min(MAX_SENTENCE_WORDS + 2),
            lexicon: Lexicon::with_capacity(capacity.strings + BatchCapacity::SLACK),
            by_partition: false,
            bucket_bits: 0,
            labels: Pages::with_capacity(tokens),
            stems: Pages::with_capacity(tokens),
            starts: Vec::new(),
            spare: Pages::with_capacity(tokens / 16),
            most_spare: tokens / 16,
            text: Pages::with_capacity(tokens),
            documents: Pages::with_capacity(tokens),
            seen_documents: SeenDocuments::default(),
            tallies: vec![Tally::ZERO; MAX_DEPTH + 1],
            buffer: RecordBuffer::new(0),
        }
    }

    /// Distributes the stems of a batch into buckets, so that [`Kernel::emit`] can give the n-grams of each group.
    pub fn load(&mut self, batch: Batch<'_>, groups: Groups<'_>) {
        self.lexicon.number(batch);
        self.documents.set_len(0);
        self.by_partition = matches!(groups, Groups::Partitions { .. });
        match groups {
            Groups::Partitions { wanted, documents } => {
                if let Some(starts) = documents {
                    label_documents(starts, batch.own, &mut self.documents);
                    self.seen_documents.reset(starts.len());
                }
                self.lexicon.tally_words(batch, &self.documents, wanted.len());
                // Unigrams are counted from the lexicon, so only a position with at least two words needs a stem.
                self.labels.set_len(if self.longest > 1 { batch.own } else { 0 });
                self.assign_buckets(batch, wanted.len(), |_, word, next| {
                    let Partition(partition) = partition_of(WordHash(word.hash), WordHash(next.hash), wanted.len());
                    (partition, wanted[partition] & (next.number != END))
                });
            }
            Groups::Documents(starts) => {
                label_documents(starts, batch.own, &mut self.labels);
                self.assign_buckets(batch, starts.len(), |document, _, _| (document.into(), true));
            }
        }
        self.text.set_len(0);
        if self.longest > WORDS || !self.documents.is_empty() {
            self.lexicon.translate(batch.tokens, &mut self.text);
            self.text.extend_from_slice(&[END; WORDS_AT_ONCE + 1]);
        }
        self.fill_buckets(batch);
    }

    fn packing(&self) -> Packing {
        Packing::new(self.longest, !self.text.is_empty())
    }

    /// Where a backward pass starts: the suffix and the word just after the batch's own tokens.
    fn after_own_tokens(&self, batch: Batch<'_>) -> (Suffix, WordInfo) {
        let (mut suffix, mut first) = (Suffix::default(), WordInfo::default());
        for &id in batch.tokens[batch.own..].iter().rev() {
            first = self.lexicon.infos()[id as usize];
            suffix.prepend(first);
        }
        (suffix, first)
    }

    /// Finds the bucket of each position, and where each bucket starts. `group_of` gets the position's previous
    /// label and its first two words. It returns the group, and whether that is wanted.
    #[inline(never)]
    fn assign_buckets(
        &mut self,
        batch: Batch<'_>,
        groups: usize,
        group_of: impl Fn(u16, WordInfo, WordInfo) -> (usize, bool),
    ) {
        self.bucket_bits = (batch.own / groups.max(1) / BUCKET_STEMS).max(1).ilog2();
        let ((mut suffix, mut next), bucket_bits, unwanted) =
            (self.after_own_tokens(batch), self.bucket_bits, groups << self.bucket_bits);
        self.starts.clear();
        self.starts.resize(unwanted + 1, 0);
        let (infos, sizes) = (self.lexicon.infos(), &mut self.starts[..]);
        for (position, label) in self.labels.iter_mut().enumerate().rev() {
            let word = info_at(position, batch.tokens, infos);
            suffix.prepend(word);
            let (group, is_wanted) = group_of(*label, word, std::mem::replace(&mut next, word));
            let bucket = select_unpredictable(
                is_wanted & (word.number != END),
                group << bucket_bits | suffix.code(bucket_bits) as usize,
                unwanted,
            );
            sizes[bucket] += 1;
            *label = narrow(bucket);
        }
        accumulate(sizes);
    }

    /// Fills each bucket from its end. Stems that are not wanted all overwrite one extra item, which avoids a branch.
    #[inline(never)]
    fn fill_buckets(&mut self, batch: Batch<'_>) {
        let ((mut suffix, _), unwanted) = (self.after_own_tokens(batch), self.starts.len() - 1);
        let (packing, wanted) = (self.packing(), self.starts[unwanted]);
        let mut ends: Vec<u32> = self.starts[1..].iter().copied().chain([wanted + 1]).collect();
        self.stems.set_len(wanted as usize + 1);
        let (infos, stems) = (self.lexicon.infos(), &mut *self.stems);
        for (&label, position) in self.labels.iter().zip(0..narrow(self.labels.len())).rev() {
            suffix.prepend(info_at(position as usize, batch.tokens, infos));
            let end = &mut ends[usize::from(label)];
            let at = *end as usize - 1;
            *end -= u32::from(usize::from(label) != unwanted);
            prefetch(stems, at.wrapping_sub(4));
            stems[at] = suffix.stem(packing, position);
        }
    }

    /// Gives the n-grams of one group of the batch to `sink`, in order. Groups must come in order, each once.
    pub fn emit(&mut self, group: usize, vocabulary: &Vocabulary, sink: &mut dyn RecordSink) -> Result<()> {
        let starts = &self.starts[group << self.bucket_bits..=(group + 1) << self.bucket_bits];
        let packing = self.packing();
        for ends in starts.windows(2) {
            let stems = &mut self.stems[ends[0] as usize..ends[1] as usize];
            self.spare.set_len(stems.len().min(self.most_spare));
            bucket::sort(stems, &mut self.spare, packing, self.bucket_bits);
            if !self.text.is_empty() {
                bucket::complete(stems, &self.text, self.longest);
            }
        }
        let own = starts[0] as usize..starts[starts.len() - 1] as usize;
        let mut scan = StemScan {
            stems: &self.stems[own.clone()],
            text: &self.text,
            longest: self.longest,
            lexicon: &self.lexicon,
            unigrams: self.by_partition.then(|| self.lexicon.unigrams(Partition(group))),
            documents: &self.documents,
            seen_documents: &mut self.seen_documents,
            builder: RecordBuilder { vocabulary, slots: self.lexicon.slots(), buffer: &mut self.buffer, sink },
            tallies: &mut self.tallies,
        };
        scan.run()?;
        // The records take about as much memory as the stems did, so this keeps the total level.
        self.stems.release(own);
        Ok(())
    }
}

/// The [`WordInfo`] of a token. It prefetches for a loop that goes backwards.
#[inline(always)]
fn info_at(position: usize, tokens: &[WordId], infos: &[WordInfo]) -> WordInfo {
    const AHEAD: usize = 32;
    prefetch(infos, tokens.get(position.wrapping_sub(AHEAD)).map_or(0, |&id| id as usize));
    infos[tokens[position] as usize]
}

/// Fills `labels` with the number of the document at each position.
fn label_documents(starts: &[u32], size: usize, labels: &mut Pages<u16>) {
    labels.set_len(size);
    let ends = starts.iter().skip(1).map(|&start| start as usize).chain([size]);
    for ((&start, end), document) in starts.iter().zip(ends).zip(0..=u16::MAX) {
        labels[start as usize..end].fill(document);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::PaddedBytes;
    use crate::runs::trie::KeyBuffer;

    #[test]
    fn the_example_has_the_documented_numbers_codes_stems_and_counts() {
        let mut vocabulary = Vocabulary::with_capacity(100);
        let words = "to be or not to be".split(' ').map(|word| vocabulary.intern(word.as_bytes().into()));
        let tokens = Vec::from_iter(words.chain([END]));
        let mut kernel = Kernel::new(3, BatchCapacity::new(1 << 20, 100));
        kernel.load(Batch { vocabulary: &vocabulary, tokens: &tokens, own: tokens.len() }, Groups::Documents(&[0]));

        let infos = Vec::from_iter(tokens.iter().map(|&id| kernel.lexicon.infos()[id as usize]));
        assert_eq!(Vec::from_iter(infos.iter().map(|word| word.number)), [4, 1, 3, 2, 4, 1, 0]);
        let sevenths = |word: WordInfo| [word.start, word.start + word.width].map(|code| code / (u32::MAX / 7));
        assert_eq!([sevenths(infos[0]), sevenths(infos[1])], [[4, 6], [0, 2]]);

        let stems = |kernel: &Kernel| {
            let digits = |stem: &Stem| stem.words()[..3].iter().fold(0, |digits, word| 10 * digits + word);
            Vec::from_iter(kernel.stems[..6].iter().map(digits))
        };
        assert_eq!(stems(&kernel), [413, 132, 324, 241, 410, 100]);

        let (mut key, mut counts) = (KeyBuffer::default(), Vec::new());
        let mut sink = |depth, word: PaddedBytes<'_>, tally: Tally| {
            key.set(depth, word);
            counts.push(format!("{}: {}", key.words().bytes().escape_ascii(), tally.count));
            Ok(())
        };
        kernel.emit(0, &vocabulary, &mut sink).unwrap();
        assert_eq!(stems(&kernel), [100, 132, 241, 324, 410, 413]);
        assert_eq!(
            counts.join(", "),
            "be: 2, be or: 1, be or not: 1, not: 1, not to: 1, not to be: 1, or: 1, or not: 1, or not to: 1, \
             to: 2, to be: 2, to be or: 1"
        );
    }
}
