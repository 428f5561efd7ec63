//! The stored formats of n-gram counts, and the code that writes and reads them.
//!
//! A result has a *part* for each partition. In every format, a part is a sequence of *blocks*, each of which can be
//! checked and read alone. An index beside the part lists the blocks.

mod model;
mod options;
mod orders;
mod partitioner;
pub mod read;
mod row;
mod scope;
mod statistics;
pub mod write;

pub use options::{CountOptions, DOCUMENT_OPTION, Format, MERGE_OPTIONS, SOURCES_OPTION};
pub use orders::Orders;
pub use partitioner::{WordHash, partition_of};
pub use row::INDEX_KEY_BYTES;
pub use scope::{FileLayout, Grouping, Scope};
