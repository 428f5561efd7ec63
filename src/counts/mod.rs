//! N-gram results: their formats, and top, lookup and merge.

mod lookup;
mod merge;
mod options;
mod read;
mod result;
mod top;
pub mod write;

pub use lookup::Answer;
pub use merge::{MergeOptions, merge};
pub use options::{CountOptions, Format, Orders, Scope};
pub use result::Counts;
pub use top::{Entry, Ranking};
