//! Decides who does what in a stage. It does no I/O and reads no clock: reports go in, and actions come out.
//!
//! The invariant is that the runs which a reducer merges cover each task exactly once. It holds because:
//!
//! - A task's records are only on the rank that read it, and a rank is excluded as a whole. All its tasks then go
//!   back into the queue, and all its later reports are ignored.
//! - Partitions go out only when the queue is empty and every rank has *sealed* its map output: it has put all its
//!   records in segments, and reported their sizes.
//! - Tasks go out only when no partition is being reduced, so no map output changes while it is being fetched.
//! - A pass begins only when every rank has sealed, so no task of the pass before is still being read.
//!
//! For example, rank 2 dies while rank 1 fetches partition 7 from it. Rank 1 aborts that fetch. When all other
//! partitions that are out have been written or aborted, rank 2's tasks go to the other ranks. Those seal again, and
//! partition 7 goes out anew. Parts that were written before the death are kept, because each covered every task.

use std::collections::{BTreeMap, BTreeSet};

use super::queue::{Load, Queue};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::engine::network::{Command, Report, Work};
use crate::runs::Partition;
use crate::store::input::TaskId;
use crate::store::output::Written;
use crate::transport::Rank;

#[derive(Debug)]
pub enum Action {
    Send(Rank, Command),
    Assign(Rank, TaskId),
    /// Take this part into the result.
    Accept(Rank, Box<Written>),
    /// The rank takes no further part in the stage, for this reason.
    Exclude(Rank, Error),
}

pub struct WorkerInfo {
    pub rank: Rank,
    pub host: String,
    pub threads: usize,
}

enum MapOutput {
    Open,
    Sealing,
    Sealed { sizes: Vec<u64>, totals: Totals },
}

struct WorkerState {
    host: String,
    threads: usize,
    reading: BTreeSet<TaskId>,
    /// The tasks that it has read, and whose records it holds.
    mapped: Vec<TaskId>,
    /// The weight of all its tasks in this pass, until it first seals.
    weight_before_seal: Option<u64>,
    output: MapOutput,
    reducing: BTreeSet<Partition>,
    /// The parts that it has written and is syncing. They take none of its threads, and are lost with it.
    syncing: BTreeSet<Partition>,
    has_missed_a_source: bool,
}

impl WorkerState {
    fn new(host: String, threads: usize) -> Self {
        Self {
            host,
            threads,
            reading: BTreeSet::new(),
            mapped: Vec::new(),
            weight_before_seal: None,
            output: MapOutput::Open,
            reducing: BTreeSet::new(),
            syncing: BTreeSet::new(),
            has_missed_a_source: false,
        }
    }

    fn seal(&mut self, rank: Rank) -> Action {
        (self.output, self.weight_before_seal) = (MapOutput::Sealing, None);
        Action::Send(rank, Command::Seal)
    }

    fn load(&self, queue: &Queue) -> Load {
        let weight = self.reading.iter().map(|&task| queue.weight(task)).sum();
        Load { tasks: self.reading.len(), weight, threads: self.threads }
    }
}

pub struct Coordinator {
    workers: BTreeMap<Rank, WorkerState>,
    queue: Queue,
    /// Whether records are exchanged. If not, each task writes the part with its own number.
    has_exchange: bool,
    /// The partitions that have no part yet, and those of them that this pass is for.
    missing: BTreeSet<Partition>,
    wanted: BTreeSet<Partition>,
    /// The wanted partitions that no rank has, with the next to go out last. `None` if it must be worked out again.
    unassigned: Option<Vec<Partition>>,
    pass: usize,
    /// The most partitions of one pass.
    pass_size: usize,
    /// The bytes of the runs that this pass has to merge, once they have all been made.
    run_bytes: Option<u64>,
    totals: Option<Totals>,
    /// The hosts on which each piece of work has failed.
    failures: BTreeMap<Option<Work>, Vec<String>>,
    actions: Vec<Action>,
}

