//! Reorders records that arrive in one order and are needed in another.
//!
//! Consecutive records that stay together form a *piece*. Pieces are encoded as they arrive. When they fill their
//! memory, they are sorted and written as a segment, and the engine's merge of all segments does the rest.

use std::ops::Range;

use super::reduce::merge_partition;
use super::writer::{PerDocSink, RowWriter};
use crate::base::{Error, PaddedBytes, Result};
use crate::engine::Context;
use crate::result::{WordHash, partition_of};
use crate::runs::trie::{KeyBuffer, MAX_DEPTH, MAX_WORD_BYTES, RecordSink, RecordWriter, Tally, Trie};
use crate::runs::{Partition, Run, RunWriter};

struct Piece<L> {
    /// Pieces are sorted by partition, and then by label. Equal ones keep their order.
    partition: Partition,
    label: L,
    bytes: Range<usize>,
}

struct PieceSorter<'a, L> {
    context: &'a Context,
    run_writer: &'a mut RunWriter,
    records: RecordWriter,
    pieces: Vec<Piece<L>>,
}

impl<'a, L: Ord> PieceSorter<'a, L> {
    fn new(context: &'a Context, run_writer: &'a mut RunWriter) -> Self {
        Self { context, run_writer, records: RecordWriter::default(), pieces: Vec::new() }
    }

    fn end_piece(&mut self) {
        self.records.end_record();
        if let Some(last) = self.pieces.last_mut() {
            last.bytes.end = self.records.size();
        }
    }

    fn begin_piece(&mut self, partition: Partition, label: L) {
        self.end_piece();
        let start = self.records.size();
        self.pieces.push(Piece { partition, label, bytes: start..start });
    }

    fn is_full(&self) -> bool {
        // An estimate of the memory for one piece, with its label.
        const PIECE_BYTES: usize = 96;
        self.records.size() + self.pieces.len() * PIECE_BYTES >= (self.context.budget().merge / 2).max(4096)
    }

    /// Sorts the pieces, and writes them as one segment.
    fn flush(&mut self) -> Result<()> {
        self.end_piece();
        self.pieces.sort_by(|a, b| (a.partition, &a.label).cmp(&(b.partition, &b.label)));
        let (bytes, longest_record) = (self.records.encoded(), self.records.longest_record());
        if !self.pieces.is_empty() {
            self.context.add_segment::<Trie>(self.run_writer, |partition, out| {
                let from = &self.pieces[self.pieces.partition_point(|piece| piece.partition < partition)..];
                from.iter()
                    .take_while(|piece| piece.partition == partition)
                    .try_for_each(|piece| out.push_encoded(&bytes[piece.bytes.clone()], longest_record))
            })?;
        }
        self.records.clear();
        self.pieces.clear();
        Ok(())
    }
}

/// Distributes sorted n-grams to their partitions.
pub struct ByPartition<'a> {
    sorter: PieceSorter<'a, ()>,
    key: KeyBuffer,
    /// How many distinct first words there have been. This is also the number of the current one.
    first_words: u64,
    /// For each partition, the number of the last first word that it has received. A run must not get a word twice.
    last_first_word: Vec<u64>,
}

impl<'a> ByPartition<'a> {
    pub fn new(context: &'a Context, run_writer: &'a mut RunWriter) -> Self {
        let last_first_word = vec![0; context.partitions()];
        Self {
            sorter: PieceSorter::new(context, run_writer),
            key: KeyBuffer::default(),
            first_words: 0,
            last_first_word,
        }
    }

    /// Takes the next n-gram.
    pub fn add(&mut self, ngram: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        let key = &mut self.key;
        key.set_text(ngram)?;
        if self.sorter.is_full() {
            self.sorter.flush()?;
            key.set_sent(0);
        }
        // The partition depends only on the first two words.
        if key.sent() < 2 {
            self.first_words += u64::from(key.sent() == 0);
            let second = if key.depth() > 1 { WordHash::of(key.word(2).bytes()) } else { WordHash::NONE };
            let partition = partition_of(WordHash::of(key.word(1).bytes()), second, self.last_first_word.len());
            let last = std::mem::replace(&mut self.last_first_word[partition.0], self.first_words);
            key.set_sent(usize::from(last == self.first_words));
            self.sorter.begin_piece(partition, ());
        }
        key.send(tally, &mut self.sorter.records)
    }

    /// Writes the last segment.
    pub fn finish(mut self) -> Result<()> {
        self.sorter.flush()
    }
}

/// Sorts the counts of documents by name, in one partition. Each n-gram gets a first word that
/// stands for its document: the name, a tab, and the document's position.
pub struct ByName<'a> {
    sorter: PieceSorter<'a, Vec<u8>>,
    key: KeyBuffer,
}

const POSITION_BYTES: usize = size_of::<[u64; 3]>();

impl<'a> ByName<'a> {
    pub fn new(context: &'a Context, run_writer: &'a mut RunWriter) -> Self {
        Self { sorter: PieceSorter::new(context, run_writer), key: KeyBuffer::default() }
    }

    /// Writes the last segment.
    pub fn finish(mut self) -> Result<()> {
        self.sorter.flush()
    }
}

impl RecordSink for ByName<'_> {
    #[inline]
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        if depth == MAX_DEPTH {
            return Err(Error::data("the counts of a document are damaged: an n-gram has too many words")
                .remedy("count it again"));
        }
        self.key.set(depth + 1, word);
        if self.sorter.is_full() {
            self.sorter.flush()?;
            self.key.set_sent(0);
        }
        if self.key.sent() == 0 {
            self.sorter.begin_piece(Partition(0), self.key.word(1).bytes().to_vec());
        }
        self.key.send(tally, &mut self.sorter.records)
    }
}

impl PerDocSink for ByName<'_> {
    fn begin_document(&mut self, name: &str, position: [u64; 3]) -> Result<()> {
        let name = &name[..name.floor_char_boundary(MAX_WORD_BYTES - POSITION_BYTES - 1)];
        self.key.set(1, [name.as_bytes(), b"\t", position.map(u64::to_be_bytes).as_flattened()].concat()[..].into());
        Ok(())
    }
}

/// Writes what [`ByName`] has sorted.
pub fn write_by_name(runs: Vec<Run>, context: &Context, writer: &mut RowWriter<'_>) -> Result<()> {
    merge_partition(runs, context, &mut |depth: usize, word: PaddedBytes<'_>, tally| match depth {
        1 => writer.begin_document(&String::from_utf8_lossy(&word.bytes()[..word.size() - POSITION_BYTES - 1]), [0; 3]),
        _ => writer.push(depth - 1, word, tally),
    })
}
