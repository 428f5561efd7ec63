//! Encodes keys one at a time into memory, and joins their words into chains.

use std::marker::PhantomData;

use super::chain::WIDE;
use super::encoding::RunHeaders;
use super::record::{HEADER_ROOM, Header, HeaderFormat};
use super::sink::RecordSink;
use super::tally::Tally;
use crate::base::{PaddedBytes, Result, narrow};

/// The room that each record starts with. It is enough for a chain to grow to its limit, and for padded copies.
const RECORD_ROOM: usize = HEADER_ROOM + 256 + WIDE;

/// A [`RecordSink`] that collects encoded records. With the default header format, they are a run.
pub struct RecordWriter<H = RunHeaders> {
    /// The records are `buffer[..filled]`.
    buffer: Vec<u8>,
    filled: usize,
    open: Option<OpenChain>,
    longest_record: usize,
    format: PhantomData<H>,
}

/// The last record, while more words may be added to it.
#[derive(Clone, Copy)]
struct OpenChain {
    /// Where its words start in the buffer.
    start: usize,
    /// The depth and the tally that a word must have in order to join it.
    depth: usize,
    tally: Tally,
}

impl<H: HeaderFormat> Default for RecordWriter<H> {
    fn default() -> Self {
        Self { buffer: Vec::new(), filled: 0, open: None, longest_record: H::MAX_JOINED_BYTES, format: PhantomData }
    }
}

impl<H: HeaderFormat> RecordWriter<H> {
    /// The records so far.
    #[inline]
    pub fn encoded(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    /// The number of bytes so far.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.filled
    }

    /// No word or chain that was ever added is longer than this.
    pub fn longest_record(&self) -> usize {
        self.longest_record
    }

    /// Makes the next word start a new record, so that the bytes can be cut here.
    pub fn end_record(&mut self) {
        self.open = None;
    }

    /// Removes all records, and keeps the memory.
    pub fn clear(&mut self) {
        (self.filled, self.open) = (0, None);
    }

    /// Whether [`RecordWriter::add_chain`] would give the same bytes for a chain of this size as adding its words
    /// one by one. They differ if the limit on the size of a chain falls between two of the words.
    #[inline(always)]
    pub fn can_add_whole(&self, size: usize) -> bool {
        let open = self.open.map_or(0, |open| self.filled + 1 - open.start);
        open + size <= H::MAX_JOINED_BYTES
    }

    /// Adds a chain that has this many `words`. If it continues the last record, it is joined to that.
    #[inline(always)]
    pub fn add_chain(&mut self, depth: usize, chain: PaddedBytes<'_>, words: usize, tally: Tally) {
        let end = self.filled + 1 + chain.size();
        if let Some(open) = &mut self.open
            && (open.depth == depth) & (open.tally == tally) & (end - open.start <= H::MAX_JOINED_BYTES)
        {
            open.depth += words;
            let buffer = &mut self.buffer[..];
            buffer[open.start - 1] = narrow(end - open.start);
            buffer[self.filled] = b' ';
            chain.copy_to::<WIDE>(&mut buffer[self.filled + 1..]);
            self.filled = end;
            return;
        }
        self.add_record(Header { is_chain: true, depth, tally, size: chain.size() }, chain);
        self.open = Some(OpenChain { start: self.filled - chain.size(), depth: depth + words, tally });
    }

    #[inline(always)]
    fn add_record(&mut self, header: Header, words: PaddedBytes<'_>) {
        let start = self.filled;
        match self.buffer.get_mut(start..).and_then(<[u8]>::first_chunk_mut::<RECORD_ROOM>) {
            Some(room) if header.size <= H::MAX_JOINED_BYTES => self.filled = start + Self::write(header, words, room),
            _ => self.grow_and_add(header, words),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_add(&mut self, header: Header, words: PaddedBytes<'_>) {
        self.reserve(RECORD_ROOM + header.size);
        self.longest_record = self.longest_record.max(header.size);
        self.filled += Self::write(header, words, &mut self.buffer[self.filled..]);
    }

    /// Writes a record at the start of `room`, and returns its size.
    #[inline(always)]
    fn write(header: Header, words: PaddedBytes<'_>, room: &mut [u8]) -> usize {
        let used = H::write(header, room.first_chunk_mut().expect("room has been made"));
        words.copy_to::<WIDE>(&mut room[used..]);
        used + header.size
    }

    /// Makes room for `bytes` more. It grows in small steps, because the zeros that it writes take real memory.
    fn reserve(&mut self, bytes: usize) {
        if self.buffer.len() < self.filled + bytes {
            self.buffer.resize((self.filled + bytes).next_multiple_of(4 << 10), 0);
        }
    }

    /// Adds whole records that are already encoded in this format.
    pub(super) fn add_encoded(&mut self, records: &[u8]) {
        self.reserve(records.len());
        self.buffer[self.filled..][..records.len()].copy_from_slice(records);
        (self.filled, self.open) = (self.filled + records.len(), None);
    }
}

impl<H: HeaderFormat> RecordSink for RecordWriter<H> {
    #[inline(always)]
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        self.open = None;
        self.add_record(Header { is_chain: false, depth, tally, size: word.size() }, word);
        Ok(())
    }

    #[inline(always)]
    fn push_word(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        self.add_chain(depth, word, 1, tally);
        Ok(())
    }
}
