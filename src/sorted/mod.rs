//! Runs: sorted records, where they are kept, and how they are merged.
//!
//! A key is a sequence of words, and a run is a walk through the tree of its keys: each record is
//! one word, its depth in the tree, and a [`Tally`]. Every prefix of a key has a record too, which
//! is *silent* (its count is 0) where the prefix itself was not counted. So no key is ever built
//! in order to store, send or compare it.

mod cursor;
mod encoder;
mod key;
mod merge;
mod partition;
mod record;
mod run;
mod segment;
mod spool;

pub use cursor::Cursor;
pub use encoder::Encoder;
pub use key::Key;
pub use merge::{Stream, merge_runs};
pub use partition::{MAX_PARTITIONS, Partition, WordHash};
pub use record::{MAX_DEPTH, MAX_WORD_BYTES, Sink, Tally, Word};
pub use run::Run;
pub use segment::{SegmentWriter, Shelf};
pub use spool::{Pool, Space, Spool};

#[cfg(test)]
mod tests;
