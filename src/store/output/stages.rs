//! The intermediate results of a job of several stages.
//!
//! For the result `DIR`, they are the result folders `DIR.steps/0001`, `DIR.steps/0002` and so on. They stay until
//! the last stage has been committed, so that a job that was stopped can resume from them.

use std::path::{Path, PathBuf};

use super::folder::Folder;
use super::locked::LockedFolder;
use crate::base::{Error, Result};
use crate::store::backend::Durability;
use crate::store::paths::{canonical, check_supported};
use crate::store::stored::manifest::is_result_folder;

fn stages_folder(result: &Path) -> Result<PathBuf> {
    check_supported(result)?;
    // As an absolute path without a final slash, even `.` and `out/` have a name to add the extension to. A path that
    // ends in `..` gets its name only from the store.
    let path: PathBuf = std::path::absolute(result)?.components().collect();
    let mut path = if path.file_name().is_some() { path } else { canonical(&path) };
    if path.add_extension("steps") {
        return Ok(path);
    }
    let problem =
        format!("{} has no name, so the folder for intermediate results cannot be named after it", result.display());
    Err(Error::usage(problem).remedy("choose a folder inside it"))
}

/// The folder for the result of the stage with this number, from 1, in a job that writes the folder `result`.
pub fn stage_folder(result: &Path, number: usize) -> Result<PathBuf> {
    Ok(stages_folder(result)?.join(format!("{number:04}")))
}

/// Rank 0's lock on all intermediate results of a job. A stage locks its own folder only while it writes there, and
/// another job could replace that result before a later stage has read it.
pub struct StagesLock(LockedFolder);

impl StagesLock {
    /// Takes the lock for the job that writes the folder `result`.
    pub fn take(result: &Path, durability: Durability) -> Result<Self> {
        let folder = LockedFolder::lock(&stages_folder(result)?, 0, durability)?;
        // Folders that this has created will hold the result too.
        folder.sync_parents().map(|()| Self(folder))
    }

    /// Fails if another job has taken the lock over, because this one seemed dead.
    pub fn check(&self) -> Result<()> {
        self.0.check_lock()
    }

    /// Removes all intermediate results. Whatever the user has put among them stays, with the folders that hold it.
    pub fn remove_results(mut self) -> Result<()> {
        self.check()?;
        let numbered =
            self.0.names()?.into_iter().filter(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit));
        for stage in numbered.map(|name| self.0.path.join(name)).filter(|path| is_result_folder(path)) {
            Folder::remove_result(&stage)?;
        }
        self.0.remove_when_empty();
        Ok(())
    }
}
