//! The threads that compute on one rank, and the work that waits for them.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Resource, getrlimit};

use super::message::{Report, Work};
use super::{Context, Operator};
use crate::base::{Error, ErrorKind, Result, Totals, index, lock};
use crate::runs::{Partition, Run};
use crate::store::input::{Task, TaskId};
use crate::store::output::Written;

/// How many parts may wait for the disk before the threads wait too. Each keeps up to three files open.
fn most_unsynced_parts() -> usize {
    index(getrlimit(Resource::Nofile).current.map_or(32, |files| (files / 32).min(32)))
}

/// The time that all threads have spent on each thing, and the tasks that they have read.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub map: Duration,
    pub exchange: Duration,
    pub reduce: Duration,
    pub tasks: u64,
    /// The bytes of the runs that were last sealed, and of all that were merged.
    bytes_mapped: u64,
    bytes_reduced: u64,
}

struct State<S> {
    tasks: VecDeque<Task>,
    /// The open sources that no thread is reading, and how many are open in all.
    shared: Vec<(TaskId, S)>,
    open: usize,
    sealing: bool,
    skipping: bool,
    /// How many threads hold a mapper.
    mappers: usize,
    totals: Totals,
    fetched: VecDeque<(Partition, Vec<Run>)>,
    fetching: bool,
    idle: usize,
    running: usize,
    stopped: bool,
    effort: Effort,
}

enum Next<S> {
    Open(Task),
    Read(TaskId, S),
    Flush,
    Reduce(Partition, Vec<Run>),
}

pub struct Crew<S> {
    pub context: Context,
    state: Mutex<State<S>>,
    changed: Condvar,
}

/// One thread's turn at a source.
pub struct SourceGuard<'a, S> {
    task: TaskId,
    source: S,
    crew: &'a Crew<S>,
}

impl<'a, S> SourceGuard<'a, S> {
    /// The rank's context.
    pub fn context(&self) -> &'a Context {
        &self.crew.context
    }

    /// Lets any thread read on.
    pub fn share(self) {
        self.crew.update(|state| state.shared.push((self.task, self.source)));
    }

    /// Says that the source has ended, and returns it.
    pub fn finish(self) -> S {
        self.crew.context.post.report(Report::Mapped(self.task));
        self.crew.update(|state| {
            state.open -= 1;
            state.effort.tasks += 1;
        });
        self.source
    }
}

impl<S> Deref for SourceGuard<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.source
    }
}

impl<S> DerefMut for SourceGuard<'_, S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.source
    }
}

impl<S> Crew<S> {
    fn update(&self, change: impl FnOnce(&mut State<S>)) {
        let mut state = lock(&self.state);
        change(&mut state);
        if state.sealing && !state.stopped && state.tasks.is_empty() && state.open == 0 && state.mappers == 0 {
            state.sealing = false;
            let sizes = self.context.shelf().sizes();
            state.effort.bytes_mapped = sizes.iter().sum();
            self.context.post.report(Report::Sealed { sizes, totals: state.totals.clone() });
        }
        drop(state);
        self.changed.notify_all();
    }

    pub fn begin_pass(&self, number: usize, wanted: &[Partition]) {
        self.context.begin_pass(number, wanted);
        self.update(|state| (state.totals, state.skipping) = (Totals::default(), false));
    }

    pub fn skip(&self) {
        self.context.want(&[]);
        self.update(|state| state.skipping = true);
    }

    pub fn add_task(&self, task: Task) {
        self.update(|state| state.tasks.push_back(task));
    }

    pub fn seal(&self) {
        self.update(|state| state.sealing = true);
    }

    pub fn add_partition(&self, partition: Partition, runs: Vec<Run>) {
        self.update(|state| state.fetched.push_back((partition, runs)));
    }

    /// Says whether runs are on their way.
    pub fn set_fetching(&self, fetching: bool) {
        if lock(&self.state).fetching != fetching {
            self.update(|state| state.fetching = fetching);
        }
    }

    /// Whether any thread has something to do.
    pub fn is_working(&self) -> bool {
        let state = lock(&self.state);
        state.idle < state.running || self.context.syncing.load(Relaxed) > 0
    }

    /// If the crew has waited much for runs, the bytes of those that one thread merges in a second.
    /// Until it has merged any, that is taken to be as many as it made.
    pub fn appetite(&self) -> Option<f64> {
        let State { effort, .. } = *lock(&self.state);
        let rate = |bytes: u64, time: Duration| (bytes > 0).then(|| bytes as f64 / time.as_secs_f64());
        let rate = rate(effort.bytes_reduced, effort.reduce).or(rate(effort.bytes_mapped, effort.map));
        rate.filter(|_| effort.exchange >= effort.reduce / 6)
    }

    /// Stops the threads, and tells rank 0 of the first failure.
    pub fn fail(&self, work: Option<Work>, error: Error) {
        // Such an error only follows from another, which is still to be told.
        if error.kind() != ErrorKind::Elsewhere && !self.stop() {
            self.context.post.report(Report::Failed(work, error));
        }
    }

    /// Returns whether the crew had stopped already.
    pub fn stop(&self) -> bool {
        let mut before = false;
        self.update(|state| {
            before = std::mem::replace(&mut state.stopped, true);
            state.shared.clear();
            state.fetched.clear();
        });
        self.context.stop.set();
        lock(&self.context.to_sync).take();
        self.context.drop_runs();
        before
    }

    pub fn is_stopped(&self) -> bool {
        lock(&self.state).stopped
    }

