//! A small buffer of encoded records, between the code that makes records and the code that takes them in.
//!
//! The kernel or the merge fills the buffer, and then a sink empties it. So each of them runs a small loop of its
//! own, and there is one dynamic call for hundreds of records.

use std::hint::select_unpredictable;

use super::chain::WIDE;
use super::encoding::{self, PLAIN_COUNT_LIMIT, PLAIN_HEADER_BYTES, PathEncoder, Tag};
use super::record::{HEADER_ROOM, Header, MAX_CHAIN_BYTES};
use super::tally::Tally;
use crate::base::{PaddedBytes, U8x8, narrow};

/// A buffer is full at this size, so that it stays in the first-level cache.
const FULL_BYTES: usize = 8 << 10;

/// This many bytes can be read or written from where the words of a plain record start.
const WORDS_ROOM: usize = 256 + 2 * WIDE;
const RECORD_ROOM: usize = PLAIN_HEADER_BYTES + WORDS_ROOM;

/// Some whole records of a run. A record may be added only while the buffer is not full.
#[derive(Clone)]
pub struct RecordBuffer {
    /// The records are `bytes[..filled]`. At least `RECORD_ROOM` bytes of padding follow.
    bytes: Vec<u8>,
    filled: usize,
    longest_record: usize,
    max_dropped_count: u64,
}

impl RecordBuffer {
    /// All counts that are given to [`RecordBuffer::add_paths`] must be below this.
    pub const PATH_COUNT_LIMIT: u8 = PLAIN_COUNT_LIMIT;

    /// An empty buffer. [`RecordBuffer::add`] drops the records whose count is from 1 to `max_dropped_count`.
    pub fn new(max_dropped_count: u64) -> Self {
        let bytes = vec![0; FULL_BYTES + 3 * RECORD_ROOM];
        Self { bytes, filled: 0, longest_record: MAX_CHAIN_BYTES, max_dropped_count }
    }

