//! The files of a part while they are written.
//!
//! A rank writes only in the folder of drafts, and rank 0 moves the files out of it when it accepts the part. So a
//! rank that has been declared lost, but still runs, cannot touch the result.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::stdout;
use crate::base::{Error, Result, StopFlag, lock};
use crate::store::backend::{Close, Durability, WriteHandle, WriteStore};
use crate::store::stored::checksum::{FileSum, RunningSum};
use crate::store::stored::numbered;

/// Writes of this size, at multiples of it, let the system cache a file in large pages.
const WRITE_BYTES: usize = 256 << 10;

/// What all drafts of one rank share.
pub struct Drafts {
    /// The result folder, or `None` for standard output.
    pub folder: Option<PathBuf>,
    stop: StopFlag,
    bytes_written: AtomicU64,
    /// The files that are finished but not yet closed, by name. Closing waits for the disk, so it is a separate
    /// step, which need not hold up the thread that wrote the file.
    finished: Mutex<HashMap<String, Box<dyn Close>>>,
}

impl Drafts {
    pub fn new(folder: Option<PathBuf>, stop: StopFlag) -> Self {
        Self { folder, stop, bytes_written: AtomicU64::new(0), finished: Mutex::default() }
    }

    pub fn bytes_written(&self) -> u64 {
        self.bytes_written.load(Relaxed)
    }

    /// Closes the finished file `name`.
    pub fn close(&self, name: &str) -> Result<()> {
        let file = lock(&self.finished).remove(name).expect("a finished file is open");
        file.close().map_err(|cause| self.failure(cause))
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        match &self.folder {
            Some(folder) => Error::io("write in", folder, &cause),
            None => stdout::failure(cause),
        }
    }
}

/// Where a draft is stored.
pub type DraftPath = (&'static dyn WriteStore, PathBuf);

/// A file or a folder under its temporary name. It is removed if it is dropped before it is finished.
pub struct Draft {
    drafts: Arc<Drafts>,
    /// Its name in the result folder.
    name: String,
    path: Option<DraftPath>,
    sum: RunningSum,
}

impl Draft {
    /// A draft for standard output has no path.
    pub fn new(drafts: &Arc<Drafts>, name: String, path: Option<DraftPath>) -> Self {
        Self { drafts: Arc::clone(drafts), name, path, sum: RunningSum::default() }
    }

    fn write(&mut self, file: &mut dyn WriteHandle, bytes: &[u8]) -> Result<()> {
        self.drafts.stop.check()?;
        self.sum.add(bytes);
        self.drafts.bytes_written.fetch_add(bytes.len() as u64, Relaxed);
        file.write_all(bytes).map_err(|cause| self.drafts.failure(cause))
    }

    /// Keeps `file` for [`Drafts::close`].
    fn finish(mut self, file: Box<dyn Close>) -> FileSum {
        self.path = None;
        lock(&self.drafts.finished).insert(self.name.clone(), file);
        self.sum.finish(std::mem::take(&mut self.name))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some((store, path)) = &self.path {
            store.remove_garbage(path);
        }
    }
}

/// A file of a part that is being written. It buffers the bytes, and computes their checksum.
pub struct PartFile {
    draft: Draft,
    file: Box<dyn WriteHandle>,
    is_buffered: bool,
    buffer: Vec<u8>,
}

impl PartFile {
    pub(super) fn new(draft: Draft, file: Box<dyn WriteHandle>, is_buffered: bool) -> Self {
        Self { draft, file, is_buffered, buffer: Vec::new() }
    }

    fn write_buffer(&mut self) -> Result<()> {
        self.draft.write(&mut *self.file, &self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    /// Writes the rest of the buffer, and returns the file's description for the manifest.
    pub fn finish(mut self) -> Result<FileSum> {
        self.write_buffer()?;
        self.file.end_writing();
        Ok(self.draft.finish(self.file))
    }
}

impl Write for PartFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_buffered {
            self.draft.write(&mut *self.file, bytes)?;
            return Ok(bytes.len());
        }
        let size = bytes.len().min(WRITE_BYTES - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..size]);
        if self.buffer.len() == WRITE_BYTES {
            self.write_buffer()?;
        }
        Ok(size)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A part that is a folder of numbered files, while it is written.
pub struct PartFolder {
    draft: Draft,
    /// Closing this makes all the files durable at once.
    group: Box<dyn Close>,
    current: Option<Box<dyn WriteHandle>>,
    files: u64,
}

impl PartFolder {
    pub(super) fn new(draft: Draft, group: Box<dyn Close>) -> Self {
        Self { draft, group, current: None, files: 0 }
    }

    /// Starts the next file. `label` is the name of its document.
    pub fn begin(&mut self, label: &str, extension: &str) -> Result<()> {
        self.close_current()?;
        let (store, folder) = self.draft.path.as_ref().expect("an unfinished folder has a path");
        let path = folder.join(numbered::file_name(self.files, label, extension));
        let file = store.create_file(&path, Durability::Unsynced);
        self.current = Some(file.map_err(|cause| self.draft.drafts.failure(cause))?);
        self.files += 1;
        Ok(())
    }

    /// Appends to the current file.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft.write(self.current.as_deref_mut().expect("a file has begun"), bytes)
    }

    fn close_current(&mut self) -> Result<()> {
        self.current.take().map_or(Ok(()), |file| file.close()).map_err(|cause| self.draft.drafts.failure(cause))
    }

    /// Returns the folder's description for the manifest.
    pub fn finish(mut self) -> Result<FileSum> {
        self.close_current()?;
        Ok(self.draft.finish(self.group))
    }
}
