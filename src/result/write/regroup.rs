//! Records that come in one order and are wanted in another. Stretches of them are encoded as they
//! come, and then shelved in the new order, so that the engine's merge does the rest.

use std::ops::Range;

use super::{DocumentSink, Writer, merge_partition};
use crate::base::{Error, Result, index};
use crate::engine::Context;
use crate::result::{WordHash, partition_of};
use crate::runs::Run;
use crate::runs::trie::{Encoder, Key, MAX_DEPTH, Sink, Tally, Trie, Word};
use crate::runs::{Partition, RunWriter};

struct Stretches<'a, L> {
    context: &'a Context,
    run_writer: &'a mut RunWriter,
    encoder: Encoder<Vec<u8>>,
    /// The encoder's size when it was last emptied.
    base: u64,
    /// The partition and the label that order each stretch, and its bytes.
    list: Vec<(Partition, L, Range<usize>)>,
}

impl<'a, L: Ord> Stretches<'a, L> {
    fn new(context: &'a Context, run_writer: &'a mut RunWriter) -> Self {
        Self { context, run_writer, encoder: Encoder::new(Vec::new()), base: 0, list: Vec::new() }
    }

    fn end_stretch(&mut self) -> usize {
        let end = index(self.encoder.cut() - self.base);
        self.list.last_mut().into_iter().for_each(|last| last.2.end = end);
        end
    }

    fn begin(&mut self, partition: Partition, label: L) {
        let start = self.end_stretch();
        self.list.push((partition, label, start..start));
    }

    fn is_full(&self) -> bool {
        index(self.encoder.size() - self.base) + self.list.len() * 96 >= (self.context.budget().merge / 2).max(4096)
    }

    fn shelve(&mut self) -> Result<()> {
        self.end_stretch();
        self.base = self.encoder.size();
        self.list.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        let longest_record = self.encoder.longest_record();
        let bytes = self.encoder.drained()?;
        if !self.list.is_empty() {
            self.context.add_segment::<Trie>(self.run_writer, |partition, out| {
                let from = &self.list[self.list.partition_point(|stretch| stretch.0 < partition)..];
                from.iter()
                    .take_while(|stretch| stretch.0 == partition)
                    .try_for_each(|stretch| out.splice(&bytes[stretch.2.clone()], longest_record))
            })?;
        }
        bytes.clear();
        self.list.clear();
        Ok(())
    }
}

/// Deals sorted n-grams out to their partitions.
pub struct ByPartition<'a> {
    stretches: Stretches<'a, ()>,
    key: Key,
    /// First words are numbered as they come. For each partition, the last that it has had.
    first_words: u64,
    last_first_word: Vec<u64>,
}

impl<'a> ByPartition<'a> {
    /// A sink that shelves through `run_writer`.
    pub fn new(context: &'a Context, run_writer: &'a mut RunWriter) -> Self {
        let last_first_word = vec![0; context.partitions()];
        Self { stretches: Stretches::new(context, run_writer), key: Key::default(), first_words: 0, last_first_word }
    }

    /// Takes the next n-gram.
    pub fn add(&mut self, ngram: Word<'_>, tally: Tally) -> Result<()> {
        let key = &mut self.key;
        key.set_text(ngram)?;
        if self.stretches.is_full() {
            self.stretches.shelve()?;
            key.set_sent(0);
        }
        if key.sent() < 2 {
            self.first_words += u64::from(key.sent() == 0);
            let second = if key.depth() > 1 { WordHash::of(key.word(2).bytes()) } else { WordHash::NONE };
            let partition = partition_of(WordHash::of(key.word(1).bytes()), second, self.last_first_word.len());
            let last = std::mem::replace(&mut self.last_first_word[partition.0], self.first_words);
            key.set_sent(usize::from(last == self.first_words));
            self.stretches.begin(partition, ());
        }
        key.send(tally, &mut self.stretches.encoder)
    }

    /// Shelves what is left.
    pub fn finish(mut self) -> Result<()> {
        self.stretches.shelve()
    }
}

/// Sorts the models of documents by name, in one partition. Each n-gram gets a first word that
/// stands for its document: the name, a tab, and the document's position.
pub struct ByName<'a> {
    stretches: Stretches<'a, Vec<u8>>,
    key: Key,
}

const POSITION_BYTES: usize = size_of::<[u64; 3]>();

impl<'a> ByName<'a> {
    /// A sink that shelves through `run_writer`.
    pub fn new(context: &'a Context, run_writer: &'a mut RunWriter) -> Self {
        Self { stretches: Stretches::new(context, run_writer), key: Key::default() }
    }

    /// Shelves what is left.
    pub fn finish(mut self) -> Result<()> {
        self.stretches.shelve()
    }
}

impl Sink for ByName<'_> {
    #[inline]
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        if depth == MAX_DEPTH {
            return Err(Error::data("a document's model is damaged: an n-gram has too many words. Count it again"));
        }
        self.key.set(depth + 1, word);
        if self.stretches.is_full() {
            self.stretches.shelve()?;
            self.key.set_sent(0);
        }
        if self.key.sent() == 0 {
            self.stretches.begin(Partition(0), self.key.word(1).bytes().to_vec());
        }
        self.key.send(tally, &mut self.stretches.encoder)
    }
}

impl DocumentSink for ByName<'_> {
    fn begin_document(&mut self, name: &str, position: [u64; 3]) -> Result<()> {
        let name = &name[..name.floor_char_boundary(crate::runs::trie::MAX_WORD_BYTES - POSITION_BYTES - 1)];
        self.key.set(1, [name.as_bytes(), b"\t", position.map(u64::to_be_bytes).as_flattened()].concat()[..].into());
        Ok(())
    }
}

/// Writes what [`ByName`] has shelved.
pub fn write_by_name(runs: Vec<Run>, context: &Context, writer: &mut Writer<'_>) -> Result<()> {
    merge_partition(runs, context, &mut |depth: usize, word: Word<'_>, tally| match depth {
        1 => writer.begin_document(&String::from_utf8_lossy(&word.bytes()[..word.size() - POSITION_BYTES - 1]), [0; 3]),
        _ => writer.push(depth - 1, word, tally),
    })
}
