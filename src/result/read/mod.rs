//! Reads the rows of parts. Each block is checked against its checksum before it is decoded.
//!
//! A [`RowRange`] is a whole part, or one document's rows in it. Its [`RangeReader`] finds and decodes single
//! blocks, and [`RangeRows`] reads on from block to block.

mod foreign;
mod index;
mod lines;
mod parquet;
mod part;
mod range;
mod rows;
mod tsv;

pub use super::row::{Row, order_of};
pub use foreign::{Expected, ForeignFile, wrong_sum};
pub use range::{RangeReader, RowRange};
pub use rows::{RangeRows, Rows};
