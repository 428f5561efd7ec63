//! Records to the bytes of a run.

use std::io::Write;

use super::head::{Head, LONGEST_HEAD, PLAIN_HEAD};
use super::{MAX_CHAIN_BYTES, Sink, Tally, Tray, WIDE, Word};
use crate::base::{Result, narrow};

const BUFFER_BYTES: usize = 64 << 10;

/// A [`Sink`] that writes a run.
pub struct Encoder<W> {
    out: W,
    buffer: Box<[u8; BUFFER_BYTES + LONGEST_HEAD + MAX_CHAIN_BYTES + WIDE]>,
    filled: usize,
    written: u64,
    open: Option<OpenChain>,
    longest_record: usize,
}

/// The last record, if [`Sink::push_word`] may add to it.
#[derive(Clone, Copy)]
struct OpenChain {
    /// Where its words start in the buffer, and the depth and the tally that the next must have.
    start: usize,
    depth: usize,
    tally: Tally,
}

impl<W: Write> Encoder<W> {
    /// Starts a run in `out`.
    pub fn new(out: W) -> Self {
        Self { out, buffer: Box::new([0; _]), filled: 0, written: 0, open: None, longest_record: MAX_CHAIN_BYTES }
    }

    /// Ends a run, so that a reader can start at the next record. Returns the bytes so far.
    pub fn cut(&mut self) -> u64 {
        self.open = None;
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

    /// Adds whole records that were encoded elsewhere.
    pub fn splice(&mut self, records: &[u8], longest_record: usize) -> Result<()> {
        self.cut();
        self.longest_record = self.longest_record.max(longest_record);
        self.bytes(records)
    }

    /// No word or chain so far is longer than this.
    pub fn longest_record(&self) -> usize {
        self.longest_record
    }

    /// Writes what is buffered, and returns the writer.
    pub fn finish(mut self) -> Result<W> {
        self.drain()?;
        Ok(self.out)
    }

    fn drain(&mut self) -> Result<()> {
        self.out.write_all(&self.buffer[..self.filled])?;
        self.written += self.filled as u64;
        (self.filled, self.open) = (0, None);
        Ok(())
    }

    /// Whether so many bytes of words would be stored just as they would be one word at a time.
    #[inline(always)]
    pub fn takes_whole(&self, size: usize) -> bool {
        let open = self.open.map_or(0, |open| self.filled + 1 - open.start);
        open + size <= MAX_CHAIN_BYTES
    }

    /// Adds a chain of so many `words`, as part of the one before where it can.
    #[inline(always)]
    pub fn push_words(&mut self, depth: usize, chain: Word<'_>, words: usize, tally: Tally) -> Result<()> {
        let end = self.filled + 1 + chain.size();
        if let Some(open) = &mut self.open
            && (open.depth == depth) & (open.tally == tally) & (end - open.start <= MAX_CHAIN_BYTES)
        {
            open.depth += words;
            self.buffer[open.start - 1] = narrow(end - open.start);
            self.buffer[self.filled] = b' ';
            chain.copy_to::<WIDE>(&mut self.buffer[self.filled + 1..]);
            self.filled = end;
            return Ok(());
        }
        self.record(Head { is_chain: true, depth, tally, size: chain.size() }, chain)?;
        if chain.size() <= MAX_CHAIN_BYTES {
            self.open = Some(OpenChain { start: self.filled - chain.size(), depth: depth + words, tally });
        }
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, head: Head, words: Word<'_>) -> Result<()> {
        self.open = None;
        let at = self.filled;
        let Some(tag) = head.tag().filter(|_| at < BUFFER_BYTES) else { return self.any_record(head, words) };
        (self.buffer[at], self.buffer[at + 1]) = (tag.0, narrow(head.size));
        words.copy_to::<WIDE>(&mut self.buffer[at + PLAIN_HEAD..]);
        self.filled = at + PLAIN_HEAD + head.size;
        Ok(())
    }

    #[inline(never)]
    fn any_record(&mut self, head: Head, words: Word<'_>) -> Result<()> {
        if self.filled >= BUFFER_BYTES {
            self.drain()?;
        }
        head.write(|byte| {
            self.buffer[self.filled] = byte;
            self.filled += 1;
        });
        self.longest_record = self.longest_record.max(words.size());
        self.bytes(words.bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        if self.filled + bytes.len() > self.buffer.len() {
            self.drain()?;
        }
        if let Some(room) = self.buffer.get_mut(self.filled..self.filled + bytes.len()) {
            room.copy_from_slice(bytes);
            self.filled += bytes.len();
        } else {
            self.out.write_all(bytes)?;
            self.written += bytes.len() as u64;
        }
        Ok(())
    }
}

impl<W: Write> Sink for Encoder<W> {
    #[inline(always)]
    fn push(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        self.record(Head { is_chain: false, depth, tally, size: word.size() }, word)
    }

    /// The word becomes part of the chain before where it can.
    #[inline(always)]
    fn push_word(&mut self, depth: usize, word: Word<'_>, tally: Tally) -> Result<()> {
        self.push_words(depth, word, 1, tally)
    }

    fn push_tray(&mut self, tray: &Tray) -> Result<()> {
        self.splice(tray.records(), tray.longest_record())
    }
}
