//! Keeps two jobs out of one folder. The system holds the lock, so it ends with the process.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::base::{Error, ErrorKind, Result};

pub(super) const LOCK: &str = "_lock";

pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

fn contents(token: u64) -> String {
    format!("tallygram job {token:016x}\n")
}

impl Lock {
    /// Locks the folder, and leaves the job's token where the other ranks can look for it.
    pub fn take(folder: &Path, token: u64, other_hosts: bool) -> Result<Self> {
        let path = folder.join(LOCK);
        let failure = |cause| Error::io("write in", folder, &cause);
        loop {
            let mut file = File::options().write(true).create(true).truncate(false).open(&path).map_err(failure)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    let message = format!(
                        "another job is writing to {}. Wait for it, or choose another folder",
                        folder.display()
                    );
                    return Err(Error::new(ErrorKind::Host, message));
                }
                Err(TryLockError::Error(cause)) => {
                    log::warn!(
                        "{} cannot be locked ({cause}), so take care that no other job writes there",
                        folder.display()
                    );
                }
            }
            // The job before may have removed the file between our opening and our locking it.
            let locked = file.metadata().map_err(failure)?;
            if path.metadata().is_ok_and(|named| named.ino() == locked.ino()) {
                let written = file.write_all(contents(token).as_bytes());
                // Other hosts see what is written to an open file only once it is synced.
                let written = written.and_then(|()| if other_hosts { file.sync_data() } else { Ok(()) });
                let lock = Self { path, _file: file };
                return written.map(|()| lock).map_err(failure);
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Fails unless `folder` is the one that rank 0 locked for the job with this token.
pub fn check_token(folder: &Path, token: u64) -> Result<()> {
    if fs::read(folder.join(LOCK)).is_ok_and(|found| found.starts_with(contents(token).as_bytes())) {
        return Ok(());
    }
    Err(Error::data(format!(
        "{} is not the folder that rank 0 writes to. Put the output on a file system that every host mounts at the same path",
        folder.display()
    )))
}
