//! The store of local and mounted file systems, and the standard streams.

mod lock;
mod read;
pub mod stdio;
mod write;

/// The store of every path that is not a URL.
pub struct Local;
