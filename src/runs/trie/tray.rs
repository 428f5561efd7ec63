//! Some records, encoded. The kernel and the merge fill a tray, and a sink empties it, each in a
//! small loop of its own.

use std::hint::select_unpredictable;

use super::head::{Head, LONGEST_HEAD, PLAIN_HEAD, Tag};
use super::{MAX_CHAIN_BYTES, Sink, Tally, WIDE, Word};
use crate::base::{Result, U8x8, narrow};

/// A tray is full at this size, and stays in the first-level cache.
const FULL_BYTES: usize = 8 << 10;

/// So many bytes can be written or read from the start of any plain record.
pub const RECORD_ROOM: usize = PLAIN_HEAD + 256 + 2 * WIDE;

/// Whole records of a run.
#[derive(Clone)]
pub struct Tray {
    /// Always padded beyond `filled`.
    buffer: Vec<u8>,
    filled: usize,
    longest_record: usize,
    negligible: u64,
}

impl Tray {
    /// An empty tray. [`Tray::add`] leaves out records with a count from 1 to `negligible`.
    pub fn new(negligible: u64) -> Self {
        Self { buffer: vec![0; FULL_BYTES + 3 * RECORD_ROOM], filled: 0, longest_record: MAX_CHAIN_BYTES, negligible }
    }

    #[inline(always)]
    fn keeps(&self, count: u64) -> bool {
        count.wrapping_sub(1) >= self.negligible
    }

