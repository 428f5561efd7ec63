//! Decides who does what. It does no I/O: events go in, and commands come out.
//!
//! The invariant is that what a reducer merges covers each task exactly once. It holds because:
//!
//! - A task's records lie only on the shelf of the rank that read it, and a rank is given up as a
//!   whole. All its tasks then go back into the queue, and nothing that it says counts any more.
//! - Partitions go out only when the queue is empty and every rank has sealed its shelf.
//! - Tasks go out only when no partition is out, so no shelf changes while it is being fetched.

use std::collections::{BTreeMap, BTreeSet};

use super::message::{Order, Report, Work};
use super::queue::{Load, Queue};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::runs::Partition;
use crate::store::input::TaskId;
use crate::store::output::Written;
use crate::transport::Rank;

#[derive(Debug)]
pub enum Command {
    Tell(Rank, Order),
    Assign(Rank, TaskId),
    Commit(Rank, Box<Written>),
    /// The rank has been given up, for this reason.
    Dismiss(Rank, Error),
}

enum Shelf {
    Open,
    Sealing,
    Sealed { sizes: Vec<u64>, totals: Totals },
}

struct Member {
    host: String,
    threads: usize,
    reading: BTreeSet<TaskId>,
    /// The tasks whose records it holds.
    holding: Vec<TaskId>,
    /// The weight of all its tasks in this pass, until it first seals its shelf.
    unsealed: Option<u64>,
    shelf: Shelf,
    reducing: BTreeSet<Partition>,
    /// The parts that it has written and is syncing. They take none of its threads, and are lost with it.
    syncing: BTreeSet<Partition>,
    missed_a_source: bool,
}

impl Member {
    fn seal(&mut self, rank: Rank) -> Command {
        (self.shelf, self.unsealed) = (Shelf::Sealing, None);
        Command::Tell(rank, Order::Seal)
    }
}

pub struct Coordinator {
    members: BTreeMap<Rank, Member>,
    queue: Queue,
    /// Whether records are exchanged. If not, each task writes the part with its own number.
    exchanges: bool,
    /// The partitions that have no part yet, and those of them that this pass is for.
    missing: BTreeSet<Partition>,
    wanted: BTreeSet<Partition>,
    /// The wanted partitions that are not out, with the largest last. `None` until all is sealed.
    unassigned: Option<Vec<Partition>>,
    pass: usize,
    pass_size: usize,
    /// The bytes of the runs that this pass has to merge, once they have all been made.
    run_bytes: Option<u64>,
    totals: Option<Totals>,
    /// The hosts on which each piece of work has failed.
    failures: BTreeMap<Option<Work>, Vec<String>>,
    commands: Vec<Command>,
}

impl Coordinator {
    /// Starts a job on `ranks`, each with its host and its number of threads.
    pub fn new(
        ranks: impl Iterator<Item = (Rank, String, usize)>,
        queue: Queue,
        exchanges: bool,
        missing: BTreeSet<Partition>,
    ) -> Self {
        let member = |host, threads| Member {
            host,
            threads,
            reading: BTreeSet::new(),
            holding: Vec::new(),
            unsealed: None,
            shelf: Shelf::Open,
            reducing: BTreeSet::new(),
            syncing: BTreeSet::new(),
            missed_a_source: false,
        };
        let mut coordinator = Self {
            members: ranks.map(|(rank, host, threads)| (rank, member(host, threads))).collect(),
            queue,
            exchanges,
            missing,
            wanted: BTreeSet::new(),
            unassigned: None,
            pass: 0,
            pass_size: usize::MAX,
            run_bytes: None,
            totals: (!exchanges).then(Totals::default),
            failures: BTreeMap::new(),
            commands: Vec::new(),
        };
        coordinator.begin_pass();
        coordinator
    }

    /// What is to be done now.
    pub fn commands(&mut self) -> Vec<Command> {
        self.advance();
        std::mem::take(&mut self.commands)
    }

    /// All that was read, once the job is done.
    pub fn outcome(&self) -> Option<&Totals> {
        self.totals.as_ref().filter(|_| self.missing.is_empty())
    }

    pub fn pass(&self) -> usize {
        self.pass
    }

    pub fn run_bytes(&self) -> Option<u64> {
        self.run_bytes
    }

    /// How many partitions this pass still has to write, and how many all passes have.
    pub fn partitions_left(&self) -> (usize, usize) {
        (self.wanted.len(), self.missing.len())
    }

    pub fn is_member(&self, rank: Rank) -> bool {
        self.members.contains_key(&rank)
    }

