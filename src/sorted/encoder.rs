//! Records to bytes.
//!
//! A record is an optional header, the word's length, and the word. A header is the byte
//! `1dddcccc` and then, as varints, whatever did not fit in it:
//!
//! | Field | Value | Meaning |
//! |---|---|---|
//! | `ddd` | 1 to 7 | the depth |
//! | | 0 | the depth follows |
//! | `cccc` | 0 to 13 | the count |
//! | | 14 | the count follows |
//! | | 15 | the count and the repeats follow |
//!
//! After a header the length is a varint. A record with no header is one deeper than the record
//! before, has the same tally, and has a word shorter than 128 bytes. Most records are like that.

use std::io::Write;

use super::{Sink, Tally, Word};
use crate::base::{Result, narrow};

pub(super) const HEADER: u8 = 0x80;
pub(super) const COUNT_FOLLOWS: u8 = 14;
pub(super) const TALLY_FOLLOWS: u8 = 15;
/// The most bytes before a record's word: the header byte and four varints.
pub(super) const LONGEST_HEAD: usize = 41;

const BUFFER_BYTES: usize = 64 << 10;

/// A [`Sink`] that writes a run.
pub struct Encoder<W> {
    out: W,
    buffer: Box<[u8; BUFFER_BYTES + LONGEST_HEAD + Word::BLOCK]>,
    filled: usize,
    written: u64,
    /// The depth and the tally of a record that would need no header.
    next_depth: usize,
    tally: Tally,
    longest_word: usize,
}

impl<W: Write> Encoder<W> {
    /// Starts a run in `out`.
    pub fn new(out: W) -> Self {
        Self {
            out,
            buffer: Box::new([0; _]),
            filled: 0,
            written: 0,
            next_depth: 0,
            tally: Tally::SILENT,
            longest_word: Word::BLOCK,
        }
    }

    /// Ends a run, so that a reader can start at the next record. Returns the bytes so far.
    pub fn cut(&mut self) -> u64 {
        self.next_depth = 0;
        self.size()
    }

    /// The bytes so far.
    #[inline]
    pub fn size(&self) -> u64 {
        self.written + self.filled as u64
    }

    /// Writes what is buffered, and lends the writer.
    pub fn drained(&mut self) -> Result<&mut W> {
        self.drain()?;
        Ok(&mut self.out)
    }

    /// Adds records that another encoder wrote between two cuts.
    pub fn splice(&mut self, records: &[u8], longest_word: usize) -> Result<()> {
        self.cut();
        self.longest_word = self.longest_word.max(longest_word);
        self.bytes(records)
    }

    /// No word so far is longer than this.
    pub fn longest_word(&self) -> usize {
        self.longest_word
    }

    /// Writes what is buffered, and returns the writer.
    pub fn finish(mut self) -> Result<W> {
        self.drain()?;
        Ok(self.out)
    }

    fn drain(&mut self) -> Result<()> {
        self.out.write_all(&self.buffer[..self.filled])?;
        self.written += self.filled as u64;
        self.filled = 0;
        Ok(())
    }

    fn varint(&mut self, mut value: u64) {
        loop {
            let more = value >= 0x80;
            self.buffer[self.filled] = value.to_le_bytes()[0] | u8::from(more) << 7;
            self.filled += 1;
            value >>= 7;
            if !more {
                return;
            }
        }
    }

    /// Writes any record at all.
    #[inline(never)]
    fn push_general(&mut self, depth: usize, word: Word<'_>, tally: Tally, linked: bool) -> Result<()> {
        if self.filled >= BUFFER_BYTES {
            self.drain()?;
        }
        if !linked || word.size() >= usize::from(HEADER) {
            let count_field = match u8::try_from(tally.count) {
                _ if tally.repeats != 0 => TALLY_FOLLOWS,
                Ok(count @ ..COUNT_FOLLOWS) => count,
                _ => COUNT_FOLLOWS,
            };
            let depth_field: u8 = if depth < 8 { narrow(depth) } else { 0 };
            self.buffer[self.filled] = HEADER | depth_field << 4 | count_field;
            self.filled += 1;
            if depth_field == 0 {
                self.varint(depth as u64);
            }
            if count_field >= COUNT_FOLLOWS {
                self.varint(tally.count);
            }
            if count_field == TALLY_FOLLOWS {
                self.varint(tally.repeats);
            }
        }
        self.varint(word.size() as u64);
        self.longest_word = self.longest_word.max(word.size());
        self.bytes(word.bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some(room) = self.buffer.get_mut(self.filled..self.filled + bytes.len()) {
            room.copy_from_slice(bytes);
            self.filled += bytes.len();
        } else {
            self.drain()?;
            self.out.write_all(bytes)?;
            self.written += bytes.len() as u64;
        }
        Ok(())
    }
}

impl<W: Write> Sink for Encoder<W> {
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "each is small wherever it is used")]
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        let linked =
            (depth == self.next_depth) & (tally.count == self.tally.count) & (tally.repeats == self.tally.repeats);
        self.next_depth = depth + 1;
        self.tally = tally;
        let small = (depth < 8) & (tally.count < u64::from(COUNT_FOLLOWS)) & (tally.repeats == 0);
        let at = self.filled;
        match word.block() {
            Some(block) if (linked | small) && at < BUFFER_BYTES => {
                // The header is written over where it is not needed, which saves a branch.
                self.buffer[at] = HEADER | (depth as u8) << 4 | tally.count as u8;
                let at = at + usize::from(!linked);
                self.buffer[at] = word.size() as u8;
                self.buffer[at + 1..][..Word::BLOCK].copy_from_slice(block);
                self.filled = at + 1 + word.size();
                Ok(())
            }
            _ => self.push_general(depth, word, tally, linked),
        }
    }
}
