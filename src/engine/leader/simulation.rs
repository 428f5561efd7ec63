//! Tests of the coordinator, against simulated workers on a virtual clock.
//!
//! There are no threads and no real time, so a seed gives the same events in the same order on every machine. In place
//! of records, a simulated worker keeps the list of tasks that it has mapped. A part is right if the lists that its
//! reducer fetched have each task exactly once.

use std::collections::{BTreeMap, BTreeSet};

use super::coordinator::{Action, Coordinator, WorkerInfo};
use super::queue::Queue;
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::engine::network::{Command, Report, Work};
use crate::runs::Partition;
use crate::store::input::TaskId;
use crate::store::output::{Checksum, FileSum, Part, Written};
use crate::transport::Rank;

/// Ticks of the virtual clock.
type Time = u64;

const PATIENCE: Time = 300;

enum Event {
    Command(Rank, Command),
    Assigned(Rank, TaskId),
    Report(Rank, Report),
    TaskDone(Rank, TaskId),
    /// The runs of a partition come from one source to the reducer.
    Fetched {
        reducer: Rank,
        source: Rank,
        partition: Partition,
        download: u64,
    },
    /// The worker has written, or synced, a part that covers these tasks.
    PartWritten(Rank, Partition, Vec<TaskId>),
    PartSynced(Rank, Partition, Vec<TaskId>),
    Fault(Incident),
    /// The failure detector gives up on a rank.
    Lost(Rank),
}

#[derive(Clone, Copy, Debug)]
enum Incident {
    Death(Rank),
    /// It is taken for dead, but goes on working and reporting.
    FalseAlarm(Rank),
    FullDisk(Rank),
    /// No runs pass from the second rank to the first.
    CutLink(Rank, Rank),
    /// The runs will not fit, so the stage needs passes of this size.
    Passes(usize),
}

#[derive(Default)]
struct SimulatedWorker {
    is_stopped: bool,
    wanted: BTreeSet<Partition>,
    tasks_left: usize,
    is_sealing: bool,
    /// The tasks whose records it holds.
    held: Vec<TaskId>,
    downloads: BTreeMap<Partition, Download>,
}

struct Download {
    id: u64,
    waits_for: BTreeSet<Rank>,
    tasks: Vec<TaskId>,
}

struct Scenario {
    ranks: usize,
    tasks: usize,
    /// With none, each task writes its own part.
    partitions: Option<usize>,
    /// The parts that an earlier attempt has left.
    resumed: usize,
    faults: Vec<(Time, Incident)>,
}

struct Simulation {
    rng: fastrand::Rng,
    now: Time,
    /// By time, and then in the order in which they were scheduled.
    events: BTreeMap<(Time, u64), Event>,
    scheduled: u64,
    /// When the last message arrives in each direction, so that none overtakes another.
    last_arrival: BTreeMap<(Rank, bool), Time>,
    coordinator: Coordinator,
    workers: Vec<SimulatedWorker>,
    cut_links: BTreeSet<(Rank, Rank)>,
    tasks: usize,
    partitions: Option<usize>,
    accepted: BTreeSet<Partition>,
    /// Every action of the coordinator, with its time.
    trace: Vec<String>,
}

impl Simulation {
    fn new(scenario: &Scenario, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let info = |rank| WorkerInfo { rank: Rank(rank), host: format!("host {rank}"), threads: 1 + rank % 3 };
        let queue = Queue::new((0..scenario.tasks).map(|_| Some(rng.u64(1..40) << 20)).collect());
        let missing = (scenario.resumed..scenario.partitions.unwrap_or(scenario.tasks)).map(Partition).collect();
        let workers = (0..scenario.ranks).map(info).collect();
        let mut simulation = Self {
            rng,
            now: 0,
            events: BTreeMap::new(),
            scheduled: 0,
            last_arrival: BTreeMap::new(),
            coordinator: Coordinator::new(workers, queue, scenario.partitions.is_some(), missing),
            workers: (0..scenario.ranks).map(|_| SimulatedWorker::default()).collect(),
            cut_links: BTreeSet::new(),
            tasks: scenario.tasks,
            partitions: scenario.partitions,
            accepted: (0..scenario.resumed).map(Partition).collect(),
            trace: Vec::new(),
        };
        scenario.faults.iter().for_each(|&(time, fault)| simulation.at(time, Event::Fault(fault)));
        simulation
    }

