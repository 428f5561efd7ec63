//! Reads a run one word at a time, for a merge. A damaged run gives an error, and never a panic.

use std::hint::select_unpredictable;
use std::io::Read;

use super::buffer::RecordBuffer;
use super::chain::{WIDE, spaces};
use super::encoding::{self, PLAIN_HEADER_BYTES, Tag};
use super::merge_key::MergeKey;
use super::record::{HEADER_ROOM, Header, MAX_DEPTH, MAX_WORD_BYTES};
use super::tally::Tally;
use crate::base::{Error, PaddedBytes, Result, prefetch};

/// Spare bytes after the data, so that a header or a padded word can be read before its size is known.
const PADDING: usize = HEADER_ROOM + WIDE;

/// A position in a run. It points to one word, the *current* word.
#[repr(align(64))]
pub struct Cursor<'a> {
    buffer: Vec<u8>,
    filled: usize,
    /// The rest of the record, from the current word on, is `buffer[start..end]`.
    start: usize,
    end: usize,
    /// The tag of that rest if it is plain. Otherwise `header` describes it.
    tag: Option<Tag>,
    header: Header,
    /// The next record, if it is plain and in the buffer. Its merge key is computed one step early,
    /// because the merge cannot choose its next run until it has that key.
    ahead: Option<Ahead>,
    source: Box<dyn Read + 'a>,
}

#[derive(Clone, Copy)]
struct Ahead {
    tag: Tag,
    end: usize,
    key: MergeKey,
}

/// The header of a plain record and the start of its words, from which the merge key is made.
type Window = [u8; PLAIN_HEADER_BYTES + PaddedBytes::SHORT];

const _: () = assert!(PLAIN_HEADER_BYTES == MergeKey::WORD_OFFSET);

fn damaged() -> Error {
    Error::data("the job's temporary data is damaged")
}

/// The merge key of the first word in the window. `size` is the size of all words of the record.
#[inline(always)]
fn key_in(window: &Window, is_chain: bool, depth: usize, size: usize) -> MergeKey {
    let found = spaces::<{ PaddedBytes::SHORT }>(window.last_chunk().expect("it is smaller"));
    let first_space = (select_unpredictable(is_chain, found, 0) | 1 << PaddedBytes::SHORT).trailing_zeros() as usize;
    MergeKey::new(depth, window.first_chunk().expect("it is smaller"), size.min(first_space))
}

impl<'a> Cursor<'a> {
    /// A cursor before the first word. Its buffer grows only for a record that does not fit.
    pub fn new(source: impl Read + 'a, buffer_bytes: usize) -> Self {
        Self {
            buffer: vec![0; buffer_bytes.max(HEADER_ROOM) + PADDING],
            filled: 0,
            start: 0,
            end: 0,
            tag: None,
            header: Header::default(),
            ahead: None,
            source: Box::new(source),
        }
    }

    #[inline(always)]
    fn header(&self) -> Header {
        self.tag.map_or(self.header, |tag| tag.header(self.end - self.start))
    }

    /// The depth of the current word, or 0 when the run has ended.
    #[inline(always)]
    fn depth(&self) -> usize {
        self.header().depth
    }

    #[inline(always)]
    fn rest(&self) -> PaddedBytes<'_> {
        PaddedBytes::within(&self.buffer[self.start..], self.end - self.start)
    }

    /// The current word.
    #[inline(always)]
    pub fn word(&self) -> PaddedBytes<'_> {
        let rest = self.rest();
        self.header().is_chain.then(|| rest.find(b' ')).flatten().map_or(rest, |size| rest.before(size))
    }

    /// The tally of the current word.
    #[inline(always)]
    pub fn tally(&self) -> Tally {
        self.header().tally
    }

    /// Adds the current word, which has this size, to `out` with another tally.
    #[inline(always)]
    pub fn add_word_to(&self, out: &mut RecordBuffer, size: usize, tally: Tally) {
        out.add(self.header().is_chain, self.depth(), self.rest().before(size), tally);
    }

    /// Adds the current word and the rest of its chain to `out`.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the size of a plain record is a byte")]
    pub fn add_rest_to(&self, out: &mut RecordBuffer) {
        match self.tag {
            Some(tag) => out.add_plain(tag, self.rest(), self.rest().size() as u8),
            None => out.add(self.header.is_chain, self.header.depth, self.rest(), self.header.tally),
        }
    }

    #[inline(always)]
    fn window(&self, at: usize) -> &Window {
        self.buffer[at..].first_chunk().expect("the buffer is padded")
    }

    #[inline(always)]
    fn key(&self) -> MergeKey {
        let Header { is_chain, depth, .. } = self.header();
        key_in(self.window(self.start.saturating_sub(PLAIN_HEADER_BYTES)), is_chain, depth, self.end - self.start)
    }

    /// Moves past the current word, which has this size, and returns the merge key of the next word.
    #[inline(always)]
    pub fn skip_word(&mut self, size: usize) -> Result<MergeKey> {
        if self.start + size == self.end {
            return self.skip_record();
        }
        self.start += size + 1;
        let deeper = self.tag.and_then(Tag::deeper);
        if deeper.is_none() {
            self.header = Header { depth: self.depth() + 1, ..self.header() };
        }
        self.tag = deeper;
        Ok(self.key())
    }

    /// Moves past the rest of the record, and returns the merge key of the next word.
    #[inline(always)]
    pub fn skip_record(&mut self) -> Result<MergeKey> {
        let key = match self.ahead {
            Some(Ahead { tag, end, key }) => {
                (self.tag, self.start, self.end) = (Some(tag), self.end + PLAIN_HEADER_BYTES, end);
                key
            }
            None => self.read_any()?,
        };
        let window = self.window(self.end);
        prefetch(window, 2 * WIDE);
        self.ahead = encoding::read_plain_header(window).and_then(|(tag, size)| {
            let end = self.end + PLAIN_HEADER_BYTES + size;
            (end <= self.filled).then(|| Ahead { tag, end, key: key_in(window, tag.is_chain(), tag.depth(), size) })
        });
        Ok(key)
    }

    /// Moves to the next record, which may be of any kind and may not be in the buffer yet.
    #[inline(never)]
    fn read_any(&mut self) -> Result<MergeKey> {
        self.fill(HEADER_ROOM)?;
        let (mut header, mut used) = (Header::default(), 0);
        if self.end < self.filled {
            (header, used) = encoding::read_header(&self.buffer[self.end..]);
            if !(1..=MAX_DEPTH).contains(&header.depth)
                || header.size > MAX_WORD_BYTES
                || !self.fill(used + header.size)?
            {
                return Err(damaged());
            }
        }
        (self.tag, self.header, self.start, self.end) = (None, header, self.end + used, self.end + used + header.size);
        Ok(self.key())
    }

    /// Reads until `wanted` bytes follow the record. Returns false if the run ends before that.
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
