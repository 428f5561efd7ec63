//! What a job's threads share on one rank.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex};

use super::Budget;
use super::link::{Mail, Post};
use super::message::{Report, Start, Status};
use crate::base::{Result, StopFlag, index, lock};
use crate::runs::RunFormat;
use crate::runs::{Partition, Run, RunStorage, RunWriter, Segments, SpillFolder};
use crate::store::output::{Target, Written, free_space};

struct Pass {
    number: usize,
    wanted: Arc<[bool]>,
    shelf: Arc<Segments>,
}

/// A rank's budget, its shelf of runs, and the way to its parts.
pub struct Context {
    budget: Budget,
    partitions: usize,
    weight: Option<u64>,
    on_host: usize,
    target: Target,
    shelf_space: RunStorage,
    pass: Mutex<Pass>,
    read: AtomicU64,
    /// A thread has reported progress, even of no bytes, since the watchdog last looked.
    pub(super) has_progressed: AtomicBool,
    /// Leads to the thread that syncs finished parts, until the job stops.
    pub(super) to_sync: Mutex<Option<SyncSender<Written>>>,
    /// How many parts wait for that thread, or are being synced.
    pub(super) syncing: AtomicU64,
    pub(super) merged: Arc<AtomicU64>,
    pub(super) parts: AtomicU64,
    pub(super) exchange_space: RunStorage,
    pub(super) pool: Arc<SpillFolder>,
    pub(super) stop: StopFlag,
    pub(super) post: Post,
}

impl Context {
    pub(super) fn new(
        start: &Start,
        budget: Budget,
        pool: Arc<SpillFolder>,
        stop: StopFlag,
        target: Target,
        post: Post,
    ) -> Self {
        let shelf_space = RunStorage::new(&pool, budget.shelf, stop.clone());
        let shelf = Arc::new(Segments::new(shelf_space.clone(), start.partitions, budget.merge, post.size));
        Self {
            budget,
            partitions: start.partitions,
            weight: start.weight,
            on_host: start.neighbours.len(),
            target,
            shelf_space,
            pass: Mutex::new(Pass { number: 0, wanted: Arc::new([]), shelf }),
            read: AtomicU64::new(0),
            has_progressed: AtomicBool::new(false),
            to_sync: Mutex::default(),
            syncing: AtomicU64::new(0),
            merged: Arc::default(),
            parts: AtomicU64::new(0),
            exchange_space: RunStorage::new(&pool, budget.fetched, stop.clone()),
            stop,
            pool,
            post,
        }
    }

    /// This rank's memory.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// A guess at the bytes of text in the whole input.
    pub fn input_bytes(&self) -> usize {
        self.weight.map_or(usize::MAX, index)
    }

    /// Where parts are written.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The memory and the spill files for runs.
    pub fn storage(&self) -> &RunStorage {
        &self.shelf_space
    }

    /// The memory and the spill files for the intermediate runs of a reducer's merge.
    pub fn reduce_storage(&self) -> &RunStorage {
        &self.exchange_space
    }

    /// The number of partitions.
    pub fn partitions(&self) -> usize {
        self.partitions
    }

    /// For each partition, whether its records are wanted in this pass.
    pub fn wanted(&self) -> Arc<[bool]> {
        Arc::clone(&lock(&self.pass).wanted)
    }

    /// Counts bytes of input as read, and tells the watchdog that this thread does not hang. Fails if the job has stopped.
    pub fn progress(&self, bytes: u64) -> Result<()> {
        if bytes > 0 {
            self.read.fetch_add(bytes, Relaxed);
        }
        // Reading first keeps threads that call this for each key from fighting over the cache line.
        if !self.has_progressed.load(Relaxed) {
            self.has_progressed.store(true, Relaxed);
        }
        self.stop.check()
    }

    /// Puts a segment on the shelf. `fill` writes the run of each partition that is wanted.
    pub fn add_segment<F: RunFormat>(
        &self,
        run_writer: &mut RunWriter,
        mut fill: impl FnMut(Partition, &mut F::Encoder<'_>) -> Result<()>,
    ) -> Result<()> {
        let wanted = self.wanted();
        self.shelf()
            .add::<F>(run_writer, |partition, out| if wanted[partition.0] { fill(partition, out) } else { Ok(()) })?;
        self.post.tell_worker(Mail::Shelved);
        Ok(())
    }

    /// Hands a finished part to rank 0, once it is on the disk. Another thread waits for that.
    pub fn commit(&self, written: Written) {
        self.syncing.fetch_add(1, Relaxed);
        self.post.report(Report::Status(self.status()));
        self.post.report(Report::Syncing(written.partition));
        let thread = lock(&self.to_sync).clone();
        if let Some(thread) = thread {
            let _ = thread.send(written);
        }
    }

    pub(super) fn shelf(&self) -> Arc<Segments> {
        Arc::clone(&lock(&self.pass).shelf)
    }

    pub(super) fn runs(&self, partition: Partition) -> Vec<Run> {
        self.shelf().runs(partition)
    }

    pub(super) fn drop_runs(&self) {
        lock(&self.pass).shelf =
            Arc::new(Segments::new(self.shelf_space.clone(), self.partitions, self.budget.merge, self.post.size));
    }

    pub(super) fn begin_pass(&self, number: usize, wanted: &[Partition]) {
        self.drop_runs();
        self.want(wanted);
        self.read.store(0, Relaxed);
        self.merged.store(0, Relaxed);
        lock(&self.pass).number = number;
    }

    pub(super) fn want(&self, partitions: &[Partition]) {
        let mut wanted = vec![false; self.partitions];
        partitions.iter().for_each(|partition| wanted[partition.0] = true);
        lock(&self.pass).wanted = wanted.into();
    }

    /// How far the rank is, leaving out what takes time to find.
    pub(super) fn status(&self) -> Status {
        let (read, merged) = (self.read.load(Relaxed), self.merged.load(Relaxed));
        Status { pass: lock(&self.pass).number, read, merged, written: self.target.written(), shelved: 0, room: 0 }
    }

    /// The status, and how the shelf is filling.
    pub(super) fn full_status(&self) -> Status {
        let disk = free_space(self.pool.folder()).unwrap_or(u64::MAX / 2) / self.on_host as u64;
        Status {
            shelved: self.shelf().sizes().iter().sum(),
            room: disk + self.shelf_space.free() as u64,
            ..self.status()
        }
    }
}