    fn at(&mut self, time: Time, event: Event) {
        self.scheduled += 1;
        self.events.insert((time, self.scheduled), event);
    }

    fn within(&mut self, most: Time, event: Event) {
        let time = self.now + self.rng.u64(1..=most);
        self.at(time, event);
    }

    /// Sends a message between rank 0 and `rank`. Now and then one is very late.
    fn transmit(&mut self, rank: Rank, event: Event) {
        let latency = if self.rng.u8(..30) == 0 { self.rng.u64(..PATIENCE) } else { self.rng.u64(..4) };
        let arrival = self.last_arrival.entry((rank, matches!(event, Event::Report(..)))).or_default();
        *arrival = (*arrival).max(self.now + latency);
        let arrival = *arrival;
        self.at(arrival, event);
    }

    fn report(&mut self, rank: Rank, report: Report) {
        self.transmit(rank, Event::Report(rank, report));
    }

    /// Runs the stage to its end, and checks that it has written every part, and counted every task once.
    fn run(&mut self) -> Result<()> {
        loop {
            self.coordinator.actions().into_iter().for_each(|action| self.perform(action));
            if let Some(totals) = self.coordinator.outcome() {
                assert_eq!(self.accepted.len(), self.partitions.unwrap_or(self.tasks));
                assert_eq!(totals.get("tasks"), self.partitions.map_or(0, |_| self.tasks as u64));
                return Ok(());
            }
            let ((time, _), event) = self.events.pop_first().expect("the stage hangs");
            self.now = time;
            self.handle(event)?;
        }
    }

