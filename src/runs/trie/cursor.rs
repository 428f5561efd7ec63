//! Bytes to words. The bytes are not trusted: a damaged run is an error, never a panic.

use std::hint::select_unpredictable;
use std::io::Read;

use super::chain::spaces;
use super::head::{Head, LONGEST_HEAD, PLAIN_HEAD, Tag};
use super::place::Place;
use super::{MAX_DEPTH, MAX_WORD_BYTES, Tally, Tray, WIDE, Word};
use crate::base::{Error, Result, prefetch};

/// Spare bytes after the data, so that a head or a block can be read before its end is known.
const PADDING: usize = LONGEST_HEAD + WIDE;

/// Stands on one word of a run.
#[repr(align(64))]
pub struct Cursor<'a> {
    buffer: Vec<u8>,
    filled: usize,
    /// What is left of the record, from the word on, is `buffer[start..end]`.
    start: usize,
    end: usize,
    /// The tag of that rest if it is plain, and else its head.
    tag: Option<Tag>,
    head: Head,
    /// The next record, if it is plain and in the buffer. A merge would wait long for its place if
    /// that were found only when it is needed.
    ahead: Option<Ahead>,
    source: Box<dyn Read + 'a>,
}

#[derive(Clone, Copy)]
struct Ahead {
    tag: Tag,
    end: usize,
    place: Place,
}

/// The bytes of a plain head, and a block.
type Window = [u8; PLAIN_HEAD + Word::SHORT];

fn damaged() -> Error {
    Error::data("a run of records is damaged")
}

/// The place of the first of `size` bytes of words, which start at the window's third byte.
#[inline(always)]
fn place_in(window: &Window, is_chain: bool, depth: usize, size: usize) -> Place {
    let found = spaces::<{ Word::SHORT }>(window.last_chunk().expect("it is smaller"));
    let first_space = (select_unpredictable(is_chain, found, 0) | 1 << Word::SHORT).trailing_zeros() as usize;
    Place::new(depth, window.first_chunk().expect("it is smaller"), size.min(first_space))
}

impl<'a> Cursor<'a> {
    /// A cursor before the first word. Its buffer grows only for a record that does not fit.
    pub fn new(source: impl Read + 'a, buffer_bytes: usize) -> Self {
        Self {
            buffer: vec![0; buffer_bytes.max(LONGEST_HEAD) + PADDING],
            filled: 0,
            start: 0,
            end: 0,
            tag: None,
            head: Head::default(),
            ahead: None,
            source: Box::new(source),
        }
    }

    #[inline(always)]
    fn head(&self) -> Head {
        self.tag.map_or(self.head, |tag| Head::of(tag, self.end - self.start))
    }

    /// The depth of the word, or 0 when the run has ended.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.head().depth
    }

    #[inline(always)]
    fn rest(&self) -> Word<'_> {
        Word::within(&self.buffer[self.start..], self.end - self.start)
    }

    /// The word.
    #[inline(always)]
    pub fn word(&self) -> Word<'_> {
        let rest = self.rest();
        self.head().is_chain.then(|| rest.find(b' ')).flatten().map_or(rest, |size| rest.before(size))
    }

    /// The word's tally.
    #[inline(always)]
    pub fn tally(&self) -> Tally {
        self.head().tally
    }

    /// Adds the word, which has this size, to `tray` with another tally.
    #[inline(always)]
    pub(super) fn add_word_to(&self, tray: &mut Tray, size: usize, tally: Tally) {
        tray.add(self.head().is_chain, self.depth(), self.rest().before(size), tally);
    }

    /// Adds the word and the rest of its chain to `tray`.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the size of a plain record is a byte")]
    pub(super) fn add_rest_to(&self, tray: &mut Tray) {
        match self.tag {
            Some(tag) => tray.add_plain(tag, self.rest(), self.rest().size() as u8),
            None => tray.add(self.head.is_chain, self.head.depth, self.rest(), self.head.tally),
        }
    }

    /// Moves to the next word.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<()> {
        let deepest = MAX_DEPTH.min(self.depth() + 1);
        self.pass_word(self.word().size())?;
        if self.depth() <= deepest { Ok(()) } else { Err(damaged()) }
    }

    #[inline(always)]
    fn window(&self, at: usize) -> &Window {
        self.buffer[at..].first_chunk().expect("the buffer is padded")
    }

    #[inline(always)]
    fn place(&self) -> Place {
        let Head { is_chain, depth, .. } = self.head();
        place_in(self.window(self.start.saturating_sub(PLAIN_HEAD)), is_chain, depth, self.end - self.start)
    }

    /// Passes over the word, which has this size, and returns the place of the next.
    #[inline(always)]
    pub(super) fn pass_word(&mut self, size: usize) -> Result<Place> {
        if self.start + size == self.end {
            return self.pass_record();
        }
        self.start += size + 1;
        let deeper = self.tag.and_then(Tag::deeper);
        if deeper.is_none() {
            self.head = Head { depth: self.depth() + 1, ..self.head() };
        }
        self.tag = deeper;
        Ok(self.place())
    }

    /// Passes over the rest of the record, and returns the place of the next word.
    #[inline(always)]
    pub(super) fn pass_record(&mut self) -> Result<Place> {
        let place = match self.ahead {
            Some(Ahead { tag, end, place }) => {
                (self.tag, self.start, self.end) = (Some(tag), self.end + PLAIN_HEAD, end);
                place
            }
            None => self.read_any()?,
        };
        let window = self.window(self.end);
        prefetch(window, 2 * WIDE);
        let (size, end) = (usize::from(window[1]), self.end + PLAIN_HEAD + usize::from(window[1]));
        let tag = Tag::read(window[0], window[1]).filter(|_| end <= self.filled);
        self.ahead = tag.map(|tag| Ahead { tag, end, place: place_in(window, tag.is_chain(), tag.depth(), size) });
        Ok(place)
    }

    #[inline(never)]
    fn read_any(&mut self) -> Result<Place> {
        self.fill(LONGEST_HEAD)?;
        let (mut head, mut used) = (Head::default(), 0);
        if self.end < self.filled {
            (head, used) = Head::read(&self.buffer[self.end..]);
            if !(1..=MAX_DEPTH).contains(&head.depth) || head.size > MAX_WORD_BYTES || !self.fill(used + head.size)? {
                return Err(damaged());
            }
        }
        (self.tag, self.head, self.start, self.end) = (None, head, self.end + used, self.end + used + head.size);
        Ok(self.place())
    }

    /// Reads until `wanted` bytes follow the record. Returns whether the run has as many.
    #[inline]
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
