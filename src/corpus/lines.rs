//! Lines, and the places in line-based input where a reader can start.

use std::ops::Range;

use memchr::{memchr_iter, memchr2, memchr2_iter};

use super::forms::{conllu, vertical, wiki};

/// Files that were joined with `cat` have byte order marks in the middle.
pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
use crate::text::ends_in_soft_hyphen;

/// How many bytes before and after a place tell whether a unit starts there.
pub const MARGIN: usize = 32;

/// What one thread must see whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Line,
    /// A line of running text, with the next one if a soft hyphen joins them.
    TextLine,
    /// It starts with an empty line.
    Paragraph,
    WikiDocument,
    ConlluDocument,
    VerticalSentence,
    /// A sentence of a vertical file that also ends with a word whose tag is `SENT`.
    TreeTaggerSentence,
    /// It starts with the tag of this name.
    VerticalDocument(&'static str),
    File,
}

impl Unit {
    /// Whether a unit starts with the line at the start of `rest`.
    fn starts_with(self, rest: &[u8]) -> bool {
        match self {
            Self::Line | Self::TextLine => true,
            Self::Paragraph => rest.starts_with(b"\n") || rest.starts_with(b"\r"),
            Self::ConlluDocument => conllu::opens_document(rest),
            Self::VerticalSentence | Self::TreeTaggerSentence => {
                Self::Paragraph.starts_with(rest) || vertical::ends_sentence(rest)
            }
            Self::VerticalDocument(tag) => vertical::opens(rest, tag),
            Self::WikiDocument | Self::File => false,
        }
    }

    /// Whether `before` ends with a whole line, without its last byte, that ends a unit.
    fn ends_with(self, before: &[u8]) -> bool {
        let before = before.strip_suffix(b"\r").unwrap_or(before);
        self == Self::TreeTaggerSentence
            && memchr::memrchr2(b'\n', b'\r', before).is_some_and(|at| vertical::is_last_word(&before[at + 1..]))
    }

    /// Where units start in `bytes`, apart from its first byte and its last [`MARGIN`].
    pub fn starts(self, bytes: &[u8]) -> Box<dyn DoubleEndedIterator<Item = usize> + '_> {
        let known = &bytes[..bytes.len().saturating_sub(MARGIN)];
        match self {
            Self::File => Box::new(std::iter::empty()),
            Self::WikiDocument => {
                Box::new(memchr_iter(b'<', known).filter_map(|at| wiki::opening_at(bytes, at, false)))
            }
            _ => Box::new(
                memchr2_iter(b'\n', b'\r', known)
                    .filter(move |&at| {
                        !bytes[at..].starts_with(b"\r\n")
                            && (self.starts_with(&bytes[at + 1..])
                                || self.ends_with(&bytes[at.saturating_sub(MARGIN - 1)..at]))
                    })
                    .filter(move |&at| {
                        self != Self::TextLine || !ends_in_soft_hyphen(&bytes[at.saturating_sub(MARGIN - 1)..at])
                    })
                    .map(|at| at + 1),
            ),
        }
    }
}

/// How many lines end in `bytes`, with LF, CRLF or CR.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

/// Counts the line ends in bytes that come in pieces, where a CRLF may be split.
#[derive(Clone, Copy, Default)]
pub struct LineCount {
    pub lines: u64,
    after_return: bool,
}

impl LineCount {
    pub fn add(&mut self, bytes: &[u8]) {
        if let [first, ..] = bytes {
            self.lines += count_line_ends(bytes) - u64::from(self.after_return && *first == b'\n');
            self.after_return = bytes.ends_with(b"\r");
        }
    }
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

/// `bytes` without a byte order mark at their start.
pub fn unmarked(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}
