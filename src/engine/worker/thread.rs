//! The thread that carries out the leader's commands on one rank.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::exchange::Exchange;
use super::thread_pool;
use super::watchdog::StallDetector;
use crate::base::{ByteSize, Error, ErrorKind, Result, StopFlag};
use crate::engine::budget::Budget;
use crate::engine::cancel::Cancellation;
use crate::engine::context::Context;
use crate::engine::machine;
use crate::engine::network::{Command, Hello, Outbox, Packet, Report, StageEnd, Start, Status, WorkerEvent};
use crate::engine::operator::Operator;
use crate::engine::scheduler::Scheduler;
use crate::engine::setup::StageSetup;
use crate::runs::SpillFolder;
use crate::store::input::StreamStart;
use crate::store::output::{RankReport, Target};
use crate::transport::Rank;

/// How often rank 0 hears how far a busy worker is.
const STATUS_INTERVAL: Duration = Duration::from_millis(200);

pub struct Worker<'a, O: Operator> {
    operator: &'a Arc<O>,
    setup: &'a StageSetup,
    hello: Hello,
    outbox: Outbox,
    cancellation: Cancellation,
    cpu_seconds_before: f64,
    active: Option<Active<O::Source>>,
    /// The ranks that rank 0 has excluded from the stage.
    disconnected: BTreeSet<Rank>,
    /// The ranks that do not answer this one. Rank 0 hears of one only when runs are needed from it.
    unreachable: BTreeSet<Rank>,
}

/// A worker that has started its threads.
struct Active<S> {
    scheduler: Arc<Scheduler<S>>,
    exchange: Exchange,
    last_status: (Instant, Status),
    watchdog: Option<StallDetector>,
}

impl<'a, O: Operator> Worker<'a, O> {
    pub fn new(
        operator: &'a Arc<O>,
        setup: &'a StageSetup,
        hello: Hello,
        outbox: Outbox,
        cancellation: Cancellation,
    ) -> Self {
        Self {
            operator,
            setup,
            hello,
            outbox,
            cancellation,
            cpu_seconds_before: machine::cpu_seconds(),
            active: None,
            disconnected: BTreeSet::new(),
            unreachable: BTreeSet::new(),
        }
    }

    /// Works until rank 0 ends the stage, or is lost.
    pub fn run(mut self, inbox: &Receiver<WorkerEvent>) -> StageEnd<()> {
        loop {
            let event = inbox.recv_timeout(STATUS_INTERVAL).ok();
            match event {
                Some(WorkerEvent::Command(Command::End { succeeded, all_alive })) => {
                    self.stop();
                    let failure = || Error::new(ErrorKind::Elsewhere, "the job failed, and rank 0 has the reason");
                    return StageEnd { outcome: succeeded.then_some(()).ok_or_else(failure), all_alive };
                }
                Some(WorkerEvent::Lost(Rank::LEADER)) => {
                    self.stop();
                    // Only one rank reports this, so that the user does not read it once for each rank.
                    let kind = if self.outbox.rank == Rank(1) { ErrorKind::Interrupted } else { ErrorKind::Elsewhere };
                    let error = Error::new(kind, "rank 0 does not answer")
                        .remedy("if the result is not complete, run the same command to resume the job");
                    return StageEnd { outcome: Err(error), all_alive: false };
                }
                _ => {}
            }
            if let Err(error) = Error::catching(|| self.handle(event)) {
                match &self.active {
                    Some(active) => active.scheduler.fail(None, error),
                    None => self.outbox.report(Report::Failed(None, error)),
                }
            }
        }
    }

    fn handle(&mut self, event: Option<WorkerEvent>) -> Result<()> {
        match event {
            Some(WorkerEvent::Command(Command::Greet)) => self.outbox.report(Report::Hello(self.hello.clone())),
            Some(WorkerEvent::Command(Command::Start(start))) => self.active = Some(self.start(*start)?),
            Some(WorkerEvent::Command(Command::CompareStreams(starts))) => {
                self.outbox.report(Report::Compared(starts.iter().try_for_each(StreamStart::check)));
            }
            Some(WorkerEvent::Command(Command::Stop)) => {
                let report = self.stop();
                self.outbox.report(Report::Stopped(Box::new(report)));
            }
            Some(WorkerEvent::Lost(rank)) => {
                self.unreachable.insert(rank);
                self.work(None)?;
            }
            event => self.work(event)?,
        }
        Ok(())
    }

