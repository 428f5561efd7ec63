//! What HTML, XML and subtitles share. A parser reads checked UTF-8, and writes plain text with a
//! paragraph on each line. That text is then read like a plain file, so its size has no limit.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use super::html::Html;
use super::prose::Prose;
use super::subtitles::Subtitles;
use super::xml::Xml;
use crate::base::lock;
use crate::corpus::decode::{Bytes, note_replaced, undecodable};
use crate::corpus::lines::LineCount;
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::problem::Problem;
use crate::corpus::{BadInput, InputFormat, ReadOptions};

/// A parser hands on its text in pieces of about this size.
pub const PIECE_BYTES: usize = 32 << 10;

/// Stands for a `<` that starts no tag, so that the XML parser takes it as text.
pub const STRAY_BRACKET: u8 = 0;

/// The plain text of a file in one of these forms. XML that `is_guessed` may be SGML, and need not be well-formed.
pub fn text_of(
    bytes: Bytes,
    origin: &Arc<Origin>,
    options: &ReadOptions,
    escapes_ampersands: bool,
    is_guessed: bool,
) -> Bytes {
    let (input, prose) = (Checked::new(bytes, origin, options), Prose::new(escapes_ampersands));
    let parser: Box<dyn Extractor> = match origin.format {
        InputFormat::Html => Box::new(Html::new(input, prose)),
        InputFormat::Xml => Box::new(Xml::new(Checked { is_loose: is_guessed, ..input }, prose)),
        format => Box::new(Subtitles::new(input, prose, format == InputFormat::Vtt)),
    };
    Box::new(Extracted { parser, piece: io::Cursor::default() })
}

/// A parser that finds the text in markup.
pub trait Extractor: Send {
    /// The next piece of the text, or `None` after the last.
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>, Problem>;
}

struct Extracted {
    parser: Box<dyn Extractor>,
    piece: io::Cursor<Vec<u8>>,
}

impl Read for Extracted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty()
            && let Some(piece) = self.parser.next_piece()?
        {
            self.piece = io::Cursor::new(piece);
        }
        self.piece.read(buffer)
    }
}

/// Valid UTF-8. Bytes that do not decode are replaced or are an error, as the options say. They are
/// found here and not in the extracted text, because only here is their line known.
pub struct Checked {
    bytes: Bytes,
    pub origin: Arc<Origin>,
    pub options: ReadOptions,
    /// This is XML that need not be well-formed.
    pub is_loose: bool,
    /// `buffer[at..end]` is checked and not yet consumed. After it stands the start of a character.
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    has_ended: bool,
    /// The lines before the buffer.
    lines: LineCount,
    /// The bytes that were read since the parser last finished something.
    held: usize,
}

impl Checked {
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

    /// Says that the parser holds none of what it has read.
    pub fn release(&mut self) {
        self.held = 0;
    }

    fn refill(&mut self) -> Result<(), Problem> {
        self.lines.add(&self.buffer[..self.end]);
        self.buffer.drain(..self.end);
        self.buffer.reserve(PIECE_BYTES);
        (self.at, self.end) = (0, 0);
        self.has_ended = self.bytes.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut self.buffer)? < PIECE_BYTES;
        self.held += PIECE_BYTES;
        if self.held > MAX_RECORD_BYTES {
            return Err(self.origin.too_large(self.line()));
        }
        // The last character may go on in the next read.
        let last = self.buffer.iter().rev().take(3).position(|&byte| byte >= 0xC0).filter(|_| !self.has_ended);
        let end = self.buffer.len() - last.map_or(0, |back| back + 1);
        self.end = match simdutf8::compat::from_utf8(&self.buffer[..end]) {
            Ok(_) => end,
            Err(bad) => {
                let place = self.origin.place(self.line_of(bad.valid_up_to()));
                if self.options.bad_input != BadInput::Replace {
                    return Err(undecodable(&self.options, &self.origin).at(place));
                }
                note_replaced(&self.buffer[..end], &place, &mut lock(&self.origin.repairs));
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

    /// Replaces each `<` that has no name after it, or another `<` before its `>`.
    fn hide_stray_brackets(&mut self) {
        let mut at = 0;
        while let Some(found) = memchr::memchr(b'<', &self.buffer[at..self.end]) {
            at += found + 1;
            let rest = &self.buffer[at..self.end];
            let next = memchr::memchr2(b'<', b'>', rest).map(|next| rest[next]);
            if next.is_none() && !self.has_ended && at > 1 {
                // The next read decides.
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

impl BufRead for Checked {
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

/// For a parser that streams, and so holds nothing.
impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.release();
        self.fill_buf()?.read(buffer).inspect(|&size| self.consume(size))
    }
}
