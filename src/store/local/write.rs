//! Writes local files, and makes them durable without losing any error.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::fd::IntoRawFd;
use std::path::Path;

use rustix::fs::{Access, access};

use super::Local;
use super::lock::Lock;
use crate::store::backend::{Close, Durability, HeldLock, LockError, WriteHandle, WriteStore};

/// Each time that a file has grown by this much, the system is told to start writing it to the disk.
const WRITE_BEHIND_BYTES: u64 = 4 << 20;

impl WriteStore for Local {
    fn lock(&self, path: &Path) -> Result<Box<dyn HeldLock>, LockError> {
        Ok(Box::new(Lock::take(path)?))
    }

    fn create_file(&self, path: &Path, durability: Durability) -> io::Result<Box<dyn WriteHandle>> {
        Ok(Box::new(NewFile::new(File::create(path)?, durability)))
    }

    fn create_file_group(&self, folder: &Path, durability: Durability) -> io::Result<Box<dyn Close>> {
        fs::create_dir(folder)?;
        Ok(Box::new(FileGroup { folder: File::open(folder)?, durability }))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn create_folder_and_parents(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn rename_to_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        // Two steps, because NFS and some others lack the system's atomic form of this.
        if to.symlink_metadata().is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
    }

    fn check_movable(&self, folder: &Path) -> io::Result<()> {
        // Moving a folder rewrites its `..` entry, which needs the permission to write in it.
        Ok(access(folder, Access::WRITE_OK)?)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn remove_empty_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn remove_tree(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir_all(path)
    }

    fn sync_contents(&self, path: &Path) -> io::Result<()> {
        let file = File::open(path)?;
        if file.metadata()?.is_dir() { sync_files_in(&file) } else { sync(&file) }
    }

    fn sync_names(&self, folder: &Path) -> io::Result<()> {
        sync(&File::open(folder)?)
    }

    fn refresh(&self, folder: &Path) {
        // Opening a folder makes NFS drop what it has cached of the names in it. The result folder and its parent
        // may both be new, so this starts two levels above it.
        for folder in Vec::from_iter(folder.ancestors().take(3)).into_iter().rev() {
            drop(Path::new(".").join(folder).read_dir());
        }
    }

    fn free_space(&self, folder: &Path) -> Option<u64> {
        let stats = rustix::fs::statvfs(folder).ok().filter(|stats| stats.f_blocks > 0)?;
        Some(stats.f_bavail.saturating_mul(stats.f_frsize))
    }
}

/// A file that is being written.
pub struct NewFile {
    file: File,
    durability: Durability,
    size: u64,
    /// The system has been told to write the bytes before this offset to the disk.
    requested: u64,
}

impl NewFile {
    pub fn new(file: File, durability: Durability) -> Self {
        Self { file, durability, size: 0, requested: 0 }
    }

    /// Has the system start writing the new bytes to the disk, so that little is left to wait for when the file is
    /// closed. This is only advice. An error shows when the file is synced.
    fn write_behind(&mut self) {
        #[cfg(target_os = "linux")]
        if self.durability == Durability::Synced && self.size > self.requested {
            use std::os::fd::AsRawFd;
            let (offset, size) = (self.requested.cast_signed(), (self.size - self.requested).cast_signed());
            // SAFETY: the descriptor is open, and the call touches no memory of this process.
            unsafe { libc::sync_file_range(self.file.as_raw_fd(), offset, size, libc::SYNC_FILE_RANGE_WRITE) };
        }
        self.requested = self.size;
    }
}

impl WriteHandle for NewFile {
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        self.size += bytes.len() as u64;
        if self.size - self.requested >= WRITE_BEHIND_BYTES {
            self.write_behind();
        }
        Ok(())
    }

    fn end_writing(&mut self) {
        self.write_behind();
    }
}

impl Close for NewFile {
    fn close(self: Box<Self>) -> io::Result<()> {
        if self.durability == Durability::Synced {
            sync(&self.file)?;
        }
        close(self.file)
    }
}

/// A folder of many small files. It is open while they are written, because the system reliably reports a failed
/// write only to a descriptor that was open at the time.
struct FileGroup {
    folder: File,
    durability: Durability,
}

impl Close for FileGroup {
    fn close(self: Box<Self>) -> io::Result<()> {
        if self.durability == Durability::Synced {
            sync_files_in(&self.folder)?;
        }
        close(self.folder)
    }
}

/// Closes a file and reports an error, which dropping a `File` would ignore. A network file system may report a
/// failed write, such as a full quota, only here.
fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is open, and `into_raw_fd` leaves it with no other owner.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Syncs a folder with all its files. There may be a million small files, and syncing the whole file system is far
/// quicker than syncing each of them.
fn sync_files_in(folder: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(folder)?;
    #[cfg(not(target_os = "linux"))]
    rustix::fs::sync();
    sync(folder)
}

fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // These two mean that the file system has no such operation. Some have none for folders.
        Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}