impl Coordinator {
    /// Starts a stage that is to write the `missing` parts.
    pub fn new(workers: Vec<WorkerInfo>, queue: Queue, has_exchange: bool, missing: BTreeSet<Partition>) -> Self {
        let mut coordinator = Self {
            workers: workers.into_iter().map(|info| (info.rank, WorkerState::new(info.host, info.threads))).collect(),
            queue,
            has_exchange,
            missing,
            wanted: BTreeSet::new(),
            unassigned: None,
            pass: 0,
            pass_size: usize::MAX,
            run_bytes: None,
            totals: (!has_exchange).then(Totals::default),
            failures: BTreeMap::new(),
            actions: Vec::new(),
        };
        coordinator.begin_pass();
        coordinator
    }

    /// What is to be done now.
    pub fn actions(&mut self) -> Vec<Action> {
        self.advance();
        std::mem::take(&mut self.actions)
    }

    /// The counters of the map phase, once all parts are written.
    pub fn outcome(&self) -> Option<&Totals> {
        self.totals.as_ref().filter(|_| self.missing.is_empty())
    }

    pub fn pass(&self) -> usize {
        self.pass
    }

    pub fn run_bytes(&self) -> Option<u64> {
        self.run_bytes
    }

    /// How many parts this pass still has to write.
    pub fn left_in_pass(&self) -> usize {
        self.wanted.len()
    }

    /// How many parts all passes still have to write.
    pub fn left_in_stage(&self) -> usize {
        self.missing.len()
    }

    /// Whether the rank takes part in the stage.
    pub fn has(&self, rank: Rank) -> bool {
        self.workers.contains_key(&rank)
    }

    /// How many ranks can be reading at once.
    pub fn readers(&self) -> usize {
        self.workers.len().min(self.queue.all().len())
    }

    /// Takes in a worker's report. An error ends the stage.
    pub fn report(&mut self, rank: Rank, report: Report) -> Result<()> {
        let source_takes_part = matches!(report, Report::Unreachable(source) if self.has(source));
        let Some(worker) = self.workers.get_mut(&rank) else { return Ok(()) };
        match report {
            Report::Mapped(task) if self.has_exchange => {
                worker.reading.remove(&task);
                worker.mapped.push(task);
            }
            Report::Sealed { sizes, totals } => worker.output = MapOutput::Sealed { sizes, totals },
            Report::Syncing(partition) => {
                worker.reducing.remove(&partition);
                if !self.has_exchange {
                    worker.reading.remove(&TaskId(partition.0));
                }
                worker.syncing.insert(partition);
            }
            Report::Written(written) => {
                worker.syncing.remove(&written.partition);
                self.wanted.remove(&written.partition);
                self.missing.remove(&written.partition);
                self.actions.push(Action::Accept(rank, written));
            }
            Report::FetchAborted(partition) => {
                worker.reducing.remove(&partition);
                self.unassigned = None;
            }
            Report::Unreachable(source) if source_takes_part => {
                // Rank 0 still hears from both, so it must choose. It excludes the source, unless that is rank 0,
                // or the reducer has missed a source before and so is the likelier cause.
                let is_again = std::mem::replace(&mut worker.has_missed_a_source, true);
                let lost = if source == Rank::LEADER || (is_again && rank != Rank::LEADER) { rank } else { source };
                return self.exclude(lost, Error::new(ErrorKind::Interrupted, format!("{rank} cannot reach {source}")));
            }
            Report::Failed(work, error) => return self.note_failure(rank, work, error),
            _ => {}
        }
        Ok(())
    }