    /// Waits a little for the threads to end. One that is blocked on a pipe is left behind.
    pub fn join(&self) -> Effort {
        let waited =
            self.changed.wait_timeout_while(lock(&self.state), Duration::from_millis(500), |state| state.running > 0);
        waited.unwrap_or_else(PoisonError::into_inner).0.effort
    }

    /// Waits for work. A thread stays with the source that it read `last`, and helps with another
    /// thread's only if it has no task to open.
    fn next(&self, last: Option<TaskId>, has_mapper: bool) -> Option<Next<S>> {
        let mut state = lock(&self.state);
        while !state.stopped {
            let own = state.shared.iter().position(|(task, _)| Some(*task) == last);
            let may_open = state.open < self.context.budget().threads && !state.tasks.is_empty();
            if let Some(place) = own.or((!may_open && !state.shared.is_empty()).then_some(0)) {
                let (task, source) = state.shared.remove(place);
                state.mappers += usize::from(!has_mapper);
                return Some(Next::Read(task, source));
            }
            if may_open {
                state.open += 1;
                state.mappers += usize::from(!has_mapper);
                return state.tasks.pop_front().map(Next::Open);
            }
            if has_mapper && state.sealing && state.open == 0 {
                return Some(Next::Flush);
            }
            if let Some((partition, runs)) = state.fetched.pop_front() {
                return Some(Next::Reduce(partition, runs));
            }
            let (since, fetching) = (Instant::now(), state.fetching);
            state.idle += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.idle -= 1;
            state.effort.exchange += since.elapsed() * u32::from(fetching);
        }
        None
    }
}

impl<S: Send + 'static> Crew<S> {
    pub fn start<J: Operator<Source = S>>(job: &Arc<J>, context: Context) -> Result<Arc<Self>> {
        let threads = context.budget().threads;
        let state = State {
            tasks: VecDeque::new(),
            shared: Vec::new(),
            open: 0,
            sealing: false,
            skipping: false,
            mappers: 0,
            totals: Totals::default(),
            fetched: VecDeque::new(),
            fetching: false,
            idle: 0,
            running: threads,
            stopped: false,
            effort: Effort::default(),
        };
        let crew = Arc::new(Self { context, state: Mutex::new(state), changed: Condvar::new() });
        let start_thread = |name: &str, body: Box<dyn FnOnce() + Send>| {
            std::thread::Builder::new().name(name.into()).spawn(body).map(drop).map_err(|_| {
                crew.stop();
                Error::no_thread()
            })
        };
        for _ in 0..threads {
            let (job, own) = (Arc::clone(job), Arc::clone(&crew));
            start_thread("crew", Box::new(move || own.work(&*job)))?;
        }
        let ((to_sync, finished), own) = (sync_channel(most_unsynced_parts()), Arc::clone(&crew));
        *lock(&crew.context.to_sync) = Some(to_sync);
        start_thread("sync", Box::new(move || own.sync_parts(finished)))?;
        Ok(crew)
    }

    /// Syncs each finished part, and then reports it. The other threads go on computing meanwhile.
    fn sync_parts(&self, finished: Receiver<Written>) {
        let context = &self.context;
        for written in finished {
            if let Err(error) =
                Error::catching(|| context.stop.check().and_then(|()| context.target().close(&written.part)))
            {
                return self.fail(Some(Work::Partition(written.partition)), error);
            }
            context.syncing.fetch_sub(1, Relaxed);
            context.parts.fetch_add(1, Relaxed);
            context.post.report(Report::Written(Box::new(written)));
        }
    }

    fn work<J: Operator<Source = S>>(&self, job: &J) {
        let (mut mapper, mut last) = (None, None);
        while let Some(next) = self.next(last, mapper.is_some()) {
            let work = match &next {
                Next::Open(Task { id, .. }) | Next::Read(id, _) => Some(Work::Task(*last.insert(*id))),
                Next::Flush => None,
                Next::Reduce(partition, _) => Some(Work::Partition(*partition)),
            };
            let bytes = if let Next::Reduce(_, runs) = &next { runs.iter().map(Run::size).sum() } else { 0 };
            let started = Instant::now();
            let outcome = Error::catching(|| self.perform(job, &mut mapper, next));
            match work {
                Some(Work::Partition(_)) => {
                    let effort = &mut lock(&self.state).effort;
                    effort.reduce += started.elapsed();
                    effort.bytes_reduced += bytes;
                }
                _ => lock(&self.state).effort.map += started.elapsed(),
            }
            if let Err(error) = outcome {
                self.fail(work, error);
                break;
            }
        }
        // The end of the job need not wait for a mapper's memory to be freed.
        self.update(|state| state.running -= 1);
    }

    fn perform<J: Operator<Source = S>>(&self, job: &J, mapper: &mut Option<J::Mapper>, next: Next<S>) -> Result<()> {
        let context = &self.context;
        let (task, source) = match next {
            Next::Open(task) => (task.id, job.open(task, context)?),
            Next::Read(task, source) => (task, source),
            Next::Flush => {
                let totals = job.flush(mapper.take().expect("only a mapper is flushed"), context)?;
                self.update(|state| {
                    state.totals.absorb(&totals);
                    state.mappers -= 1;
                });
                return Ok(());
            }
            Next::Reduce(partition, mut runs) => {
                runs.iter_mut().for_each(|run| run.count_reads_in(&context.merged));
                context.commit(job.reduce(partition, runs, context)?);
                return Ok(());
            }
        };
        let (mapper, lease) =
            (mapper.get_or_insert_with(|| job.mapper(context)), SourceGuard { task, source, crew: self });
        if lock(&self.state).skipping {
            lease.finish();
            return Ok(());
        }
        job.map(mapper, lease, context)
    }
}
