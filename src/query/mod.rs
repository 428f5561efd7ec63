//! Questions about a stored result: `top`, `lookup` and `merge`.

mod counts;
mod document;
mod lookup;
mod merge;
mod phrase;
mod top;

pub use counts::Counts;
pub use lookup::{Answer, PrefixSearch};
pub use merge::{MergeOptions, merge};
pub use phrase::Unanswerable;
pub use top::{Entry, Ranking};
