//! N-gram results: their formats, and top, lookup and merge.

mod name;
mod options;
pub mod write;

pub use name::escape_name;
pub use options::{CountOptions, Format, Orders, Scope};
