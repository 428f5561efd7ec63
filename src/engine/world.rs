//! The ranks of a launch, and how one stage runs on them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::{Builder, ScopedJoinHandle};

use super::cancel::{CancelToken, Cancellation};
use super::leader::{Leader, Ranks};
use super::machine;
use super::network::{Hello, Network, Outbox, Report, StageEnd, WorkerEvent};
use super::operator::Operator;
use super::progress::{Observer, Progress};
use super::refusal::Refusal;
use super::setup::{Setup, StageSetup};
use super::worker::Worker;
use crate::base::{Error, Result};
use crate::store::input::Inputs;
use crate::store::output::{Durability, Manifest};
use crate::transport::{Launch, Rank, Transport, memory};

/// This process among the processes (*ranks*) of its launch. Make one, and run any number of jobs on it.
///
/// Every rank must run the same jobs in the same order. If a job fails, rank 0 gets the reason, and the others get
/// an error of the kind [`Elsewhere`](crate::ErrorKind::Elsewhere).
pub struct World {
    /// `None` only while the world is dropped.
    transport: Option<Box<dyn Transport>>,
    cancellation: Cancellation,
    observer: Observer,
    pub(super) durability: Durability,
    /// On rank 0, the ranks that stopped answering in an earlier stage.
    departed: BTreeSet<Rank>,
    all_alive: bool,
    has_failed: bool,
}

impl World {
    /// Joins the ranks that `mpirun` or `srun` started with this one. With no launcher, it is [`World::alone`].
    pub fn join() -> Result<Self> {
        Launch::detect().map_or_else(|| Ok(Self::alone()), |launch| launch.join().map(Self::over))
    }

    /// A world of one rank, which never starts MPI.
    pub fn alone() -> Self {
        Self::over(Box::new(memory::network(1).remove(0)))
    }

    /// One rank's world on any transport.
    #[doc(hidden)]
    pub fn over(transport: Box<dyn Transport>) -> Self {
        Self {
            transport: Some(transport),
            cancellation: Cancellation::default(),
            observer: Box::new(|_| {}),
            durability: Durability::default(),
            departed: BTreeSet::new(),
            all_alive: true,
            has_failed: false,
        }
    }

    fn transport(&self) -> &dyn Transport {
        self.transport.as_deref().expect("the world is open")
    }

    /// Whether this is rank 0, which gets each job's manifest and its error.
    pub fn is_leader(&self) -> bool {
        self.transport().rank() == Rank::LEADER
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.transport().size()
    }

    /// Lets `token` cancel the jobs from now on, in place of any earlier token. Cancelling on one rank stops all.
    pub fn cancel_with(&mut self, token: CancelToken) {
        self.cancellation.by_caller = token;
    }

    /// Installs signal handlers, so that Ctrl-C, SIGTERM and SIGHUP cancel the running job and all later ones. A
    /// second Ctrl-C or SIGTERM ends the process at once. The library installs none unless this is called.
    pub fn stop_on_signals(&self) -> Result<()> {
        self.cancellation.by_signal.cancel_on_signals()
    }

    /// Says whether the jobs from now on wait until their results are on the disk, as they do by default.
    pub fn set_durability(&mut self, durability: Durability) {
        self.durability = durability;
    }

    /// Has rank 0 call `observer` about 20 times a second while a job runs, on a thread of the library's. No work is
    /// handed out during a call, so it should return quickly.
    pub fn on_progress(&mut self, observer: impl FnMut(&Progress) + Send + 'static) {
        self.observer = Box::new(observer);
    }

    /// Ends a program that cannot go on between two jobs, so that the other ranks do not wait for this one. Returns
    /// the error to show: rank 0 gets the reason, whichever rank had it.
    pub fn give_up(&mut self, reason: Error) -> Error {
        if self.has_failed || self.size() == 1 {
            return reason;
        }
        self.take_part(Refusal(reason.clone()), Err(reason.clone()), &StageSetup::default()).err().unwrap_or(reason)
    }

    /// Runs a job of one stage. Rank 0 gets the manifest.
    pub(crate) fn run(&mut self, operator: impl Operator, setup: &Setup) -> Result<Option<Manifest>> {
        self.run_stage(operator, setup.into())
    }

    pub(super) fn run_stage(&mut self, operator: impl Operator, setup: StageSetup) -> Result<Option<Manifest>> {
        setup.destination.check(self.size())?;
        let setup = StageSetup { resources: setup.resources.checked()?, ..setup };
        let inputs = setup.inputs.as_ref().map(Inputs::checksum);
        let description = format!("{} {inputs:?} {:?} {:?}", operator.options(), setup.history, setup.destination);
        self.take_part(operator, Ok(description), &setup)
    }

    /// Runs this rank's threads for one stage. The ranks compare their `description`s of it.
    fn take_part(
        &mut self,
        operator: impl Operator,
        description: Result<String>,
        setup: &StageSetup,
    ) -> Result<Option<Manifest>> {
        let (operator, leads) = (Arc::new(operator), self.is_leader());
        let hello = Hello::new(self.transport().host(), machine::core_set(), description);
        let Self { transport, cancellation, observer, durability, departed, .. } = self;
        let transport = transport.as_deref_mut().expect("the world is open");
        let (network, outbox, inboxes) = Network::new(transport, setup.resources.patience);
        let worker = Worker::new(&operator, setup, hello.clone(), outbox.clone(), cancellation.clone());
        let ranks = Ranks::new(outbox.clone(), inboxes.leader, cancellation.clone(), departed.clone());
        let (leader, outbox) = (Leader::new(&*operator, setup, *durability, ranks), &outbox);
        let lead = move || {
            let _guard = CloseOnDrop(outbox);
            let manifest;
            (manifest, *departed) = leader.run(observer);
            StageEnd { outcome: manifest.map(Some), all_alive: departed.is_empty() }
        };
        let work = move || {
            let _guard = (!leads).then(|| CloseOnDrop(outbox));
            let StageEnd { outcome, all_alive } = worker.run(&inboxes.worker);
            StageEnd { outcome: outcome.map(|()| None), all_alive }
        };
        let StageEnd { outcome, all_alive } = std::thread::scope(|scope| {
            let Ok(leader) = leads.then(|| Builder::new().name("leader".into()).spawn_scoped(scope, lead)).transpose()
            else {
                return join(None);
            };
            let worker = Builder::new().name("worker".into()).spawn_scoped(scope, work).ok();
            if worker.is_none() {
                // The leader would wait for this rank's answers for ever.
                outbox.report(Report::Hello(hello));
                outbox.report(Report::Failed(None, Error::no_thread()));
                outbox.report(Report::Stopped(Box::default()));
                if !leads {
                    outbox.close();
                }
            }
            network.run();
            join(leader.or(worker))
        });
        (self.all_alive, self.has_failed) = (all_alive, outcome.is_err());
        outcome
    }
}

/// Waits for a thread, which the system may have refused to start.
fn join<T>(thread: Option<ScopedJoinHandle<'_, StageEnd<T>>>) -> StageEnd<T> {
    let wait =
        || Ok(thread.ok_or_else(Error::no_thread)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    Error::catching(wait).unwrap_or_else(|error| StageEnd { outcome: Err(error), all_alive: false })
}

/// Ends the network thread when the rank's main role (leader, or else worker) ends, even by a panic.
struct CloseOnDrop<'a>(&'a Outbox);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.tell_worker(WorkerEvent::Lost(Rank::LEADER));
        }
        self.0.close();
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if let Some(transport) = self.transport.take() {
            transport.close(self.all_alive && !std::thread::panicking(), i32::from(self.has_failed));
        }
    }
}
