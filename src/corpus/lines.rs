//! Cuts line-based input into ranges and into blocks, at places where a reader can start.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use memchr::{memchr_iter, memchr2, memchr2_iter};

use super::Rest;
use super::chunk::{Block, Chunk, Shape};
use super::origin::{MAX_RECORD_BYTES, Origin};
use super::wiki;
use crate::base::{Result, index};

/// How many bytes of a line tell whether a unit starts there.
const LOOKAHEAD: usize = 16;

/// What one thread must see whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Line,
    Paragraph,
    WikiDocument,
    File,
}

impl Unit {
    /// Whether a unit starts after the line end at `bytes[at]`.
    fn starts_after(self, bytes: &[u8], at: usize) -> bool {
        let line = &bytes[at + 1..];
        if bytes[at] == b'\r' && line.starts_with(b"\n") {
            return false;
        }
        match self {
            Self::Line => true,
            Self::Paragraph => line.starts_with(b"\n") || line.starts_with(b"\r") || wiki::opens_document(line),
            Self::WikiDocument => wiki::opens_document(line),
            Self::File => false,
        }
    }

    /// Where units start in `bytes`, apart from its first byte and its last [`LOOKAHEAD`].
    fn starts(self, bytes: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
        let known = &bytes[..bytes.len().saturating_sub(LOOKAHEAD)];
        memchr2_iter(b'\n', b'\r', known).filter(move |&at| self.starts_after(bytes, at)).map(|at| at + 1)
    }

    /// The bytes of the units that start in `range`.
    pub fn align(self, file: &File, size: u64, range: &Range<u64>) -> io::Result<Range<u64>> {
        let start = self.first_start(file, size, range.clone())?;
        Ok(start..if start < range.end { self.first_start(file, size, range.end..size)? } else { start })
    }

    /// Where the first unit in `range` starts, or else the end of the range.
    fn first_start(self, file: &File, size: u64, range: Range<u64>) -> io::Result<u64> {
        const STEP: usize = 16 << 10;
        let Some(mut offset) = range.start.checked_sub(1) else { return Ok(0) };
        while offset + 1 < range.end {
            // Past the end of the file the buffer holds zeros, which start no unit.
            let mut buffer = [0; STEP + LOOKAHEAD];
            file.read_exact_at(&mut buffer[..index(size - offset).min(STEP + LOOKAHEAD)], offset)?;
            if let Some(start) = self.starts(&buffer).next() {
                return Ok(range.end.min(offset + start as u64));
            }
            offset += STEP as u64;
        }
        Ok(range.end)
    }
}

/// How many lines end in `bytes`, with LF, CRLF or CR.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

/// Each line of `bytes` without its end, and whether it has one.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = (Range<usize>, bool)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, bytes.get(next..).filter(|rest| !rest.is_empty())?);
        let size = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        next += size + if rest[size..].starts_with(b"\r\n") { 2 } else { 1 };
        Some((start..start + size, size < rest.len()))
    })
}

/// Reads UTF-8 a block at a time.
pub struct LineReader {
    bytes: Box<dyn Read + Send>,
    origin: Arc<Origin>,
    unit: Unit,
    /// A unit is never spread over blocks, however large it is.
    whole_units: bool,
    /// What was read beyond the last block.
    ahead: Vec<u8>,
    line: u64,
    starts_file: bool,
    starts_line: bool,
}

impl LineReader {
    pub fn new(bytes: Box<dyn Read + Send>, origin: Arc<Origin>, unit: Unit, whole_units: bool) -> Self {
        let starts_file = origin.start == 0;
        Self { bytes, origin, unit, whole_units, ahead: Vec::new(), line: 0, starts_file, starts_line: true }
    }

    /// Adds a block of about `size` bytes to the chunk.
    pub fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        let start = chunk.bytes.len();
        chunk.bytes.extend_from_slice(&self.ahead);
        let mut wanted = size + 2 * LOOKAHEAD;
        let (size, rest, complete) = loop {
            let ended = chunk.fill(&mut self.bytes, wanted)?;
            let bytes = &chunk.bytes[start..];
            if ended {
                break (bytes.len(), Rest::Nothing, true);
            }
            if let Some(cut) = self.unit.starts(bytes).next_back() {
                break (cut, Rest::Apart, true);
            }
            if !self.whole_units {
                let (cut, complete) = self.cut_inside_unit(bytes);
                break (cut, Rest::Attached, complete);
            }
            if bytes.len() > MAX_RECORD_BYTES {
                return Err(self.origin.too_large(self.line));
            }
            wanted = bytes.len() / 2;
        };
        let range = start..start + size;
        self.ahead.clear();
        self.ahead.extend_from_slice(&chunk.bytes[range.end..]);
        chunk.bytes.set_len(range.end);
        let shape = Shape::Lines { starts_file: self.starts_file, starts_line: self.starts_line, complete };
        chunk.blocks.push(Block { origin: Arc::clone(&self.origin), range: range.clone(), line: self.line, shape });
        if rest != Rest::Nothing {
            self.line += count_line_ends(&chunk.bytes[range]);
            self.starts_file = false;
            self.starts_line = matches!(chunk.bytes.last(), Some(b'\n' | b'\r'));
        }
        Ok(rest)
    }

    /// Cuts after a line if there is one, and else between two characters.
    fn cut_inside_unit(&self, bytes: &[u8]) -> (usize, bool) {
        if let Some(cut) = Unit::Line.starts(bytes).next_back() {
            return (cut, !self.origin.unwrap);
        }
        let last = bytes.len() - LOOKAHEAD;
        let starts_character = |&at: &usize| !matches!(bytes[at], 0x80..0xC0 | b'\n');
        ((last - 3..=last).rev().find(starts_character).unwrap_or(last), false)
    }
}
