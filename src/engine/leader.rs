//! The thread on rank 0 that carries a job from the list of files to the manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::checks;
use super::coordinator::{Command, Coordinator};
use super::forecast::Forecast;
use super::link::{News, Post};
use super::message::{Hello, Order, Report, Start};
use super::queue::Queue;
use super::signals::Interrupt;
use super::world::{Ending, Observer};
use super::{Destination, Existing, Operator, Phase, Plan, Progress, Setup};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::runs::Partition;
use crate::store::input::{InputFile, ListingDigest, StreamStart, TaskId, check_unchanged};
use crate::store::output::{
    Checksum, Claim, Durability, FORMAT_VERSION, Folder, Identity, Manifest, RankReport, Written, is_result_folder,
};
use crate::transport::Rank;

const TICK: Duration = Duration::from_millis(50);
const SILENCE: &str = "it does not answer";

pub struct Leader<'a, J> {
    job: &'a J,
    setup: &'a Setup,
    post: Post,
    inbox: Receiver<(Rank, News)>,
    interrupt: Interrupt,
    durability: Durability,
    /// The ranks that answer.
    answering: BTreeSet<Rank>,
    /// The ranks that missed the end of an earlier job, and so can never catch up.
    departed: BTreeSet<Rank>,
    reports: Vec<RankReport>,
    folder: Option<Folder>,
    parts: BTreeMap<Partition, Written>,
    /// Tasks have gone out since the input files were last seen to be unchanged.
    has_unchecked_input: bool,
    /// The inputs that only this rank reads.
    streams: Vec<InputFile>,
}

/// What the manifest says of a job whose parts are all written.
enum Done {
    Now { job: Option<Checksum>, totals: Totals, passes: usize, resumed_parts: usize },
    Earlier(Box<Manifest>),
}

impl<'a, J: Operator> Leader<'a, J> {
    pub fn new(
        job: &'a J,
        setup: &'a Setup,
        post: Post,
        inbox: Receiver<(Rank, News)>,
        interrupt: Interrupt,
        durability: Durability,
    ) -> Self {
        let answering = (0..post.size).map(Rank).collect();
        let reports = (0..post.size).map(|rank| RankReport { rank, ..RankReport::default() }).collect();
        Self {
            job,
            setup,
            post,
            inbox,
            interrupt,
            durability,
            answering,
            departed: BTreeSet::new(),
            reports,
            folder: None,
            parts: BTreeMap::new(),
            has_unchecked_input: false,
            streams: Vec::new(),
        }
    }

    /// Leads the job on all ranks but those that an earlier job left `silent`.
    pub fn run(mut self, silent: &mut BTreeSet<Rank>, observer: &mut Observer) -> Ending<Manifest> {
        let started = Instant::now();
        silent.iter().for_each(|&rank| self.note_silence(rank));
        self.departed.clone_from(silent);
        let done = Error::catching(|| self.lead(observer));
        self.stop_workers();
        let outcome = match done {
            Ok(done) => self.finish(self.manifest(done, started.elapsed())),
            // If the folder was taken from this job, any other error follows from that.
            Err(error) => self.folder.as_ref().map_or(Ok(()), Folder::check_lock).and(Err(error)),
        };
        self.folder = None;
        *silent = (0..self.post.size).map(Rank).filter(|rank| !self.answering.contains(rank)).collect();
        let alive = silent.is_empty();
        self.tell_all(&Order::End { succeeded: outcome.is_ok(), alive });
        Ending { outcome, alive }
    }

    /// Commits the result, unless its input was empty and should not have been.
    fn finish(&mut self, manifest: Manifest) -> Result<Manifest> {
        let is_asked = matches!(self.setup.destination, Destination::Folder { existing: Existing::Replace, .. });
        let replaced = self.folder.as_ref().filter(|folder| is_asked && folder.old_result().is_some());
        checks::input_was_sound(self.job, &manifest, &self.streams, replaced.map(Folder::path))
            .inspect_err(|_| self.folder.iter_mut().for_each(Folder::discard_parts))?;
        self.folder.take().map_or(Ok(()), |folder| folder.finish(&manifest)).map(|()| manifest)
    }

    fn tell_all(&self, order: &Order) {
        self.answering.iter().for_each(|&rank| self.post.order(rank, order.clone()));
    }

    fn note_silence(&mut self, rank: Rank) {
        self.answering.remove(&rank);
        self.reports[rank.0].lost.get_or_insert_with(|| SILENCE.to_owned());
    }

