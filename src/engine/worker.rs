//! The thread that takes the leader's orders on one rank, and feeds the crew.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::exchange::Exchange;
use super::link::{Mail, Post};
use super::message::{Hello, Message, Order, Report, Start, Status};
use super::world::{Ending, Interrupt};
use super::{Budget, Context, Job, Setup, machine};
use crate::base::{Error, ErrorKind, Result};
use crate::output::{RankReport, Target};
use crate::sorted::Pool;
use crate::transport::Rank;

/// How often rank 0 hears how far a busy worker is.
const STATUS_INTERVAL: Duration = Duration::from_millis(200);

pub struct Worker<J: Job> {
    job: Arc<J>,
    setup: Setup,
    hello: Hello,
    post: Post,
    interrupt: Interrupt,
    cpu_before: f64,
    active: Option<Active<J>>,
    /// The ranks that rank 0 has given up, and those that do not answer this one.
    forgotten: BTreeSet<Rank>,
    silent: BTreeSet<Rank>,
}

/// A worker that has started.
struct Active<J: Job> {
    crew: Arc<Crew<J::Source>>,
    exchange: Exchange,
    /// Whether any partition has been fetched. Every rank has to wait for its first.
    fed: bool,
    told: (Instant, Status),
}

impl<J: Job> Worker<J> {
    pub fn new(job: Arc<J>, setup: Setup, hello: Hello, post: Post, interrupt: Interrupt) -> Self {
        let cpu_before = machine::cpu_seconds();
        Self {
            job,
            setup,
            hello,
            post,
            interrupt,
            cpu_before,
            active: None,
            forgotten: BTreeSet::new(),
            silent: BTreeSet::new(),
        }
    }

    pub fn run(mut self, inbox: &Receiver<Mail>) -> Ending<()> {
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
                    let message = format!("{} has lost rank 0. Run the same command again to resume", self.post.rank);
                    return Ending { outcome: Err(Error::new(ErrorKind::Interrupted, message)), alive: false };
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
        let Active { crew, exchange, fed, told } = active;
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
                context.pool.check()?;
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
            context.pool.check()?;
            crew.add_partition(partition, runs);
            *fed = true;
        }
        crew.set_fetching(exchange.is_fetching());
        exchange.request(*fed && crew.is_starving(), context);
        if told.0.elapsed() >= STATUS_INTERVAL {
            let status = context.status();
            if std::mem::replace(told, (Instant::now(), status)).1 != status {
                self.post.report(Report::Status(status));
            }
        }
        Ok(())
    }

    /// Checks that this rank sees what rank 0 sees, and starts the crew.
    fn start(&self, start: Start) -> Result<Active<J>> {
        let Setup { destination, resources, .. } = &self.setup;
        if self.post.rank != Rank::LEADER {
            for file in &start.samples {
                let unseen = |error| Error::data(format!("{error}. Every host must see the input at the same path"));
                file.check(file.path().metadata()).map_err(unseen)?;
            }
        }
        let pool = Pool::new(resources.tmp.clone().unwrap_or_else(machine::spill_folder));
        if resources.tmp.is_some() {
            pool.create_file()?;
        }
        let budget = Budget::new(resources, start.neighbours.len(), start.on_cores, self.post.size == 1);
        log::debug!("{} on {}: {budget:?}, spilling to {}", self.post.rank, self.hello.host, pool.folder().display());
        let target = Target::new(destination.path().cloned(), start.token, self.post.rank.0, &pool);
        target.check()?;
        let crew = Crew::start(&self.job, Context::new(&start, budget, pool, target, self.post.clone()))?;
        self.post.report(Report::Ready { threads: budget.threads });
        let exchange = Exchange::new(&crew.context, start.neighbours, start.token);
        Ok(Active { crew, exchange, fed: false, told: (Instant::now(), Status::default()) })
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
            parts: context.parts.load(std::sync::atomic::Ordering::Relaxed),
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