    /// The records.
    #[inline(always)]
    pub fn records(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    /// The bytes from the record at `at` on, if there is one.
    #[inline(always)]
    pub fn record_at(&self, at: usize) -> Option<&[u8; RECORD_ROOM]> {
        (at < self.filled).then(|| self.buffer[at..].first_chunk().expect("the tray is padded"))
    }

    /// No word or chain in the tray is longer than this.
    pub fn longest_record(&self) -> usize {
        self.longest_record
    }

    /// Gives the record at `at` to `sink`, and returns where the next one starts.
    #[inline(always)]
    pub fn give(&self, at: usize, sink: &mut (impl Sink + ?Sized)) -> Result<usize> {
        let (Head { is_chain, depth, tally, size }, used) = Head::read(&self.buffer[at..]);
        let words = Word::within(&self.buffer[at + used..], size);
        if is_chain { sink.push_chain(depth, words, tally) } else { sink.push(depth, words, tally) }?;
        Ok(at + used + size)
    }

    /// Gives all records to `sink`.
    #[inline(never)]
    pub fn empty_into(&mut self, sink: &mut dyn Sink) -> Result<()> {
        sink.push_tray(self)?;
        (self.filled, self.longest_record) = (0, MAX_CHAIN_BYTES);
        Ok(())
    }

    /// Empties the tray if it is full. Any one record can then be added.
    #[inline(always)]
    pub fn make_room(&mut self, sink: &mut dyn Sink) -> Result<()> {
        if self.filled < FULL_BYTES { Ok(()) } else { self.empty_into(sink) }
    }

    #[inline(always)]
    fn room(&mut self) -> &mut [u8; RECORD_ROOM] {
        self.buffer[self.filled..].first_chunk_mut().expect("the tray is padded")
    }

    /// Adds a plain record, whose words are the first `size` bytes of `padded`.
    #[inline(always)]
    pub(super) fn add_plain(&mut self, tag: Tag, words: Word<'_>, size: u8) {
        let room = self.room();
        (room[0], room[1]) = (tag.0, size);
        words.before(size.into()).copy_to::<WIDE>(&mut room[PLAIN_HEAD..]);
        self.filled += select_unpredictable(self.keeps(tag.count()), PLAIN_HEAD + usize::from(size), 0);
    }

    /// Adds a record: a chain, or else one word of any bytes.
    #[inline(always)]
    pub fn add(&mut self, is_chain: bool, depth: usize, words: Word<'_>, tally: Tally) {
        let head = Head { is_chain, depth, tally, size: words.size() };
        match head.tag() {
            Some(tag) => self.add_plain(tag, words, narrow(words.size())),
            None if self.keeps(tally.count) => self.add_any(head, words.bytes()),
            None => {}
        }
    }

    #[inline(never)]
    fn add_any(&mut self, head: Head, words: &[u8]) {
        let size = self.filled + LONGEST_HEAD + words.len() + RECORD_ROOM;
        if self.buffer.len() < size {
            self.buffer.resize(size, 0);
        }
        let (buffer, mut filled) = (&mut self.buffer[..], self.filled);
        head.write(|byte| {
            buffer[filled] = byte;
            filled += 1;
        });
        buffer[filled..][..words.len()].copy_from_slice(words);
        self.filled = filled + words.len();
        self.longest_record = self.longest_record.max(words.len());
    }

    /// Adds the records of some paths through the tree, until the tray is full. A path is up to five
    /// words from `depth` on: a block that starts with each, their sizes and their counts.
    ///
    /// Counts never rise along a path, and are below [`PLAIN_COUNTS`](super::PLAIN_COUNTS). But any
    /// first and last words may have 0, and are then left out.
    #[inline(always)]
    pub(crate) fn add_paths<'a, const LENGTH: usize>(
        &mut self,
        depth: u8,
        mut paths: impl Iterator<Item = ([&'a [u8; Word::SHORT]; LENGTH], U8x8, U8x8)>,
    ) {
        let tags = U8x8::from_fn(|at| if at < LENGTH { Tag::new(true, depth + narrow::<u8>(at), 0).0 } else { 0 });
        let buffer: &mut [u8; FULL_BYTES + RECORD_ROOM] = self.buffer.first_chunk_mut().expect("the tray is padded");
        let mut filled = self.filled;
        while filled < FULL_BYTES
            && let Some((blocks, sizes, counts)) = paths.next()
        {
            // A word that occurs once starts a chain, or goes on with one. Any other is a record.
            let (is_wanted, is_once) = (counts.at_least(1), counts.at_least(1) & !counts.at_least(2));
            let is_head = is_wanted & !is_once.shifted();
            let gaps = U8x8::splat(1) + (is_head & U8x8::splat(1));
            let ends = ((gaps + sizes) & is_wanted).running_sums();
            let (starts, end) = (ends.shifted(), ends.get(LENGTH - 1));
            let firsts = is_head.select(tags + counts, U8x8::splat(b' '));
            let seconds = is_once.select(U8x8::splat(end) - (starts + (gaps & is_wanted)), sizes);
            // Every word is written, and the next goes over one that is not wanted.
            for (at, block) in blocks.into_iter().enumerate() {
                let room = &mut buffer[filled + usize::from(starts.get(at))..];
                (room[0], room[1]) = (firsts.get(at), seconds.get(at));
                buffer[filled + usize::from((starts + gaps).get(at))..][..Word::SHORT].copy_from_slice(block);
            }
            filled += usize::from(end);
        }
        self.filled = filled;
    }

    /// Where the next record's words can be put, for [`Tray::add_written`].
    #[inline(always)]
    pub fn room_for_words(&mut self) -> &mut [u8; RECORD_ROOM - PLAIN_HEAD] {
        self.room().last_chunk_mut().expect("it is smaller")
    }

    /// Adds the chain that has been put in its room.
    #[inline(always)]
    pub fn add_written(&mut self, depth: usize, size: usize, tally: Tally) {
        let head = Head { is_chain: true, depth, tally, size };
        if let Some(tag) = head.tag() {
            let room = self.room();
            (room[0], room[1]) = (tag.0, narrow(size));
            self.filled += PLAIN_HEAD + size;
        } else {
            let words = *self.room_for_words();
            self.add_any(head, &words[..size]);
        }
    }
}
