//! Time limits for MPI calls, which cannot be cancelled.
//!
//! MPI's start and end wait for all ranks. Other calls should never block, but a rank that is killed while it
//! writes to a shared-memory queue can leave its neighbour spinning in one. If that neighbour is rank 0, nothing
//! would notice the death, and the job would never end. The only way out of such a call is to end the process.
//! A library must not do that by itself, so a watchdog does it only after `allow_exit`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::base::{Error, Result, exit_now};

/// Waits for a message for so many seconds of running time.
///
/// It waits for each second separately and never reads the clock. So the time for which a scheduler or Ctrl-Z
/// has suspended the process does not count.
pub fn receive_within<T>(receiver: &Receiver<T>, seconds: usize) -> Result<T, RecvTimeoutError> {
    (0..seconds)
        .map(|_| receiver.recv_timeout(Duration::from_secs(1)))
        .find(|outcome| !matches!(outcome, Err(RecvTimeoutError::Timeout)))
        .unwrap_or(Err(RecvTimeoutError::Timeout))
}

/// A thread that acts when a watched call takes too long. The thread ends when this is dropped.
pub struct Watchdog {
    /// Counts the starts and the ends of calls, so it is odd during a call.
    events: Arc<AtomicU64>,
    _running: Sender<()>,
}

/// A call that is being watched, until this is dropped.
pub struct WatchedCall(Arc<AtomicU64>);

impl Watchdog {
    /// When one call has lasted about `seconds`, this prints `problem` and exits with `status`. If the program has
    /// not allowed an exit, it only logs the problem, and the call goes on.
    pub fn start(seconds: usize, problem: Option<String>, status: i32) -> Result<Self> {
        let line = problem.as_ref().map(|problem| format!("error: {problem}\n")).unwrap_or_default();
        Self::with_action(seconds, move || {
            if super::may_exit() {
                exit_now(&[&line], status);
            }
            problem.iter().for_each(|problem| log::error!("{problem}"));
        })
    }

    /// Runs `action` once for each call that is still running at `seconds` checks in a row.
    fn with_action(seconds: usize, action: impl Fn() + Send + 'static) -> Result<Self> {
        let (running, dropped) = channel();
        let watchdog = Self { events: Arc::default(), _running: running };
        let (events, mut previous, mut checks) = (Arc::clone(&watchdog.events), 0, 0);
        let check_each_second = move || {
            while receive_within(&dropped, 1) == Err(RecvTimeoutError::Timeout) {
                let current = events.load(Relaxed);
                checks = if current == previous { checks + 1 } else { 1 };
                previous = current;
                if current % 2 == 1 && checks == seconds {
                    action();
                }
            }
        };
        std::thread::Builder::new().name("watchdog".into()).spawn(check_each_second).map_err(|_| Error::no_thread())?;
        Ok(watchdog)
    }

    /// Marks the start of a call. Calls must not overlap.
    #[must_use]
    pub fn watch(&self) -> WatchedCall {
        self.events.fetch_add(1, Relaxed);
        WatchedCall(Arc::clone(&self.events))
    }
}

impl Drop for WatchedCall {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_call_that_lasts_too_long_is_reported() {
        let (report, reports) = channel();
        let watchdog = Watchdog::with_action(2, move || report.send(()).unwrap()).unwrap();
        drop(watchdog.watch());
        assert_eq!(receive_within(&reports, 3), Err(RecvTimeoutError::Timeout));
        let call = watchdog.watch();
        assert_eq!(receive_within(&reports, 60), Ok(()));
        drop((call, watchdog));
        assert_eq!(receive_within(&reports, 60), Err(RecvTimeoutError::Disconnected));
    }

    #[test]
    fn the_process_goes_on_unless_the_program_has_allowed_an_exit() {
        let watchdog = Watchdog::start(1, Some("a call hangs".to_owned()), 1).unwrap();
        let call = watchdog.watch();
        std::thread::sleep(Duration::from_millis(2500));
        drop(call);
        assert_eq!(watchdog.events.load(Relaxed), 2);
    }
}
