//! The system calls that make files durable, with none of their errors lost.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::os::fd::IntoRawFd;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// Whether a job waits until its result is on the disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Durability {
    /// The result of a job that has succeeded survives a power cut.
    #[default]
    Synced,
    /// The system writes the result to the disk in its own time.
    Unsynced,
}

impl Durability {
    /// Write-behind: has the system start writing this range of the file now, so that little is left to
    /// wait for when the file is closed. It is advice only. An error shows in [`Self::close`].
    pub(super) fn start_writing(self, file: &File, range: Range<u64>) {
        #[cfg(target_os = "linux")]
        if self == Self::Synced && !range.is_empty() {
            use std::os::fd::AsRawFd;
            let (offset, size) = (range.start.cast_signed(), (range.end - range.start).cast_signed());
            // SAFETY: the descriptor is open, and the call touches no memory of this process.
            unsafe { libc::sync_file_range(file.as_raw_fd(), offset, size, libc::SYNC_FILE_RANGE_WRITE) };
        }
        #[cfg(not(target_os = "linux"))]
        let _ = (file, range);
    }

    /// Syncs and closes a file or a part. A network file system may report a failed write, such as a full quota,
    /// only in one of these two calls, and dropping a `File` ignores that.
    pub(super) fn close(self, file: File) -> io::Result<()> {
        self.sync_part(&file)?;
        // SAFETY: the descriptor is open, and `into_raw_fd` leaves it with no other owner.
        if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// Writes a whole new file.
    pub(super) fn write(self, path: &Path, text: &str) -> io::Result<()> {
        let mut file = File::create(path)?;
        file.write_all(text.as_bytes())?;
        self.close(file)
    }

    /// Syncs the list of names in a folder.
    pub(super) fn sync_names(self, folder: &Path) -> io::Result<()> {
        if self == Self::Unsynced { Ok(()) } else { self.sync(&File::open(folder)?) }
    }

    /// Syncs a part: a file, or a folder with all its files. A folder may have a million small files, and
    /// to sync its whole file system is far quicker than to sync each of them.
    pub(super) fn sync_part(self, part: &File) -> io::Result<()> {
        if self == Self::Synced && part.metadata()?.is_dir() {
            #[cfg(target_os = "linux")]
            rustix::fs::syncfs(part)?;
            #[cfg(not(target_os = "linux"))]
            rustix::fs::sync();
        }
        self.sync(part)
    }

    fn sync(self, file: &File) -> io::Result<()> {
        match (self == Self::Synced).then(|| file.sync_all()) {
            // These two say that the file system has no such operation, as some do for folders.
            Some(Err(cause)) if !matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Err(cause),
            _ => Ok(()),
        }
    }
}

/// The bytes that can still be written in `folder`, if the system says.
pub fn free_space(folder: &Path) -> Option<u64> {
    let stats = rustix::fs::statvfs(folder).ok().filter(|stats| stats.f_blocks > 0)?;
    Some(stats.f_bavail.saturating_mul(stats.f_frsize))
}

/// Turns the error "no such file" into `None`.
pub(super) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Removes a file or a folder that holds nothing of value. If that fails, the next job in the result
/// folder tries again.
pub(super) fn remove_garbage(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
