//! Rank 0's checks that keep a job from replacing a good result with a bad one, or from starting in vain.

use std::fmt::Display;
use std::path::Path;

use super::{Destination, Existing, Operator};
use crate::base::{ByteSize, Error, Message, Result};
use crate::store::input::{InputFile, Listing, Tasks};
use crate::store::output::{Checksum, Folder, Manifest, is_result_folder};

/// Fails before any work if the new result is known not to fit beside the old one.
pub fn room_for_both(folder: &Folder, job: &impl Operator, fingerprint: Option<Checksum>, tasks: &Tasks) -> Result<()> {
    let Some(old) = folder.old_result() else { return Ok(()) };
    let is_same_job = fingerprint.is_some() && fingerprint == old.job;
    let size = if is_same_job { old.bytes() } else { job.least_size(old, tasks).unwrap_or(0) };
    let room = folder.room() + folder.parts().iter().map(|written| written.part.file.bytes).sum::<u64>();
    if size > room { Err(no_room(folder, size, room, &job.ways_to_shrink())) } else { Ok(()) }
}

/// The error for a result of about `size` bytes that does not fit in `room`.
pub fn no_room(folder: &Folder, size: u64, room: u64, ways_to_shrink: &[Message]) -> Error {
    let remedy = match folder.old_result() {
        Some(_) => {
            " beside the old result, which is kept until the new one is complete. Delete the old one first, or choose"
        }
        None => ". Choose",
    };
    let error = Error::data(format!(
        "the result will take about {}, and the disk of {} has room for {}{remedy} a folder with more room",
        ByteSize(size),
        folder.path().display(),
        ByteSize(room)
    ));
    ways_to_shrink.iter().cloned().fold(error, Error::remedy)
}

/// Fails before any work if a folder of the input is empty, and the job would replace a result or an
/// unfinished job. A disk that is not mounted looks like that.
pub fn listing_may_replace(listing: &Listing, destination: &Destination) -> Result<()> {
    let is_empty = listing.empty_folder.is_some() || listing.files.is_empty();
    match destination {
        Destination::Folder { path, existing: Existing::Replace, .. } if is_empty && is_result_folder(path) => {
            Err(not_replaced(listing.empty_folder.as_ref().map(|folder| folder.display()), path))
        }
        _ => Ok(()),
    }
}

/// Fails if the job has found nothing because all was skipped as bad. Also fails if the result is to replace
/// another, and its whole input or one of its streams was empty. A failed program in a pipe looks like that.
pub fn input_was_sound(
    job: &impl Operator,
    result: &Manifest,
    streams: &[InputFile],
    replaced: Option<&Path>,
) -> Result<()> {
    let has_read_nothing = job.input_was_empty(result)?;
    let empty_stream = streams.iter().find(|stream| stream.stream_start().is_some_and(<[u8]>::is_empty));
    match replaced {
        Some(path) if has_read_nothing || empty_stream.is_some() => Err(not_replaced(empty_stream, path)),
        _ => Ok(()),
    }
}

fn not_replaced(empty: Option<impl Display>, folder: &Path) -> Error {
    Error::data(format!(
        "{} is empty, so the result in {} was not replaced. Check that the input is mounted, and that any program before a pipe has worked. If it is meant to be empty, delete the old result first",
        empty.map_or("the input".to_owned(), |empty| empty.to_string()),
        folder.display()
    ))
}
