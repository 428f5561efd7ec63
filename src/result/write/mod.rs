//! Writes records as the rows of parts.
//!
//! A [`RowWriter`] turns records into blocks, on any thread. A `PartWriter` puts the blocks in a file, and lists
//! them in an index. With a [`SharedPart`], several threads write one part.

mod block;
mod parquet;
mod part;
mod prefixes;
mod reduce;
mod regroup;
mod row_counts;
mod shared_part;
mod tsv;
mod writer;

pub use block::{Block, BlockSink};
pub use reduce::{merge_partition, merge_partition_with};
pub use regroup::{ByName, ByPartition, write_by_name};
pub use shared_part::{Section, SharedPart};
pub use writer::{PerDocSink, RowWriter, write_part};
