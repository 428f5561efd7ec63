//! The sink that filters records, counts the rows of each order, and encodes them as blocks.

use super::block::{Block, BlockSink};
use super::parquet::RowGroupEncoder;
use super::part::PartWriter;
use super::row_counts::{RowCounts, RowFilter, SMALL_COUNTS};
use super::tsv::TsvEncoder;
use crate::base::{PaddedBytes, Result, Totals, index};
use crate::result::model::ModelEncoder;
use crate::result::row::index_key;
use crate::result::scope::Columns;
use crate::result::{CountOptions, FileLayout, Format, statistics};
use crate::runs::Partition;
use crate::runs::trie::{KeyBuffer, RecordBuffer, RecordSink, Tally, WordEnds};
use crate::store::output::{OrderStats, Target, Written};

/// Takes the counts of documents, one document after another.
pub trait PerDocSink: RecordSink {
    /// Starts a document. `position` says where it is in the input, which orders documents with the same name.
    fn begin_document(&mut self, name: &str, position: [u64; 3]) -> Result<()>;
}

// An explicit tag is quicker to test than one that is hidden in a field of a variant.
#[repr(u8)]
enum BlockEncoder {
    Tsv(TsvEncoder),
    Model(ModelEncoder),
    Parquet(Box<RowGroupEncoder>),
}

/// A [`RecordSink`] that writes rows in one of the result formats.
pub struct RowWriter<'a> {
    filter: RowFilter,
    max_dropped_count: u64,
    row_counts: RowCounts,
    columns: Columns,
    file_layout: FileLayout,
    key: KeyBuffer,
    encoder: BlockEncoder,
    block: Block,
    /// The size of the names of the documents that start in the block.
    name_bytes: usize,
    out: &'a mut dyn BlockSink,
}

impl<'a> RowWriter<'a> {
    /// A writer that hands its blocks to `out`.
    pub fn new(options: &CountOptions, out: &'a mut dyn BlockSink) -> Result<Self> {
        let encoder = match options.format {
            Format::Model => BlockEncoder::Model(ModelEncoder::new()?),
            Format::Parquet => BlockEncoder::Parquet(Box::new(RowGroupEncoder::new(options.columns()))),
            format => BlockEncoder::Tsv(TsvEncoder::new(format, options.has_doc_freq())?),
        };
        Ok(Self {
            filter: RowFilter { orders: options.orders, min_count: options.min_count.max(1) },
            max_dropped_count: 0,
            row_counts: RowCounts::default(),
            columns: options.columns(),
            file_layout: options.file_layout(),
            key: KeyBuffer::default(),
            encoder,
            block: Block::default(),
            name_bytes: 0,
            out,
        })
    }

    /// Lets a merge drop the n-grams below the minimum count before they get here. The caller promises that no n-gram
    /// has a higher count than its prefix. That is true for counts of text, but not always for other tools' files.
    pub fn dropping_rare_early(&mut self) -> &mut Self {
        self.max_dropped_count = self.filter.min_count - 1;
        self
    }

    /// Writes the last block, and returns the statistics of each order.
    pub fn finish(mut self) -> Result<Vec<OrderStats>> {
        self.close_block()?;
        Ok(self.row_counts.orders())
    }

    /// The fast path of the `model` format, which stores chains too, so that most need not be split into words.
    /// The chain is already in the key's text, at `start`. Returns whether it was added.
    #[inline(always)]
    fn add_whole_chain(&mut self, depth: usize, chain: PaddedBytes<'_>, start: usize, tally: Tally) -> bool {
        let BlockEncoder::Model(model) = &mut self.encoder else { return false };
        let (first_end, words) = WordEnds::of(chain).first_and_count();
        let (RowFilter { orders, min_count }, last) = (self.filter, depth + words - 1);
        let is_usual =
            (min_count..SMALL_COUNTS as u64).contains(&tally.count) && depth >= orders.min() && last <= orders.max();
        if !(is_usual
            && self.block.rows > 0
            && self.key.sent() + 1 == depth
            && model.try_add_chain(depth, chain, words, tally))
        {
            return false;
        }
        self.key.enter(depth, start + first_end);
        self.key.set_sent(last);
        self.row_counts.add_small(depth..last + 1, index(tally.count));
        self.block.rows += words as u64;
        true
    }

