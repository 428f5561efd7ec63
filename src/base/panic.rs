//! Panics as errors, and the two errors that the system reports in no other way.

use super::{Error, ErrorKind, Result, Setting, message};

impl Error {
    /// The system has refused an allocation.
    pub(crate) fn out_of_memory() -> Self {
        Self::new(ErrorKind::Host, "out of memory: the system refused an allocation")
            .remedy("raise the limits that `ulimit -v` and `ulimit -d` show")
            .remedy(message!["lower ", Setting::Memory])
    }

    /// The system has refused to start a thread.
    pub(crate) fn no_thread() -> Self {
        Self::new(ErrorKind::Host, "the system refused to start a thread")
            .remedy("raise the limits that `ulimit -u`, `ulimit -v` and `ulimit -d` show")
            .remedy(message!["lower ", Setting::Threads])
    }

    /// Unwinds to the nearest [`Error::catching`], from code that cannot return an error.
    #[cold]
    pub(crate) fn throw(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }

    /// Runs `work`, and turns a panic in it into an error.
    pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            if let Some(error) = panic.downcast_ref::<Self>() {
                return Err(error.clone());
            }
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(match text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message") {
                // The standard library's `spawn` reports this only by a panic.
                text if text.starts_with("failed to spawn thread") => Self::no_thread(),
                text => Self::new(ErrorKind::Bug, format!("a thread panicked: {text}")).remedy("report this as a bug"),
            })
        })
    }
}
