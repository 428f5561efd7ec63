//! A row of a part, whatever its format.

use crate::base::PaddedBytes;
use crate::runs::trie::Tally;

/// An index keeps at most this many bytes of the first n-gram of each block.
pub const INDEX_KEY_BYTES: usize = 256;

/// An n-gram and its tally.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The words, with one space between them.
    pub ngram: PaddedBytes<'a>,
    pub tally: Tally,
    /// The row's number in its part, from 0.
    pub number: u64,
}

/// The number of words in an n-gram.
pub fn order_of(ngram: &[u8]) -> usize {
    ngram.iter().filter(|&&byte| byte == b' ').count() + 1
}

/// The start of an n-gram that an index keeps.
pub(super) fn index_key(ngram: &[u8]) -> &[u8] {
    &ngram[..ngram.len().min(INDEX_KEY_BYTES)]
}
