//! An open file of any store.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::sync::Arc;

use super::version::Version;

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    /// A regular file, which has a size and can be read at any offset.
    File,
    Folder,
    /// A pipe, a socket or a device, which can be read only once.
    Stream,
}

/// What a store reports about a file or a folder.
#[derive(Clone, Copy, Debug)]
pub struct PathStatus {
    pub kind: PathKind,
    pub version: Version,
    /// Two paths that lead to the same stored bytes have the same id.
    pub id: (u64, u64),
    /// Whether the file has several names of equal standing. These share one id.
    pub has_hard_links: bool,
}

impl PathStatus {
    /// The version, if this is a regular file.
    pub fn file_version(&self) -> Option<Version> {
        (self.kind == PathKind::File).then_some(self.version)
    }
}

/// A store's side of an [`Object`].
pub trait ReadHandle: Send + Sync {
    /// Reads some bytes at `offset`, and returns how many: 0 at the end. A stream ignores the offset, and returns
    /// its next bytes.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    /// The current status of the open file.
    fn status(&self) -> io::Result<PathStatus>;
}

/// An open file. It has no position of its own, so threads can share it, and a clone costs almost nothing.
///
/// Its errors do not name the path. The caller adds that.
#[derive(Clone)]
pub struct Object {
    handle: Arc<dyn ReadHandle>,
    opened: PathStatus,
}

impl Object {
    pub(super) fn new(handle: impl ReadHandle + 'static, opened: PathStatus) -> Self {
        Self { handle: Arc::new(handle), opened }
    }

    /// The size in bytes when the file was opened.
    pub fn size(&self) -> u64 {
        self.opened.version.size
    }

    /// The status when the file was opened.
    pub(super) fn status_when_opened(&self) -> &PathStatus {
        &self.opened
    }

    pub(super) fn current_status(&self) -> io::Result<PathStatus> {
        self.handle.status()
    }

    /// Reads some bytes at `offset`, and returns how many: 0 at the end.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        loop {
            match self.handle.read_at(buffer, offset) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }

    /// Fills `buffer` with the bytes at `offset`. Fails with [`ErrorKind::UnexpectedEof`] if the file ends first.
    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.reader_at(offset).read_exact(buffer)
    }

    /// A reader of the bytes from `offset` to the end.
    pub fn reader_at(&self, offset: u64) -> ObjectReader {
        ObjectReader { object: self.clone(), offset }
    }
}

/// Reads an [`Object`] in sequence, with no buffer. Readers of the same object do not affect each other.
pub struct ObjectReader {
    object: Object,
    offset: u64,
}

impl Read for ObjectReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.object.read_at(buffer, self.offset).inspect(|&size| self.offset += size as u64)
    }
}

impl Seek for ObjectReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(distance) => self.offset.checked_add_signed(distance),
            SeekFrom::End(distance) => self.object.size().checked_add_signed(distance),
        };
        self.offset = offset.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
