//! What the threads of a stage share on one rank.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::budget::Budget;
use super::network::{Outbox, Report, Start, Status, WorkerEvent};
use super::sync_queue::SyncQueue;
use crate::base::{Result, StopFlag, index, lock};
use crate::runs::{Partition, Run, RunFormat, RunStorage, RunWriter, Segments, SpillFolder};
use crate::store::output::{Target, Written, free_space};

struct CurrentPass {
    number: usize,
    wanted: Arc<[bool]>,
    segments: Arc<Segments>,
}

/// A rank's budget, its map output, and the way to its parts.
pub struct Context {
    budget: Budget,
    partitions: usize,
    input_bytes: Option<u64>,
    ranks_on_host: usize,
    target: Target,
    map_storage: RunStorage,
    reduce_storage: RunStorage,
    pass: Mutex<CurrentPass>,
    bytes_read: Arc<AtomicU64>,
    /// A thread has reported progress, even of no bytes, since the watchdog last looked.
    has_progressed: AtomicBool,
    pub(super) bytes_merged: Arc<AtomicU64>,
    pub(super) sync_queue: SyncQueue,
    pub(super) spill: Arc<SpillFolder>,
    pub(super) stop: StopFlag,
    pub(super) outbox: Outbox,
}

impl Context {
    pub(super) fn new(
        start: &Start,
        budget: Budget,
        spill: Arc<SpillFolder>,
        stop: StopFlag,
        target: Target,
        outbox: Outbox,
    ) -> Self {
        let map_storage = RunStorage::new(&spill, budget.map_output, stop.clone());
        let segments = Arc::new(Segments::new(map_storage.clone(), start.partitions, budget.merge, outbox.ranks));
        Self {
            budget,
            partitions: start.partitions,
            input_bytes: start.input_bytes,
            ranks_on_host: start.neighbours.len(),
            target,
            map_storage,
            reduce_storage: RunStorage::new(&spill, budget.fetched, stop.clone()),
            pass: Mutex::new(CurrentPass { number: 0, wanted: Arc::new([]), segments }),
            bytes_read: Arc::default(),
            has_progressed: AtomicBool::new(false),
            bytes_merged: Arc::default(),
            sync_queue: SyncQueue::default(),
            spill,
            stop,
            outbox,
        }
    }

    /// This rank's memory.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// An estimate of the uncompressed size of the whole input.
    pub fn input_bytes(&self) -> usize {
        self.input_bytes.map_or(usize::MAX, index)
    }

    /// Where parts are written.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Room for the runs of the map phase.
    pub fn storage(&self) -> &RunStorage {
        &self.map_storage
    }

    /// Room for fetched runs, and for the intermediate runs of a reducer's merge.
    pub fn reduce_storage(&self) -> &RunStorage {
        &self.reduce_storage
    }

    /// The number of partitions.
    pub fn partitions(&self) -> usize {
        self.partitions
    }

    /// For each partition, whether its records are wanted in this pass.
    pub fn wanted(&self) -> Arc<[bool]> {
        Arc::clone(&lock(&self.pass).wanted)
    }

    /// Counts bytes of input as read, and tells the watchdog that this thread does not hang. Fails if the stage has
    /// stopped.
    #[inline]
    pub fn progress(&self, bytes: u64) -> Result<()> {
        if bytes > 0 {
            self.bytes_read.fetch_add(bytes, Relaxed);
        }
        // Some threads call this for each key. If they all wrote, they would contend for the cache line.
        if !self.has_progressed.load(Relaxed) {
            self.has_progressed.store(true, Relaxed);
        }
        self.stop.check()
    }

    /// Wraps a reader of input, so that its bytes count as read, and so that it fails once the stage has stopped.
    pub fn count_input(&self, reader: Box<dyn Read>) -> Box<dyn Read> {
        Box::new(CountedInput { reader, bytes_read: Arc::clone(&self.bytes_read), stop: self.stop.clone() })
    }

    /// Adds a segment to the rank's map output. `fill` writes the run of each partition that is wanted.
    pub fn add_segment<F: RunFormat>(
        &self,
        writer: &mut RunWriter,
        mut fill: impl FnMut(Partition, &mut F::Encoder<'_>) -> Result<()>,
    ) -> Result<()> {
        let (wanted, segments) = (self.wanted(), self.segments());
        segments.add::<F>(writer, |partition, out| if wanted[partition.0] { fill(partition, out) } else { Ok(()) })?;
        self.outbox.tell_worker(WorkerEvent::SegmentAdded);
        Ok(())
    }

    /// Hands a finished part to rank 0, once it is on the disk. Another thread waits for that.
    pub fn commit(&self, written: Written) {
        self.outbox.report(Report::Status(self.status()));
        self.outbox.report(Report::Syncing(written.partition));
        self.sync_queue.push(written);
    }

    pub(super) fn segments(&self) -> Arc<Segments> {
        Arc::clone(&lock(&self.pass).segments)
    }

    pub(super) fn drop_segments(&self) {
        let empty = Segments::new(self.map_storage.clone(), self.partitions, self.budget.merge, self.outbox.ranks);
        lock(&self.pass).segments = Arc::new(empty);
    }

    pub(super) fn begin_pass(&self, number: usize, wanted: &[Partition]) {
        self.drop_segments();
        self.set_wanted(wanted);
        self.bytes_read.store(0, Relaxed);
        self.bytes_merged.store(0, Relaxed);
        lock(&self.pass).number = number;
    }

    pub(super) fn set_wanted(&self, partitions: &[Partition]) {
        let mut wanted = vec![false; self.partitions];
        partitions.iter().for_each(|partition| wanted[partition.0] = true);
        lock(&self.pass).wanted = wanted.into();
    }

    pub(super) fn runs(&self, partition: Partition) -> Vec<Run> {
        self.segments().runs(partition)
    }

    /// Whether [`Context::progress`] was called since the last call of this.
    pub(super) fn take_progress(&self) -> bool {
        self.has_progressed.swap(false, Relaxed)
    }

    /// How far the rank is.
    pub(super) fn status(&self) -> Status {
        let (read, merged) = (self.bytes_read.load(Relaxed), self.bytes_merged.load(Relaxed));
        Status { pass: lock(&self.pass).number, read, merged, written: self.target.written(), map_output: 0, room: 0 }
    }

    /// The status with the size of the map output and the room for more, which take longer to find.
    pub(super) fn full_status(&self) -> Status {
        let disk = free_space(self.spill.folder()).unwrap_or(u64::MAX / 2) / self.ranks_on_host as u64;
        let map_output = self.segments().sizes().iter().sum();
        Status { map_output, room: disk + self.map_storage.free() as u64, ..self.status() }
    }
}

struct CountedInput {
    reader: Box<dyn Read>,
    bytes_read: Arc<AtomicU64>,
    stop: StopFlag,
}

impl Read for CountedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stop.check()?;
        let size = self.reader.read(buffer)?;
        self.bytes_read.fetch_add(size as u64, Relaxed);
        Ok(size)
    }
}
