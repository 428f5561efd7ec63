//! Keeps two jobs out of one folder.
//!
//! The system's lock (`flock`) ends with its process, so a killed job blocks nothing. But on some cluster file
//! systems it holds only within a host, or does not exist. So the lock file is also a lease: it names its
//! owner, who touches it twice a second. A job that finds a lock file watches it, and takes it over only if
//! it is not touched.
//!
//! An owner that was only suspended cannot spoil the result when it wakes up. It writes everything by way of
//! its own folder of drafts, which the new owner removes first.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, test_kill_process};

use super::disk::if_present;
use super::foreign::not_ours;
use super::layout::LOCK;
use crate::base::{Error, ErrorKind, Result};
use crate::transport::host_name;

const TOUCH_EVERY: Duration = Duration::from_millis(500);
/// How long a lock file is watched. Some file systems keep times only to two seconds.
const LEASE: Duration = Duration::from_secs(5);
/// A lock file is these words, the owner's process id, and its host.
const HEADER: &str = "tallygram lock ";

pub struct Lock {
    path: PathBuf,
    file: Arc<File>,
    /// Dropping it ends the thread that touches the file.
    _toucher: Sender<()>,
}

impl Lock {
    pub fn take(folder: &Path) -> Result<Self> {
        let path = folder.join(LOCK);
        let failure = |cause| Error::io("write in", folder, &cause);
        loop {
            match File::create_new(&path) {
                Ok(file) => return Self::hold(path, file).map_err(failure),
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => remove_if_abandoned(folder, &path)?,
                Err(cause) => return Err(failure(cause)),
            }
        }
    }

    fn hold(path: PathBuf, file: File) -> io::Result<Self> {
        let (toucher, dropped) = channel();
        let lock = Self { path, file: Arc::new(file), _toucher: toucher };
        // Another job may hold the system's lock for an instant, to test it. Without it, the lease is enough.
        let _ = lock.file.try_lock();
        (&*lock.file).write_all(format!("{HEADER}{} {}\n", std::process::id(), host_name()).as_bytes())?;
        let file = Arc::downgrade(&lock.file);
        std::thread::Builder::new().name("lock".into()).spawn(move || {
            while dropped.recv_timeout(TOUCH_EVERY) == Err(RecvTimeoutError::Timeout) {
                let _ = file.upgrade().map(|file| file.set_modified(SystemTime::now()));
            }
        })?;
        Ok(lock)
    }

    /// Whether it is certain that another job has taken the lock over.
    pub fn is_lost(&self) -> bool {
        is_named(&self.file, &self.path).is_ok_and(|is_named| !is_named)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.is_lost() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Whether `path` still names `file`.
fn is_named(file: &File, path: &Path) -> io::Result<bool> {
    let inode = match file.metadata() {
        Err(cause) if cause.kind() == io::ErrorKind::StaleNetworkFileHandle => return Ok(false),
        metadata => metadata?.ino(),
    };
    Ok(if_present(path.metadata())?.is_some_and(|named| named.ino() == inode))
}

/// Removes a lock file whose owner has ended. Fails if the owner is alive.
fn remove_if_abandoned(folder: &Path, path: &Path) -> Result<()> {
    let failure = |cause| Error::io("write in", folder, &cause);
    if path.is_symlink() {
        return Err(not_ours(path));
    }
    // NFS locks only a file that is open for writing, but the file may be another user's.
    let opened = File::options().read(true).write(true).open(path).or_else(|_| File::open(path));
    let Some(file) = if_present(opened).map_err(failure)? else {
        return Ok(());
    };
    let mut bytes = Vec::new();
    (&file).take(1024).read_to_end(&mut bytes).map_err(failure)?;
    // The file is blank if its owner is about to write it, or after a power cut.
    let owner = match String::from_utf8_lossy(&bytes).trim_matches(['\0', '\n']) {
        "" => None,
        text => Some(Owner::parse(text).ok_or_else(|| not_ours(path))?),
    };
    let is_alive = matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        || (!owner.as_ref().is_some_and(Owner::has_ended) && is_being_touched(path).map_err(failure)?);
    if is_alive {
        let owner = owner.map(|Owner { process, host }| format!(" (process {process} on {host})")).unwrap_or_default();
        let message =
            format!("another job is writing to {}{owner}. Wait for it, or choose another folder", folder.display());
        return Err(Error::new(ErrorKind::Host, message));
    }
    if is_named(&file, path).map_err(failure)? {
        if_present(fs::remove_file(path)).map_err(failure)?;
    }
    Ok(())
}

/// Watches a lock file until it is touched or removed, or its lease has run out.
fn is_being_touched(path: &Path) -> io::Result<bool> {
    // Opening a file makes NFS fetch its times again.
    let touched = || if_present(File::open(path).and_then(|file| file.metadata()?.modified()));
    let (started, first) = (Instant::now(), touched()?);
    while first.is_some() && started.elapsed() < LEASE {
        std::thread::sleep(TOUCH_EVERY / 5);
        match touched()? {
            now if now == first => {}
            now => return Ok(now.is_some()),
        }
    }
    Ok(false)
}

struct Owner {
    process: i32,
    host: String,
}

impl Owner {
    fn parse(text: &str) -> Option<Self> {
        let (process, host) = text.strip_prefix(HEADER)?.split_once(' ')?;
        Some(Self { process: process.parse().ok().filter(|&process| process > 0)?, host: host.to_owned() })
    }

    /// Whether the owner ran on this host, and its process is gone.
    fn has_ended(&self) -> bool {
        self.host == host_name()
            && Pid::from_raw(self.process).is_some_and(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
    }
}
