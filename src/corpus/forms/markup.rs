//! What HTML, XML and subtitles share. An [`Extractor`] reads valid UTF-8 and writes plain text, with one paragraph on
//! each line. That text is then read like a plain text file, so its size has no limit.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use super::plain;
use super::prose::Prose;
use crate::base::{Result, lock};
use crate::corpus::bad_input::{note_replaced, undecodable};
use crate::corpus::chunk::Reader;
use crate::corpus::decode::Bytes;
use crate::corpus::form::OpenFile;
use crate::corpus::line_reader::LineReader;
use crate::corpus::lines::LineCount;
use crate::corpus::options::{BadInput, InputFormat, ReadOptions};
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::properties::{Charset, Framing, Properties};
use crate::text::LineLayout;

/// An extractor returns its text in pieces of about this size.
pub const PIECE_BYTES: usize = 32 << 10;

/// Replaces a `<` that does not start a tag, so that the XML parser treats it as text.
pub const STRAY_BRACKET: u8 = 0;

pub const fn properties(format: InputFormat, extensions: &'static [&'static str], charset: Charset) -> Properties {
    Properties { framing: Framing::Markup, charset, ..Properties::of(format, extensions) }
}

/// The reader of the text that an extractor finds in `file`.
pub fn open<E: Extractor + 'static>(
    OpenFile { config, origin, bytes, meter, .. }: OpenFile<'_>,
    extractor: impl FnOnce(ValidUtf8, Prose) -> E,
) -> Box<dyn Reader> {
    let origin = Arc::new(origin);
    let input = ValidUtf8::new(meter.wrap(bytes), &origin, &config.options);
    let parser = extractor(input, Prose::new(config.escapes_ampersands));
    let text = Box::new(Extracted { parser, piece: io::Cursor::default() });
    Box::new(LineReader::new(text, origin, Arc::clone(&config.layouts), plain::one_document(config, LineLayout::Lines)))
}

/// A parser that finds the text in markup.
pub trait Extractor: Send {
    /// The next piece of the text, or `None` after the last.
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>>;
}

struct Extracted<E> {
    parser: E,
    piece: io::Cursor<Vec<u8>>,
}

impl<E: Extractor> Read for Extracted<E> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty()
            && let Some(piece) = self.parser.next_piece()?
        {
            self.piece = io::Cursor::new(piece);
        }
        self.piece.read(buffer)
    }
}

/// The input of an extractor, validated as UTF-8. Invalid bytes are replaced or cause an error, as the options say.
/// This is done before extraction, because the line in the file is not known afterwards.
pub struct ValidUtf8 {
    bytes: Bytes,
    pub origin: Arc<Origin>,
    pub options: ReadOptions,
    /// The input is XML that need not be well-formed.
    pub is_loose: bool,
    /// `buffer[at..end]` is validated and not yet consumed. The bytes after it wait for the next read: an incomplete
    /// character, or in loose XML an incomplete tag.
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    has_ended: bool,
    /// The lines before the buffer.
    lines: LineCount,
    /// How many bytes were read since the last [`Self::release`]. The parser may be keeping all of them in memory.
    held: usize,
}

impl ValidUtf8 {
    fn new(bytes: Bytes, origin: &Arc<Origin>, options: &ReadOptions) -> Self {
        let (origin, options, lines) = (Arc::clone(origin), options.clone(), LineCount::default());
        Self {
            bytes,
            origin,
            options,
            is_loose: false,
            buffer: Vec::new(),
            at: 0,
            end: 0,
            has_ended: false,
            lines,
            held: 0,
        }
    }

    /// The line of the next byte, from 0.
    pub fn line(&self) -> u64 {
        self.line_of(self.at)
    }

    fn line_of(&self, at: usize) -> u64 {
        let mut count = self.lines;
        count.add(&self.buffer[..at]);
        count.lines
    }

    /// Declares that the parser no longer keeps any of the input in memory.
    pub fn release(&mut self) {
        self.held = 0;
    }

    fn refill(&mut self) -> Result<()> {
        self.lines.add(&self.buffer[..self.end]);
        self.buffer.drain(..self.end);
        self.buffer.reserve(PIECE_BYTES);
        (self.at, self.end) = (0, 0);
        self.has_ended = self.bytes.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut self.buffer)? < PIECE_BYTES;
        self.held += PIECE_BYTES;
        if self.held > MAX_RECORD_BYTES {
            return Err(self.origin.too_large(self.line()));
        }
        // The last character may be incomplete, so leave it for the next read.
        let last = self.buffer.iter().rev().take(3).position(|&byte| byte >= 0xC0).filter(|_| !self.has_ended);
        let end = self.buffer.len() - last.map_or(0, |back| back + 1);
        self.end = match simdutf8::compat::from_utf8(&self.buffer[..end]) {
            Ok(_) => end,
            Err(bad) => {
                let location = self.origin.location(Some(self.line_of(bad.valid_up_to())));
                if self.options.bad_input != BadInput::Replace {
                    return Err(undecodable(&self.options, &self.origin).within(location));
                }
                note_replaced(&self.buffer[..end], &location, &mut lock(&self.origin.repairs));
                let repaired = String::from_utf8_lossy(&self.buffer[..end]).into_owned();
                self.buffer.splice(..end, repaired.bytes());
                repaired.len()
            }
        };
        if self.is_loose {
            self.hide_stray_brackets();
        }
        Ok(())
    }

    /// Replaces each `<` that is not followed by a name, or is followed by another `<` before any `>`.
    fn hide_stray_brackets(&mut self) {
        let mut at = 0;
        while let Some(found) = memchr::memchr(b'<', &self.buffer[at..self.end]) {
            at += found + 1;
            let rest = &self.buffer[at..self.end];
            let next = memchr::memchr2(b'<', b'>', rest).map(|next| rest[next]);
            if next.is_none() && !self.has_ended && at > 1 {
                // The bytes that decide are in the next read.
                self.end = at - 1;
                return;
            }
            let is_tag = match rest.strip_prefix(b"/").unwrap_or(rest) {
                [b'!' | b'?', ..] => true,
                [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => next.map_or(!self.has_ended, |next| next == b'>'),
                _ => false,
            };
            if !is_tag {
                self.buffer[at - 1] = STRAY_BRACKET;
            }
        }
    }
}

impl BufRead for ValidUtf8 {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.end && !self.has_ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..self.end])
    }

    #[inline]
    fn consume(&mut self, size: usize) {
        self.at += size;
    }
}

/// This is for a streaming parser, which keeps no input in memory.
impl Read for ValidUtf8 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.release();
        self.fill_buf()?.read(buffer).inspect(|&size| self.consume(size))
    }
}