    /// A host's own trouble, such as a full disk, excludes its rank. But if the same work fails on two hosts, or no
    /// other host is left, trying again is of no use.
    fn note_failure(&mut self, rank: Rank, work: Option<Work>, error: Error) -> Result<()> {
        let hosts = self.failures.entry(work).or_default();
        hosts.push(self.workers[&rank].host.clone());
        let on_two_hosts = work.is_some() && hosts.iter().any(|host| *host != hosts[0]);
        let no_other_host = hosts.len() > 1 && self.workers.values().all(|worker| hosts.contains(&worker.host));
        if error.kind() != ErrorKind::Host || on_two_hosts || no_other_host {
            return Err(error);
        }
        self.exclude(rank, error)
    }

    /// Excludes a rank, and hands all its work to the others. Fails with `reason` if they cannot do it.
    pub fn exclude(&mut self, rank: Rank, reason: Error) -> Result<()> {
        let Some(worker) = self.workers.remove(&rank) else { return Ok(()) };
        if self.workers.is_empty() || (rank == Rank::LEADER && self.queue.has_streams()) {
            return Err(reason);
        }
        // The tasks that it was reading are put back last, and so go out first. If one of them fails on every host,
        // the stage then fails early.
        let unsynced = worker.syncing.into_iter().filter(|_| !self.has_exchange).map(|partition| TaskId(partition.0));
        unsynced.chain(worker.mapped).chain(worker.reading).for_each(|task| self.queue.put_back(task));
        self.unassigned = None;
        self.actions.push(Action::Exclude(rank, reason));
        self.send_to_all(&Command::Disconnect(rank));
        Ok(())
    }

    /// Aborts the map phase, and starts again with passes of at most `size` partitions. Returns whether that can be
    /// done: a stream cannot be read twice.
    pub fn restart_in_passes(&mut self, size: usize) -> bool {
        if size == 0 || self.queue.has_streams() {
            return false;
        }
        self.pass_size = size;
        self.wanted.clear();
        self.queue.refill(std::iter::empty());
        self.send_to_all(&Command::AbortPass);
        true
    }

    fn send_to_all(&mut self, command: &Command) {
        self.actions.extend(self.workers.keys().map(|&rank| Action::Send(rank, command.clone())));
    }

    fn begin_pass(&mut self) {
        self.pass += 1;
        // The passes that are left get equal numbers of partitions.
        let passes = self.missing.len().div_ceil(self.pass_size).max(1);
        self.wanted = self.missing.iter().copied().take(self.missing.len().div_ceil(passes)).collect();
        (self.unassigned, self.run_bytes) = (None, None);
        let is_needed = |task: &TaskId| self.has_exchange || self.missing.contains(&Partition(task.0));
        self.queue.refill(self.queue.all().filter(is_needed));
        for worker in self.workers.values_mut() {
            worker.mapped.clear();
            worker.weight_before_seal = self.has_exchange.then_some(0);
            worker.output = MapOutput::Open;
        }
        self.send_to_all(&Command::BeginPass { number: self.pass, wanted: self.wanted.iter().copied().collect() });
    }

    fn advance(&mut self) {
        if self.outcome().is_some() {
            return;
        }
        if self.workers.values().all(|worker| worker.reducing.is_empty()) {
            if self.wanted.is_empty() && self.run_bytes.is_some() {
                // If a rank was lost while the last parts were syncing, its tasks have gone out again for nothing.
                self.queue.refill(std::iter::empty());
                if self.is_all_sealed() {
                    self.begin_pass();
                }
            }
            self.assign_tasks();
        }
        if self.has_exchange && self.queue.is_empty() {
            for (&rank, worker) in
                self.workers.iter_mut().filter(|(_, worker)| matches!(worker.output, MapOutput::Open))
            {
                self.actions.push(worker.seal(rank));
            }
            if self.is_all_sealed() {
                self.assign_partitions();
                // An aborted pass has no partitions, so the next begins at once.
                if self.wanted.is_empty() {
                    self.advance();
                }
            }
        }
    }

