//! Detects a rank whose threads hang, as on a dead NFS mount. Its network thread would go on answering for ever.

use std::time::Duration;

use crate::base::{Error, ErrorKind, Result, Setting, message};
use crate::engine::network::Status;
use crate::engine::scheduler::Scheduler;

/// Threads that make no progress for this many times the patience are taken to hang.
const PATIENCES: u32 = 60;

pub struct StallDetector {
    limit: Duration,
    /// The status and the spilled bytes at the last check.
    last: (Status, u64),
    stalled: Duration,
}

impl StallDetector {
    pub fn new(patience: Duration) -> Self {
        Self { limit: patience * PATIENCES, last: Default::default(), stalled: Duration::ZERO }
    }

    /// Is called once in each `interval`. It adds up intervals and reads no clock, so the time for which a whole job
    /// is suspended does not count.
    pub fn check<S>(&mut self, scheduler: &Scheduler<S>, interval: Duration) -> Result<()> {
        let context = &scheduler.context;
        let now = (context.status(), context.spill.spilled());
        let has_progressed = context.take_progress() | (std::mem::replace(&mut self.last, now) != now);
        self.stalled = if has_progressed || !scheduler.is_working() { Duration::ZERO } else { self.stalled + interval };
        if self.stalled <= self.limit {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Host, format!("nothing was read or written for {} s", self.limit.as_secs_f64()))
            .remedy("check the host's mounts")
            .remedy(message!["raise ", Setting::Patience]))
    }
}
