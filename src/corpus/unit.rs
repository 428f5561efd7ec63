//! Where line-based input may be cut.

use memchr::{memchr_iter, memchr2_iter};

use super::doc_tags;
use crate::text::{LineLayout, ends_in_soft_hyphen};

/// Whether a unit starts at an offset may depend on this many bytes before and after it, and on no others.
pub const MARGIN: usize = 32;

/// A piece of line-based input that one thread must see as a whole. Input is cut only where a unit starts.
#[derive(Clone, Copy)]
pub enum Unit {
    Line,
    /// A line of running text, together with the next one if a soft hyphen joins them.
    TextLine,
    /// It starts with an empty line.
    Paragraph,
    /// It starts with a `<doc>` tag.
    TaggedDocument,
    /// It starts with each line that this test accepts. The test gets the bytes before the line (at most
    /// `MARGIN - 1`, and without the last byte of the line end), and the bytes from the start of the line on.
    Matching(fn(&[u8], &[u8]) -> bool),
    File,
}

impl Unit {
    /// The smallest unit that holds only whole sentences, in a document with this layout.
    pub fn of_sentences(layout: LineLayout) -> Self {
        if layout == LineLayout::Wrapped { Self::Paragraph } else { Self::TextLine }
    }

    /// The offsets in `bytes` where a unit starts. Offset 0 and the last [`MARGIN`] bytes are not searched, because
    /// the bytes that would decide are missing.
    pub fn starts(self, bytes: &[u8]) -> Box<dyn DoubleEndedIterator<Item = usize> + '_> {
        let searched = &bytes[..bytes.len().saturating_sub(MARGIN)];
        let line_ends = memchr2_iter(b'\n', b'\r', searched).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let before = |at: usize| &bytes[at.saturating_sub(MARGIN - 1)..at];
        let next_line = |at| at + 1;
        match self {
            Self::Line => Box::new(line_ends.map(next_line)),
            Self::TextLine => Box::new(line_ends.filter(move |&at| !ends_in_soft_hyphen(before(at))).map(next_line)),
            Self::Paragraph => Box::new(line_ends.map(next_line).filter(|&at| starts_with_empty_line(&bytes[at..]))),
            Self::TaggedDocument => {
                Box::new(memchr_iter(b'<', searched).filter_map(|at| doc_tags::opening_at(bytes, at, false)))
            }
            Self::Matching(test) => {
                Box::new(line_ends.filter(move |&at| test(before(at), &bytes[at + 1..])).map(next_line))
            }
            Self::File => Box::new(std::iter::empty()),
        }
    }
}

pub fn starts_with_empty_line(bytes: &[u8]) -> bool {
    matches!(bytes, [b'\n' | b'\r', ..])
}
