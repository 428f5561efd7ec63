//! A reader's view of a result folder.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileSum, Manifest};
use crate::base::{Error, Result};

/// The result that a folder held when it was opened. All reading of a result's files goes through it.
pub struct Snapshot {
    folder: PathBuf,
    manifest: Manifest,
}

impl Snapshot {
    /// Opens the result in `folder`, and checks that its parts are there and have their sizes.
    pub fn open(folder: &Path) -> Result<Self> {
        let snapshot = Self { folder: folder.to_owned(), manifest: Manifest::read(folder)? };
        for part in &snapshot.manifest.parts {
            let found = snapshot.file(&part.file)?.metadata()?;
            if found.is_file() && found.len() != part.file.bytes {
                return Err(snapshot.damaged(&part.file));
            }
        }
        Ok(snapshot)
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Where a file of the result is.
    pub fn path(&self, file: &FileSum) -> PathBuf {
        self.folder.join(&file.name)
    }

    /// A file of the result. Threads share it, so it must be read by offset.
    pub fn file(&self, file: &FileSum) -> Result<Arc<File>> {
        open(&self.path(file))
    }

    /// The file `name` in a part that is a folder.
    pub fn file_in(&self, part: &FileSum, name: &str) -> Result<Arc<File>> {
        open(&self.path(part).join(name))
    }

    /// The error for a file that could not be read, or is not as it was written.
    pub fn damaged(&self, file: &FileSum) -> Error {
        file.damaged(&self.folder)
    }

    /// Reads every file, on all cores, and fails unless each is as it was written.
    pub fn verify(&self) -> Result<()> {
        self.manifest.verify(&self.folder)
    }
}

fn open(path: &Path) -> Result<Arc<File>> {
    File::open(path).map(Arc::new).map_err(|cause| Error::data(Error::io("read", path, &cause)))
}
