//! A result folder that one launch has locked.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::user_files::{names, not_ours};
use crate::base::{Error, ErrorKind, Result};
use crate::store::backend::{Durability, HeldLock, LockError, WriteStore, if_present};
use crate::store::object::PathKind;
use crate::store::select::store_to_write;
use crate::store::stored::files::StoredFiles;
use crate::store::stored::layout::{CLOSED, LOCK, drafts_folder, is_drafts_folder};
use crate::store::stored::manifest::{Manifest, Part};

/// A locked result folder, with a folder of drafts for this launch. Dropping it removes the drafts, releases the
/// lock, and removes the result folder if this launch created it and it is empty.
pub struct LockedFolder {
    pub store: &'static dyn WriteStore,
    pub path: PathBuf,
    /// The random number that identifies this launch.
    pub token: u64,
    pub durability: Durability,
    /// The folders that this launch had to create, from the innermost.
    created: Vec<PathBuf>,
    lock: Option<Box<dyn HeldLock>>,
}

impl LockedFolder {
    /// Creates and locks the folder. It also removes the drafts of earlier launches, so that any of their ranks that
    /// still run can no longer write here.
    pub fn lock(path: &Path, token: u64, durability: Durability) -> Result<Self> {
        let store = store_to_write(path)?;
        if store.kind(path).is_some_and(|kind| kind != PathKind::Folder) {
            let problem = format!("{} is a file, but a result is a folder", path.display());
            return Err(Error::data(problem).remedy("choose another name"));
        }
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && matches!(store.try_exists(path), Ok(false));
        let created = path.ancestors().take_while(is_missing).map(Path::to_owned).collect();
        let mut folder = Self { store, path: path.to_owned(), token, durability, created, lock: None };
        store.create_folder_and_parents(path).map_err(|cause| Error::io("create", path, &cause))?;
        folder.lock = Some(store.lock(&path.join(LOCK)).map_err(|error| not_locked(path, error))?);
        for name in folder.names()?.iter().filter(|name| is_drafts_folder(name)) {
            folder.remove_drafts(&path.join(name));
        }
        store.create_folder(&folder.drafts()).map_err(|cause| folder.failure(&cause))?;
        Ok(folder)
    }

    /// This launch's folder of drafts.
    pub fn drafts(&self) -> PathBuf {
        drafts_folder(&self.path, self.token)
    }

    /// The names in the result folder.
    pub fn names(&self) -> Result<BTreeSet<OsString>> {
        names(self.store, &self.path)
    }

    /// The files of the result that `manifest` describes.
    pub fn files_of(&self, manifest: &Manifest) -> StoredFiles {
        StoredFiles::of(self.store, &self.path, manifest)
    }

    /// Fails if another job has taken the folder over, because this one seemed dead.
    pub fn check_lock(&self) -> Result<()> {
        if !self.lock.as_ref().is_some_and(|lock| lock.is_lost()) {
            return Ok(());
        }
        let problem = format!("{} has been removed, or another job has taken it over", self.path.display());
        Err(Error::new(ErrorKind::Host, problem).remedy("give each job a folder of its own"))
    }

    /// The error for a failed write. If the lock has been lost, that is the real cause.
    pub fn failure(&self, cause: &io::Error) -> Error {
        self.check_lock().err().unwrap_or_else(|| Error::io("write in", &self.path, cause))
    }

    /// Moves the files of `parts` that are in the result folder to the folder `to`.
    pub fn move_parts(&self, parts: &[Part], to: &Path) -> Result<()> {
        for file in parts.iter().flat_map(Part::files).rev() {
            if_present(self.store.rename(&self.path.join(&file.name), &to.join(&file.name)))
                .map_err(|cause| self.failure(&cause))?;
        }
        Ok(())
    }

    /// Syncs parts from an earlier launch, which may have written them as [`Durability::Unsynced`].
    pub fn sync_parts<'a>(&self, files: &StoredFiles, parts: impl IntoIterator<Item = &'a Part>) -> Result<()> {
        if self.durability == Durability::Synced {
            for file in parts.into_iter().flat_map(Part::files) {
                self.store.sync_contents(&files.path(&file.name)).map_err(|cause| self.failure(&cause))?;
            }
        }
        Ok(())
    }

    /// Syncs the list of names in `folder`, unless this launch does not sync.
    pub fn sync_names(&self, folder: &Path) -> io::Result<()> {
        if self.durability == Durability::Synced { self.store.sync_names(folder) } else { Ok(()) }
    }

    /// Makes the drop remove the folder if it is empty by then, although this launch did not create it.
    pub fn remove_when_empty(&mut self) {
        self.created = vec![self.path.clone()];
    }

    /// Ends a job that has succeeded. It syncs the folder, and also the folders above it in which a name is new.
    pub fn unlock_and_sync(&mut self) -> Result<()> {
        self.unlock();
        self.sync_names(&self.path).map_err(|cause| self.failure(&cause))?;
        self.sync_parents()
    }

    /// Syncs the folders above this one in which a name is new.
    pub fn sync_parents(&self) -> Result<()> {
        // An earlier launch may have created the folder, so its parent is always synced.
        for folder in self.created.iter().skip(1).chain([&self.path]) {
            match self.sync_names(&folder.join("..")) {
                Err(cause) if cause.kind() != io::ErrorKind::PermissionDenied => return Err(self.failure(&cause)),
                _ => {}
            }
        }
        Ok(())
    }

    fn unlock(&mut self) {
        if let Some(lock) = self.lock.take() {
            self.remove_drafts(&self.drafts());
            drop(lock);
        }
    }

    fn remove_drafts(&self, drafts: &Path) {
        // The folder is renamed first, so that a rank that is still running cannot add new drafts to it.
        let closed = drafts.with_extension(CLOSED);
        self.store.remove_garbage(if self.store.rename(drafts, &closed).is_ok() { &closed } else { drafts });
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        self.unlock();
        // This stops at the first folder that is not empty.
        let _ = self.created.iter().try_for_each(|folder| self.store.remove_empty_folder(folder));
    }
}

fn not_locked(folder: &Path, error: LockError) -> Error {
    match error {
        LockError::Held(owner) => {
            let owner = owner.map(|owner| format!(" ({owner})")).unwrap_or_default();
            Error::new(ErrorKind::Host, format!("another job is writing to {}{owner}", folder.display()))
                .remedy("wait for it")
                .remedy("choose another folder")
        }
        LockError::NotALock => not_ours(&folder.join(LOCK)),
        LockError::Io(cause) => Error::io("write in", folder, &cause),
    }
}
