//! Keeps two jobs out of one folder. The system holds the lock, so it ends with the process.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::base::{Error, ErrorKind, Result};

pub(super) const LOCK: &str = "_lock";

pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(folder: &Path) -> Result<Self> {
        let path = folder.join(LOCK);
        let failure = |cause| Error::io("write in", folder, &cause);
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(&path).map_err(failure)?;
            if file.metadata().map_err(failure)?.len() > 0 {
                return Err(Error::data(format!(
                    "{} is not tallygram's. Move it, or choose another folder",
                    path.display()
                )));
            }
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
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
