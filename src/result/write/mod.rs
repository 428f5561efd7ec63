//! Records to parts.
//!
//! In every format a part is a sequence of *blocks*, each of which can be read alone. A [`Writer`]
//! makes blocks, on any thread. A [`PartWriter`] puts them in a file, and lists them in an index.

mod census;
mod model;
mod parquet;
mod part;
mod prefixes;
mod reduce;
mod regroup;
mod tsv;
mod turns;
mod writer;

pub use part::{Block, Blocks, PartWriter};
pub use reduce::{merge_partition, merge_partition_with};
pub use regroup::{ByName, ByPartition, write_by_name};
pub use turns::{Turn, Turns};
pub use writer::{DocumentSink, Writer, write_part};

/// Blocks of lines and of records are closed at this size, before compression.
const BLOCK_BYTES: usize = 64 << 10;

const ZSTD_LEVEL: i32 = 1;
