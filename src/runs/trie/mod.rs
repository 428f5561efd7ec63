//! Runs of n-gram counts: their records, and how they are written, read and merged.
//!
//! A key is a sequence of words, and the keys of a run form a tree (a trie). The run lists that tree in depth-first
//! order, which is also the sorted order of the keys. So a record need not repeat the words that its key shares with
//! the key before. It has only a *depth*, the new words and a [`Tally`]:
//!
//! | Key | Count | Depth | New words |
//! |---|---|---|---|
//! | be | 2 | 1 | `be` |
//! | be or | 1 | 2 | `or not` |
//! | be or not | 1 | | |
//! | not | 1 | 1 | `not` |
//!
//! The second record is a *chain*: each of its words makes the key one word longer, and all these keys have the same
//! tally. Most n-grams occur once, so most records are chains.
//!
//! Every prefix of a key is in the run too. A prefix that was not counted has the count 0. Because of this, no whole
//! key is ever built in order to spill, send or compare it.
//!
//! Only `encoding.rs` knows the bytes of a record, and nothing that it writes is stored in a result.
//! `tournament.rs` explains the merge.

mod buffer;
mod chain;
mod cursor;
mod encoder;
mod encoding;
mod key;
mod merge;
mod merge_key;
mod pipeline;
mod record;
mod sink;
mod tally;
mod tournament;
mod writer;

pub use buffer::{PlainRecord, RecordBuffer, Records};
pub use chain::{WIDE, WordEnds, word_end_bits};
pub use key::KeyBuffer;
pub use merge::{RunStream, Trie, merge_runs};
pub use pipeline::pipelined;
pub use record::{HEADER_ROOM, Header, HeaderFormat, MAX_CHAIN_BYTES, MAX_DEPTH, MAX_WORD_BYTES};
pub use sink::RecordSink;
pub use tally::Tally;
pub use writer::RecordWriter;

#[cfg(test)]
mod tests;
