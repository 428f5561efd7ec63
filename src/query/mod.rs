//! Queries on a stored result: its most frequent n-grams, the counts of phrases, all of its rows, and sums.

mod batches;
mod counts;
mod document;
mod lookup;
mod merge;
mod phrase;
mod prefix;
mod search;
mod top;

pub use batches::{RowBatch, RowBatches, TextColumn};
pub use counts::Counts;
pub use lookup::Answer;
pub use merge::{MergeOptions, merge};
pub use phrase::Unanswerable;
pub use prefix::PrefixSearch;
pub use top::{Entry, Ranking};
