//! Fails early if the result will not fit on its disk.

use super::coordinator::Coordinator;
use super::statuses::{PassProgress, Statuses, scale};
use crate::base::{ByteSize, Error, Result};
use crate::engine::operator::{Operator, Plan};
use crate::engine::progress::Phase;
use crate::store::output::{Checksum, Folder};

/// A smaller result is written before anyone could use an estimate.
const WORTH_LOGGING: u64 = 100_000_000;

/// Fails before any work if the new result is known not to fit beside the old one.
pub fn check_beside_old(
    folder: &Folder,
    operator: &impl Operator,
    plan: &Plan,
    fingerprint: Option<Checksum>,
) -> Result<()> {
    let Some(old) = folder.old_result() else { return Ok(()) };
    let is_same_job = fingerprint.is_some() && fingerprint == old.job;
    let size = if is_same_job { old.bytes() } else { operator.least_size(old, &plan.tasks).unwrap_or(0) };
    let room = folder.room() + kept_bytes(folder);
    if size > room { Err(no_room(folder, size, room, operator)) } else { Ok(()) }
}

fn kept_bytes(folder: &Folder) -> u64 {
    folder.parts().iter().map(|written| written.part.file.bytes).sum()
}

/// Projects the size of the result from the bytes that have been written so far.
pub struct SizeEstimate {
    has_exchange: bool,
    /// The bytes of the parts that an earlier attempt left.
    kept: u64,
    pass: PassSoFar,
    is_logged: bool,
}

#[derive(Default)]
struct PassSoFar {
    number: usize,
    /// What had been written when the pass began.
    written_before: u64,
    /// How many partitions it had when it began to reduce.
    partitions: Option<usize>,
    /// The free space at that time. A later value would already lack bytes that no status has reported.
    room: Option<u64>,
}

impl SizeEstimate {
    pub fn new(folder: &Folder, plan: &Plan) -> Self {
        let pass = PassSoFar { number: 1, ..PassSoFar::default() };
        Self { has_exchange: plan.has_exchange(), kept: kept_bytes(folder), pass, is_logged: false }
    }

    /// Logs the size of the result once it is known, and fails if it will not fit.
    pub fn check(
        &mut self,
        statuses: &Statuses,
        coordinator: &Coordinator,
        folder: &Folder,
        operator: &impl Operator,
    ) -> Result<()> {
        if coordinator.pass() != self.pass.number {
            self.pass =
                PassSoFar { number: coordinator.pass(), written_before: statuses.written(), ..PassSoFar::default() };
        }
        let PassProgress { phase, done, total } = statuses.progress(self.pass.number, coordinator.run_bytes());
        if phase == Phase::Writing {
            self.pass.partitions.get_or_insert(coordinator.left_in_pass());
        }
        let Some(total) = total.filter(|_| phase == Phase::Writing || !self.has_exchange) else { return Ok(()) };
        let room = *self.pass.room.get_or_insert_with(|| folder.room());
        let written = statuses.written() - self.pass.written_before;
        if written == 0 || done < (total / 25).max(1) {
            return Ok(());
        }
        let this_pass = scale(written, total, done);
        let later_partitions = (coordinator.left_in_stage() - coordinator.left_in_pass()) as u64;
        let later_passes = self.pass.partitions.map_or(0, |own| scale(this_pass, later_partitions, own as u64));
        let before = self.kept + self.pass.written_before;
        let size = before + this_pass + later_passes;
        if !std::mem::replace(&mut self.is_logged, true) && size >= WORTH_LOGGING && done < total / 2 {
            log::info!("the result will take about {}", ByteSize(size));
        }
        // This pass's runs may be on the same disk, and the last pass may have fewer.
        let freed = if later_passes > 0 { total } else { 0 };
        // Partitions are all alike. But with no exchange, the first files say little about the others.
        let is_reliable = self.has_exchange || done >= total / 4 || written > room / 2;
        // The projection may be a fifth too high.
        if !is_reliable || (this_pass + later_passes) / 5 * 4 <= room + freed {
            return Ok(());
        }
        Err(no_room(folder, size, before + room, operator))
    }
}

fn no_room(folder: &Folder, size: u64, room: u64, operator: &impl Operator) -> Error {
    let (size, path, room) = (ByteSize(size), folder.path().display(), ByteSize(room));
    let problem = format!("the result will take about {size}, and the disk of {path} has room for {room}");
    let error = match folder.old_result() {
        Some(_) => Error::data(problem + " beside the old result, which is kept until the new one is complete")
            .remedy("delete the old result first"),
        None => Error::data(problem),
    };
    operator
        .result_kind()
        .ways_to_shrink()
        .into_iter()
        .fold(error.remedy("choose a folder with more room"), Error::remedy)
}
