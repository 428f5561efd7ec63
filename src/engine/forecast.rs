//! How far a job is, and whether its runs and its result will fit on their disks.

use super::coordinator::Coordinator;
use super::message::Status;
use crate::base::{ByteSize, Error, Result, index};
use crate::store::output::Folder;
use crate::transport::Rank;

/// A smaller result is written before anyone could use a forecast.
const WORTH_TELLING: u64 = 100_000_000;

/// What a job is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Reading the input, and counting.
    Reading,
    /// Merging runs, and writing parts.
    Writing,
}

/// How far a job is.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The pass over the input, from 1. There are more if the runs do not all fit at once.
    pub pass: usize,
    /// The phase of that pass.
    pub phase: Phase,
    /// The bytes done in this phase: of the input when reading, and of runs when writing.
    pub done: u64,
    /// The bytes that the phase has, unless they come from a stream.
    pub total: Option<u64>,
    /// Whether the job is printing its result, which a bar on the same terminal would spoil.
    pub prints: bool,
}

pub struct Forecast {
    /// The bytes of input that a pass reads.
    input: Option<u64>,
    exchanges: bool,
    statuses: Vec<Status>,
    pass: usize,
    /// What had been written when this pass began, and how many partitions it began to reduce.
    written_before: u64,
    pass_partitions: Option<usize>,
    /// The bytes of parts that were kept from an earlier launch.
    kept: u64,
    /// The room for this pass's parts, taken once: a later look would be ahead of the statuses.
    room: Option<u64>,
    told: bool,
}

fn scale(bytes: u64, by: u64, over: u64) -> u64 {
    u64::try_from(u128::from(bytes) * u128::from(by) / u128::from(over.max(1))).unwrap_or(u64::MAX)
}

impl Forecast {
    pub fn new(ranks: usize, input: Option<u64>, exchanges: bool, kept: u64) -> Self {
        Self {
            input,
            exchanges,
            statuses: vec![Status::default(); ranks],
            pass: 1,
            written_before: 0,
            pass_partitions: None,
            kept,
            room: None,
            told: false,
        }
    }

    fn sum(&self, of: impl Fn(&Status) -> u64) -> u64 {
        self.statuses.iter().filter(|status| status.pass == self.pass).map(of).sum()
    }

    fn written(&self) -> u64 {
        self.statuses.iter().map(|status| status.written).sum()
    }

    /// Catches up with the coordinator.
    pub fn follow(&mut self, coordinator: &Coordinator) {
        if coordinator.pass() != self.pass {
            (self.pass, self.written_before, self.pass_partitions) = (coordinator.pass(), self.written(), None);
            self.room = None;
        }
        if coordinator.run_bytes().is_some() {
            self.pass_partitions.get_or_insert(coordinator.partitions_left().0);
        }
    }

    pub fn progress(&self, coordinator: &Coordinator) -> Progress {
        let (phase, done, total) = match coordinator.run_bytes() {
            Some(total) => (Phase::Writing, self.sum(|status| status.merged), Some(total)),
            None => (Phase::Reading, self.sum(|status| status.read), self.input),
        };
        Progress { pass: self.pass, phase, done: done.min(total.unwrap_or(done)), total, prints: false }
    }

    /// Takes in a rank's status. If its runs will not fit, the job starts again in passes.
    pub fn status(&mut self, rank: Rank, status: Status, coordinator: &mut Coordinator) -> Result<()> {
        self.statuses[rank.0] = status;
        let reading = status.pass == self.pass && coordinator.run_bytes().is_none() && coordinator.is_member(rank);
        let (wanted, room) = (coordinator.partitions_left().0 as u64, status.room + status.shelved);
        // The guess is good enough once some of the room is taken.
        let Some(input) = self.input.filter(|_| reading && wanted > 0 && status.shelved > room / 16) else {
            return Ok(());
        };
        let to_read = input.saturating_sub(self.sum(|status| status.read)) / coordinator.readers() as u64;
        let needed = scale(status.shelved, status.read + to_read, status.read);
        // Merging runs needs room for as much again.
        if needed <= room / 2 {
            return Ok(());
        }
        let fit = scale(wanted, room / 5 * 2, needed).max(u64::from(needed / wanted < room));
        if fit >= wanted {
            return Ok(());
        }
        if coordinator.narrow(index(fit)) {
            log::info!(
                "the runs would not fit in the spill folder at once, so the input is read again in passes of {fit} parts"
            );
            return Ok(());
        }
        Err(Error::data(format!(
            "the spill files need about {}, and their folder has room for {}. \
             Choose a larger one with --tmp, or write to a folder with more --parts, so that the job can work in passes",
            ByteSize(needed),
            ByteSize(room)
        )))
    }

    /// Says how large the result will be once that is known, and fails if it will not fit.
    pub fn check_result(
        &mut self,
        coordinator: &Coordinator,
        folder: &Folder,
        ways_to_shrink: &[crate::base::Message],
    ) -> Result<()> {
        let Progress { phase, done, total: Some(total), .. } = self.progress(coordinator) else { return Ok(()) };
        let in_pass = self.written() - self.written_before;
        if self.exchanges && phase == Phase::Reading {
            return Ok(());
        }
        let room = *self.room.get_or_insert_with(|| folder.room());
        if in_pass == 0 || done < (total / 25).max(1) {
            return Ok(());
        }
        let pass_total = scale(in_pass, total, done);
        let (wanted, missing) = coordinator.partitions_left();
        let later = self
            .pass_partitions
            .map_or(0, |partitions| scale(pass_total, (missing - wanted) as u64, partitions as u64));
        let before = self.kept + self.written_before;
        let size = before + pass_total + later;
        if !std::mem::replace(&mut self.told, true) && size >= WORTH_TELLING && done < total / 2 {
            log::info!("the result will take about {}", ByteSize(size));
        }
        // The last pass may have fewer runs on the same disk, and the guess may be a fifth too high.
        let freed = if later > 0 { total } else { 0 };
        // Partitions are all alike, but the first files say little about the others.
        let is_sure = self.exchanges || done >= total / 4 || in_pass > room / 2;
        if !is_sure || (pass_total + later) / 5 * 4 <= room + freed {
            return Ok(());
        }
        Err(super::checks::no_room(folder, size, before + room, ways_to_shrink))
    }
}
