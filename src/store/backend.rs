//! The operations that a store provides.

use std::io;
use std::path::{Path, PathBuf};

use super::object::{Object, Status};

/// A store that input and results can be read from.
pub trait ReadStore: Sync {
    /// The status of what `path` names. Links are followed.
    fn status(&self, path: &Path) -> io::Result<Status>;

    /// Opens a file, a stream or a folder. A folder cannot be read, but it has a status.
    fn open(&self, path: &Path) -> io::Result<Object>;

    /// The one path to which all paths of a file or a folder resolve.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;
}
