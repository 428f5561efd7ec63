//! Splits a stage into passes when its runs will not fit in the spill folder.
//!
//! Each pass reads the whole input, and keeps the records of only some partitions. For example, a rank has made
//! 10 GB of runs for 64 partitions from a tenth of its input, and has room for 50 GB. It would need 100 GB. So the
//! stage starts again with at most 12 partitions in a pass, which need 19 GB.

use super::coordinator::Coordinator;
use super::statuses::{Statuses, scale};
use crate::base::{ByteSize, Error, Result, Setting, index, message};
use crate::engine::network::Status;
use crate::transport::Rank;

/// Projects the size of a rank's runs from its status, and restarts the stage in passes if they will not fit.
pub fn check(rank: Rank, status: Status, statuses: &Statuses, coordinator: &mut Coordinator) -> Result<()> {
    let is_reading = status.pass == coordinator.pass() && coordinator.run_bytes().is_none() && coordinator.has(rank);
    let (partitions, room) = (coordinator.left_in_pass() as u64, status.room + status.map_output);
    // The projection is good enough once a sixteenth of the room is taken, and some input is known to have caused that.
    let is_measurable = is_reading && partitions > 0 && status.read > 0 && status.map_output > room / 16;
    let Some(input_bytes) = statuses.input_bytes.filter(|_| is_measurable) else { return Ok(()) };
    let still_to_read = input_bytes.saturating_sub(statuses.read(status.pass)) / coordinator.readers() as u64;
    let needed = scale(status.map_output, status.read + still_to_read, status.read);
    let Some(size) = pass_size(partitions, needed, room) else { return Ok(()) };
    if coordinator.restart_in_passes(index(size)) {
        log::info!(
            "the runs would not fit in the spill folder at once, so the input is read again in passes of {size} parts"
        );
        return Ok(());
    }
    let (needed, room) = (ByteSize(needed), ByteSize(room));
    Err(Error::data(format!("the spill files need about {needed}, and their folder has room for {room}"))
        .remedy(message!["choose a larger folder with ", Setting::Tmp])
        .remedy(message!["write to a folder with more ", Setting::Parts, ", so that the job can work in passes"]))
}

/// How many partitions a pass may have, unless all of them fit. It is 0 if not even one does.
fn pass_size(partitions: u64, needed: u64, room: u64) -> Option<u64> {
    // Merging segments takes as much room again.
    if needed <= room / 2 {
        return None;
    }
    let size = scale(partitions, room / 5 * 2, needed).max(u64::from(needed / partitions < room));
    (size < partitions).then_some(size)
}

#[cfg(test)]
mod tests {
    use super::pass_size;

    #[test]
    fn a_pass_takes_two_fifths_of_the_room_or_one_partition_that_fits() {
        assert_eq!(pass_size(64, 25, 50), None);
        assert_eq!(pass_size(64, 100, 50), Some(12));
        assert_eq!(pass_size(4, 160, 50), Some(1));
        assert_eq!(pass_size(1, 40, 50), None);
        assert_eq!(pass_size(4, 400, 50), Some(0));
    }
}
