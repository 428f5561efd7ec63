//! The work that waits for the threads of one rank, and which thread gets what.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::context::Context;
use super::network::{Report, Work};
use crate::base::{Error, ErrorKind, Totals, lock};
use crate::runs::{Partition, Run};
use crate::store::input::{Task, TaskId};

/// What all threads of the rank have done.
#[derive(Clone, Copy, Default)]
pub struct ThreadStats {
    pub map_time: Duration,
    /// The time spent waiting while runs were being fetched.
    pub exchange_time: Duration,
    pub reduce_time: Duration,
    pub tasks: u64,
    /// The bytes of the runs that were last sealed, and of all that were merged.
    pub bytes_mapped: u64,
    pub bytes_reduced: u64,
}

struct RankWork<S> {
    tasks: VecDeque<Task>,
    /// The open sources that no thread is reading, and how many are open in all.
    idle_sources: Vec<(TaskId, S)>,
    open_sources: usize,
    is_sealing: bool,
    is_aborting_pass: bool,
    /// How many threads hold a mapper, and so may hold records that are in no segment yet.
    mappers: usize,
    totals: Totals,
    fetched: VecDeque<(Partition, Vec<Run>)>,
    is_fetching: bool,
    idle_threads: usize,
    running_threads: usize,
    is_stopped: bool,
    stats: ThreadStats,
}

/// What a thread is to do next.
pub enum Assignment<S> {
    Open(Task),
    Read(TaskId, S),
    Flush,
    Reduce(Partition, Vec<Run>),
}

/// Hands work to the threads of a rank. `S` is the operator's type of source.
pub struct Scheduler<S> {
    pub context: Context,
    state: Mutex<RankWork<S>>,
    changed: Condvar,
}

