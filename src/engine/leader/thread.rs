//! The thread on rank 0 that takes a stage from the list of files to the manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use super::coordinator::{Coordinator, WorkerInfo};
use super::dispatcher::Dispatcher;
use super::empty_input;
use super::queue::Queue;
use super::ranks::Ranks;
use super::result_size;
use crate::base::{Error, ErrorKind, Result, Totals, lock};
use crate::engine::network::{Command, Hello, Report, Start};
use crate::engine::operator::{Operator, Plan};
use crate::engine::progress::Observer;
use crate::engine::setup::{Destination, StageSetup};
use crate::runs::Partition;
use crate::store::input::{InputFile, Listing, ListingDigest, StreamStart, check_unchanged};
use crate::store::output::{
    Checksum, Claim, Durability, Existing, FORMAT_VERSION, Folder, Identity, Manifest, Written,
};
use crate::transport::Rank;

pub struct Leader<'a, O> {
    operator: &'a O,
    setup: &'a StageSetup,
    durability: Durability,
    ranks: Ranks,
    /// The result folder, once it is locked. A stage that prints has none.
    folder: Option<Folder>,
}

enum Parts {
    /// All parts are written, and the result is still to be committed.
    Written(Finished),
    /// An earlier attempt has committed this result.
    Reused(Box<Manifest>),
}

struct Finished {
    fingerprint: Option<Checksum>,
    parts: BTreeMap<Partition, Written>,
    resumed_parts: usize,
    totals: Totals,
    passes: usize,
    /// The inputs that only rank 0 could read.
    streams: Vec<InputFile>,
}

impl<'a, O: Operator> Leader<'a, O> {
    pub fn new(operator: &'a O, setup: &'a StageSetup, durability: Durability, ranks: Ranks) -> Self {
        Self { operator, setup, durability, ranks, folder: None }
    }

    /// Leads the stage. Returns its manifest, and the ranks that no longer answer.
    pub fn run(mut self, observer: &mut Observer) -> (Result<Manifest>, BTreeSet<Rank>) {
        let started = Instant::now();
        let outcome = Error::catching(|| self.lead(observer));
        self.ranks.stop_all(self.setup.resources.patience);
        let manifest = match outcome {
            Ok(Parts::Written(finished)) => Error::catching(|| self.commit(finished, started)),
            Ok(Parts::Reused(manifest)) => Ok(*manifest),
            // If another job has taken over the folder, any other error follows from that.
            Err(error) => self.folder.as_ref().map_or(Ok(()), Folder::check_lock).and(Err(error)),
        };
        // The folder is unlocked before any rank can start its next job.
        self.folder = None;
        let departed = self.ranks.end_stage(manifest.is_ok());
        (manifest, departed)
    }

