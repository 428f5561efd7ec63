//! The ranks of a launch, and the running of a job on them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::leader::Leader;
use super::link::{Link, Post};
use super::message::{Hello, VERSION};
use super::signals::Interrupt;
use super::worker::Worker;
use super::{Context, Destination, Operator, Plan, Progress, Setup, SourceGuard, machine};
use crate::base::{Error, Result, refuse_url};
use crate::runs::MAX_PARTITIONS;
use crate::store::input::{InputFile, Task};
use crate::store::output::{Durability, Manifest};
use crate::transport::{Launch, Rank, Transport, memory};

pub type Observer = Box<dyn FnMut(&Progress) + Send>;

/// How a job ended for one rank, and whether all ranks still answer.
pub struct Ending<T> {
    pub outcome: Result<T>,
    pub alive: bool,
}

/// This process among the ranks of its launch. Make one, and run any number of jobs on it.
pub struct World {
    /// `None` only while the world is dropped.
    transport: Option<Box<dyn Transport>>,
    interrupt: Interrupt,
    observer: Observer,
    durability: Durability,
    /// On rank 0, the ranks that stopped answering in an earlier job.
    silent: BTreeSet<Rank>,
    alive: bool,
    failed: bool,
}

impl World {
    /// Joins the ranks that `mpirun` or `srun` started with this one. With no launcher, it is
    /// [`World::alone`].
    pub fn join() -> Result<Self> {
        Launch::detect().map_or_else(|| Ok(Self::alone()), |launch| launch.join().map(Self::over))
    }

    /// A world of one rank, which never starts MPI.
    pub fn alone() -> Self {
        Self::over(Box::new(memory::network(1).remove(0)))
    }

    /// One rank's world on any transport.
    pub fn over(transport: Box<dyn Transport>) -> Self {
        Self {
            transport: Some(transport),
            interrupt: Interrupt::default(),
            observer: Box::new(|_| {}),
            durability: Durability::default(),
            silent: BTreeSet::new(),
            alive: true,
            failed: false,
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

    /// Makes Ctrl-C, SIGTERM and SIGHUP stop a job tidily. A second Ctrl-C or SIGTERM ends the process at once.
    pub fn stop_on_signals(&self) -> Result<()> {
        self.interrupt.follow_signals()
    }

    /// Says whether the jobs from now on wait until their results are on the disk, as they do by default.
    pub fn set_durability(&mut self, durability: Durability) {
        self.durability = durability;
    }

    /// Has rank 0 call `observer` many times a second while a job runs.
    pub fn on_progress(&mut self, observer: impl FnMut(&Progress) + Send + 'static) {
        self.observer = Box::new(observer);
    }

    /// Runs a job. Every rank must call this with the same job and setup, and it returns when the
    /// result is complete. Rank 0 gets the manifest. If the job fails, rank 0 gets the reason and
    /// the others an error of the kind [`ErrorKind::Elsewhere`](crate::ErrorKind::Elsewhere).
    pub fn run<J: Operator>(&mut self, job: J, setup: &Setup) -> Result<Option<Manifest>> {
        match setup.destination {
            Destination::Stdout if self.size() > 1 => {
                return Err(Error::usage("several ranks cannot print one stream. Name a result folder with -o DIR"));
            }
            Destination::Folder { parts: Some(parts), .. } if !(1..=MAX_PARTITIONS).contains(&parts) => {
                return Err(Error::usage(format!("--parts takes a number from 1 to {MAX_PARTITIONS}")));
            }
            _ => {}
        }
        setup.destination.path().into_iter().chain(&setup.resources.tmp).try_for_each(|path| refuse_url(path))?;
        let options = Ok(format!("{} {:?} {:?}", job.options(), setup.inputs.checksum(), setup.destination));
        self.take_part(job, options, setup)
    }

    /// Gives up between jobs, so that the other ranks do not wait for this one. Returns the error to
    /// show: rank 0 has the reason, whichever rank gave it.
    pub fn give_up(&mut self, reason: Error) -> Error {
        if self.failed || self.size() == 1 {
            return reason;
        }
        self.take_part(NoJob(reason.clone()), Err(reason.to_string()), &Setup::default()).err().unwrap_or(reason)
    }

    fn take_part<J: Operator>(
        &mut self,
        job: J,
        options: Result<String, String>,
        setup: &Setup,
    ) -> Result<Option<Manifest>> {
        let job = Arc::new(job);
        let hello =
            Hello { version: VERSION.to_owned(), host: self.transport().host(), cores: machine::core_set(), options };
        let Self { transport, interrupt, observer, silent, durability, .. } = self;
        let (link, post, news, mail) =
            Link::new(transport.as_deref_mut().expect("the world is open"), setup.resources.patience);
        let worker = Worker::new(Arc::clone(&job), setup.clone(), hello, post.clone(), interrupt.clone());
        let (job, interrupt, post) = (&*job, interrupt.clone(), &post);
        let ending = std::thread::scope(|scope| {
            let leads = post.rank == Rank::LEADER;
            let leader = leads.then(|| {
                scope.spawn(move || {
                    let _closer = Closer(post);
                    Leader::new(job, setup, post.clone(), news, interrupt, *durability).run(silent, observer)
                })
            });
            let worker = scope.spawn(move || {
                let _closer = (!leads).then(|| Closer(post));
                worker.run(&mail)
            });
            // Unwinding would wait for threads that wait for the link.
            if let Err(error) = Error::catching(|| {
                link.run();
                Ok(())
            }) {
                eprintln!("error: {error}");
                std::process::abort();
            }
            match leader {
                Some(leader) => {
                    leader.join().map(|Ending { outcome, alive }| Ending { outcome: outcome.map(Some), alive })
                }
                None => {
                    worker.join().map(|Ending { outcome, alive }| Ending { outcome: outcome.map(|()| None), alive })
                }
            }
        });
        let Ending { outcome, alive } = ending.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        (self.alive, self.failed) = (alive, outcome.is_err());
        outcome
    }
}

/// What a rank runs in place of a job that it cannot take part in. No work is ever handed out.
struct NoJob(Error);

impl Operator for NoJob {
    type Source = ();
    type Mapper = ();

    fn options(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    fn plan(&self, _files: Vec<InputFile>, _parts: Option<usize>) -> Result<Plan> {
        Err(self.0.clone())
    }

    fn open(&self, _task: Task, _context: &Context) -> Result<()> {
        Err(self.0.clone())
    }

    fn mapper(&self, _context: &Context) {}

    fn map(&self, (): &mut (), _source: SourceGuard<'_, ()>, _context: &Context) -> Result<()> {
        Err(self.0.clone())
    }
}

/// Ends the link when a thread ends, however it does.
struct Closer<'a>(&'a Post);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.tell_worker(super::link::Mail::Silent(Rank::LEADER));
        }
        self.0.close();
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if let Some(transport) = self.transport.take() {
            transport.close(self.alive && !std::thread::panicking(), i32::from(self.failed));
        }
    }
}
