//! The one error type. It travels between ranks, so it is a kind and a finished message.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an error is, which decides whether the work is worth trying again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The options make no sense.
    Usage,
    /// The input or a stored result is bad, and would be so on any host.
    Data,
    /// This host could not read or write something. Another host might.
    Host,
    /// The job was told to stop, or lost a rank that it needs. The same command resumes it.
    Interrupted,
    /// Whoever read standard output has seen enough.
    ClosedPipe,
    /// The job failed, and rank 0 has the reason.
    Elsewhere,
    /// A panic.
    Bug,
}

/// An error whose message names the place, the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    /// The message for an allocation that the system has refused.
    pub(crate) const OUT_OF_MEMORY: &str = "out of memory: the system refused an allocation. \
        Raise the limits that `ulimit -v` and `ulimit -d` show, or lower --memory if this command has it";

    /// An error of any kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// An error of the kind [`ErrorKind::Usage`].
    pub fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// An error of the kind [`ErrorKind::Data`].
    pub fn data(message: impl Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    /// A failure to `action` (such as "read") the file or folder at `path`.
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let remedy = match cause.kind() {
            io::ErrorKind::NotFound => ". Check the path",
            io::ErrorKind::PermissionDenied => ". Check its permissions",
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                ". Free some space there, or choose another folder"
            }
            _ => "",
        };
        let path = path.display();
        Self::new(ErrorKind::Host, format!("cannot {action} {path}: {cause}{remedy}"))
    }

    /// The system has refused to start a thread.
    pub(crate) fn no_thread() -> Self {
        Self::new(
            ErrorKind::Host,
            "the system refused to start a thread. \
             Raise the limits that `ulimit -u`, `ulimit -v` and `ulimit -d` show, or lower --threads if this command has it",
        )
    }

    /// Unwinds to the nearest [`Error::catching`], from code that cannot return an error.
    #[cold]
    pub(crate) fn throw(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }

    /// Runs `work`, and turns a panic in it into an error. Unless the system has refused memory or a
    /// thread, that is a bug.
    pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            if let Some(error) = panic.downcast_ref::<Self>() {
                return Err(error.clone());
            }
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(match text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message") {
                // The standard library's `spawn` has no other way to say so.
                text if text.starts_with("failed to spawn thread") => Self::no_thread(),
                text => {
                    Self::new(ErrorKind::Bug, format!("a thread panicked: {text}. This is a bug; please report it"))
                }
            })
        })
    }

    /// Prints a message and ends the process. It allocates nothing, and runs none of MPI's exit handlers.
    #[cold]
    pub(crate) fn exit_now(message: &[&str], status: i32) -> ! {
        static EXITING: AtomicBool = AtomicBool::new(false);
        // Of several threads that fail at once, only the first prints.
        while EXITING.swap(true, Relaxed) {
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        for piece in message {
            // SAFETY: the pointer and the length are a string's. `io::stderr` has a lock, which may be held.
            unsafe { libc::write(libc::STDERR_FILENO, piece.as_ptr().cast(), piece.len()) };
        }
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(status) }
    }

    /// The kind of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The same error with `place` in front of its message.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self::new(self.kind(), format!("{place}: {self}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

/// Lets an error pass through `Read` and `Write` with its kind and message whole.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(ErrorKind::ClosedPipe, error),
            _ => Self::new(ErrorKind::Host, error),
        })
    }
}
