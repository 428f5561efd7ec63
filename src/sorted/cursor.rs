//! Bytes to records. The bytes are not trusted: a damaged run is an error, never a panic.

use std::io::Read;

use super::encoder::{COUNT_FOLLOWS, HEADER, LONGEST_HEAD, TALLY_FOLLOWS};
use super::{MAX_DEPTH, MAX_WORD_BYTES, Tally, Word};
use crate::base::{Error, Result, index};

/// Spare bytes after the data, so that a head or a block can be read before its end is known.
const PADDING: usize = LONGEST_HEAD + Word::BLOCK;

/// Stands on one record of a run.
pub struct Cursor<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    filled: usize,
    /// The word is `buffer[start..end]`, and the next record starts at `end`.
    start: usize,
    end: usize,
    depth: usize,
    tally: Tally,
}

impl<'a> Cursor<'a> {
    /// A cursor before the first record. Its buffer grows only for a word that does not fit.
    pub fn new(source: impl Read + 'a, buffer_bytes: usize) -> Self {
        Self {
            source: Box::new(source),
            buffer: vec![0; buffer_bytes.max(LONGEST_HEAD) + PADDING],
            filled: 0,
            start: 0,
            end: 0,
            depth: 0,
            tally: Tally::SILENT,
        }
    }

    /// The depth of the record, or 0 when the run has ended.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The record's word.
    #[inline(always)]
    pub fn word(&self) -> Word<'_> {
        Word::within(&self.buffer[self.start..], self.end - self.start)
    }

    /// The block that starts with the word, however long that is.
    #[inline(always)]
    pub(super) fn block(&self) -> [u8; Word::BLOCK] {
        *self.buffer[self.start..].first_chunk().expect("the buffer is padded")
    }

    /// The record's tally.
    #[inline(always)]
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Moves to the next record.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<()> {
        let at = self.end;
        let [first, second] = [self.buffer[at], self.buffer[at + 1]];
        if first < HEADER {
            let end = at + 1 + usize::from(first);
            if end <= self.filled && self.depth < MAX_DEPTH {
                (self.start, self.end) = (at + 1, end);
                self.depth += 1;
                return Ok(());
            }
        } else {
            let (depth, count) = (usize::from(first >> 4 & 7), first & 15);
            let end = at + 2 + usize::from(second);
            if (end <= self.filled) & (count < COUNT_FOLLOWS) & (second < 0x80) & (depth.wrapping_sub(1) <= self.depth)
            {
                (self.start, self.end) = (at + 2, end);
                self.depth = depth;
                self.tally = Tally::of(count.into());
                return Ok(());
            }
        }
        self.advance_general()
    }

    #[inline(never)]
    fn advance_general(&mut self) -> Result<()> {
        self.fill(LONGEST_HEAD)?;
        if self.end == self.filled {
            (self.start, self.depth) = (self.end, 0);
            return Ok(());
        }
        let mut head = Head { bytes: &self.buffer[self.end..], used: 0 };
        let mut depth = self.depth + 1;
        let first = head.bytes[0];
        if first >= HEADER {
            head.used = 1;
            depth = match first >> 4 & 7 {
                0 => index(head.varint()),
                depth => depth.into(),
            };
            self.tally = match first & 15 {
                TALLY_FOLLOWS => Tally { count: head.varint(), repeats: head.varint() },
                COUNT_FOLLOWS => Tally::of(head.varint()),
                count => Tally::of(count.into()),
            };
        }
        let (size, head) = (index(head.varint()), head.used);
        let sound = (1..=MAX_DEPTH.min(self.depth + 1)).contains(&depth) && size <= MAX_WORD_BYTES;
        if !sound || !self.fill(head + size)? {
            return Err(Error::data("a run of records is damaged"));
        }
        self.depth = depth;
        self.start = self.end + head;
        self.end = self.start + size;
        Ok(())
    }

    /// Reads until `wanted` bytes follow the record. Returns whether the run has as many.
    fn fill(&mut self, wanted: usize) -> Result<bool> {
        if self.filled - self.end < wanted {
            self.buffer.copy_within(self.end..self.filled, 0);
            self.filled -= self.end;
            (self.start, self.end) = (0, 0);
            let room = wanted.max(self.buffer.len() - PADDING);
            self.buffer.resize(room + PADDING, 0);
            while self.filled < wanted {
                match self.source.read(&mut self.buffer[self.filled..room])? {
                    0 => return Ok(false),
                    read => self.filled += read,
                }
            }
        }
        Ok(true)
    }
}

/// The bytes before a word.
struct Head<'a> {
    bytes: &'a [u8],
    used: usize,
}

impl Head<'_> {
    fn varint(&mut self) -> u64 {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.bytes[self.used];
            self.used += 1;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        value
    }
}
