//! Parts to rows. Each block is checked against its checksum before any of it is believed.

mod foreign;
mod index;
mod lines;
mod parquet;
mod part;
mod rows;
mod span;
mod tsv;

pub use foreign::{Expected, ForeignFile};
pub use part::PartReader;
pub use rows::{Rows, SpanRows};
pub use span::{Span, SpanReader};
pub use {Span as RowRange, SpanReader as RangeReader, SpanRows as RangeRows};

use std::sync::OnceLock;

use crate::base::{Error, Result};
use crate::runs::trie::{Tally, Word};

/// An n-gram, as words with one space between them, and its tally.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub ngram: Word<'a>,
    pub tally: Tally,
    /// The row's number in its part.
    pub number: u64,
}

/// The number of words in an n-gram.
pub fn order_of(ngram: &[u8]) -> usize {
    ngram.iter().filter(|&&byte| byte == b' ').count() + 1
}

/// What `cell` holds, which is loaded on the first call.
fn lazily<T>(cell: &OnceLock<Result<T>>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(load).as_ref().map_err(Error::clone)
}

/// Takes a number and the byte before it off the end of a line.
#[inline(always)]
fn pop_number(line: &mut &[u8]) -> Option<(u64, u8)> {
    if let [rest @ .., before @ ..=b' ', digit @ b'0'..=b'9'] = *line {
        *line = rest;
        return Some((u64::from(digit - b'0'), *before));
    }
    let (rest, digits) = line.split_at(line.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    let (&before, rest) = rest.split_last()?;
    *line = rest;
    Some((str::from_utf8(digits).ok()?.parse().ok()?, before))
}