    /// Waits a tick for the next report, or for the news that a rank is silent (no report).
    fn next(&mut self) -> Option<(Rank, Option<Report>)> {
        match self.inbox.recv_timeout(TICK).ok().filter(|(rank, _)| !self.departed.contains(rank))? {
            (rank, News::Report(Report::Stopped(report))) => {
                let known = &mut self.reports[rank.0];
                *known = RankReport {
                    rank: rank.0,
                    host: std::mem::take(&mut known.host),
                    lost: known.lost.take(),
                    ..*report.clone()
                };
                Some((rank, Some(Report::Stopped(report))))
            }
            (rank, News::Report(report)) => Some((rank, Some(report))),
            (rank, News::Silent) => {
                self.note_silence(rank);
                Some((rank, None))
            }
            (rank, News::Back) => {
                self.answering.insert(rank);
                self.post.order(rank, Order::Stop);
                None
            }
        }
    }

    /// Names the rank and its host in an error, if there are several.
    fn blame(&self, rank: Rank, error: Error) -> Error {
        match &*self.reports[rank.0].host {
            _ if self.post.size == 1 => error,
            "" => error.at(rank),
            host => error.at(format_args!("{rank} on {host}")),
        }
    }

    /// Waits until each of `ranks` has given an answer or is silent, and returns the answers.
    fn collect<T>(
        &mut self,
        mut ranks: BTreeSet<Rank>,
        answer: impl Fn(Report) -> Option<T>,
    ) -> Result<BTreeMap<Rank, T>> {
        let mut answers = BTreeMap::new();
        while !ranks.is_empty() {
            self.interrupt.check()?;
            match self.next() {
                Some((rank, Some(Report::Failed(_, error)))) => return Err(self.blame(rank, error)),
                Some((rank, Some(report))) => {
                    answers.extend(answer(report).filter(|_| ranks.remove(&rank)).map(|answer| (rank, answer)))
                }
                Some((rank, None)) => {
                    log::warn!("{rank} does not answer, so the job goes on without it");
                    ranks.remove(&rank);
                    answers.remove(&rank);
                }
                None => {}
            }
        }
        Ok(answers)
    }

    fn lead(&mut self, observer: &mut Observer) -> Result<Done> {
        self.tell_all(&Order::Greet);
        let (plan, listing, skipped) = self.plan()?;
        let hellos =
            self.collect(
                self.answering.clone(),
                |report| if let Report::Hello(hello) = report { Some(hello) } else { None },
            )?;
        for (&rank, hello) in &hellos {
            self.reports[rank.0].host.clone_from(&hello.host);
            hello.check(&hellos[&Rank::LEADER]).map_err(|error| self.blame(rank, error))?;
        }
        let token = RandomState::new().hash_one(Instant::now());
        let partitions = plan.partitions.unwrap_or(plan.tasks.ids().len());
        let identity = Identity::new(&self.job.options(), partitions, plan.tasks.files());
        let job = identity.fingerprint();
        if let Destination::Folder { path, existing, .. } = &self.setup.destination {
            let folder = match Folder::claim(path, identity, *existing, token, self.durability)? {
                Claim::Open(folder) => self.folder.insert(*folder),
                Claim::Done(manifest) => {
                    log::info!("resuming: {} is already written", path.display());
                    return Ok(Done::Earlier(manifest));
                }
            };
            self.parts = folder.parts().iter().map(|written| (written.partition, written.clone())).collect();
        }
        let resumed_parts = self.parts.len();
        if resumed_parts > 0 {
            log::info!("resuming: {resumed_parts} of {partitions} parts are already written");
        }
        let threads = self.start_workers(&plan, &listing, &hellos, token, partitions)?;
        if let Some(folder) = &mut self.folder {
            folder.begin()?;
            checks::room_for_both(folder, self.job, job, &plan.tasks)?;
        }
        let ranks = threads.into_iter().map(|(rank, threads)| (rank, hellos[&rank].host.clone(), threads));
        let queue = Queue::new(plan.tasks.ids().map(|task| plan.tasks.weight(task)).collect());
        let missing = (0..partitions).map(Partition).filter(|partition| !self.parts.contains_key(partition)).collect();
        let mut coordinator = Coordinator::new(ranks, queue, plan.partitions.is_some(), missing);
        let totals = self.drive(&plan, &mut coordinator, observer);
        // A file that changes can cause any error in reading it, so the change is the error to report.
        if totals.as_ref().err().is_none_or(|error| matches!(error.kind(), ErrorKind::Data | ErrorKind::Host)) {
            self.check_input(&plan)?;
        }
        let mut totals = totals?;
        self.streams = plan.tasks.files().iter().filter(|file| file.size.is_none()).cloned().collect();
        self.compare_streams(&coordinator)?;
        totals.absorb(&skipped);
        self.parts.values().for_each(|written| totals.absorb(&written.totals));
        Ok(Done::Now { job, totals, passes: coordinator.pass(), resumed_parts })
    }

