//! Small questions about a path that the user has named.

use std::path::{Path, PathBuf};

use super::local::stdio;
use super::object::{Object, PathKind, PathStatus};
use super::select::{store_to_read, store_to_write};
use crate::base::{Error, Result};

/// Fails if no store of this build can open `path`.
pub fn check_supported(path: &Path) -> Result<()> {
    store_to_read(path).map(drop)
}

/// Whether `path` is `-`, which stands for standard input.
pub(super) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The status of `path`, or `None` if it cannot be found.
pub(super) fn status(path: &Path) -> Option<PathStatus> {
    store_to_read(path).ok()?.status(path).ok()
}

/// What `path` names, or `None` if it cannot be found.
pub(super) fn kind(path: &Path) -> Option<PathKind> {
    status(path).map(|status| status.kind)
}

/// Whether `path` names a folder.
pub fn is_folder(path: &Path) -> bool {
    kind(path) == Some(PathKind::Folder)
}

/// Whether `path` names something that can be read only once: `-`, a pipe or a device.
pub fn is_stream(path: &Path) -> bool {
    is_stdin(path) || kind(path) == Some(PathKind::Stream)
}

/// The absolute path with all links resolved, or `path` itself if it cannot be found.
pub fn canonical(path: &Path) -> PathBuf {
    try_canonical(path).unwrap_or_else(|| path.to_owned())
}

pub(super) fn try_canonical(path: &Path) -> Option<PathBuf> {
    store_to_read(path).ok()?.canonical(path).ok()
}

/// The bytes that can still be written in `folder`, if its store knows.
pub fn free_space(folder: &Path) -> Option<u64> {
    store_to_write(folder).ok()?.free_space(folder)
}

/// Opens a file or a pipe, or standard input for `-`.
pub(super) fn open(path: &Path) -> Result<Object> {
    let opened = if is_stdin(path) { stdio::open_stdin() } else { store_to_read(path)?.open(path) };
    opened.map_err(|cause| Error::io("read", path, &cause))
}

/// All bytes of a small file or a pipe, as they are stored. Here `-` is an ordinary file name.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    store_to_read(path)?.read(path).map_err(|cause| Error::io("read", path, &cause))
}

/// A path as it was named, together with its [`canonical`] form.
pub struct ResolvedPath {
    named: PathBuf,
    canonical: PathBuf,
}

impl ResolvedPath {
    /// Asks the store for the canonical form of `path`.
    pub fn new(path: &Path) -> Self {
        Self { named: path.to_owned(), canonical: canonical(path) }
    }

    /// Whether `file` is this path or lies below it, either as both were named or once links are resolved.
    pub fn contains(&self, file: &Self) -> bool {
        file.named.starts_with(&self.named) || file.canonical.starts_with(&self.canonical)
    }
}
