//! Runs: sorted records, where they are kept, and how they are merged. Only this module knows a record's bytes.
//!
//! A [`Run`] is bytes in memory or in a spill file, which the engine moves between ranks without looking at them.
//! A [`RunFormat`] gives them their meaning. [`trie`] is the format of n-gram counts, and [`pairs`] that of any keys
//! and values.

mod backing;
mod format;
pub mod pairs;
mod partition;
mod run;
mod segment;
mod storage;
pub mod trie;

pub use backing::SpillFolder;
pub use format::{RunEncoder, RunFormat, merge_down, write_run};
pub use partition::{MAX_PARTITIONS, Partition};
pub use run::Run;
pub use segment::Segments;
pub use storage::{RunStorage, RunWriter};

/// The most runs in one merge.
const MOST_RUNS: usize = 1 << 10;

/// How many runs can be merged at once with buffers of `memory` bytes in all.
fn fan_in(memory: usize, longest_record: usize) -> usize {
    (memory / longest_record.max(8 << 10)).clamp(4, MOST_RUNS)
}
