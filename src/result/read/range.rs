//! Finds and reads the blocks that hold a range of a part's rows.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::index::{BlockInfo, DocumentIndex};
use super::lines::{LineCursor, partition_point};
use super::part::{PartReader, lazily};
use super::tsv::SortedLines;
use crate::base::Result;
use crate::result::CountOptions;
use crate::result::row::{INDEX_KEY_BYTES, Row, index_key};
use crate::store::output::{Part, Snapshot};

/// Consecutive rows of a part: all of them, or those of one document. The rows of a corpus or of one
/// document are in byte order.
#[derive(Clone)]
pub struct RowRange {
    pub part: Arc<PartReader>,
    rows: Range<u64>,
    blocks: OnceLock<Result<Range<u64>>>,
}

impl RowRange {
    /// The end of `rows` may lie beyond the part's last row.
    pub fn new(part: Arc<PartReader>, rows: Range<u64>) -> Self {
        Self { part, rows, blocks: OnceLock::new() }
    }

    /// All rows of one part of a result that was made with these options.
    pub fn whole_part(snapshot: &Arc<Snapshot>, part: &Part, options: &CountOptions) -> Self {
        Self::new(Arc::new(PartReader::new(snapshot, part.clone(), options)), 0..u64::MAX)
    }

    /// The numbers of the blocks that hold the rows. A block's number is its line in the index.
    pub fn blocks(&self) -> Result<Range<u64>> {
        let find = || {
            let mut index = self.part.index()?;
            let count = index.count();
            let mut rows_of = |block| index.parse(block, BlockInfo::parse).map(|entry| entry.rows);
            let Some(last) = count.checked_sub(1) else { return Ok(0..0) };
            let end_row = self.rows.end.min(rows_of(last)?.end);
            let start = partition_point(0..count, |block| Ok(rows_of(block)?.end <= self.rows.start))?;
            Ok(start..partition_point(start..count, |block| Ok(rows_of(block)?.start < end_row))?)
        };
        lazily(&self.blocks, find).cloned()
    }

    /// A reader for one thread.
    pub fn reader(&self) -> Result<RangeReader<'_>> {
        Ok(RangeReader { range: self, blocks: self.blocks()?, index: self.part.index()?, files: self.part.files()? })
    }
}

/// Reads the blocks of a range. It holds one page of each index.
pub struct RangeReader<'a> {
    range: &'a RowRange,
    /// The numbers of the range's blocks.
    pub blocks: Range<u64>,
    index: LineCursor<'a>,
    files: Option<DocumentIndex<'a>>,
}

impl RangeReader<'_> {
    /// The index's entry for a block.
    pub fn entry(&mut self, block: u64) -> Result<BlockInfo> {
        self.index.parse(block, BlockInfo::parse)
    }

    /// The key of the range's next block, unless this is its last.
    pub fn key_after(&mut self, block: u64) -> Result<Option<Box<[u8]>>> {
        (block + 1 < self.blocks.end).then(|| Ok(self.entry(block + 1)?.key)).transpose()
    }

    /// The block that would hold `ngram`, which is known not to lie before the block `from`.
    pub fn block_of(&mut self, ngram: &[u8], from: u64) -> Result<u64> {
        // The key of `from` is not compared, because the range's first block may start in another document.
        let later = from + 1..self.blocks.end;
        Ok(partition_point(later, |block| Ok(!self.starts_after(block, ngram)?))? - 1)
    }

    /// Whether the first n-gram of a block is greater than `ngram`. Where the key in the index is too short
    /// to decide that, the block itself is read.
    fn starts_after(&mut self, block: u64, ngram: &[u8]) -> Result<bool> {
        let key = self.entry(block)?.key;
        let mut is_after = *key > *ngram;
        if key.len() == INDEX_KEY_BYTES && *key == *index_key(ngram) {
            self.visit(block, usize::MAX, |row| {
                is_after = row.ngram.bytes() > ngram;
                Ok(false)
            })?;
        }
        Ok(is_after)
    }

    /// A block as lines that can be searched, if the part's format allows that.
    pub fn sorted_lines(&mut self, block: u64) -> Result<Option<SortedLines>> {
        let part = &self.range.part;
        if !part.has_sorted_lines() {
            return Ok(None);
        }
        part.sorted_lines(part.stored(&self.entry(block)?, self.files.as_mut())?).map(Some)
    }

    /// Visits the range's rows in a block until `visit` returns false. It may skip rows of more than
    /// `longest` words.
    #[inline]
    pub fn visit(&mut self, block: u64, longest: usize, mut visit: impl FnMut(Row<'_>) -> Result<bool>) -> Result<()> {
        let (entry, Range { start, end }) = (self.entry(block)?, self.range.rows.clone());
        if entry.rows.is_empty() {
            return Ok(());
        }
        let stored = self.range.part.stored(&entry, self.files.as_mut())?;
        self.range.part.visit(
            &entry,
            stored,
            longest,
            |row| Ok(row.number < start || (row.number < end && visit(row)?)),
        )
    }
}