impl<S> Scheduler<S> {
    pub fn new(context: Context) -> Self {
        let state = RankWork {
            tasks: VecDeque::new(),
            idle_sources: Vec::new(),
            open_sources: 0,
            is_sealing: false,
            is_aborting_pass: false,
            mappers: 0,
            totals: Totals::default(),
            fetched: VecDeque::new(),
            is_fetching: false,
            idle_threads: 0,
            running_threads: context.budget().threads,
            is_stopped: false,
            stats: ThreadStats::default(),
        };
        Self { context, state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Changes the state, and wakes the threads. If that completes a seal, rank 0 is told.
    fn update(&self, change: impl FnOnce(&mut RankWork<S>)) {
        let mut state = lock(&self.state);
        change(&mut state);
        let is_drained = state.tasks.is_empty() && state.open_sources == 0 && state.mappers == 0;
        if state.is_sealing && is_drained && !state.is_stopped {
            state.is_sealing = false;
            let sizes = self.context.segments().sizes();
            state.stats.bytes_mapped = sizes.iter().sum();
            self.context.outbox.report(Report::Sealed { sizes, totals: state.totals.clone() });
        }
        drop(state);
        self.changed.notify_all();
    }

    pub fn begin_pass(&self, number: usize, wanted: &[Partition]) {
        self.context.begin_pass(number, wanted);
        self.update(|state| (state.totals, state.is_aborting_pass) = (Totals::default(), false));
    }

    pub fn abort_pass(&self) {
        self.context.set_wanted(&[]);
        self.update(|state| state.is_aborting_pass = true);
    }

    pub fn is_aborting_pass(&self) -> bool {
        lock(&self.state).is_aborting_pass
    }

    pub fn add_task(&self, task: Task) {
        self.update(|state| state.tasks.push_back(task));
    }

    pub fn seal(&self) {
        self.update(|state| state.is_sealing = true);
    }

    pub fn add_partition(&self, partition: Partition, runs: Vec<Run>) {
        self.update(|state| state.fetched.push_back((partition, runs)));
    }

    /// Says whether runs are on their way, so that idle time counts as waiting for the exchange.
    pub fn set_fetching(&self, is_fetching: bool) {
        if lock(&self.state).is_fetching != is_fetching {
            self.update(|state| state.is_fetching = is_fetching);
        }
    }

    /// Whether any thread has something to do.
    pub fn is_working(&self) -> bool {
        let state = lock(&self.state);
        state.idle_threads < state.running_threads || self.context.sync_queue.is_busy()
    }

    pub fn stats(&self) -> ThreadStats {
        lock(&self.state).stats
    }

    pub fn update_stats(&self, change: impl FnOnce(&mut ThreadStats)) {
        change(&mut lock(&self.state).stats);
    }

    /// Waits for work, and returns `None` when the stage has stopped. A thread stays with the source that it read
    /// `last`. It helps with another thread's source only if there is no task to open.
    pub fn next(&self, last: Option<TaskId>, has_mapper: bool) -> Option<Assignment<S>> {
        let mut state = lock(&self.state);
        while !state.is_stopped {
            let own = state.idle_sources.iter().position(|(task, _)| Some(*task) == last);
            let may_open = state.open_sources < self.context.budget().threads && !state.tasks.is_empty();
            if let Some(position) = own.or((!may_open && !state.idle_sources.is_empty()).then_some(0)) {
                let (task, source) = state.idle_sources.remove(position);
                state.mappers += usize::from(!has_mapper);
                return Some(Assignment::Read(task, source));
            }
            if may_open {
                state.open_sources += 1;
                state.mappers += usize::from(!has_mapper);
                return state.tasks.pop_front().map(Assignment::Open);
            }
            if has_mapper && state.is_sealing && state.open_sources == 0 {
                return Some(Assignment::Flush);
            }
            if let Some((partition, runs)) = state.fetched.pop_front() {
                return Some(Assignment::Reduce(partition, runs));
            }
            let (since, was_fetching) = (Instant::now(), state.is_fetching);
            state.idle_threads += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.idle_threads -= 1;
            state.stats.exchange_time += since.elapsed() * u32::from(was_fetching);
        }
        None
    }

    /// Gives a thread the only access to a source.
    pub fn guard(&self, task: TaskId, source: S) -> SourceGuard<'_, S> {
        SourceGuard { task, source, scheduler: self }
    }

    /// Notes that a thread has flushed its mapper, which had these counters.
    pub fn note_flushed(&self, totals: &Totals) {
        self.update(|state| {
            state.totals.absorb(totals);
            state.mappers -= 1;
        });
    }

    pub fn note_thread_ended(&self) {
        self.update(|state| state.running_threads -= 1);
    }

    /// Stops the threads, and tells rank 0 of the first failure.
    pub fn fail(&self, work: Option<Work>, error: Error) {
        // An error of this kind only follows from another one, which its own thread will report.
        if error.kind() != ErrorKind::Elsewhere && !self.stop() {
            self.context.outbox.report(Report::Failed(work, error));
        }
    }

    /// Stops the threads, and drops all runs. Returns whether that had been done already.
    pub fn stop(&self) -> bool {
        let mut was_stopped = false;
        self.update(|state| {
            was_stopped = std::mem::replace(&mut state.is_stopped, true);
            state.idle_sources.clear();
            state.fetched.clear();
        });
        self.context.stop.set();
        self.context.sync_queue.close();
        self.context.drop_segments();
        was_stopped
    }

    pub fn is_stopped(&self) -> bool {
        lock(&self.state).is_stopped
    }

    /// Waits a short time for the threads to end. One that is blocked on a pipe is left behind.
    pub fn wait_for_threads(&self) {
        let limit = Duration::from_millis(500);
        drop(self.changed.wait_timeout_while(lock(&self.state), limit, |state| state.running_threads > 0));
    }
}

/// One thread's exclusive access to a source. The thread must end it with [`share`](Self::share) or
/// [`finish`](Self::finish), unless it fails.
pub struct SourceGuard<'a, S> {
    task: TaskId,
    source: S,
    scheduler: &'a Scheduler<S>,
}

impl<'a, S> SourceGuard<'a, S> {
    /// The rank's context.
    pub fn context(&self) -> &'a Context {
        &self.scheduler.context
    }

    /// Lets any thread read on.
    pub fn share(self) {
        self.scheduler.update(|state| state.idle_sources.push((self.task, self.source)));
    }

    /// Says that the source has ended, and returns it.
    pub fn finish(self) -> S {
        self.scheduler.context.outbox.report(Report::Mapped(self.task));
        self.scheduler.update(|state| {
            state.open_sources -= 1;
            state.stats.tasks += 1;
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
