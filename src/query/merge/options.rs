//! The options of a merge.

use crate::result::{Format, Orders};

/// What to keep, and in what format. The default keeps everything, as TSV.
#[derive(Clone, Debug, Default)]
pub struct MergeOptions {
    /// Only these orders, which every input must have.
    pub orders: Option<Orders>,
    /// Only n-grams whose sum is at least this.
    pub min_count: u64,
    /// Only the counts of the document with this name, from each input.
    pub document: Option<Vec<u8>>,
    /// The format to write.
    pub format: Format,
}
