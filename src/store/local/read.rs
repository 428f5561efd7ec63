//! Lists and reads local files.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit};
use walkdir::{DirEntry, WalkDir};

use super::Local;
use crate::base::{Result, read_ahead, table_hash};
use crate::store::backend::{ReadStore, WalkStep};
use crate::store::object::{Object, PathKind, PathStatus, ReadHandle};
use crate::store::version::Version;

fn kind_of(is_file: bool, is_folder: bool) -> PathKind {
    match (is_file, is_folder) {
        (true, _) => PathKind::File,
        (_, true) => PathKind::Folder,
        _ => PathKind::Stream,
    }
}

pub fn status_of(metadata: Metadata) -> PathStatus {
    let kind = kind_of(metadata.is_file(), metadata.is_dir());
    let version = Version {
        size: metadata.len(),
        modified: (metadata.mtime(), metadata.mtime_nsec()),
        change_tag: table_hash(&(metadata.ctime(), metadata.ctime_nsec())),
        file_number: metadata.ino(),
        attributes: table_hash(&(metadata.mode(), metadata.uid(), metadata.gid(), metadata.nlink())),
    };
    PathStatus { kind, version, id: (metadata.dev(), metadata.ino()), has_hard_links: metadata.nlink() > 1 }
}

/// Opens a file for reading. If it is a pipe with no writer, this does not wait for one.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub struct LocalHandle {
    pub file: File,
    pub is_stream: bool,
}

impl ReadHandle for LocalHandle {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if self.is_stream { (&self.file).read(buffer) } else { self.file.read_at(buffer, offset) }
    }

    fn status(&self) -> io::Result<PathStatus> {
        self.file.metadata().map(status_of)
    }
}

impl ReadStore for Local {
    fn status(&self, path: &Path) -> io::Result<PathStatus> {
        path.metadata().map(status_of)
    }

    fn fresh_status(&self, path: &Path) -> io::Result<PathStatus> {
        // Opening a file makes NFS fetch its size and times again.
        open_without_waiting(path)?.metadata().map(status_of)
    }

    fn open(&self, path: &Path) -> io::Result<Object> {
        let file = File::open(path)?;
        let status = status_of(file.metadata()?);
        Ok(Object::new(LocalHandle { file, is_stream: status.kind == PathKind::Stream }, status))
    }

    fn open_limit(&self) -> u64 {
        getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
    }

    fn prefetch(&self, path: &Path, bytes: u64) {
        // Only Linux takes the advice, so elsewhere opening the file would be wasted.
        if cfg!(target_os = "linux")
            && let Ok(file) = File::open(path)
        {
            read_ahead(&file, 0..bytes);
        }
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn names(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn walk(&self, root: &Path, visit: &mut dyn FnMut(WalkStep) -> Result<bool>) -> Result<()> {
        // Comparing whole paths as bytes gives the order of the names, and is quicker than extracting the names.
        let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
        let mut entries = WalkDir::new(root).follow_links(true).min_depth(1).sort_by(by_name).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) => {
                    let kind = kind_of(entry.file_type().is_file(), entry.file_type().is_dir());
                    if !visit(WalkStep::Item(entry.into_path(), kind))? && kind == PathKind::Folder {
                        entries.skip_current_dir();
                    }
                }
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    visit(match error.into_io_error() {
                        Some(cause) => WalkStep::Unreadable(path, cause),
                        None => WalkStep::Loop(path),
                    })?;
                }
            }
        }
        Ok(())
    }
}