    fn lead(&mut self, observer: &mut Observer) -> Result<Parts> {
        self.ranks.send_to_all(&Command::Greet);
        let (plan, digest, skipped) = self.plan()?;
        let hellos = self.collect_hellos()?;
        let attempt = RandomState::new().hash_one(Instant::now());
        let identity = self.identity(&plan);
        let fingerprint = identity.fingerprint();
        if let Destination::Folder { path, existing, .. } = &self.setup.destination {
            match Folder::claim(path, identity, *existing, attempt, self.durability)? {
                Claim::Open(folder) => self.folder = Some(*folder),
                Claim::Done(manifest) => {
                    log::info!("resuming: {} is already written", path.display());
                    return Ok(Parts::Reused(manifest));
                }
            }
        }
        let kept = self.folder.iter().flat_map(Folder::parts);
        let mut parts = BTreeMap::from_iter(kept.map(|written| (written.partition, written.clone())));
        let resumed_parts = parts.len();
        if resumed_parts > 0 {
            log::info!("resuming: {resumed_parts} of {} parts are already written", plan.parts());
        }
        // If a file has changed since it was listed, a rank takes it for another file. The change is the real error.
        let workers = (self.start_workers(&plan, &digest, &hellos, attempt)).or_else(|error| {
            if error.kind() == ErrorKind::Data {
                check_unchanged(plan.tasks.files()).and(Err(error))
            } else {
                Err(error)
            }
        })?;
        if let Some(folder) = &mut self.folder {
            folder.begin()?;
            result_size::check_beside_old(folder, self.operator, &plan, fingerprint)?;
        }

        let queue = Queue::new(plan.tasks.ids().map(|task| plan.tasks.weight(task)).collect());
        let missing = (0..plan.parts()).map(Partition).filter(|partition| !parts.contains_key(partition)).collect();
        let mut coordinator = Coordinator::new(workers, queue, plan.has_exchange(), missing);
        let dispatcher = Dispatcher::new(&plan, &mut coordinator, &mut self.ranks, self.folder.as_mut(), &mut parts);
        let mut totals = dispatcher.run(self.operator, self.setup.number, observer)?;

        let streams = Vec::from_iter(plan.tasks.files().iter().filter(|file| file.is_stream()).cloned());
        self.compare_streams(&streams, &coordinator)?;
        totals.absorb(&skipped);
        parts.values().for_each(|written| totals.absorb(&written.totals));
        Ok(Parts::Written(Finished { fingerprint, parts, resumed_parts, totals, passes: coordinator.pass(), streams }))
    }

    /// Returns the plan, a digest of the input files for the other ranks, and what the listing has skipped.
    fn plan(&self) -> Result<(Plan, ListingDigest, Totals)> {
        let StageSetup { inputs, input_log, destination, .. } = self.setup;
        let (mut listing, mut digest) = (Listing::default(), ListingDigest::default());
        if let Some(inputs) = inputs {
            listing = inputs.list_files(destination.path().map(|path| &**path))?;
            empty_input::check_listing(&listing, destination)?;
            input_log.as_ref().map_or(Ok(()), |log| lock(log).add(inputs, &listing.files))?;
            if self.ranks.len() > 1 {
                digest = ListingDigest::new(inputs, &listing.files);
            }
        }
        Ok((self.operator.plan(listing.files, destination.parts())?, digest, listing.skipped))
    }

    /// All that decides the bytes of the parts. Only an attempt with the same identity is resumed.
    fn identity(&self, plan: &Plan) -> Identity {
        let mut options = self.operator.options();
        if let Some(history) = self.setup.history {
            options["earlier stages and shared data"] = String::from(history).into();
        }
        Identity::new(&options, plan.parts(), plan.tasks.files())
    }

    /// Fails unless all ranks that answer are about to run the same stage.
    fn collect_hellos(&mut self) -> Result<BTreeMap<Rank, Hello>> {
        let as_hello = |_, report: &Report| if let Report::Hello(hello) = report { Some(hello.clone()) } else { None };
        let hellos = self.ranks.collect(self.ranks.answering().clone(), as_hello)?;
        for (&rank, hello) in &hellos {
            self.ranks.set_host(rank, &hello.host);
            hello.check(&hellos[&Rank::LEADER]).map_err(|error| self.ranks.locate(rank, error))?;
        }
        Ok(hellos)
    }

