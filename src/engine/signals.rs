//! The signals that stop a job.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

use crate::base::{Error, ErrorKind, Result};

/// Whether the process has been told to stop.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn check(&self) -> Result<()> {
        match self.0.load(Relaxed) {
            true => Err(Error::new(ErrorKind::Interrupted, "interrupted")),
            false => Ok(()),
        }
    }

    pub(super) fn follow_signals(&self) -> Result<()> {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, Arc::clone(&self.0))?;
            flag::register(signal, Arc::clone(&self.0))?;
        }
        // A job under `nohup` must go on. A closed terminal often sends two signals, so a second one is no order
        // to exit at once.
        if !is_ignored(SIGHUP) {
            flag::register(SIGHUP, Arc::clone(&self.0))?;
        }
        // With a handler, a write past the limit on file size is an error and not a death.
        flag::register(SIGXFSZ, Arc::default())?;
        Ok(())
    }
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`. With no new action, the call only reads the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
