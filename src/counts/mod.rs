//! N-gram results: their formats, and top, lookup and merge.

mod document;
mod lookup;
mod merge;
mod options;
mod phrase;
mod read;
mod result;
mod top;
pub mod write;

pub use lookup::{Answer, PrefixSearch};
pub use merge::{MergeOptions, merge};
pub use options::{CountOptions, Format, Orders, Scope};
pub use phrase::Unanswerable;
pub use result::Counts;
pub use top::{Entry, Ranking};

/// An index keeps at most this many bytes of the first n-gram of each block.
const INDEX_KEY_BYTES: usize = 256;

/// What an index keeps of an n-gram.
fn index_key(ngram: &[u8]) -> &[u8] {
    &ngram[..ngram.len().min(INDEX_KEY_BYTES)]
}