    fn perform(&mut self, action: Action) {
        self.trace.push(format!("{} {action:?}", self.now));
        match action {
            Action::Send(rank, command) => self.transmit(rank, Event::Command(rank, command)),
            Action::Assign(rank, task) => self.transmit(rank, Event::Assigned(rank, task)),
            Action::Exclude(rank, _) => self.transmit(rank, Event::Command(rank, Command::Stop)),
            Action::Accept(_, written) => {
                let partition = written.partition;
                let expected = if self.partitions.is_some() { (0..self.tasks).collect() } else { vec![partition.0] };
                assert_eq!(written.statistics, format!("{expected:?}"), "the tasks in {partition:?}");
                assert!(self.accepted.insert(partition), "{partition:?} is accepted twice");
            }
        }
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Report(rank, report) => return self.coordinator.report(rank, report),
            Event::Lost(rank) => return self.coordinator.exclude(rank, Error::new(ErrorKind::Interrupted, "lost")),
            Event::Fault(fault) => self.inject(fault),
            Event::Command(rank, _)
            | Event::Assigned(rank, _)
            | Event::TaskDone(rank, _)
            | Event::Fetched { reducer: rank, .. }
            | Event::PartWritten(rank, ..)
            | Event::PartSynced(rank, ..)
                if self.workers[rank.0].is_stopped => {}
            Event::Command(rank, command) => self.obey(rank, command),
            Event::Assigned(rank, task) => {
                self.workers[rank.0].tasks_left += 1;
                self.within(60, Event::TaskDone(rank, task));
            }
            Event::TaskDone(rank, task) => {
                self.workers[rank.0].tasks_left -= 1;
                self.workers[rank.0].held.push(task);
                self.report(rank, Report::Mapped(task));
                if self.partitions.is_none() {
                    self.within(5, Event::PartWritten(rank, Partition(task.0), vec![task]));
                }
                self.seal_if_drained(rank);
            }
            Event::Fetched { reducer, source, partition, download } => self.fetch(reducer, source, partition, download),
            Event::PartWritten(rank, partition, tasks) => {
                self.report(rank, Report::Syncing(partition));
                self.within(40, Event::PartSynced(rank, partition, tasks));
            }
            Event::PartSynced(rank, partition, tasks) => self.report(rank, Report::Written(written(partition, &tasks))),
        }
        Ok(())
    }

    fn inject(&mut self, fault: Incident) {
        match fault {
            Incident::Death(rank) => {
                self.workers[rank.0].is_stopped = true;
                self.at(self.now + PATIENCE, Event::Lost(rank));
            }
            Incident::FalseAlarm(rank) => self.at(self.now, Event::Lost(rank)),
            Incident::FullDisk(rank) => {
                if !std::mem::replace(&mut self.workers[rank.0].is_stopped, true) {
                    self.report(rank, Report::Failed(None, Error::new(ErrorKind::Host, "the disk is full")));
                }
            }
            Incident::CutLink(reducer, source) => drop(self.cut_links.insert((reducer, source))),
            Incident::Passes(size) => {
                let coordinator = &mut self.coordinator;
                if self.partitions.is_some() && coordinator.run_bytes().is_none() && coordinator.left_in_pass() > size {
                    assert!(coordinator.restart_in_passes(size));
                }
            }
        }
    }

    fn obey(&mut self, rank: Rank, command: Command) {
        let worker = &mut self.workers[rank.0];
        match command {
            Command::BeginPass { wanted, .. } => {
                assert!(worker.tasks_left == 0 && worker.downloads.is_empty(), "{rank} is still in the last pass");
                (worker.wanted, worker.held) = (wanted.into_iter().collect(), Vec::new());
            }
            Command::AbortPass => worker.wanted.clear(),
            Command::Seal => {
                worker.is_sealing = true;
                self.seal_if_drained(rank);
            }
            Command::Reduce { partition, sources } => {
                let waits_for = BTreeSet::from_iter(sources.iter().map(|&(source, _)| source));
                let download = self.scheduled;
                worker.downloads.insert(partition, Download { id: download, waits_for, tasks: Vec::new() });
                for (source, _) in sources {
                    self.within(20, Event::Fetched { reducer: rank, source, partition, download });
                }
            }
            Command::Disconnect(lost) => {
                let aborted = worker.downloads.extract_if(.., |_, download| download.waits_for.contains(&lost));
                for (partition, _) in Vec::from_iter(aborted) {
                    self.report(rank, Report::FetchAborted(partition));
                }
            }
            Command::Stop => worker.is_stopped = true,
            other => unreachable!("the coordinator does not send {other:?}"),
        }
    }

    fn seal_if_drained(&mut self, rank: Rank) {
        let worker = &mut self.workers[rank.0];
        if worker.tasks_left == 0 && std::mem::take(&mut worker.is_sealing) {
            let (held, mut totals) = (worker.held.len() as u64, Totals::default());
            totals.add("tasks", held);
            let size = |partition| if worker.wanted.contains(&Partition(partition)) { held } else { 0 };
            let sizes = (0..self.partitions.unwrap_or(0)).map(size).collect();
            self.report(rank, Report::Sealed { sizes, totals });
        }
    }

    fn fetch(&mut self, reducer: Rank, source: Rank, partition: Partition, id: u64) {
        let holder = &self.workers[source.0];
        let (is_served, held) = (!holder.is_stopped && holder.wanted.contains(&partition), holder.held.clone());
        let downloads = &mut self.workers[reducer.0].downloads;
        let Some(download) = downloads.get_mut(&partition).filter(|download| download.id == id) else { return };
        if reducer != source && self.cut_links.contains(&(reducer, source)) {
            return self.report(reducer, Report::Unreachable(source));
        }
        if is_served {
            download.waits_for.remove(&source);
            download.tasks.extend(held);
        }
        if download.waits_for.is_empty() {
            let tasks = downloads.remove(&partition).expect("it has been found").tasks;
            self.within(30, Event::PartWritten(reducer, partition, tasks));
        }
    }
}

/// A part whose statistics are the tasks that it covers.
fn written(partition: Partition, tasks: &[TaskId]) -> Box<Written> {
    let mut tasks = Vec::from_iter(tasks.iter().map(|task| task.0));
    tasks.sort_unstable();
    let part = Part { file: FileSum { name: String::new(), bytes: 0, checksum: Checksum(0) }, indexes: Vec::new() };
    Box::new(Written { partition, part, statistics: format!("{tasks:?}"), totals: Totals::default() })
}