    /// How many ranks can be reading at once.
    pub fn readers(&self) -> usize {
        self.members.len().min(self.queue.all().len())
    }

    /// Takes in a worker's report. An error ends the job.
    pub fn report(&mut self, rank: Rank, report: Report) -> Result<()> {
        let source_is_member = matches!(report, Report::Unreachable(source) if self.is_member(source));
        let Some(member) = self.members.get_mut(&rank) else { return Ok(()) };
        match report {
            Report::Mapped(task) if self.exchanges => {
                member.reading.remove(&task);
                member.holding.push(task);
            }
            Report::Sealed { sizes, totals } => member.shelf = Shelf::Sealed { sizes, totals },
            Report::Syncing(partition) => {
                member.reducing.remove(&partition);
                member.reading.remove(&TaskId(partition.0));
                member.syncing.insert(partition);
            }
            Report::Written(written) => {
                member.syncing.remove(&written.partition);
                self.wanted.remove(&written.partition);
                self.missing.remove(&written.partition);
                self.commands.push(Command::Commit(rank, written));
            }
            Report::Abandoned(partition) => {
                member.reducing.remove(&partition);
                self.unassigned = None;
            }
            Report::Unreachable(source) if source_is_member => {
                // Rank 0 still hears from both. The one that holds the runs goes, unless that is
                // rank 0, or the other has missed a source before and so is the likelier cause.
                let again = std::mem::replace(&mut member.missed_a_source, true);
                let lost = if source == Rank::LEADER || (again && rank != Rank::LEADER) { rank } else { source };
                return self.dismiss(lost, Error::new(ErrorKind::Interrupted, format!("{rank} cannot reach {source}")));
            }
            Report::Failed(work, error) => return self.failed(rank, work, error),
            _ => {}
        }
        Ok(())
    }

    fn failed(&mut self, rank: Rank, work: Option<Work>, error: Error) -> Result<()> {
        let hosts = self.failures.entry(work).or_default();
        hosts.push(self.members[&rank].host.clone());
        let on_two_hosts = work.is_some() && hosts.iter().any(|host| *host != hosts[0]);
        let no_other_host = hosts.len() > 1 && self.members.values().all(|member| hosts.contains(&member.host));
        if error.kind() != ErrorKind::Host || on_two_hosts || no_other_host {
            return Err(error);
        }
        self.dismiss(rank, error)
    }

    /// Gives up a rank, and hands all that it had to the others. Fails with `reason` if they
    /// cannot do it.
    pub fn dismiss(&mut self, rank: Rank, reason: Error) -> Result<()> {
        let Some(member) = self.members.remove(&rank) else { return Ok(()) };
        if self.members.is_empty() || (rank == Rank::LEADER && self.queue.has_streams()) {
            return Err(reason);
        }
        // What it was reading goes out first, so that a task that fails everywhere does so soon.
        let unsynced = member.syncing.into_iter().filter(|_| !self.exchanges).map(|partition| TaskId(partition.0));
        unsynced.chain(member.holding).chain(member.reading).for_each(|task| self.queue.put_back(task));
        self.unassigned = None;
        self.commands.push(Command::Dismiss(rank, reason));
        self.tell_all(&Order::Forget(rank));
        Ok(())
    }

    /// Gives up the pass, and starts again with passes of at most `size` partitions. Returns
    /// whether that can be done.
    pub fn narrow(&mut self, size: usize) -> bool {
        if size == 0 || self.queue.has_streams() {
            return false;
        }
        self.pass_size = size;
        self.wanted.clear();
        self.queue.refill(std::iter::empty());
        self.tell_all(&Order::Skip);
        true
    }

    fn tell_all(&mut self, order: &Order) {
        self.commands.extend(self.members.keys().map(|&rank| Command::Tell(rank, order.clone())));
    }

    fn begin_pass(&mut self) {
        self.pass += 1;
        // The passes that are left are made equal.
        let size = self.missing.len().div_ceil(self.missing.len().div_ceil(self.pass_size).max(1));
        self.wanted = self.missing.iter().copied().take(size).collect();
        (self.unassigned, self.run_bytes) = (None, None);
        self.queue.refill(self.queue.all().filter(|task| self.exchanges || self.missing.contains(&Partition(task.0))));
        for member in self.members.values_mut() {
            member.holding.clear();
            member.unsealed = self.exchanges.then_some(0);
            member.shelf = Shelf::Open;
        }
        self.tell_all(&Order::Pass { number: self.pass, wanted: self.wanted.iter().copied().collect() });
    }