    /// Returns the ranks that have started their threads.
    fn start_workers(
        &mut self,
        plan: &Plan,
        digest: &ListingDigest,
        hellos: &BTreeMap<Rank, Hello>,
        attempt: u64,
    ) -> Result<Vec<WorkerInfo>> {
        let input_bytes = plan.tasks.total_weight();
        for (&rank, hello) in hellos {
            let on_host = hellos.iter().filter(|(_, other)| other.host == hello.host);
            let start = Start {
                attempt,
                partitions: plan.parts(),
                durability: self.durability,
                input_bytes,
                listing: digest.clone(),
                on_cores: on_host.clone().filter(|(_, other)| other.cores == hello.cores).count(),
                neighbours: on_host.map(|(&rank, _)| rank).collect(),
            };
            self.ranks.send(rank, Command::Start(Box::new(start)));
        }
        // In the first stage, a rank that cannot start was set up wrongly, and the user should hear of it at once.
        // Later its host has broken down, and the others can go on. But only rank 0 can read a stream.
        let is_dispensable = |rank| self.setup.number > 1 && (rank != Rank::LEADER || input_bytes.is_some());
        let answers = self.ranks.collect(hellos.keys().copied().collect(), |rank, report| match report {
            Report::Ready { threads } => Some(Ok(*threads)),
            Report::Failed(_, error) if error.kind() == ErrorKind::Host && is_dispensable(rank) => {
                Some(Err(error.clone()))
            }
            _ => None,
        })?;
        let (mut workers, has_any) = (Vec::new(), answers.values().any(Result::is_ok));
        for (rank, answer) in answers {
            match answer {
                Ok(threads) => workers.push(WorkerInfo { rank, host: hellos[&rank].host.clone(), threads }),
                Err(error) if has_any => self.ranks.exclude(rank, error),
                Err(error) => return Err(self.ranks.locate(rank, error)),
            }
        }
        Ok(workers)
    }

    /// Fails if another rank was given different data in place of a stream that rank 0 has read.
    fn compare_streams(&mut self, streams: &[InputFile], coordinator: &Coordinator) -> Result<()> {
        let starts = StreamStart::of(streams);
        let is_asked = |rank: &Rank| !starts.is_empty() && *rank != Rank::LEADER && coordinator.has(*rank);
        let asked = BTreeSet::from_iter(self.ranks.answering().iter().copied().filter(is_asked));
        asked.iter().for_each(|&rank| self.ranks.send(rank, Command::CompareStreams(starts.clone())));
        let as_outcome =
            |_, report: &Report| if let Report::Compared(outcome) = report { Some(outcome.clone()) } else { None };
        let answers = self.ranks.collect(asked, as_outcome)?;
        answers.into_iter().try_for_each(|(rank, outcome)| outcome.map_err(|error| self.ranks.locate(rank, error)))
    }

    fn commit(&mut self, finished: Finished, started: Instant) -> Result<Manifest> {
        let mut manifest = Manifest {
            format_version: FORMAT_VERSION,
            tallygram: env!("CARGO_PKG_VERSION").to_owned(),
            id: self.folder.as_ref().map(Folder::id),
            options: self.operator.options(),
            job: finished.fingerprint,
            input: finished.totals,
            orders: Vec::new(),
            parts: finished.parts.values().map(|written| written.part.clone()).collect(),
            seconds: (started.elapsed().as_secs_f64() * 1000.0).round() / 1000.0,
            passes: finished.passes,
            resumed_parts: finished.resumed_parts,
            ranks: self.ranks.reports().to_vec(),
        };
        finished
            .parts
            .values()
            .for_each(|written| self.operator.result_kind().add_statistics(&written.statistics, &mut manifest));
        let checked = self.check_input_was_not_empty(&manifest, &finished.streams);
        checked.inspect_err(|_| self.folder.iter_mut().for_each(Folder::discard_parts))?;
        self.folder.take().map_or(Ok(()), |folder| folder.finish(&manifest)).map(|()| manifest)
    }

    fn check_input_was_not_empty(&self, manifest: &Manifest, streams: &[InputFile]) -> Result<()> {
        let was_empty = self.operator.result_kind().input_was_empty(manifest)?;
        let has_old_result = self.folder.as_ref().is_some_and(|folder| folder.old_result().is_some());
        match &self.setup.destination {
            Destination::Folder { path, existing: Existing::Replace, .. } if has_old_result => {
                empty_input::check_before_replacing(path, was_empty, streams)
            }
            _ => Ok(()),
        }
    }
}
