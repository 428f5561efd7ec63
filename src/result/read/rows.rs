//! Reads sorted rows a block at a time, and turns them into a run for a merge.

use std::io::{self, Read};

use super::range::{RangeReader, RowRange};
use crate::base::Result;
use crate::result::row::{Row, index_key};
use crate::runs::trie::{KeyBuffer, RecordWriter, RunStream};

/// Rows in byte order.
pub trait Rows: Sized {
    /// Visits some more rows. Returns false once there are none left.
    fn more(&mut self, visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<bool>;

    /// Visits all rows.
    fn for_each(mut self, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        while self.more(&mut visit)? {}
        Ok(())
    }

    /// The rows as a run, for a merge.
    fn into_stream<'a>(self) -> RunStream<'a>
    where
        Self: 'a,
    {
        Box::new(RunBytes { rows: self, key: None, records: RecordWriter::default(), read: 0, ended: false })
    }
}

/// The rows of a range whose n-grams are at least `from`, and less than `to` if there is one.
pub struct RangeRows<'a> {
    range: &'a RowRange,
    from: &'a [u8],
    to: Option<&'a [u8]>,
    /// The reader and its next block. It is made at the first read, so that a merge can hold many unread ranges.
    next: Option<(RangeReader<'a>, u64)>,
}

impl<'a> RangeRows<'a> {
    pub fn new(range: &'a RowRange, from: &'a [u8], to: Option<&'a [u8]>) -> Self {
        Self { range, from, to, next: None }
    }
}

impl Rows for RangeRows<'_> {
    fn more(&mut self, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<bool> {
        // Rows are compared with `from` only in the first block, and with `to` only where they may reach it.
        let from = (self.next.is_none() && !self.from.is_empty()).then_some(self.from);
        let (reader, next) = match &mut self.next {
            Some(next) => next,
            none => {
                let mut reader = self.range.reader()?;
                let start = reader.blocks.start;
                let first = from.map_or(Ok(start), |from| reader.block_of(from, start))?;
                none.insert((reader, first))
            }
        };
        let block = std::mem::replace(next, *next + 1);
        if block >= reader.blocks.end {
            return Ok(false);
        }
        let next_key = reader.key_after(block)?;
        let to = self.to.filter(|to| next_key.as_deref().is_none_or(|key| key >= index_key(to)));
        let mut is_past = false;
        reader.visit(block, usize::MAX, |row| {
            is_past = to.is_some_and(|to| row.ngram.bytes() >= to);
            if !is_past && from.is_none_or(|from| row.ngram.bytes() >= from) {
                visit(row)?;
            }
            Ok(!is_past)
        })?;
        Ok(!is_past && next_key.is_some_and(|key| to.is_none_or(|to| *key < *to)))
    }
}

/// Encodes rows as a run, while that is read.
struct RunBytes<R> {
    rows: R,
    /// Made at the first read, so that a merge can hold many unread streams.
    key: Option<KeyBuffer>,
    /// The records of the latest rows, and how many of their bytes have been read.
    records: RecordWriter,
    read: usize,
    ended: bool,
}

impl<R: Rows> Read for RunBytes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.read == self.records.size() && !self.ended {
            let (key, records) = (self.key.get_or_insert_default(), &mut self.records);
            records.clear();
            self.read = 0;
            self.ended = !self.rows.more(|row| {
                key.set_text(row.ngram)?;
                key.send(row.tally, records)
            })?;
        }
        let size = (&self.records.encoded()[self.read..]).read(buffer)?;
        self.read += size;
        Ok(size)
    }
}