/// Faults that rank 0 survives, and so the stage must too.
fn random_scenario(seed: u64) -> Scenario {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let (ranks, tasks) = (rng.usize(2..9), rng.usize(1..40));
    let partitions = (rng.u8(..4) > 0).then(|| rng.usize(1..24));
    let random_fault = |_| {
        let (rank, other) = (Rank(rng.usize(1..ranks)), Rank(rng.usize(..ranks)));
        let fault = match rng.u8(..7) {
            0 | 1 => Incident::Death(rank),
            2 => Incident::FalseAlarm(rank),
            3 => Incident::FullDisk(rank),
            4 => Incident::CutLink(rank, other),
            5 => Incident::CutLink(other, rank),
            _ => Incident::Passes(rng.usize(1..8)),
        };
        (rng.u64(..700), fault)
    };
    let faults = (0..seed % 7).map(random_fault).collect();
    Scenario { ranks, tasks, partitions, resumed: rng.usize(..partitions.unwrap_or(tasks)) / 3, faults }
}

#[test]
fn every_part_covers_each_task_once_whatever_the_faults() {
    let (mut with_loss, mut with_passes) = (0, 0);
    for seed in 0..5000 {
        let mut simulation = Simulation::new(&random_scenario(seed), seed);
        Error::catching(|| simulation.run()).unwrap_or_else(|error| panic!("seed {seed}: {}", error.problem()));
        with_loss += usize::from(simulation.trace.iter().any(|action| action.contains("Exclude")));
        with_passes += usize::from(simulation.coordinator.pass() > 1);
    }
    assert!(with_loss > 2000 && with_passes > 200, "{with_loss} seeds lost a rank, and {with_passes} had passes");
}

#[test]
fn a_seed_replays_exactly() {
    let trace = |seed| {
        let mut simulation = Simulation::new(&random_scenario(6), seed);
        simulation.run().unwrap();
        simulation.trace
    };
    assert_eq!(trace(6), trace(6));
    assert_ne!(trace(6), trace(7));
}

#[test]
fn without_faults_no_work_is_done_twice_and_every_rank_works() {
    let scenario = Scenario { ranks: 16, tasks: 200, partitions: Some(64), resumed: 4, faults: Vec::new() };
    let mut simulation = Simulation::new(&scenario, 1);
    simulation.run().unwrap();
    let count = |text: &str| simulation.trace.iter().filter(|action| action.contains(text)).count();
    assert_eq!((count("Assign("), count("Reduce {")), (200, 60));
    assert!(
        (0..16).all(|rank| count(&format!("Assign(Rank({rank})")) > 0 && count(&format!("Accept(Rank({rank})")) > 0)
    );
}

fn coordinator(hosts: &[&str], weights: Vec<Option<u64>>) -> Coordinator {
    let info = |(host, rank): (&&str, _)| WorkerInfo { rank: Rank(rank), host: (*host).to_owned(), threads: 1 };
    Coordinator::new(hosts.iter().zip(0..).map(info).collect(), Queue::new(weights), true, [Partition(0)].into())
}

#[test]
fn work_that_fails_on_a_second_host_or_for_bad_data_ends_the_stage() {
    let failure = |kind| Report::Failed(Some(Work::Task(TaskId(0))), Error::new(kind, "it failed"));
    let mut stage = coordinator(&["a", "b", "b", "c"], vec![Some(1)]);
    assert!(stage.report(Rank(1), failure(ErrorKind::Host)).is_ok() && !stage.has(Rank(1)));
    assert!(stage.report(Rank(2), failure(ErrorKind::Host)).is_ok());
    assert!(stage.report(Rank(3), failure(ErrorKind::Host)).is_err());
    assert!(coordinator(&["a", "b"], vec![Some(1)]).report(Rank(1), failure(ErrorKind::Data)).is_err());
}

#[test]
fn a_stream_goes_only_to_rank_0_and_is_never_read_twice() {
    let mut stage = coordinator(&["a", "b"], vec![None, None]);
    let is_assigned = |action| if let Action::Assign(rank, _) = action { Some(rank) } else { None };
    assert_eq!(Vec::from_iter(stage.actions().into_iter().filter_map(is_assigned)), [Rank::LEADER; 2]);
    assert!(!stage.restart_in_passes(1));
    assert!(stage.exclude(Rank::LEADER, Error::new(ErrorKind::Host, "the disk is full")).is_err());
}
