//! A time limit for MPI calls that wait for other ranks and cannot be cancelled.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::base::{Error, Result};

/// Ends the process unless it is dropped in time.
pub struct Deadline {
    _cancel: Sender<()>,
}

impl Deadline {
    /// After `seconds`, the process prints `message` and exits with `status`.
    pub fn start(seconds: usize, message: String, status: i32) -> Result<Self> {
        let (cancel, cancelled) = channel();
        let watch = move || {
            // Each second is waited for separately, so that the time of a suspension does not count.
            if (0..seconds).all(|_| cancelled.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout)) {
                crate::base::exit_now(&[&message], status);
            }
        };
        std::thread::Builder::new().spawn(watch).map_err(|_| Error::no_thread())?;
        Ok(Self { _cancel: cancel })
    }
}