    /// Returns the plan, the digest of the input files, and what their listing has skipped.
    fn plan(&self) -> Result<(Plan, ListingDigest, Totals)> {
        let (output, parts) = match &self.setup.destination {
            Destination::Stdout => (None, Some(1)),
            Destination::Folder { path, parts, .. } => (Some(&**path), *parts),
        };
        let listing = self.setup.inputs.listing(output, is_result_folder)?;
        checks::listing_may_replace(&listing, &self.setup.destination)?;
        let has_others = self.post.size > 1;
        let digest =
            if has_others { ListingDigest::new(&self.setup.inputs, &listing.files) } else { ListingDigest::default() };
        Ok((self.job.plan(listing.files, parts)?, digest, listing.skipped))
    }

    /// Fails if another rank was given other text in place of a stream that this one has read.
    fn compare_streams(&mut self, coordinator: &Coordinator) -> Result<()> {
        let starts = StreamStart::of(&self.streams);
        let is_asked = |rank: &Rank| !starts.is_empty() && *rank != Rank::LEADER && coordinator.is_member(*rank);
        let ranks = BTreeSet::from_iter(self.answering.iter().copied().filter(is_asked));
        ranks.iter().for_each(|&rank| self.post.order(rank, Order::CompareStreams(starts.clone())));
        let answers =
            self.collect(ranks, |report| if let Report::Compared(outcome) = report { Some(outcome) } else { None })?;
        answers.into_iter().try_for_each(|(rank, outcome)| outcome.map_err(|error| self.blame(rank, error)))
    }

    /// Fails if an input file has changed since it was listed. Different ranks, or passes, may then have read
    /// different versions of it, so no part so far can be trusted.
    fn check_input(&mut self, plan: &Plan) -> Result<()> {
        if !std::mem::take(&mut self.has_unchecked_input) {
            return Ok(());
        }
        check_unchanged(plan.tasks.files()).inspect_err(|_| self.folder.iter_mut().for_each(Folder::discard_parts))
    }

    /// Returns the threads of each rank that has started.
    fn start_workers(
        &mut self,
        plan: &Plan,
        listing: &ListingDigest,
        hellos: &BTreeMap<Rank, Hello>,
        token: u64,
        partitions: usize,
    ) -> Result<BTreeMap<Rank, usize>> {
        let weight = plan.tasks.total_weight();
        for (&rank, hello) in hellos {
            let neighbours = hellos.iter().filter(|(_, other)| other.host == hello.host);
            let on_cores = neighbours.clone().filter(|(_, other)| other.cores == hello.cores).count();
            let neighbours = neighbours.map(|(&rank, _)| rank).collect();
            self.post.order(
                rank,
                Order::Start(Box::new(Start {
                    token,
                    partitions,
                    durability: self.durability,
                    weight,
                    listing: listing.clone(),
                    neighbours,
                    on_cores,
                })),
            );
        }
        self.collect(hellos.keys().copied().collect(), |report| {
            if let Report::Ready { threads } = report { Some(threads) } else { None }
        })
    }

