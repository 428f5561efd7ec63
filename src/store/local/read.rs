//! Reads local files.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::Local;
use crate::base::table_hash;
use crate::store::backend::ReadStore;
use crate::store::object::{Kind, Object, ReadHandle, Status};
use crate::store::version::Version;

pub fn status_of(metadata: Metadata) -> Status {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => Kind::File,
        kind if kind.is_dir() => Kind::Folder,
        _ => Kind::Stream,
    };
    let version = Version {
        size: metadata.len(),
        modified: (metadata.mtime(), metadata.mtime_nsec()),
        change_tag: table_hash(&(metadata.ctime(), metadata.ctime_nsec())),
        file_number: metadata.ino(),
        attributes: table_hash(&(metadata.mode(), metadata.uid(), metadata.gid(), metadata.nlink())),
    };
    Status { kind, version, id: (metadata.dev(), metadata.ino()), has_hard_links: metadata.nlink() > 1 }
}

pub struct OpenFile {
    pub file: File,
    pub is_stream: bool,
}

impl ReadHandle for OpenFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if self.is_stream { (&self.file).read(buffer) } else { self.file.read_at(buffer, offset) }
    }

    fn status(&self) -> io::Result<Status> {
        self.file.metadata().map(status_of)
    }
}

impl ReadStore for Local {
    fn status(&self, path: &Path) -> io::Result<Status> {
        path.metadata().map(status_of)
    }

    fn open(&self, path: &Path) -> io::Result<Object> {
        let file = File::open(path)?;
        let status = status_of(file.metadata()?);
        Ok(Object::new(OpenFile { file, is_stream: status.kind == Kind::Stream }, status))
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
