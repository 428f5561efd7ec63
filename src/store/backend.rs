//! The primitive operations of a store. Listing, resume, commit and reading are written in terms of these alone.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::object::{Object, PathKind, PathStatus};
use crate::base::Result;

/// A store that input and results can be read from.
pub trait ReadStore: Sync {
    /// The status of what `path` names. Links are followed.
    fn status(&self, path: &Path) -> io::Result<PathStatus>;

    /// Like [`Self::status`], but never from a cache. It fails if the file cannot be read.
    fn fresh_status(&self, path: &Path) -> io::Result<PathStatus>;

    /// Opens a file, a stream or a folder. A folder cannot be read, but it has a status.
    fn open(&self, path: &Path) -> io::Result<Object>;

    /// How many objects this process may have open at once.
    fn open_limit(&self) -> u64;

    /// Advises the store that the first `bytes` bytes of a file will soon be read.
    fn prefetch(&self, path: &Path, bytes: u64);

    /// The one path to which all paths of a file or a folder resolve.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    /// The names in a folder, in any order.
    fn names(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// Visits everything below `root`, depth first, and in each folder in the byte order of the names. A folder is
    /// entered only if `visit` returns true for it.
    fn walk(&self, root: &Path, visit: &mut dyn FnMut(WalkStep) -> Result<bool>) -> Result<()>;

    /// What `path` names, or `None` if it cannot be found.
    fn kind(&self, path: &Path) -> Option<PathKind> {
        self.status(path).ok().map(|status| status.kind)
    }

    /// Whether `path` can be found.
    fn exists(&self, path: &Path) -> bool {
        self.status(path).is_ok()
    }

    /// Whether `path` exists. Unlike [`Self::exists`], this fails if the store cannot tell.
    fn try_exists(&self, path: &Path) -> io::Result<bool> {
        Ok(if_present(self.status(path))?.is_some())
    }

    /// All bytes of a small file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path)?.reader_at(0).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// One step of [`ReadStore::walk`].
pub enum WalkStep {
    Item(PathBuf, PathKind),
    /// A link to a folder that the walk is already inside.
    Loop(PathBuf),
    /// A folder that cannot be listed, or a link that leads nowhere.
    Unreadable(PathBuf, io::Error),
}

/// A store that results can be written to.
///
/// Creating or renaming something must fail if the folder that would hold it is gone. This is what stops a job that
/// has lost its lock: the new owner of the lock removes the old owner's folder of drafts.
pub trait WriteStore: ReadStore {
    /// Takes the lock that is kept in the file `path`, unless a running job holds it.
    fn lock(&self, path: &Path) -> Result<Box<dyn HeldLock>, LockError>;

    /// Starts a file, which replaces any file of that name.
    fn create_file(&self, path: &Path, durability: Durability) -> io::Result<Box<dyn WriteHandle>>;

    /// Creates a folder that will hold many small files. Closing the returned handle makes them all durable at
    /// once, so they can be created as [`Durability::Unsynced`].
    fn create_file_group(&self, folder: &Path, durability: Durability) -> io::Result<Box<dyn Close>>;

    /// Creates a folder that does not exist yet.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// Creates a folder and the folders above it, as far as they do not exist.
    fn create_folder_and_parents(&self, path: &Path) -> io::Result<()>;

    /// Moves a file or a folder. If a file is at `to`, it is replaced in one atomic step.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Like [`Self::rename`], but fails with [`ErrorKind::AlreadyExists`] if anything is at `to`.
    fn rename_to_new(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Fails if this process is not allowed to move the folder.
    fn check_movable(&self, folder: &Path) -> io::Result<()>;

    fn remove_file(&self, path: &Path) -> io::Result<()>;

    /// Removes a folder. Fails unless it is empty.
    fn remove_empty_folder(&self, path: &Path) -> io::Result<()>;

    /// Removes a folder and all that it holds.
    fn remove_tree(&self, path: &Path) -> io::Result<()>;

    /// Waits until a file that is already closed, or all files of a folder, would survive a power cut.
    fn sync_contents(&self, path: &Path) -> io::Result<()>;

    /// Waits until the list of names in a folder would survive a power cut.
    fn sync_names(&self, folder: &Path) -> io::Result<()>;

    /// Makes this host see the folder, and the names in it, if another host has just created them.
    fn refresh(&self, folder: &Path);

    /// The bytes that can still be written in `folder`, if the store knows.
    fn free_space(&self, folder: &Path) -> Option<u64>;

    /// Removes a file or a folder that holds nothing of value. An error is ignored, because the next job in the
    /// result folder tries again.
    fn remove_garbage(&self, path: &Path) {
        let _ = self.remove_file(path).or_else(|_| self.remove_tree(path));
    }
}

/// Whether a job waits until its result is on the disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Durability {
    /// The result of a job that has succeeded survives a power cut.
    #[default]
    Synced,
    /// The system writes the result to the disk in its own time.
    Unsynced,
}

/// Something that has been written, and is not safely stored until it is closed.
pub trait Close: Send + Sync {
    /// Waits until it is as durable as was asked for when it was created, and until other hosts can read it.
    /// A failed write may be reported only here.
    fn close(self: Box<Self>) -> io::Result<()>;
}

/// A file that is being written. It has no buffer.
pub trait WriteHandle: Close {
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Tells the store that no more bytes will come, so that it can start the work that [`Close::close`] waits for.
    fn end_writing(&mut self) {}
}

/// A lock, which is released when this is dropped.
pub trait HeldLock: Send + Sync {
    /// Whether it is certain that another job has taken the lock over, or that the lock file has been removed.
    fn is_lost(&self) -> bool;
}

/// Why a lock could not be taken.
pub enum LockError {
    /// A running job holds it. The text describes that job, if the lock file does.
    Held(Option<String>),
    /// The file at that path is not a lock file of ours.
    NotALock,
    Io(io::Error),
}

impl From<io::Error> for LockError {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

/// Turns the error "no such file" into `None`.
pub fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
