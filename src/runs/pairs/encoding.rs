//! The bytes of a run of pairs. No other file knows them.
//!
//! A run is a sequence of *items*. Each is a header, and then the bytes of a key or a value. The header is a varint
//! of `4 * size + kind`. For a value that occurs several times, a second varint follows with that number.
//!
//! For example, the pairs (`to`, `a`), (`to`, `bc`) and (`to`, `bc`) are 9 bytes:
//!
//! ```text
//! 8 t o        a key of 2 bytes: 4 * 2 + 0
//! 5 a          a value of 1 byte: 4 * 1 + 1
//! 10 2 b c     a repeated value of 2 bytes: 4 * 2 + 2, twice
//! ```

use std::io::{Read, Write};
use std::ops::Range;

use crate::base::{Error, Result, index, take_varint, varint};

/// The most bytes in a key or a value.
pub const MAX_ITEM_BYTES: usize = 1 << 20;

const KEY: u64 = 0;
const VALUE: u64 = 1;
const REPEATED_VALUE: u64 = 2;

/// The most bytes in the two varints before an item's own bytes.
const LONGEST_HEADER: usize = 20;
const WRITE_BYTES: usize = 64 << 10;

/// Writes keys and their values.
pub struct PairEncoder<W> {
    out: W,
    buffer: Vec<u8>,
    written: u64,
    longest_item: usize,
}

impl<W: Write> PairEncoder<W> {
    pub fn new(out: W) -> Self {
        Self { out, buffer: Vec::new(), written: 0, longest_item: 0 }
    }

    /// Starts the next key.
    #[inline]
    pub fn key(&mut self, key: &[u8]) -> Result<()> {
        self.item(KEY, 1, key)
    }

    /// Adds a value of the current key, which occurs so many `times`.
    #[inline]
    pub fn value(&mut self, value: &[u8], times: u64) -> Result<()> {
        self.item(if times == 1 { VALUE } else { REPEATED_VALUE }, times, value)
    }

    #[inline]
    fn item(&mut self, kind: u64, times: u64, bytes: &[u8]) -> Result<()> {
        varint(4 * bytes.len() as u64 + kind, |byte| self.buffer.push(byte));
        if kind == REPEATED_VALUE {
            varint(times, |byte| self.buffer.push(byte));
        }
        self.buffer.extend_from_slice(bytes);
        self.longest_item = self.longest_item.max(bytes.len());
        if self.buffer.len() < WRITE_BYTES { Ok(()) } else { self.write_buffer() }
    }

    #[inline(never)]
    fn write_buffer(&mut self) -> Result<()> {
        self.out.write_all(&self.buffer)?;
        self.written += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }

    /// The bytes so far.
    pub fn size(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    /// No item so far is longer than this.
    pub fn longest_item(&self) -> usize {
        self.longest_item + LONGEST_HEADER
    }

    /// Writes what is buffered, and returns the writer.
    pub fn finish(mut self) -> Result<W> {
        self.write_buffer().map(|()| self.out)
    }
}

/// What a reader stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PairItem {
    Key,
    Value { times: u64 },
    End,
}

/// Reads the items of one run. The bytes are not trusted: a damaged run is an error, and never a panic.
pub struct PairReader {
    source: Box<dyn Read>,
    buffer: Vec<u8>,
    filled: usize,
    /// Where the current item's own bytes are in the buffer.
    current: Range<usize>,
}

impl PairReader {
    /// A reader before the first item. Its buffer grows only for an item that does not fit.
    pub fn new(source: Box<dyn Read>, buffer_bytes: usize) -> Self {
        Self { source, buffer: vec![0; buffer_bytes], filled: 0, current: 0..0 }
    }

    /// The bytes of the current key or value.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.current.clone()]
    }

    /// Moves to the next item.
    #[inline]
    pub fn advance(&mut self) -> Result<PairItem> {
        // Nearly all items have a header of one byte, and are in the buffer.
        let start = self.current.end + 1;
        if let Some(&header @ ..0x80) = self.buffer.get(self.current.end)
            && let (end, kind @ (KEY | VALUE)) = (start + usize::from(header / 4), u64::from(header % 4))
            && end <= self.filled
        {
            self.current = start..end;
            return Ok(if kind == KEY { PairItem::Key } else { PairItem::Value { times: 1 } });
        }
        self.advance_slowly()
    }

    #[inline(never)]
    fn advance_slowly(&mut self) -> Result<PairItem> {
        let mut rest = self.fill(LONGEST_HEADER)?;
        let available = rest.len();
        if available == 0 {
            return Ok(PairItem::End);
        }
        let header = take_varint(&mut rest).ok_or_else(damaged)?;
        let item = match header % 4 {
            KEY => PairItem::Key,
            VALUE => PairItem::Value { times: 1 },
            REPEATED_VALUE => PairItem::Value { times: take_varint(&mut rest).ok_or_else(damaged)? },
            _ => return Err(damaged()),
        };
        let (header_size, size) = (available - rest.len(), index(header / 4));
        if size > MAX_ITEM_BYTES || self.fill(header_size + size)?.len() < header_size + size {
            return Err(damaged());
        }
        let start = self.current.end + header_size;
        self.current = start..start + size;
        Ok(item)
    }

    /// Returns the bytes after the current item, which are at least `wanted` unless the run ends before.
    fn fill(&mut self, wanted: usize) -> Result<&[u8]> {
        if self.filled - self.current.end < wanted {
            self.buffer.copy_within(self.current.end..self.filled, 0);
            (self.filled, self.current) = (self.filled - self.current.end, 0..0);
            self.buffer.resize(self.buffer.len().max(wanted), 0);
            while self.filled < wanted
                && let size @ 1.. = self.source.read(&mut self.buffer[self.filled..])?
            {
                self.filled += size;
            }
        }
        Ok(&self.buffer[self.current.end..self.filled])
    }
}

pub fn damaged() -> Error {
    Error::data("a run of keys and values is damaged")
}