    /// Handles an event of the map or the reduce phase, and moves the exchange along.
    fn work(&mut self, event: Option<WorkerEvent>) -> Result<()> {
        let Some(Active { scheduler, exchange, last_status, watchdog }) = &mut self.active else { return Ok(()) };
        if scheduler.is_stopped() {
            exchange.abort(None);
            return Ok(());
        }
        let (context, outbox) = (&scheduler.context, &self.outbox);
        self.cancellation.check()?;
        match event {
            Some(WorkerEvent::Command(command)) => match command {
                Command::BeginPass { number, wanted } => scheduler.begin_pass(number, &wanted),
                Command::AbortPass => scheduler.abort_pass(),
                Command::Map(task) => scheduler.add_task(task),
                Command::Seal => scheduler.seal(),
                Command::Reduce { partition, sources } => exchange.fetch(partition, &sources, context),
                Command::Disconnect(rank) => {
                    self.disconnected.insert(rank);
                    outbox.disconnect(rank);
                    exchange
                        .abort(Some(rank))
                        .into_iter()
                        .for_each(|aborted| outbox.report(Report::FetchAborted(aborted)));
                }
                _ => {}
            },
            Some(WorkerEvent::Fetch(from, fetch))
                if exchange.is_current(&fetch) && !self.disconnected.contains(&from) =>
            {
                let data = exchange.serve(&fetch, context)?;
                // If a thread has failed meanwhile, the runs were dropped and `data` lacks them. It must not be sent.
                context.stop.check()?;
                outbox.send(from, Packet::Data(data));
            }
            Some(WorkerEvent::Data(from, data)) => exchange.receive(from, data)?,
            Some(WorkerEvent::SegmentAdded) => outbox.report(Report::Status(context.full_status())),
            _ => {}
        }
        for rank in self.unreachable.extract_if(.., |&rank| exchange.needs(rank)) {
            outbox.report(Report::Unreachable(rank));
        }
        while let Some((partition, runs)) = exchange.take_complete(context) {
            // In the same way, `runs` would lack this rank's own.
            context.stop.check()?;
            scheduler.add_partition(partition, runs);
        }
        scheduler.set_fetching(exchange.is_fetching());
        exchange.send_requests(&scheduler.stats(), context);
        if last_status.0.elapsed() >= STATUS_INTERVAL {
            watchdog.as_mut().map_or(Ok(()), |watchdog| watchdog.check(scheduler, STATUS_INTERVAL))?;
            let status = context.status();
            if std::mem::replace(last_status, (Instant::now(), status)).1 != status {
                outbox.report(Report::Status(status));
            }
        }
        Ok(())
    }

    /// Checks that this rank sees the input and the output that rank 0 sees, and starts the threads.
    fn start(&self, start: Start) -> Result<Active<O::Source>> {
        let StageSetup { inputs, destination, resources, .. } = self.setup;
        let Outbox { rank, ranks, .. } = self.outbox;
        if let Some(inputs) = inputs.as_ref().filter(|_| rank != Rank::LEADER) {
            start.listing.verify(inputs, destination.path().map(|path| &**path))?;
        }
        let (spill, stop) = (SpillFolder::new(resources.spill_folder()), StopFlag::default());
        // A folder that the user has chosen is tried now, and not at the first spill, which may be hours later.
        if resources.tmp.is_some() {
            spill.create_file()?;
        }
        let budget = Budget::new(resources, start.neighbours.len(), start.on_cores, ranks == 1)?;
        let (host, memory, folder) = (&self.hello.host, ByteSize(budget.total as u64), spill.folder().display());
        log::debug!("{rank} on {host}: {} thread(s), {memory} of memory, spill files in {folder}", budget.threads);
        let target = Target::new(destination.path().cloned(), start.attempt, rank.0, start.durability, stop.clone());
        target.check()?;
        let context = Context::new(&start, budget, spill, stop, target, self.outbox.clone());
        let scheduler = thread_pool::start(self.operator, context)?;
        self.outbox.report(Report::Ready { threads: budget.threads });
        // A watchdog is of use only if another rank can take over. None can read rank 0's streams.
        let reads_streams = rank == Rank::LEADER && start.input_bytes.is_none();
        let watchdog = (ranks > 1 && !reads_streams).then(|| StallDetector::new(resources.patience));
        let exchange = Exchange::new(&scheduler.context, start.neighbours, start.attempt);
        Ok(Active { scheduler, exchange, last_status: (Instant::now(), Status::default()), watchdog })
    }

    fn stop(&mut self) -> RankReport {
        let Some(Active { scheduler, .. }) = self.active.take() else { return RankReport::default() };
        scheduler.stop();
        scheduler.wait_for_threads();
        let (stats, context) = (scheduler.stats(), &scheduler.context);
        let threads = context.budget().threads;
        let seconds_per_thread = |time: Duration| (time.as_secs_f64() * 1000.0 / threads as f64).round() / 1000.0;
        RankReport {
            threads,
            tasks: stats.tasks,
            parts: context.sync_queue.synced(),
            map_seconds: seconds_per_thread(stats.map_time),
            exchange_seconds: seconds_per_thread(stats.exchange_time),
            reduce_seconds: seconds_per_thread(stats.reduce_time),
            cpu_seconds: ((machine::cpu_seconds() - self.cpu_seconds_before) * 1000.0).round() / 1000.0,
            bytes_sent: self.outbox.bytes_sent(),
            bytes_spilled: context.spill.spilled(),
            memory_budget: context.budget().total as u64,
            peak_memory: machine::peak_memory(),
            ..RankReport::default()
        }
    }
}
