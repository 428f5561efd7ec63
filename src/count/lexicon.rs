//! The words that occur in one batch, numbered in byte order. The end of a sentence is number 0.

use super::counting_sort::{accumulate, scatter};
use super::stem::{Entry, WORD_BITS};
use crate::base::{Pages, narrow, prefetch};
use crate::result::{WordHash, partition_of};
use crate::runs::Partition;
use crate::runs::trie::Tally;
use crate::text::{Batch, END, Slot, Vocabulary, WordId};

pub struct Lexicon {
    /// By id: how often the word occurs. All 0 between batches, so that the cost of a batch does not
    /// grow with a vocabulary that has served many.
    by_id: Pages<u32>,
    /// By id, for the words of this batch.
    entries: Pages<Entry>,
    /// By number: the word, twice, and how often it occurs.
    spellings: Pages<Spelling>,
    slots: Pages<Slot>,
    counts: Pages<u32>,
    /// By number: how many occurrences are not the first in their document, if documents are counted.
    repeats: Pages<u32>,
    /// The numbers, by the partition of the word alone, and where each partition's start.
    by_partition: Pages<u32>,
    partition_starts: Vec<u32>,
    scratch: Pages<u32>,
}

/// The first 12 bytes of a word, and then its id.
type Spelling = u128;

fn id_of(spelling: Spelling) -> WordId {
    (spelling & 0xFFFF_FFFF) as WordId
}

fn spell(vocabulary: &Vocabulary, id: WordId, from: usize) -> Spelling {
    let word = vocabulary.word(id);
    let block = match word.as_short() {
        Some(&slot) if from == 0 && word.size() < slot.len() => slot,
        _ => {
            let (rest, mut block) = (word.bytes().get(from..).unwrap_or(&[]), [0; _]);
            block[..rest.len().min(12)].copy_from_slice(&rest[..rest.len().min(12)]);
            block
        }
    };
    Spelling::from_be_bytes(block) >> 32 << 32 | Spelling::from(id)
}

/// Sorts words that agree in their first `from` bytes. No word holds a zero byte.
fn sort_spellings(spellings: &mut [Spelling], vocabulary: &Vocabulary, from: usize) {
    const DEEPEST: usize = 96;
    spellings.sort_unstable();
    for tied in spellings.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|tied| tied.len() > 1) {
        if from < DEEPEST {
            tied.iter_mut().for_each(|spelling| *spelling = spell(vocabulary, id_of(*spelling), from + 12));
            sort_spellings(tied, vocabulary, from + 12);
        } else {
            tied.sort_unstable_by_key(|&spelling| vocabulary.word(id_of(spelling)).bytes());
        }
    }
}

impl Lexicon {
    pub fn with_capacity(words: usize) -> Self {
        Self {
            by_id: Pages::with_capacity(words),
            entries: Pages::with_capacity(words),
            spellings: Pages::with_capacity(words),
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
        // The end is no word.
        by_id[END as usize] = 1;
        let mut found = 0;
        for &id in batch.tokens {
            ids[found] = id;
            found += usize::from(by_id[id as usize] == 0);
            by_id[id as usize] += 1;
        }
        assert!(found < 1 << WORD_BITS, "a batch has more words than stems can number");
        self.spellings.reset(found + 1, Spelling::from(END));
        self.spellings[1..].iter_mut().zip(&*ids).for_each(|(spelling, &id)| *spelling = spell(vocabulary, id, 0));
        sort_spellings(&mut self.spellings[1..], vocabulary, 0);
        self.slots.set_len(found + 1);
        self.counts.set_len(found + 1);
        self.entries.set_len(vocabulary.ids());
        by_id[END as usize] = 0;
        let (unit, mut start) = (u32::MAX / narrow::<u32>(batch.tokens.len().max(1)), 0);
        let words = self.spellings.iter().zip(0..).zip(&mut *self.slots).zip(&mut *self.counts);
        for (((&spelling, number), slot), count) in words {
            let id = id_of(spelling) as usize;
            (*slot, *count) = (vocabulary.slots()[id], std::mem::take(&mut by_id[id]));
            self.entries[id] = Entry { number, start, width: *count * unit, hash: 0 };
            start += *count * unit;
        }
        for &id in batch.tokens[batch.own..].iter().filter(|&&id| id != END) {
            self.counts[self.entries[id as usize].number as usize] -= 1;
        }
    }

    /// Finds the hash, the partition and the tally of each word. `documents` has the document of
    /// each position, or is empty.
    pub fn tally_words(&mut self, batch: Batch<'_>, documents: &[u16], partitions: usize) {
        const AHEAD: usize = 16;
        let (words, entries) = (self.slots.len(), &mut *self.entries);
        self.repeats.reset(if documents.is_empty() { 0 } else { words }, 0);
        if !documents.is_empty() {
            self.scratch.reset(words, u32::MAX);
            let (last, repeats) = (&mut *self.scratch, &mut *self.repeats);
            for (&id, &document) in batch.tokens.iter().zip(documents) {
                let number = entries[id as usize].number as usize;
                repeats[number] +=
                    u32::from(std::mem::replace(&mut last[number], document.into()) == u32::from(document));
            }
        }
        self.partition_starts.clear();
        self.partition_starts.resize(partitions + 1, 0);
        self.scratch.set_len(words - 1);
        let (slots, spellings) = (&*self.slots, &*self.spellings);
        for (home, number) in self.scratch.iter_mut().zip(1..) {
            batch.vocabulary.prefetch(&slots[(number + AHEAD).min(words - 1)]);
            let hash = WordHash::of(batch.vocabulary.word_in(&slots[number]).bytes());
            entries[id_of(spellings[number]) as usize].hash = hash.0;
            *home = narrow(partition_of(hash, WordHash::NONE, partitions).0);
            self.partition_starts[*home as usize] += 1;
        }
        accumulate(&mut self.partition_starts);
        self.by_partition.set_len(words - 1);
        let homes = self.scratch.iter().map(|&home| home as usize).zip(1..);
        scatter(homes, &mut self.partition_starts.clone(), &mut self.by_partition);
    }

    /// Fills `text` with the number of each token.
    pub fn translate(&self, tokens: &[WordId], text: &mut Pages<u32>) {
        text.set_len(tokens.len());
        let entries = self.entries();
        text.iter_mut().zip(tokens).for_each(|(number, &id)| *number = entries[id as usize].number);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The words whose n-gram of order 1 is in this partition, in order.
    pub fn unigrams(&self, partition: Partition) -> &[u32] {
        &self.by_partition[self.partition_starts[partition.0] as usize..self.partition_starts[partition.0 + 1] as usize]
    }

    /// Starts loading what the record of a word alone needs.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        prefetch(&self.slots, number as usize);
        prefetch(&self.counts, number as usize);
    }

    /// The tally of a word alone.
    #[inline(always)]
    pub fn tally(&self, number: u32) -> Tally {
        Tally {
            count: self.counts[number as usize].into(),
            repeats: self.repeats.get(number as usize).map_or(0, |&repeats| repeats.into()),
        }
    }
}
