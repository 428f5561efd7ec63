//! The thread that takes the leader's orders on one rank, and feeds the crew.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::exchange::Exchange;
use super::link::{Mail, Post};
use super::message::{Hello, Message, Order, Report, Start, Status};
use super::signals::Interrupt;
use super::world::Ending;
use super::{Budget, Context, Operator, Setup, machine};
use crate::base::{ByteSize, Error, ErrorKind, Result};
use crate::runs::SpillFolder;
use crate::store::input::StreamStart;
use crate::store::output::{RankReport, Target, is_result_folder};
use crate::transport::Rank;

/// How often rank 0 hears how far a busy worker is.
const STATUS_INTERVAL: Duration = Duration::from_millis(200);

/// A crew that gets nowhere for this many times the patience is taken to hang on a disk.
const STUCK_PATIENCES: u32 = 60;

pub struct Worker<J: Operator> {
    job: Arc<J>,
    setup: Setup,
    hello: Hello,
    post: Post,
    interrupt: Interrupt,
    cpu_before: f64,
    has_run: bool,
    active: Option<Active<J>>,
    /// The ranks that rank 0 has given up, and those that do not answer this one.
    forgotten: BTreeSet<Rank>,
    silent: BTreeSet<Rank>,
}

/// A worker that has started.
struct Active<J: Operator> {
    crew: Arc<Crew<J::Source>>,
    exchange: Exchange,
    told: (Instant, Status),
    /// The bytes spilled at the last look, and for how long the crew has got nowhere.
    spilled: u64,
    stuck: Duration,
    /// There is none where no other rank could take over.
    stuck_limit: Option<Duration>,
}

/// A worker whose thread could not be started says so, or the leader would wait for it for ever.
impl<J: Operator> Drop for Worker<J> {
    fn drop(&mut self) {
        if !self.has_run {
            self.post.report(Report::Failed(None, Error::no_thread()));
            self.post.report(Report::Stopped(Box::default()));
        }
    }
}

impl<J: Operator> Worker<J> {
    pub fn new(job: Arc<J>, setup: Setup, hello: Hello, post: Post, interrupt: Interrupt) -> Self {
        let cpu_before = machine::cpu_seconds();
        Self {
            job,
            setup,
            hello,
            post,
            interrupt,
            cpu_before,
            has_run: false,
            active: None,
            forgotten: BTreeSet::new(),
            silent: BTreeSet::new(),
        }
    }

    pub fn run(mut self, inbox: &Receiver<Mail>) -> Ending<()> {
        self.has_run = true;
        loop {
            let mail = inbox.recv_timeout(STATUS_INTERVAL).ok();
            match mail {
                Some(Mail::Order(Order::End { succeeded, alive })) => {
                    self.stop();
                    let outcome =
                        if succeeded { Ok(()) } else { Err(Error::new(ErrorKind::Elsewhere, "the job failed")) };
                    return Ending { outcome, alive };
                }
                Some(Mail::Silent(Rank::LEADER)) => {
                    self.stop();
                    // One rank says so for all.
                    let kind = if self.post.rank == Rank(1) { ErrorKind::Interrupted } else { ErrorKind::Elsewhere };
                    let message =
                        "rank 0 does not answer. Unless the result is complete, the same command resumes the job";
                    return Ending { outcome: Err(Error::new(kind, message)), alive: false };
                }
                _ => {}
            }
            if let Err(error) = Error::catching(|| self.step(mail)) {
                match &self.active {
                    Some(active) => active.crew.fail(None, error),
                    None => self.post.report(Report::Failed(None, error)),
                }
            }
        }
    }

    fn step(&mut self, mail: Option<Mail>) -> Result<()> {
        match mail {
            Some(Mail::Order(Order::Greet)) => self.post.report(Report::Hello(self.hello.clone())),
            Some(Mail::Order(Order::Start(start))) => self.active = Some(self.start(*start)?),
            Some(Mail::Order(Order::CompareStreams(starts))) => {
                self.post.report(Report::Compared(starts.iter().try_for_each(StreamStart::check)));
            }
            Some(Mail::Order(Order::Stop)) => {
                let report = self.stop();
                self.post.report(Report::Stopped(Box::new(report)));
            }
            Some(Mail::Silent(rank)) if self.active.is_none() => drop(self.silent.insert(rank)),
            mail => {
                if let Some(mut active) = self.active.take_if(|active| !active.crew.is_stopped()) {
                    let outcome = Error::catching(|| self.step_active(&mut active, mail));
                    self.active = Some(active);
                    outcome?;
                } else if let Some(active) = &mut self.active {
                    active.exchange.forget(None);
                }
            }
        }
        Ok(())
    }

