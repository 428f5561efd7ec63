//! Reads the rows in a block of TSV lines.

use memchr::{memchr, memchr_iter, memrchr};

use crate::base::{PaddedBytes, Result};
use crate::result::row::Row;
use crate::result::scope::Columns;
use crate::runs::trie::Tally;

/// Removes a number and the byte before it from the end of a line, and returns both.
#[inline(always)]
pub fn pop_number(line: &mut &[u8]) -> Option<(u64, u8)> {
    if let [rest @ .., before @ ..=b' ', digit @ b'0'..=b'9'] = *line {
        *line = rest;
        return Some((u64::from(digit - b'0'), *before));
    }
    let (rest, digits) = line.split_at(line.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    let (&before, rest) = rest.split_last()?;
    *line = rest;
    Some((str::from_utf8(digits).ok()?.parse().ok()?, before))
}

/// Removes the count, and the document frequency if there is one, from the end of a line.
#[inline(always)]
fn pop_tally(line: &mut &[u8], doc_freq: bool) -> Option<Tally> {
    let (last, _) = pop_number(line)?;
    match doc_freq {
        true => pop_number(line).map(|(count, _)| Tally { count, repeats: count.saturating_sub(last) }),
        false => Some(Tally::of(last)),
    }
}

/// Visits the rows of `text`, numbered from `first`, until `visit` returns false. Returns whether all
/// the lines that were read are well formed.
#[inline(always)]
pub(super) fn visit_lines(
    text: &[u8],
    columns: Columns,
    first: u64,
    mut visit: impl FnMut(Row<'_>) -> Result<bool>,
) -> Result<bool> {
    let mut next = 0;
    for (end, number) in memchr_iter(b'\n', text).zip(first..) {
        let start = std::mem::replace(&mut next, end + 1);
        let mut line = &text[start..end];
        let Some(tally) = pop_tally(&mut line, columns.doc_freq) else { return Ok(false) };
        let mut ngram = PaddedBytes::within(&text[start..], line.len());
        if columns.name {
            let Some(tab) = ngram.find(b'\t') else { return Ok(false) };
            ngram = ngram.after(tab + 1);
        }
        if !visit(Row { ngram, tally, number })? {
            break;
        }
    }
    Ok(true)
}

/// A block whose lines start with their n-grams, so that it can be searched without parsing each line.
pub struct SortedLines {
    text: Vec<u8>,
    doc_freq: bool,
    /// Where the current line starts.
    at: usize,
}

impl SortedLines {
    pub(super) fn new(text: Vec<u8>, doc_freq: bool) -> Self {
        Self { text, doc_freq, at: 0 }
    }

    /// Moves forward to the first line whose n-gram is not less than `ngram`. Returns whether there is one.
    ///
    /// This is an exponential search over bytes. A line is compared together with what follows its n-gram.
    /// That gives the right order, because a tab is less than any byte of an n-gram.
    pub fn seek(&mut self, ngram: PaddedBytes<'_>) -> bool {
        const FIRST_STEP: usize = 256;
        let (text, mut high, mut step) = (&self.text[..], self.text.len(), 0);
        let prefix = ngram.sort_prefix();
        while self.at < high {
            let probe = self.at + step.min((high - self.at) / 2);
            let start = memrchr(b'\n', &text[self.at..probe]).map_or(self.at, |end| self.at + end + 1);
            let line = PaddedBytes::from(&text[start..]);
            if line.sort_prefix().cmp(&prefix).then_with(|| line.bytes().cmp(ngram.bytes())).is_lt() {
                self.at = memchr(b'\n', &text[probe..]).map_or(text.len(), |end| probe + end + 1);
                step = (2 * step).clamp(FIRST_STEP, text.len().max(FIRST_STEP));
            } else {
                high = start;
            }
        }
        self.at < text.len()
    }

    /// The tally in the current line, if that is the line of `ngram`.
    pub fn tally_of(&self, ngram: &[u8]) -> Option<Tally> {
        let numbers = self.text[self.at..].strip_prefix(ngram).filter(|rest| rest.starts_with(b"\t"))?;
        pop_tally(&mut &numbers[..memchr(b'\n', numbers)?], self.doc_freq)
    }
}
