//! Rank 0's checks that keep a job from replacing a good result with a bad one, or from starting in vain.

use super::{Destination, Existing, Job};
use crate::base::{ByteSize, Error, Result, Totals};
use crate::input::Tasks;
use crate::output::{Checksum, Folder};

/// Fails before any work if the new result is known not to fit beside the old one.
pub fn room_for_both(folder: &Folder, job: &impl Job, fingerprint: Option<Checksum>, tasks: &Tasks) -> Result<()> {
    let Some(old) = folder.old_result() else { return Ok(()) };
    let is_same_job = fingerprint.is_some() && fingerprint == old.job;
    let size = if is_same_job { old.bytes() } else { job.least_size(old, tasks).unwrap_or(0) };
    let room = folder.room() + folder.parts().iter().map(|written| written.part.file.bytes).sum::<u64>();
    if size > room { Err(no_room(folder, size, room, job.ways_to_shrink())) } else { Ok(()) }
}

/// The error for a result of about `size` bytes that does not fit in `room`.
pub fn no_room(folder: &Folder, size: u64, room: u64, ways_to_shrink: &str) -> Error {
    let remedy = match folder.old_result() {
        Some(_) => {
            " beside the old result, which is kept until the new one is complete. Delete the old one first, or choose"
        }
        None => ". Choose",
    };
    Error::data(format!(
        "the result will take about {}, and the disk of {} has room for {}{remedy} a folder with more room{ways_to_shrink}",
        ByteSize(size),
        folder.path().display(),
        ByteSize(room)
    ))
}

/// For a job that has found nothing in its input: fails if that is because all was skipped as bad, or if its
/// empty result would replace another. An unmounted folder and a failed program in a pipe both look empty.
pub fn allow_empty_input(input: &Totals, destination: &Destination, folder: Option<&Folder>) -> Result<()> {
    if input.get("skipped_files") + input.get("skipped_records") > 0 {
        let example = input.notes.last().map(|note| format!(" ({note})")).unwrap_or_default();
        return Err(Error::data(format!(
            "--skip-bad has left nothing to count{example}. Run the job without it to see the first error and its remedy"
        )));
    }
    match destination {
        Destination::Folder { path, existing: Existing::Replace, .. }
            if folder.and_then(Folder::old_result).is_some() =>
        {
            Err(Error::data(format!(
                "the input is empty, so the result in {} was not replaced. Check that the input is mounted, and that any program before a pipe has worked. To write an empty result, delete the old one first",
                path.display()
            )))
        }
        _ => Ok(()),
    }
}
