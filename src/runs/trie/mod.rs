//! The records of n-gram counts.
//!
//! A key is a sequence of words, and a run is a walk through the tree of its keys: each record is
//! one word or a chain of them, its depth in the tree, and a [`Tally`]. Every prefix of a key is in
//! the run too, and is *silent* (its count is 0) where the prefix itself was not counted. So no key
//! is ever built in order to store, send or compare it.

mod chain;
mod cursor;
mod encoder;
mod head;
mod key;
mod merge;
mod place;
mod record;
mod relay;
mod tournament;
mod tray;

pub use chain::{MAX_CHAIN_BYTES, WIDE, WordEnds, ends_in};
pub use cursor::Cursor;
pub use encoder::Encoder;
pub use head::{LONGEST_HEAD, PLAIN_COUNTS, PLAIN_HEAD, Tag};
pub use key::Key;
pub use merge::{Stream, Trie, merge_runs};
pub use record::{MAX_DEPTH, MAX_WORD_BYTES, Sink, Tally};
pub use relay::relayed;
pub use tray::Tray;

#[cfg(test)]
mod tests;

pub(crate) use crate::base::PaddedBytes as Word;
pub use {Key as KeyBuffer, Sink as RecordSink};

impl<'a> Word<'a> {
    /// The old name of `as_short`.
    #[inline(always)]
    pub fn block(self) -> Option<&'a [u8; 16]> {
        self.as_short()
    }
}
