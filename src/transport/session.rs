//! Starts and ends MPI, which a process can do only once.
//!
//! `MPI_Init` waits for all ranks and cannot be cancelled, so a rank that never calls it would hang the others.
//! A program that has called `allow_exit` then exits. Any other caller must get an error
//! instead. For those, MPI is started on a thread of its own, which the caller can stop waiting for. That thread
//! then sleeps until the end, because the thread that started MPI must also call `MPI_Finalize`.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};

use mpi::Threading;
use mpi::environment::Universe;

use super::watchdog::{Watchdog, receive_within};
use crate::base::{Error, ErrorKind, Result};

/// MPI, between its start and its end. Dropping this does not end MPI: `MPI_Finalize` waits for every rank, so
/// it would hang after a rank has died, or on a rank that is unwinding from a panic.
pub enum Session {
    OnThisThread(ManuallyDrop<Universe>),
    OnOwnThread { finalize: Sender<()>, ended: Receiver<Result<()>> },
}

fn already_started() -> Error {
    Error::usage("this process has already started MPI, which it can do only once")
        .remedy("call `World::join` once, and run all jobs on that world")
        .remedy("use `World::alone` for a job of this rank only")
}

fn initialize(needed: Threading) -> Result<ManuallyDrop<Universe>> {
    let (universe, granted) = mpi::initialize_with_threading(needed).ok_or_else(already_started)?;
    if granted < needed {
        let level = if granted == Threading::Single { "MPI_THREAD_SINGLE" } else { "MPI_THREAD_FUNNELED" };
        return Err(Error::data(format!("this MPI has too little support for threads (it grants only {level})"))
            .remedy("use an MPI that was built with thread support"));
    }
    Ok(ManuallyDrop::new(universe))
}

impl Session {
    /// Starts MPI. If the other ranks do not join within `seconds`, the problem is `too_late`.
    pub fn start(seconds: usize, too_late: String) -> Result<Self> {
        // MPI's own check is not enough. Two threads could both pass it, and MPI would abort the second.
        static STARTED: AtomicBool = AtomicBool::new(false);
        if STARTED.swap(true, Relaxed) {
            return Err(already_started());
        }
        if super::may_exit() {
            let watchdog = Watchdog::start(seconds, Some(too_late), 1)?;
            let _call = watchdog.watch();
            return initialize(Threading::Funneled).map(Self::OnThisThread);
        }
        let ((report_start, started), (finalize, told_to_finalize)) = (channel(), channel());
        // The caller's thread makes all the calls in between. `Serialized` allows that.
        let start_and_end = move || match initialize(Threading::Serialized) {
            Err(error) => drop(report_start.send(Err(error))),
            Ok(universe) => {
                if report_start.send(Ok(())).is_ok() && told_to_finalize.recv().is_ok() {
                    drop(ManuallyDrop::into_inner(universe));
                }
            }
        };
        std::thread::Builder::new().name("mpi".into()).spawn(start_and_end).map_err(|_| Error::no_thread())?;
        receive_within(&started, seconds).map_err(|_| Error::new(ErrorKind::Host, too_late))??;
        Ok(Self::OnOwnThread { finalize, ended: started })
    }

    /// Ends MPI. This waits until every rank does the same. A library's caller waits at most `seconds`, because a rank
    /// may have died after the last job.
    pub fn finalize(self, seconds: usize) {
        match self {
            Self::OnThisThread(universe) => drop(ManuallyDrop::into_inner(universe)),
            Self::OnOwnThread { finalize, ended } => {
                let _ = finalize.send(());
                // The channel closes when the thread ends.
                let _ = receive_within(&ended, seconds);
            }
        }
    }
}
