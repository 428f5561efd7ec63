//! The sink that filters records, counts them by order, and makes blocks of them.

use super::census::{Census, Filter, SMALL_COUNTS};
use super::model::ModelBlock;
use super::parquet::RowGroup;
use super::tsv::Lines;
use super::{Block, Blocks, PartWriter};
use crate::base::{Result, Totals, index};
use crate::result::{CountOptions, Format, Scope, index_key, statistics};
use crate::runs::Partition;
use crate::runs::trie::{Key, Sink, Tally, Tray, Word, WordEnds};
use crate::store::output::{OrderStats, Target, Written};

/// Takes the models of documents, one after another.
pub trait DocumentSink: Sink {
    /// Starts a document. `position` orders those that share a name.
    fn begin_document(&mut self, name: &str, position: [u64; 3]) -> Result<()>;
}

#[repr(u8)]
enum Layout {
    Lines(Lines),
    Model(ModelBlock),
    Parquet(Box<RowGroup>),
}

/// A [`Sink`] that writes a result's format.
pub struct Writer<'a> {
    filter: Filter,
    negligible: u64,
    census: Census,
    scope: Scope,
    key: Key,
    layout: Layout,
    block: Block,
    /// The size of the names of the documents that start in the block.
    name_bytes: usize,
    out: &'a mut dyn Blocks,
}

impl<'a> Writer<'a> {
    /// A writer that hands its blocks to `out`.
    pub fn new(options: &CountOptions, out: &'a mut dyn Blocks) -> Result<Self> {
        let layout = match options.format {
            Format::Model => Layout::Model(ModelBlock::new()?),
            Format::Parquet => Layout::Parquet(Box::new(RowGroup::new(options.scope))),
            format => Layout::Lines(Lines::new(format, options.scope == Scope::DocFreq)?),
        };
        Ok(Self {
            filter: Filter { orders: options.orders, min_count: options.min_count.max(1) },
            negligible: 0,
            census: Census::default(),
            scope: options.scope,
            key: Key::default(),
            layout,
            block: Block::default(),
            name_bytes: 0,
            out,
        })
    }

    /// Promises that no n-gram has a higher count than its start, as in all counts of one text. A merge
    /// can then drop the rare ones early.
    pub fn with_falling_counts(&mut self) -> &mut Self {
        self.negligible = self.filter.min_count - 1;
        self
    }

    /// Hands on the last block, and returns what was written of each order.
    pub fn finish(mut self) -> Result<Vec<OrderStats>> {
        self.close_block()?;
        Ok(self.census.orders())
    }

    /// A model stores chains as they are, so most need not be taken apart. The chain has been put in the
    /// key at `start`. Returns whether it was added.
    #[inline(always)]
    fn add_whole_chain(&mut self, depth: usize, chain: Word<'_>, start: usize, tally: Tally) -> Result<bool> {
        let Layout::Model(model) = &mut self.layout else { return Ok(false) };
        let (first_end, words) = WordEnds::of(chain).first_and_count();
        let (Filter { orders, min_count }, last) = (self.filter, depth + words - 1);
        let is_usual =
            (min_count..SMALL_COUNTS as u64).contains(&tally.count) && depth >= orders.min() && last <= orders.max();
        if !(is_usual
            && self.block.rows > 0
            && self.key.sent() + 1 == depth
            && model.add_chain(depth, chain, words, tally)?)
        {
            return Ok(false);
        }
        self.key.enter(depth, start + first_end);
        self.key.set_sent(last);
        self.census.add_small(depth..last + 1, index(tally.count));
        self.block.rows += words as u64;
        Ok(true)
    }

    #[inline(never)]
    fn close_block(&mut self) -> Result<()> {
        if self.block.rows > 0 || !self.block.documents.is_empty() {
            match &mut self.layout {
                Layout::Lines(lines) => lines.close(&mut self.block)?,
                Layout::Model(model) => model.close(&mut self.block)?,
                Layout::Parquet(group) => group.close(&mut self.block)?,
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

impl Sink for Writer<'_> {
    /// No word of an n-gram holds a space.
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        self.push_chain(depth, word, tally)
    }

    #[inline(never)]
    fn push_chain(&mut self, depth: usize, chain: Word<'_>, tally: Tally) -> Result<()> {
        let start = self.key.put_chain(depth, chain);
        let tally = if self.scope == Scope::DocFreq { tally } else { Tally::of(tally.count) };
        if self.add_whole_chain(depth, chain, start, tally)? {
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
            self.census.add(order, tally.count)?;
            if self.block.rows == 0 {
                self.block.first.extend_from_slice(index_key(self.key.words().bytes()));
            }
            self.block.rows += 1;
            let is_full = match &mut self.layout {
                Layout::Lines(lines) => lines.add(&self.key, tally),
                Layout::Model(model) => model.add(&mut self.key, tally)?,
                Layout::Parquet(group) => group.add(&mut self.key, tally)?,
            };
            if is_full {
                self.close_block()?;
            }
        }
        Ok(())
    }

    fn negligible(&self) -> u64 {
        self.negligible
    }

    fn push_tray(&mut self, tray: &Tray) -> Result<()> {
        let mut at = 0;
        loop {
            if let (Layout::Lines(lines), 1..) = (&mut self.layout, self.block.rows) {
                let rows;
                (at, rows) = lines.add_plain(tray, at, &mut self.key, self.filter, &mut self.census);
                self.block.rows += rows;
            }
            if at == tray.records().len() {
                return Ok(());
            }
            at = tray.give(at, self)?;
        }
    }
}

impl DocumentSink for Writer<'_> {
    fn begin_document(&mut self, name: &str, _position: [u64; 3]) -> Result<()> {
        const MOST_DOCUMENTS: usize = 1 << 16;
        const MOST_NAME_BYTES: usize = 4 << 20;
        let is_full = self.block.documents.len() == MOST_DOCUMENTS || self.name_bytes >= MOST_NAME_BYTES;
        if self.scope == Scope::OneFileEach || is_full {
            self.close_block()?;
        }
        match &mut self.layout {
            Layout::Lines(_) if self.scope == Scope::PerDoc => self.key.restart([name, "\t"].concat().as_bytes()),
            Layout::Parquet(group) => group.begin_document(name),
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
    fill: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Written> {
    let mut part = PartWriter::new(options, partition, target)?;
    let mut writer = Writer::new(options, &mut part)?;
    fill(&mut writer)?;
    let orders = writer.finish()?;
    Ok(Written { partition, part: part.finish()?, statistics: statistics::encode(&orders), totals: Totals::default() })
}
