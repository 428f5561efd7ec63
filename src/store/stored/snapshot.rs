//! A reader's view of a result folder, which a job may overwrite at any time.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checksum::{FileSum, RunningSum};
use super::files::StoredFiles;
use super::manifest::Manifest;
use crate::base::{Error, ErrorKind, Result, in_parallel};
use crate::store::object::{Object, ObjectReader};
use crate::store::select::store_to_read;

/// The result that a folder held when it was opened. All reading of a result's files goes through it.
///
/// It keeps the files open, so it continues to read the old result when a job replaces that. Where this is
/// not possible (too many files, or NFS), reading fails with an error that says what has happened.
pub struct Snapshot {
    manifest: Manifest,
    files: StoredFiles,
}

impl Snapshot {
    /// Opens the result in `folder`, and checks that its parts exist and have the right sizes.
    pub fn open(folder: &Path) -> Result<Self> {
        // The other half is left for the input, the spill files and the caller.
        let open_limit = store_to_read(folder)?.open_limit() / 2;
        loop {
            let mut snapshot = Self::of(Manifest::read(folder)?, folder)?;
            let opened = snapshot.open_files(open_limit);
            // A commit replaces the manifest before it touches any part. So if the manifest is still the
            // same, the files that were opened belong to it.
            if !snapshot.was_replaced() {
                if snapshot.files.is_staged() {
                    log::warn!(
                        "the job that wrote {} has not yet moved all parts into place. If it was stopped, run it again before other programs read the parts",
                        folder.display()
                    );
                }
                return opened.map(|()| snapshot);
            }
        }
    }

    fn of(manifest: Manifest, folder: &Path) -> Result<Self> {
        Ok(Self { files: StoredFiles::of(store_to_read(folder)?, folder, &manifest), manifest })
    }

    fn open_files(&mut self, limit: u64) -> Result<()> {
        for part in &self.manifest.parts {
            let object = self.files.keep_open(&part.file.name, limit);
            let object = object.map_err(|cause| self.unreadable(&part.file.name, &cause))?;
            if object.status_when_opened().file_version().is_some_and(|found| found.size != part.file.bytes) {
                return Err(self.damaged(&part.file));
            }
            // A missing index is reported later, if it is needed.
            part.indexes.iter().for_each(|index| drop(self.files.keep_open(&index.name, limit)));
        }
        Ok(())
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        self.files.folder()
    }

    /// The manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Where a file of the result is.
    pub fn path(&self, file: &FileSum) -> PathBuf {
        self.files.path(&file.name)
    }

    /// A file of the result, to be read by offset. The caller checks what it reads.
    pub fn object(&self, file: &FileSum) -> Result<Object> {
        self.open_file(&file.name)
    }

    /// The file `name` in a part that is a folder.
    pub fn object_in(&self, part: &FileSum, name: &str) -> Result<Object> {
        self.open_file(&format!("{}/{name}", part.name))
    }

    /// A reader of a whole file of the result, which checks the file's size and checksum.
    pub fn reader(self: &Arc<Self>, file: &FileSum) -> Result<VerifiedReader> {
        Ok(VerifiedReader {
            bytes: self.object(file)?.reader_at(0),
            sum: RunningSum::default(),
            expected: file.clone(),
            snapshot: Arc::clone(self),
        })
    }

    fn open_file(&self, name: &str) -> Result<Object> {
        self.files.open(name).map_err(|cause| self.unreadable(name, &cause))
    }

    /// Reads every file, on all cores, and fails unless each has the size and the checksum in the manifest.
    pub fn verify(&self) -> Result<()> {
        let verified = in_parallel(&self.manifest.parts, |part| {
            part.files().try_for_each(|file| match self.files.is_intact(part, file) {
                Ok(true) => Ok(()),
                Ok(false) => Err(self.damaged(file)),
                Err(cause) => Err(self.unreadable(&file.name, &cause)),
            })
        });
        verified.map(drop)
    }

    /// The error for a file that differs from what was written.
    pub fn damaged(&self, file: &FileSum) -> Error {
        let error = Error::data("the file is damaged: it differs from what was written").in_file(self.path(file));
        self.unless_replaced(error.remedy("restore it").remedy("count again"))
    }

    fn unreadable(&self, name: &str, cause: &io::Error) -> Error {
        self.unless_replaced(Error::io("read", &self.files.path(name), cause).with_kind(ErrorKind::Data))
    }

    /// Returns `error`, or the real cause if a job has replaced the result.
    fn unless_replaced(&self, error: Error) -> Error {
        if !self.was_replaced() {
            return error;
        }
        Error::data(format!("a job replaced the result in {} while it was read", self.folder().display()))
            .remedy("run this again")
    }

    fn was_replaced(&self) -> bool {
        Manifest::read(self.folder()).is_ok_and(|now| (now.id, &now.parts) != (self.manifest.id, &self.manifest.parts))
    }
}

impl Manifest {
    /// Reads every file of the result in `folder`, on all cores, and fails unless each has the size and the
    /// checksum that this manifest gives.
    pub fn verify(&self, folder: &Path) -> Result<()> {
        Snapshot::of(self.clone(), folder)?.verify()
    }
}

/// Reads a file of a result from its start, with no buffer. If the file is damaged, the read that reaches its last
/// byte fails. So a caller that knows the size need not read once more to get the check.
pub struct VerifiedReader {
    bytes: ObjectReader,
    sum: RunningSum,
    expected: FileSum,
    snapshot: Arc<Snapshot>,
}

impl Read for VerifiedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The file is open, so a failed read is this host's trouble, and another host may do better.
        let failure = |cause| Error::io("read", &self.snapshot.path(&self.expected), &cause);
        let size = self.bytes.read(buffer).map_err(|cause| self.snapshot.unless_replaced(failure(cause)))?;
        self.sum.add(&buffer[..size]);
        let has_ended = (size == 0 && !buffer.is_empty()) || self.sum.bytes >= self.expected.bytes;
        if has_ended && !self.sum.matches(&self.expected) {
            return Err(self.snapshot.damaged(&self.expected).into());
        }
        Ok(size)
    }
}
