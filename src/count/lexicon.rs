//! The words that occur in one batch, numbered in byte order. The end of a sentence is number 0.
//!
//! A word's *id* comes from the tokenizer, in the order of first appearance. Its *number* is its rank in the batch.

use super::stem::{WORD_BITS, WordInfo};
use crate::base::{Pages, accumulate, narrow, prefetch, scatter};
use crate::result::{WordHash, partition_of};
use crate::runs::Partition;
use crate::runs::trie::Tally;
use crate::text::{Batch, END, Slot, Vocabulary, WordId};

pub struct Lexicon {
    /// By id: how often the word occurs. Each batch sets the items that it used back to 0. So a small batch is cheap
    /// even if the vocabulary has many words from earlier batches.
    by_id: Pages<u32>,
    /// By id, for the words of this batch.
    infos: Pages<WordInfo>,
    /// By number: the word's sort key, its bytes, and how often it occurs.
    sort_keys: Pages<SortKey>,
    slots: Pages<Slot>,
    counts: Pages<u32>,
    /// By number: how many occurrences are not the first in their document, if documents are counted.
    repeats: Pages<u32>,
    /// The numbers of the words, sorted by the partition of their unigram, and where each partition starts.
    by_partition: Pages<u32>,
    partition_starts: Vec<u32>,
    scratch: Pages<u32>,
}

/// 12 bytes of a word, and then its id. Words are sorted 12 bytes at a time.
type SortKey = u128;

fn id_of(key: SortKey) -> WordId {
    (key & 0xFFFF_FFFF) as WordId
}

/// The sort key of a word's bytes from the position `from` on.
fn sort_key(vocabulary: &Vocabulary, id: WordId, from: usize) -> SortKey {
    let word = vocabulary.word(id);
    let block = match word.as_short() {
        Some(&slot) if from == 0 && word.size() < slot.len() => slot,
        _ => {
            let (rest, mut block) = (word.bytes().get(from..).unwrap_or(&[]), [0; _]);
            block[..rest.len().min(12)].copy_from_slice(&rest[..rest.len().min(12)]);
            block
        }
    };
    SortKey::from_be_bytes(block) >> 32 << 32 | SortKey::from(id)
}

/// Sorts words that have the same first `from` bytes. No word contains a zero byte, so the zeros that fill up a
/// key sort before any longer word.
fn sort_words(sort_keys: &mut [SortKey], vocabulary: &Vocabulary, from: usize) {
    const DEEPEST: usize = 96;
    sort_keys.sort_unstable();
    for tied in sort_keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|tied| tied.len() > 1) {
        if from < DEEPEST {
            tied.iter_mut().for_each(|key| *key = sort_key(vocabulary, id_of(*key), from + 12));
            sort_words(tied, vocabulary, from + 12);
        } else {
            tied.sort_unstable_by_key(|&key| vocabulary.word(id_of(key)).bytes());
        }
    }
}

impl Lexicon {
    pub fn with_capacity(words: usize) -> Self {
        Self {
            by_id: Pages::with_capacity(words),
            infos: Pages::with_capacity(words),
            sort_keys: Pages::with_capacity(words),
            slots: Pages::with_capacity(words),
            counts: Pages::with_capacity(words),
            repeats: Pages::with_capacity(words),
            by_partition: Pages::with_capacity(words),
            partition_starts: Vec::new(),
            scratch: Pages::with_capacity(words),
        }
    }