    fn advance(&mut self) {
        if self.outcome().is_some() {
            return;
        }
        if self.members.values().all(|member| member.reducing.is_empty()) {
            if self.wanted.is_empty() && self.run_bytes.is_some() {
                self.begin_pass();
            }
            self.assign_tasks();
        }
        if self.exchanges && self.queue.is_empty() {
            for (&rank, member) in self.members.iter_mut().filter(|(_, member)| matches!(member.shelf, Shelf::Open)) {
                self.commands.push(member.seal(rank));
            }
            if self.members.values().all(|member| matches!(member.shelf, Shelf::Sealed { .. })) {
                self.assign_partitions();
                if self.wanted.is_empty() {
                    self.advance();
                }
            }
        }
    }

    /// Deals tasks round by round, so that a few large ones go to different ranks.
    fn assign_tasks(&mut self) {
        let weight_of =
            |queue: &Queue, member: &Member| member.reading.iter().map(|&task| queue.weight(task)).sum::<u64>();
        let in_hand: u64 = self.members.values().map(|member| weight_of(&self.queue, member)).sum();
        let fair_weight = (self.queue.waiting_weight() + in_hand).div_ceil(self.members.len() as u64);
        let threads: usize = self.members.values().map(|member| member.threads).sum();
        let mut dealt = true;
        while std::mem::take(&mut dealt) && !self.queue.is_empty() {
            for (&rank, member) in self.members.iter_mut().filter(|(_, member)| !matches!(member.shelf, Shelf::Sealing))
            {
                // Reading is far quicker than the counting that follows, so a rank that is a little ahead
                // could take a whole batch too much. It gets more than its share only once it has counted that.
                let share = self.queue.total_weight().div_ceil(threads as u64) * member.threads as u64;
                if member.unsealed.is_some_and(|weight| weight > 0 && weight + self.queue.next_weight() / 2 > share) {
                    self.commands.push(member.seal(rank));
                    continue;
                }
                let load = Load {
                    tasks: member.reading.len(),
                    weight: weight_of(&self.queue, member),
                    threads: member.threads,
                };
                if let Some(task) = self.queue.take(rank, &load, fair_weight) {
                    member.reading.insert(task);
                    member.unsealed = member.unsealed.map(|weight| weight + self.queue.weight(task));
                    member.shelf = Shelf::Open;
                    self.commands.push(Command::Assign(rank, task));
                    dealt = true;
                }
            }
        }
    }

    fn sealed(&self) -> impl Iterator<Item = (Rank, &[u64], &Totals)> {
        self.members.iter().filter_map(|(&rank, member)| match &member.shelf {
            Shelf::Sealed { sizes, totals } => Some((rank, &sizes[..], totals)),
            _ => None,
        })
    }

    fn sources(&self, partition: Partition) -> Vec<(Rank, u64)> {
        self.sealed().map(|(rank, sizes, _)| (rank, sizes[partition.0])).filter(|&(_, size)| size > 0).collect()
    }

    fn size(&self, partition: Partition) -> u64 {
        self.sealed().map(|(_, sizes, _)| sizes[partition.0]).sum()
    }

    fn assign_partitions(&mut self) {
        if self.run_bytes.is_none() {
            let mut totals = Totals::default();
            self.sealed().for_each(|(_, _, seen)| totals.absorb(seen));
            self.totals = Some(totals);
            self.run_bytes = Some(self.wanted.iter().map(|&partition| self.size(partition)).sum());
        }
        let mut unassigned = self.unassigned.take().unwrap_or_else(|| {
            let is_out = |partition: &Partition| {
                self.members
                    .values()
                    .any(|member| member.reducing.contains(partition) || member.syncing.contains(partition))
            };
            let mut left: Vec<_> = self.wanted.iter().copied().filter(|partition| !is_out(partition)).collect();
            left.sort_by_cached_key(|&partition| {
                (self.failures.contains_key(&Some(Work::Partition(partition))), self.size(partition))
            });
            left
        });
        // A rank fetches one partition ahead, but not at the end, when another may be free sooner.
        let ahead = |left: usize, members: usize| usize::from(left > members / 2);
        while let Some((&rank, _)) = (self.members.iter())
            .filter(|(_, member)| member.reducing.len() < member.threads + ahead(unassigned.len(), self.members.len()))
            .min_by_key(|(_, member)| member.reducing.len())
            && let Some(partition) = unassigned.pop()
        {
            self.commands.push(Command::Tell(rank, Order::Reduce { partition, sources: self.sources(partition) }));
            self.members.get_mut(&rank).expect("it is a member").reducing.insert(partition);
        }
        self.unassigned = Some(unassigned);
    }
}