    fn step_active(&mut self, active: &mut Active<J>, mail: Option<Mail>) -> Result<()> {
        let Active { crew, exchange, told, spilled, stuck, stuck_limit } = active;
        let context = &crew.context;
        self.interrupt.check()?;
        match mail {
            Some(Mail::Order(Order::Pass { number, wanted })) => crew.begin_pass(number, &wanted),
            Some(Mail::Order(Order::Skip)) => crew.skip(),
            Some(Mail::Order(Order::Map(task))) => crew.add_task(task),
            Some(Mail::Order(Order::Seal)) => crew.seal(),
            Some(Mail::Order(Order::Reduce { partition, sources })) => exchange.gather(partition, &sources, context),
            Some(Mail::Order(Order::Forget(rank))) => {
                self.forgotten.insert(rank);
                self.post.forget(rank);
                exchange
                    .forget(Some(rank))
                    .into_iter()
                    .for_each(|partition| self.post.report(Report::Abandoned(partition)));
            }
            Some(Mail::Fetch(from, fetch)) if !self.forgotten.contains(&from) => {
                let data = exchange.serve(&fetch, context)?;
                // A crew that stopped meanwhile has dropped its runs, and rank 0 will hear of that.
                context.stop.check()?;
                self.post.send(from, Message::Data(data));
            }
            Some(Mail::Data(from, data)) => exchange.receive(from, data)?,
            Some(Mail::Silent(rank)) => drop(self.silent.insert(rank)),
            Some(Mail::Shelved) => self.post.report(Report::Status(context.full_status())),
            _ => {}
        }
        for rank in self.silent.extract_if(.., |&rank| exchange.needs(rank)) {
            self.post.report(Report::Unreachable(rank));
        }
        while let Some((partition, runs)) = exchange.take_complete(context) {
            // The same goes for this rank's own runs.
            context.stop.check()?;
            crew.add_partition(partition, runs);
        }
        crew.set_fetching(exchange.is_fetching());
        exchange.request(crew.appetite(), context);
        if told.0.elapsed() >= STATUS_INTERVAL {
            let status = context.status();
            // Looks are counted, and not time, so that a job that is suspended whole is not stuck.
            let is_stuck = !context.has_progressed.swap(false, Relaxed)
                && told.1 == status
                && crew.is_working()
                && std::mem::replace(spilled, context.pool.spilled()) == context.pool.spilled();
            *stuck = if is_stuck { *stuck + STATUS_INTERVAL } else { Duration::ZERO };
            if let Some(limit) = stuck_limit.filter(|limit| *stuck > *limit) {
                let seconds = limit.as_secs_f64();
                return Err(Error::new(
                    ErrorKind::Host,
                    format!("nothing was read or written for {seconds} s. Check its mounts, or raise --patience"),
                ));
            }
            if std::mem::replace(told, (Instant::now(), status)).1 != status {
                self.post.report(Report::Status(status));
            }
        }
        Ok(())
    }

    /// Checks that this rank sees what rank 0 sees, and starts the crew.
    fn start(&self, start: Start) -> Result<Active<J>> {
        let Setup { inputs, destination, resources } = &self.setup;
        if self.post.rank != Rank::LEADER {
            start.listing.check(inputs, destination.path().map(|path| &**path), is_result_folder)?;
        }
        let pool = SpillFolder::new(resources.spill_folder());
        if resources.tmp.is_some() {
            pool.create_file()?;
        }
        let budget = Budget::new(resources, start.neighbours.len(), start.on_cores, self.post.size == 1)?;
        let (rank, host, memory) = (self.post.rank, &self.hello.host, ByteSize(budget.total as u64));
        log::debug!(
            "{rank} on {host}: {} thread(s), {memory} of memory, spill files in {}",
            budget.threads,
            pool.folder().display()
        );
        let stop = crate::base::StopFlag::default();
        let target =
            Target::new(destination.path().cloned(), start.token, self.post.rank.0, start.durability, stop.clone());
        target.check()?;
        let crew = Crew::start(&self.job, Context::new(&start, budget, pool, stop, target, self.post.clone()))?;
        self.post.report(Report::Ready { threads: budget.threads });
        let reads_streams = self.post.rank == Rank::LEADER && start.weight.is_none();
        let stuck_limit = (self.post.size > 1 && !reads_streams).then_some(resources.patience * STUCK_PATIENCES);
        let exchange = Exchange::new(&crew.context, start.neighbours, start.token);
        Ok(Active {
            crew,
            exchange,
            told: (Instant::now(), Status::default()),
            spilled: 0,
            stuck: Duration::ZERO,
            stuck_limit,
        })
    }

    fn stop(&mut self) -> RankReport {
        let Some(Active { crew, .. }) = self.active.take() else { return RankReport::default() };
        crew.stop();
        let (effort, context) = (crew.join(), &crew.context);
        let threads = context.budget().threads;
        let seconds = |time: Duration| (time.as_secs_f64() * 1000.0 / threads as f64).round() / 1000.0;
        RankReport {
            threads,
            tasks: effort.tasks,
            parts: context.parts.load(Relaxed),
            map_seconds: seconds(effort.map),
            exchange_seconds: seconds(effort.exchange),
            reduce_seconds: seconds(effort.reduce),
            cpu_seconds: ((machine::cpu_seconds() - self.cpu_before) * 1000.0).round() / 1000.0,
            bytes_sent: self.post.bytes_sent(),
            bytes_spilled: context.pool.spilled(),
            memory_budget: context.budget().total as u64,
            peak_memory: machine::peak_memory(),
            ..RankReport::default()
        }
    }
}
