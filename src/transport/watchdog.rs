//! Ends a process that hangs inside MPI.
//!
//! A rank that is killed while it writes to a shared-memory queue can leave its neighbour spinning in a call
//! that should never block. If that is rank 0, nothing would notice the death, and the job would never end.
//! Nothing can cancel the call, so the process exits. The same command then resumes the job.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::base::{Error, Result};

/// Looks are counted, and not time, so that a job that was suspended is not taken to hang.
const LOOKS: u32 = 15;
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Counts the starts and the ends of calls, so the count is odd during one.
#[derive(Clone)]
pub struct Watchdog(Arc<AtomicU64>);

impl Watchdog {
    /// Starts a thread that watches until all clones are dropped.
    pub fn start() -> Result<Self> {
        let watchdog = Self(Arc::default());
        let (count, mut last, mut looks) = (Arc::downgrade(&watchdog.0), 0, 0);
        let watch = move || {
            while let Some(now) = count.upgrade().map(|count| count.load(Relaxed)) {
                looks = if now % 2 == 1 && now == last { looks + 1 } else { 0 };
                if looks == LOOKS {
                    let message =
                        "error: MPI hangs, probably because another rank has died. The same command resumes the job\n";
                    crate::base::exit_now(&[message], 1);
                }
                last = now;
                std::thread::sleep(LOOK_EVERY);
            }
        };
        std::thread::Builder::new().name("watchdog".into()).spawn(watch).map_err(|_| Error::no_thread())?;
        Ok(watchdog)
    }

    /// Runs MPI calls that must return at once.
    pub fn watch(&self, calls: impl FnOnce()) {
        self.0.fetch_add(1, Relaxed);
        calls();
        self.0.fetch_add(1, Relaxed);
    }
}