    /// Hands out tasks in rounds of one for each rank, so that a few large ones go to different ranks.
    fn assign_tasks(&mut self) {
        let assigned: u64 = self.workers.values().map(|worker| worker.load(&self.queue).weight).sum();
        let fair_weight = (self.queue.waiting_weight() + assigned).div_ceil(self.workers.len() as u64);
        let threads: usize = self.workers.values().map(|worker| worker.threads).sum();
        let mut any_assigned = true;
        while std::mem::take(&mut any_assigned) && !self.queue.is_empty() {
            for (&rank, worker) in &mut self.workers {
                if matches!(worker.output, MapOutput::Sealing) {
                    continue;
                }
                // Reading a task into a batch is far quicker than sorting the batch. So a rank that asks for tasks
                // sooner is not faster, and could take a whole batch too much. Before it gets more than its share
                // of the input, it must seal: that proves that it has finished the share.
                let share = self.queue.total_weight().div_ceil(threads as u64) * worker.threads as u64;
                let next = self.queue.next_weight();
                if worker.weight_before_seal.is_some_and(|weight| weight > 0 && weight + next / 2 > share) {
                    self.actions.push(worker.seal(rank));
                } else if let Some(task) = self.queue.take(rank, &worker.load(&self.queue), fair_weight) {
                    worker.reading.insert(task);
                    worker.weight_before_seal =
                        worker.weight_before_seal.map(|weight| weight + self.queue.weight(task));
                    worker.output = MapOutput::Open;
                    self.actions.push(Action::Assign(rank, task));
                    any_assigned = true;
                }
            }
        }
    }

    fn is_all_sealed(&self) -> bool {
        self.workers.values().all(|worker| matches!(worker.output, MapOutput::Sealed { .. }))
    }

    fn sealed(&self) -> impl Iterator<Item = (Rank, &[u64], &Totals)> {
        self.workers.iter().filter_map(|(&rank, worker)| match &worker.output {
            MapOutput::Sealed { sizes, totals } => Some((rank, &sizes[..], totals)),
            _ => None,
        })
    }

    fn size(&self, partition: Partition) -> u64 {
        self.sealed().map(|(_, sizes, _)| sizes[partition.0]).sum()
    }

    /// The wanted partitions that no rank has. Those that have failed go out first, and then the largest.
    fn find_unassigned(&self) -> Vec<Partition> {
        let is_out = |partition: &Partition| {
            self.workers
                .values()
                .any(|worker| worker.reducing.contains(partition) || worker.syncing.contains(partition))
        };
        let mut left = Vec::from_iter(self.wanted.iter().copied().filter(|partition| !is_out(partition)));
        let has_failed = |partition| self.failures.contains_key(&Some(Work::Partition(partition)));
        left.sort_by_cached_key(|&partition| (has_failed(partition), self.size(partition)));
        left
    }

    fn assign_partitions(&mut self) {
        if self.run_bytes.is_none() {
            let mut totals = Totals::default();
            self.sealed().for_each(|(_, _, own)| totals.absorb(own));
            self.totals = Some(totals);
            self.run_bytes = Some(self.wanted.iter().map(|&partition| self.size(partition)).sum());
        }
        let mut unassigned = self.unassigned.take().unwrap_or_else(|| self.find_unassigned());
        // A rank fetches one partition ahead. But not near the end, when another rank may be free sooner.
        let ahead = |left: usize, workers: usize| usize::from(left > workers / 2);
        while let Some((&rank, _)) = (self.workers.iter())
            .filter(|(_, worker)| worker.reducing.len() < worker.threads + ahead(unassigned.len(), self.workers.len()))
            .min_by_key(|(_, worker)| worker.reducing.len())
            && let Some(partition) = unassigned.pop()
        {
            let sizes = self.sealed().map(|(source, sizes, _)| (source, sizes[partition.0]));
            let sources = sizes.filter(|&(_, size)| size > 0).collect();
            self.actions.push(Action::Send(rank, Command::Reduce { partition, sources }));
            self.workers.get_mut(&rank).expect("it takes part").reducing.insert(partition);
        }
        self.unassigned = Some(unassigned);
    }
}
