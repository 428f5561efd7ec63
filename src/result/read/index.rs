//! The indexes of a part: of its blocks, and of its documents.

use std::ops::Range;

use memchr::memrchr;

use super::lines::{LineCursor, partition_point};
use crate::base::Result;
use crate::result::row::index_key;
use crate::store::output::Checksum;

/// What the index says about one block of a part.
pub struct BlockInfo {
    pub bytes: Range<u64>,
    pub rows: Range<u64>,
    pub checksum: Checksum,
    /// The [`index_key`] of the n-gram in its first row.
    pub key: Box<[u8]>,
}

fn number(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

impl BlockInfo {
    /// Parses a line of an index. In format version 1 it ends with a whole n-gram, which is cut to its key here.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |&byte| byte == b'\t');
        let mut range = || {
            let start = number(fields.next()?, 10)?;
            Some(start..start.checked_add(number(fields.next()?, 10)?)?)
        };
        let (bytes, rows) = (range()?, range()?);
        let checksum = Checksum(number(fields.next()?, 16)?);
        Some(Self { bytes, rows, checksum, key: index_key(fields.next()?).into() })
    }
}

/// The documents of a per-document part, numbered from 0 in the order of the input.
pub struct DocumentIndex<'a> {
    lines: LineCursor<'a>,
    /// Where the last search by row ended.
    last_found: u64,
}

impl<'a> DocumentIndex<'a> {
    pub fn new(lines: LineCursor<'a>) -> Self {
        Self { lines, last_found: 0 }
    }

    pub fn count(&self) -> u64 {
        self.lines.count()
    }

    /// The name of a document, as the result stores it.
    pub fn name(&mut self, document: u64) -> Result<&str> {
        self.lines.parse(document, |line| str::from_utf8(&line[..memrchr(b'\t', line)?]).ok())
    }

    /// Whether a document has this stored name.
    pub fn is_named(&mut self, document: u64, name: &str) -> Result<bool> {
        self.lines
            .parse(document, |line| Some(line.get(name.len()) == Some(&b'\t') && line.starts_with(name.as_bytes())))
    }

    /// The first row of a document, or `u64::MAX` after the last document.
    pub fn first_row(&mut self, document: u64) -> Result<u64> {
        if document == self.count() {
            return Ok(u64::MAX);
        }
        self.lines.parse(document, |line| number(&line[memrchr(b'\t', line)? + 1..], 10))
    }

    /// The document that has this row. It is fastest to ask for rows in increasing order.
    pub fn at_row(&mut self, row: u64) -> Result<u64> {
        let from = if self.first_row(self.last_found)? <= row { self.last_found } else { 0 };
        let next = partition_point(from..self.count(), |document| Ok(self.first_row(document)? <= row))?;
        self.last_found = next.checked_sub(1).ok_or_else(|| self.lines.damaged())?;
        Ok(self.last_found)
    }
}
