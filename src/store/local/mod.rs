//! The store of local and mounted file systems.

pub mod read;
pub mod stdio;

/// The store of every path that is not a URL.
pub struct Local;