    fn drive(&mut self, plan: &Plan, coordinator: &mut Coordinator, observer: &mut Observer) -> Result<Totals> {
        let is_read = |task: &TaskId| plan.partitions.is_some() || !self.parts.contains_key(&Partition(task.0));
        let input =
            plan.tasks.ids().filter(is_read).map(|task| plan.tasks.weight(task).map(|_| plan.tasks.bytes(task))).sum();
        let kept = self.parts.values().map(|written| written.part.file.bytes).sum();
        let mut forecast = Forecast::new(self.post.size, input, plan.partitions.is_some(), kept);
        let mut shown = Instant::now();
        loop {
            coordinator.commands().into_iter().try_for_each(|command| self.carry_out(command, plan))?;
            if let Some(totals) = coordinator.outcome() {
                return Ok(totals.clone());
            }
            forecast.follow(coordinator);
            if let Some(folder) = &self.folder {
                forecast.check_result(coordinator, folder, &self.job.ways_to_shrink())?;
            }
            if shown.elapsed() >= TICK {
                shown = Instant::now();
                let progress = forecast.progress(coordinator);
                let prints = self.folder.is_none() && (plan.partitions.is_none() || progress.phase == Phase::Writing);
                observer(&Progress { prints, ..progress });
            }
            self.interrupt.check()?;
            match self.next() {
                Some((rank, Some(Report::Status(status)))) => {
                    forecast.status(rank, status, coordinator).map_err(|error| self.blame(rank, error))?;
                }
                Some((rank, Some(Report::Failed(work, error))))
                    if matches!(error.kind(), ErrorKind::Host | ErrorKind::Bug) =>
                {
                    coordinator.report(rank, Report::Failed(work, self.blame(rank, error)))?;
                }
                Some((rank, Some(report))) => coordinator.report(rank, report)?,
                Some((rank, None)) => {
                    coordinator.dismiss(rank, self.blame(rank, Error::new(ErrorKind::Interrupted, SILENCE)))?
                }
                None => {}
            }
        }
    }

    fn carry_out(&mut self, command: Command, plan: &Plan) -> Result<()> {
        match command {
            Command::Tell(rank, order) => {
                if matches!(order, Order::Reduce { .. }) {
                    self.check_input(plan)?;
                }
                self.post.order(rank, order);
            }
            Command::Assign(rank, task) => {
                self.has_unchecked_input = true;
                self.post.order(rank, Order::Map(plan.tasks.task(task)));
            }
            Command::Commit(rank, written) => {
                self.folder.as_mut().map_or(Ok(()), |folder| folder.accept(rank.0, &written))?;
                log::debug!("{rank} wrote {}", written.part.file.name);
                self.parts.insert(written.partition, *written);
            }
            Command::Dismiss(rank, reason) => {
                // A host's error may yet end the job, and is then to be the one message.
                let level = if reason.kind() == ErrorKind::Host { log::Level::Debug } else { log::Level::Warn };
                log::log!(level, "{reason}. Other ranks take over its work");
                self.reports[rank.0].lost =
                    Some(reason.to_string().split_once(": ").map_or(reason.to_string(), |(_, cause)| cause.to_owned()));
                if self.answering.contains(&rank) {
                    self.post.order(rank, Order::Stop);
                }
            }
        }
        Ok(())
    }

    /// Has every rank that still works remove its unfinished files and say what it did.
    fn stop_workers(&mut self) {
        let mut working: BTreeSet<_> =
            self.answering.iter().copied().filter(|rank| self.reports[rank.0].lost.is_none()).collect();
        working.iter().for_each(|&rank| self.post.order(rank, Order::Stop));
        // A signal that stops rank 0 has often killed the others, and rank 0 will be next.
        let patience = if self.interrupt.check().is_err() {
            Duration::from_millis(600)
        } else {
            self.setup.resources.patience * 2
        };
        let since = Instant::now();
        while !working.is_empty() && since.elapsed() < patience {
            if let Some((rank, None | Some(Report::Stopped(_)))) = self.next() {
                working.remove(&rank);
            }
        }
        working.into_iter().filter(|&rank| rank != Rank::LEADER).for_each(|rank| self.note_silence(rank));
    }

    fn manifest(&self, done: Done, time: Duration) -> Manifest {
        let (job, input, passes, resumed_parts) = match done {
            Done::Now { job, totals, passes, resumed_parts } => (job, totals, passes, resumed_parts),
            Done::Earlier(manifest) => return *manifest,
        };
        let mut manifest = Manifest {
            format_version: FORMAT_VERSION,
            tallygram: env!("CARGO_PKG_VERSION").to_owned(),
            id: self.folder.as_ref().map(Folder::id),
            options: self.job.options(),
            job,
            input,
            orders: Vec::new(),
            parts: self.parts.values().map(|written| written.part.clone()).collect(),
            seconds: (time.as_secs_f64() * 1000.0).round() / 1000.0,
            passes,
            resumed_parts,
            ranks: self.reports.clone(),
        };
        self.parts.values().for_each(|written| self.job.add_statistics(&written.statistics, &mut manifest));
        manifest
    }
}