    #[inline(always)]
    pub fn records(&self) -> Records<'_> {
        Records { buffer: self, at: 0 }
    }

    #[inline(always)]
    pub(super) fn encoded(&self) -> &[u8] {
        &self.bytes[..self.filled]
    }

    /// No word or chain in the buffer is longer than this.
    pub(super) fn longest_record(&self) -> usize {
        self.longest_record
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.filled >= FULL_BYTES
    }

    pub(super) fn clear(&mut self) {
        (self.filled, self.longest_record) = (0, MAX_CHAIN_BYTES);
    }

    #[inline(always)]
    fn keeps(&self, count: u64) -> bool {
        count.wrapping_sub(1) >= self.max_dropped_count
    }

    #[inline(always)]
    fn room(&mut self) -> &mut [u8; RECORD_ROOM] {
        self.bytes[self.filled..].first_chunk_mut().expect("the buffer is padded")
    }

    /// Adds a record: a chain, or else one word of any bytes.
    #[inline(always)]
    pub fn add(&mut self, is_chain: bool, depth: usize, words: PaddedBytes<'_>, tally: Tally) {
        let header = Header { is_chain, depth, tally, size: words.size() };
        match Tag::of(header) {
            Some(tag) => self.add_plain(tag, words, narrow(words.size())),
            None if self.keeps(tally.count) => self.add_any(header, words.bytes()),
            None => {}
        }
    }

    /// Adds a plain record. `size` is the size of `words`.
    #[inline(always)]
    pub(super) fn add_plain(&mut self, tag: Tag, words: PaddedBytes<'_>, size: u8) {
        let room = self.room();
        encoding::write_plain_header(tag, size, room);
        words.before(size.into()).copy_to::<WIDE>(&mut room[PLAIN_HEADER_BYTES..]);
        self.filled += select_unpredictable(self.keeps(tag.count()), PLAIN_HEADER_BYTES + usize::from(size), 0);
    }

    #[inline(never)]
    fn add_any(&mut self, header: Header, words: &[u8]) {
        let size = self.filled + HEADER_ROOM + words.len() + RECORD_ROOM;
        if self.bytes.len() < size {
            self.bytes.resize(size, 0);
        }
        let room = &mut self.bytes[self.filled..];
        let used = encoding::write_header(header, room);
        room[used..][..words.len()].copy_from_slice(words);
        self.filled += used + words.len();
        self.longest_record = self.longest_record.max(words.len());
    }

    /// Adds the records of some paths through the tree, until the buffer is full. A path has `LENGTH` short words
    /// (at most five), of which the first is at `depth`. It is given as the padded words, their sizes and their counts.
    ///
    /// Words at the start and at the end of a path may have the count 0, and are then left out. The other counts
    /// must not rise along the path.
    #[inline(always)]
    pub fn add_paths<'a, const LENGTH: usize>(
        &mut self,
        depth: u8,
        mut paths: impl Iterator<Item = ([&'a [u8; PaddedBytes::SHORT]; LENGTH], U8x8, U8x8)>,
    ) {
        let encoder = PathEncoder::new(depth);
        let bytes: &mut [u8; FULL_BYTES + RECORD_ROOM] = self.bytes.first_chunk_mut().expect("the buffer is padded");
        let mut filled = self.filled;
        while filled < FULL_BYTES
            && let Some(path) = paths.next()
        {
            filled += encoder.write(path, bytes, filled);
        }
        self.filled = filled;
    }

    /// Room to build a chain in, which [`RecordBuffer::add_written`] then makes a record.
    #[inline(always)]
    pub fn room_for_words(&mut self) -> &mut [u8; WORDS_ROOM] {
        self.room().last_chunk_mut().expect("it is smaller")
    }

    /// Adds the chain that is the first `size` bytes of [`RecordBuffer::room_for_words`].
    #[inline(always)]
    pub fn add_written(&mut self, depth: usize, size: usize, tally: Tally) {
        let header = Header { is_chain: true, depth, tally, size };
        if let Some(tag) = Tag::of(header) {
            encoding::write_plain_header(tag, narrow(size), self.room());
            self.filled += PLAIN_HEADER_BYTES + size;
        } else {
            let words = *self.room_for_words();
            self.add_any(header, &words[..size]);
        }
    }
}

/// An iterator over the records of a buffer.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    buffer: &'a RecordBuffer,
    at: usize,
}

/// A record of the common kind, which is quick to read: it has no repeats, its depth and its count are small, and
/// its words take at most [`MAX_CHAIN_BYTES`].
#[derive(Clone, Copy)]
pub struct PlainRecord<'a> {
    pub depth: usize,
    pub count: u64,
    pub size: usize,
    /// The words are the first `size` bytes. The fixed length spares the reader all checks of bounds.
    pub padded_words: &'a [u8; WORDS_ROOM],
}

impl<'a> Records<'a> {
    /// The next record, if there is one and it is plain. The iterator does not move.
    #[inline(always)]
    pub fn peek_plain(&self) -> Option<PlainRecord<'a>> {
        if self.at >= self.buffer.filled {
            return None;
        }
        let bytes: &[u8; RECORD_ROOM] = self.buffer.bytes[self.at..].first_chunk().expect("the buffer is padded");
        let (tag, size) = encoding::read_plain_header(bytes)?;
        let padded_words = bytes.last_chunk().expect("it is smaller");
        Some(PlainRecord { depth: tag.depth(), count: tag.count(), size, padded_words })
    }

    /// Moves past the record that [`Records::peek_plain`] has just returned.
    #[inline(always)]
    pub fn consume(&mut self, record: PlainRecord<'a>) {
        self.at += PLAIN_HEADER_BYTES + record.size;
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = (Header, PaddedBytes<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.at >= self.buffer.filled {
            return None;
        }
        let bytes = &self.buffer.bytes[self.at..];
        let (header, used) = encoding::read_header(bytes);
        self.at += used + header.size;
        Some((header, PaddedBytes::within(&bytes[used..], header.size)))
    }
}