    /// Numbers the words of a batch.
    pub fn number(&mut self, batch: Batch<'_>) {
        let vocabulary = batch.vocabulary;
        self.by_id.set_len(vocabulary.ids());
        self.scratch.set_len(vocabulary.ids() + 1);
        let (by_id, ids) = (&mut *self.by_id, &mut *self.scratch);
        // Collect the distinct ids. The end is marked as seen, because it is not a word.
        by_id[END as usize] = 1;
        let mut found = 0;
        for &id in batch.tokens {
            ids[found] = id;
            found += usize::from(by_id[id as usize] == 0);
            by_id[id as usize] += 1;
        }
        assert!(found < 1 << WORD_BITS, "a batch has more words than stems can number");
        self.sort_keys.reset(found + 1, SortKey::from(END));
        self.sort_keys[1..].iter_mut().zip(&*ids).for_each(|(key, &id)| *key = sort_key(vocabulary, id, 0));
        sort_words(&mut self.sort_keys[1..], vocabulary, 0);
        self.slots.set_len(found + 1);
        self.counts.set_len(found + 1);
        self.infos.set_len(vocabulary.ids());
        by_id[END as usize] = 0;
        let (unit, mut start) = (u32::MAX / narrow::<u32>(batch.tokens.len().max(1)), 0);
        let words = self.sort_keys.iter().zip(0..).zip(&mut *self.slots).zip(&mut *self.counts);
        for (((&key, number), slot), count) in words {
            let id = id_of(key) as usize;
            (*slot, *count) = (vocabulary.slots()[id], std::mem::take(&mut by_id[id]));
            self.infos[id] = WordInfo { number, start, width: *count * unit, hash: 0 };
            start += *count * unit;
        }
        // The next batch counts the tokens that it shares with this one.
        for &id in batch.tokens[batch.own..].iter().filter(|&&id| id != END) {
            self.counts[self.infos[id as usize].number as usize] -= 1;
        }
    }

    /// Finds the hash, the partition and the tally of each word. `documents` has the document of
    /// each position, or is empty if document frequencies are not counted.
    pub fn tally_words(&mut self, batch: Batch<'_>, documents: &[u16], partitions: usize) {
        const AHEAD: usize = 16;
        let (words, infos) = (self.slots.len(), &mut *self.infos);
        self.repeats.reset(if documents.is_empty() { 0 } else { words }, 0);
        if !documents.is_empty() {
            self.scratch.reset(words, u32::MAX);
            let (last, repeats) = (&mut *self.scratch, &mut *self.repeats);
            for (&id, &document) in batch.tokens.iter().zip(documents) {
                let number = infos[id as usize].number as usize;
                repeats[number] +=
                    u32::from(std::mem::replace(&mut last[number], document.into()) == u32::from(document));
            }
        }
        self.partition_starts.clear();
        self.partition_starts.resize(partitions + 1, 0);
        self.scratch.set_len(words - 1);
        let (slots, sort_keys) = (&*self.slots, &*self.sort_keys);
        for (partition, number) in self.scratch.iter_mut().zip(1..) {
            batch.vocabulary.prefetch(&slots[(number + AHEAD).min(words - 1)]);
            let hash = WordHash::of(batch.vocabulary.word_in(&slots[number]).bytes());
            infos[id_of(sort_keys[number]) as usize].hash = hash.0;
            *partition = narrow(partition_of(hash, WordHash::NONE, partitions).0);
            self.partition_starts[*partition as usize] += 1;
        }
        accumulate(&mut self.partition_starts);
        self.by_partition.set_len(words - 1);
        let items = self.scratch.iter().map(|&partition| partition as usize).zip(1..);
        scatter(items, &mut self.partition_starts.clone(), &mut self.by_partition);
    }

    /// Fills `text` with the number of each token.
    pub fn translate(&self, tokens: &[WordId], text: &mut Pages<u32>) {
        text.set_len(tokens.len());
        let infos = self.infos();
        text.iter_mut().zip(tokens).for_each(|(number, &id)| *number = infos[id as usize].number);
    }

    pub fn infos(&self) -> &[WordInfo] {
        &self.infos
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The words whose unigram is in this partition, in order.
    pub fn unigrams(&self, partition: Partition) -> &[u32] {
        &self.by_partition[self.partition_starts[partition.0] as usize..self.partition_starts[partition.0 + 1] as usize]
    }

    /// Starts loading into the cache what the record of a unigram needs.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        prefetch(&self.slots, number as usize);
        prefetch(&self.counts, number as usize);
    }

    /// The tally of a unigram.
    #[inline(always)]
    pub fn tally(&self, number: u32) -> Tally {
        Tally {
            count: self.counts[number as usize].into(),
            repeats: self.repeats.get(number as usize).map_or(0, |&repeats| repeats.into()),
        }
    }
}
