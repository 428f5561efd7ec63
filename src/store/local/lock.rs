//! The lock that keeps two jobs out of one folder.
//!
//! The system's lock (`flock`) ends with its process, so a killed job blocks nothing. But on some cluster file
//! systems `flock` works only within one host, or does not exist. So the lock file is also a lease: it names its
//! owner, and the owner updates its modification time twice a second. A job that finds a lock file watches it for
//! a few seconds, and takes it over only if that time stays the same.
//!
//! An owner that was only suspended cannot damage the result when it wakes up. It writes everything through its
//! own folder of drafts, which the new owner removes first.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Pid, test_kill_process};

use crate::store::backend::{HeldLock, LockError, if_present};
use crate::transport::host_name;

const RENEW_EVERY: Duration = Duration::from_millis(500);
/// How long a lock file is watched. Some file systems store times in steps of two seconds.
const LEASE: Duration = Duration::from_secs(5);
/// A lock file holds these words, the owner's process id, and its host.
const HEADER: &str = "tallygram lock ";

pub struct Lock {
    path: PathBuf,
    file: Arc<File>,
    /// Dropping this ends the thread that renews the lease.
    _stop_renewing: Sender<()>,
}

impl Lock {
    pub fn take(path: &Path) -> Result<Self, LockError> {
        loop {
            match File::create_new(path) {
                Ok(file) => return Ok(Self::hold(path.to_owned(), file)?),
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => remove_if_abandoned(path)?,
                Err(cause) => return Err(cause.into()),
            }
        }
    }

    fn hold(path: PathBuf, file: File) -> io::Result<Self> {
        let (sender, dropped) = channel();
        let lock = Self { path, file: Arc::new(file), _stop_renewing: sender };
        // This fails if another job is testing the system's lock at this instant. The lease alone is then enough.
        let _ = lock.file.try_lock();
        (&*lock.file).write_all(format!("{HEADER}{} {}\n", std::process::id(), host_name()).as_bytes())?;
        let file = Arc::downgrade(&lock.file);
        std::thread::Builder::new().name("lock".into()).spawn(move || {
            while dropped.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                let _ = file.upgrade().map(|file| file.set_modified(SystemTime::now()));
            }
        })?;
        Ok(lock)
    }
}

impl HeldLock for Lock {
    fn is_lost(&self) -> bool {
        is_at(&self.file, &self.path).is_ok_and(|is_there| !is_there)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.is_lost() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Whether `path` still leads to the open `file`.
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let inode = match file.metadata() {
        Err(cause) if cause.kind() == io::ErrorKind::StaleNetworkFileHandle => return Ok(false),
        metadata => metadata?.ino(),
    };
    Ok(if_present(path.metadata())?.is_some_and(|named| named.ino() == inode))
}

/// Removes a lock file whose owner has ended. Fails if the owner is alive.
fn remove_if_abandoned(path: &Path) -> Result<(), LockError> {
    if path.is_symlink() {
        return Err(LockError::NotALock);
    }
    // NFS locks only a file that is open for writing, but the file may belong to another user.
    let opened = File::options().read(true).write(true).open(path).or_else(|_| File::open(path));
    let Some(file) = if_present(opened)? else { return Ok(()) };
    let mut bytes = Vec::new();
    (&file).take(1024).read_to_end(&mut bytes)?;
    // The file is blank if its owner is about to write it, or after a power cut.
    let owner = match String::from_utf8_lossy(&bytes).trim_matches(['\0', '\n']) {
        "" => None,
        text => Some(Owner::parse(text).ok_or(LockError::NotALock)?),
    };
    let is_alive = matches!(file.try_lock(), Err(TryLockError::WouldBlock))
        || (!owner.as_ref().is_some_and(Owner::has_ended) && is_being_renewed(path)?);
    if is_alive {
        return Err(LockError::Held(owner.map(|owner| owner.to_string())));
    }
    if is_at(&file, path)? {
        if_present(fs::remove_file(path))?;
    }
    Ok(())
}

/// Watches a lock file until it is renewed or removed, or its lease has run out.
fn is_being_renewed(path: &Path) -> io::Result<bool> {
    // Opening a file makes NFS fetch its times again.
    let modified = || if_present(File::open(path).and_then(|file| file.metadata()?.modified()));
    let (started, first) = (Instant::now(), modified()?);
    while first.is_some() && started.elapsed() < LEASE {
        std::thread::sleep(RENEW_EVERY / 5);
        match modified()? {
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

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "process {} on {}", self.process, self.host)
    }
}
