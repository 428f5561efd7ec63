//! The rows in a block of lines.

use memchr::{memchr, memchr_iter, memrchr};

use super::{Row, pop_number};
use crate::base::Result;
use crate::result::Scope;
use crate::runs::trie::{Tally, Word};

/// Takes the numbers off the end of a line.
#[inline(always)]
fn pop_tally(line: &mut &[u8], scope: Scope) -> Option<Tally> {
    let (last, _) = pop_number(line)?;
    match scope {
        Scope::DocFreq => pop_number(line).map(|(count, _)| Tally { count, repeats: count.saturating_sub(last) }),
        _ => Some(Tally::of(last)),
    }
}

/// Visits the rows of `text`, numbered from `first`, until `visit` returns false. Returns whether all
/// the lines that were read are well formed.
#[inline(always)]
pub fn visit_lines(
    text: &[u8],
    scope: Scope,
    first: u64,
    mut visit: impl FnMut(Row<'_>) -> Result<bool>,
) -> Result<bool> {
    let mut next = 0;
    for (end, number) in memchr_iter(b'\n', text).zip(first..) {
        let start = std::mem::replace(&mut next, end + 1);
        let mut line = &text[start..end];
        let Some(tally) = pop_tally(&mut line, scope) else { return Ok(false) };
        let mut ngram = Word::within(&text[start..], line.len());
        if scope == Scope::PerDoc {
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
    scope: Scope,
    /// Where the current line starts.
    at: usize,
}

impl SortedLines {
    pub(super) fn new(text: Vec<u8>, scope: Scope) -> Self {
        Self { text, scope, at: 0 }
    }

    /// Moves forward to the first line whose n-gram is not less than `ngram`. Returns whether there is one.
    ///
    /// This is an exponential search over bytes. A line is compared together with what follows its n-gram.
    /// That gives the right order, because a tab is less than any byte of an n-gram.
    pub fn seek(&mut self, ngram: Word<'_>) -> bool {
        const FIRST_STEP: usize = 256;
        let (text, mut high, mut step) = (&self.text[..], self.text.len(), 0);
        let prefix = ngram.sort_prefix();
        while self.at < high {
            let probe = self.at + step.min((high - self.at) / 2);
            let start = memrchr(b'\n', &text[self.at..probe]).map_or(self.at, |end| self.at + end + 1);
            let line = Word::from(&text[start..]);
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
        pop_tally(&mut &numbers[..memchr(b'\n', numbers)?], self.scope)
    }
}
