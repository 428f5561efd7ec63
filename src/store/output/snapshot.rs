//! A reader's view of a result folder, which a job may overwrite at any time.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::process::{Resource, getrlimit};

use super::stored::StoredFiles;
use super::{FileSum, Manifest};
use crate::base::{Error, Result, in_parallel};

/// The result that a folder held when it was opened. All reading of a result's files goes through it.
///
/// It keeps the files open, so it goes on reading the old result when a job replaces that. Where this is
/// not possible (too many files, or NFS), reading fails with an error that says what has happened.
pub struct Snapshot {
    manifest: Manifest,
    files: StoredFiles,
}

impl Snapshot {
    /// Opens the result in `folder`, and checks that its parts are there and have their sizes.
    pub fn open(folder: &Path) -> Result<Self> {
        loop {
            let mut snapshot = Self::of(Manifest::read(folder)?, folder);
            let opened = snapshot.open_files();
            // A commit replaces the manifest before it touches any part. So if the manifest is still the
            // same, the files that were opened are its own.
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

    pub(super) fn of(manifest: Manifest, folder: &Path) -> Self {
        Self { files: manifest.files(folder), manifest }
    }

    fn open_files(&mut self) -> Result<()> {
        let file_limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        for part in &self.manifest.parts {
            let found = self.files.keep_open(&part.file.name, file_limit).and_then(|file| file.metadata());
            let found = found.map_err(|cause| self.unreadable(&part.file.name, &cause))?;
            if found.is_file() && found.len() != part.file.bytes {
                return Err(self.damaged(&part.file));
            }
            // A missing index is reported if it is needed.
            part.indexes.iter().for_each(|index| drop(self.files.keep_open(&index.name, file_limit)));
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

    /// A file of the result. Threads share it, so it must be read by offset.
    pub fn file(&self, file: &FileSum) -> Result<Arc<File>> {
        self.open_file(&file.name)
    }

    /// The file `name` in a part that is a folder.
    pub fn file_in(&self, part: &FileSum, name: &str) -> Result<Arc<File>> {
        self.open_file(&format!("{}/{name}", part.name))
    }

    /// A file of the result.
    pub fn object(&self, file: &FileSum) -> Result<crate::store::Object> {
        self.as_object(&file.name)
    }

    /// The file `name` in a part that is a folder.
    pub fn object_in(&self, part: &FileSum, name: &str) -> Result<crate::store::Object> {
        self.as_object(&format!("{}/{name}", part.name))
    }

    fn as_object(&self, name: &str) -> Result<crate::store::Object> {
        let file = self.open_file(name)?.try_clone()?;
        let status = crate::store::local::read::status_of(file.metadata()?);
        Ok(crate::store::Object::new(crate::store::local::read::OpenFile { file, is_stream: false }, status))
    }

    fn open_file(&self, name: &str) -> Result<Arc<File>> {
        self.files.open(name).map_err(|cause| self.unreadable(name, &cause))
    }

    /// Reads every file, on all cores, and fails unless each is as it was written.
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

    /// The error for a file that is not as it was written.
    pub fn damaged(&self, file: &FileSum) -> Error {
        let path = self.path(file);
        self.unless_replaced(format!(
            "{} is damaged: it is not as it was written. Restore it, or count again",
            path.display()
        ))
    }

    fn unreadable(&self, name: &str, cause: &io::Error) -> Error {
        self.unless_replaced(Error::io("read", &self.files.path(name), cause))
    }

    fn unless_replaced(&self, message: impl std::fmt::Display) -> Error {
        if self.was_replaced() {
            let folder = self.folder().display();
            return Error::data(format!("a job replaced the result in {folder} while it was read. Run this again"));
        }
        Error::data(message)
    }

    fn was_replaced(&self) -> bool {
        Manifest::read(self.folder()).is_ok_and(|now| (now.id, &now.parts) != (self.manifest.id, &self.manifest.parts))
    }
}
