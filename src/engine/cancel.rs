//! Cancels a job: from another thread, or by a signal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

use crate::base::{Error, ErrorKind, Result};

/// Cancels the jobs of a [`World`](crate::World), from any thread. Clones share one flag.
///
/// A cancelled job stops on all ranks, and returns an error of the kind [`ErrorKind::Interrupted`]. It keeps its
/// finished parts, so running it again resumes it.
///
/// ```
/// use tallygram::{CancelToken, CountOptions, ErrorKind, Setup, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let setup = Setup::new(["samples"], scratch.path().join("counts"));
/// let (mut world, token) = (World::alone(), CancelToken::new());
/// world.cancel_with(token.clone());
/// token.cancel();
/// let error = tallygram::count(&mut world, &CountOptions::default(), &setup).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Interrupted);
///
/// // A token stays cancelled, so the next job needs a new one.
/// world.cancel_with(CancelToken::new());
/// tallygram::count(&mut world, &CountOptions::default(), &setup)?;
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels the running job, and all later ones that have this token.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`CancelToken::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Makes SIGINT, SIGTERM and SIGHUP cancel this token. A second SIGINT or SIGTERM ends the process.
    pub(super) fn cancel_on_signals(&self) -> Result<()> {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, Arc::clone(&self.0))?;
            flag::register(signal, Arc::clone(&self.0))?;
        }
        // A job under `nohup` must go on. A closed terminal often sends SIGHUP twice, so a second one does not end
        // the process.
        if !is_ignored(SIGHUP) {
            flag::register(SIGHUP, Arc::clone(&self.0))?;
        }
        // With a handler for this signal, a write past `ulimit -f` returns an error and does not kill the process.
        flag::register(SIGXFSZ, Arc::default())?;
        Ok(())
    }
}

/// The two ways to cancel a world's job. Signals have a token of their own, which outlasts any of the caller's.
#[derive(Clone, Default)]
pub(super) struct Cancellation {
    pub by_caller: CancelToken,
    pub by_signal: CancelToken,
}

impl Cancellation {
    pub fn check(&self) -> Result<()> {
        let is_cancelled = self.by_caller.is_cancelled() || self.by_signal.is_cancelled();
        if is_cancelled { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { Ok(()) }
    }
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`. With no new action, the call only reads the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
