//! The one error type. It travels between ranks, so it is a kind and a finished message.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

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

    /// Runs `work`, and turns a panic in it into an error.
    pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Self::new(ErrorKind::Bug, format!("a thread panicked: {text}. This is a bug; please report it")))
        })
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
