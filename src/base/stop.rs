//! Tells the threads of a rank to stop their work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Error, ErrorKind, Result};

/// Set when a stage ends or fails on this rank. Long loops check it. Clones share the flag.
#[derive(Clone, Default)]
pub struct StopFlag(Arc<AtomicBool>);

impl StopFlag {
    /// Makes every later [`StopFlag::check`] fail.
    pub fn set(&self) {
        self.0.store(true, Relaxed);
    }

    /// Fails once the flag is set. Whoever set it reports the reason.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.0.load(Relaxed) { Err(Error::new(ErrorKind::Elsewhere, "the job has stopped")) } else { Ok(()) }
    }
}
