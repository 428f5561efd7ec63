//! Finds and counts lines. A line ends with LF, CRLF or CR.

use std::ops::Range;

use memchr::{memchr_iter, memchr2};

/// The byte order mark in UTF-8. Files that were concatenated have it in the middle too.
pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// How many lines end in `bytes`.
pub fn count_line_ends(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

/// Counts the line ends in input that arrives in pieces. A CRLF that is split between two pieces counts once.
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

/// The range of each line of `bytes` without its line end, and whether it has a line end.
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
pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}