    #[inline(never)]
    fn close_block(&mut self) -> Result<()> {
        if self.block.rows > 0 || !self.block.documents.is_empty() {
            match &mut self.encoder {
                BlockEncoder::Tsv(lines) => lines.close(&mut self.block)?,
                BlockEncoder::Model(model) => self.block.set(model.finish_block()?),
                BlockEncoder::Parquet(group) => group.close(&mut self.block)?,
            }
            self.out.put(&mut self.block)?;
            self.block.rows = 0;
            self.block.first.clear();
            self.block.documents.clear();
            self.name_bytes = 0;
            self.key.set_sent(0);
        }
        Ok(())
    }
}

impl RecordSink for RowWriter<'_> {
    /// No word of an n-gram contains a space, so a word is a chain of one.
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        self.push_chain(depth, word, tally)
    }

    #[inline(never)]
    fn push_chain(&mut self, depth: usize, chain: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        let start = self.key.put_chain(depth, chain);
        let tally = if self.columns.doc_freq { tally } else { Tally::of(tally.count) };
        if self.add_whole_chain(depth, chain, start, tally) {
            return Ok(());
        }
        for (end, order) in WordEnds::of(chain).zip(depth..) {
            self.key.enter(order, start + end);
            if tally.count < self.filter.min_count {
                break;
            }
            if !self.filter.orders.contains(order) {
                continue;
            }
            self.row_counts.add(order, tally.count)?;
            if self.block.rows == 0 {
                self.block.first.extend_from_slice(index_key(self.key.words().bytes()));
            }
            self.block.rows += 1;
            let is_full = match &mut self.encoder {
                BlockEncoder::Tsv(lines) => lines.add(&self.key, tally),
                BlockEncoder::Model(model) => model.add(&mut self.key, tally)?,
                BlockEncoder::Parquet(group) => group.add(&mut self.key, tally)?,
            };
            if is_full {
                self.close_block()?;
            }
        }
        Ok(())
    }

    fn max_dropped_count(&self) -> u64 {
        self.max_dropped_count
    }

    fn push_buffer(&mut self, buffer: &RecordBuffer) -> Result<()> {
        let mut records = buffer.records();
        loop {
            // The first row of a block takes the slow path, which notes its n-gram for the index.
            if let (BlockEncoder::Tsv(lines), 1..) = (&mut self.encoder, self.block.rows) {
                let rows;
                (records, rows) = lines.add_plain(records, &mut self.key, self.filter, &mut self.row_counts);
                self.block.rows += rows;
            }
            let Some((header, words)) = records.next() else { return Ok(()) };
            self.push_record(header, words)?;
        }
    }
}

impl PerDocSink for RowWriter<'_> {
    fn begin_document(&mut self, name: &str, _position: [u64; 3]) -> Result<()> {
        const MOST_DOCUMENTS: usize = 1 << 16;
        const MOST_NAME_BYTES: usize = 4 << 20;
        let is_full = self.block.documents.len() == MOST_DOCUMENTS || self.name_bytes >= MOST_NAME_BYTES;
        if self.file_layout == FileLayout::FilePerDocument || is_full {
            self.close_block()?;
        }
        match &mut self.encoder {
            BlockEncoder::Tsv(_) if self.columns.name => self.key.restart([name, "\t"].concat().as_bytes()),
            BlockEncoder::Parquet(group) => group.begin_document(name),
            _ => {}
        }
        self.name_bytes += name.len();
        self.block.documents.push((name.to_owned(), self.block.rows));
        Ok(())
    }
}

/// Writes a whole part, whose records `fill` supplies.
pub fn write_part(
    options: &CountOptions,
    partition: Partition,
    target: &Target,
    fill: impl FnOnce(&mut RowWriter<'_>) -> Result<()>,
) -> Result<Written> {
    let mut part = PartWriter::new(options, partition, target)?;
    let mut writer = RowWriter::new(options, &mut part)?;
    fill(&mut writer)?;
    let orders = writer.finish()?;
    Ok(Written { partition, part: part.finish()?, statistics: statistics::encode(&orders), totals: Totals::default() })
}
