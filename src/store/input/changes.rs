//! Detects an input file that changes while a job reads it.

use std::io;

use super::file::InputFile;
use crate::base::{Error, ErrorKind, Result, in_parallel};
use crate::store::object::PathStatus;
use crate::store::select::store_to_read;
use crate::store::version::{Change, Version};

/// Fails if any of the files that this process has listed has changed since then.
pub fn check_unchanged(files: &[InputFile]) -> Result<()> {
    let check =
        |file: &InputFile| check_version(file, file.version(), store_to_read(file.path())?.fresh_status(file.path()));
    let check_all = |files: &&[InputFile]| files.iter().filter(|file| file.is_listed_file()).try_for_each(check);
    in_parallel(&Vec::from_iter(files.chunks(256)), check_all).map(drop)
}

/// Fails unless `file`, whose status is `now`, still has the content of its `earlier` version.
pub fn check_version(file: &InputFile, earlier: &Version, now: io::Result<PathStatus>) -> Result<()> {
    let now = match now {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(changed(file, "was removed")),
        Err(cause) => return Err(Error::io("read", file.path(), &cause)),
        Ok(now) => now,
    };
    match now.file_version().map_or(Some(Change::Rewritten), |version| version.change_since(earlier)) {
        None => Ok(()),
        Some(Change::Resized) => {
            Err(changed(file, &format!("changed from {} to {} bytes", earlier.size, now.version.size)))
        }
        Some(Change::Rewritten) => Err(changed(file, "was rewritten or replaced")),
        Some(Change::Touched) => Err(changed(file, "was touched, and may have been rewritten with its time set back,")),
    }
}

/// This is not a [`ErrorKind::Data`] error, because a job may skip those, and a part of the file may already have
/// been counted.
fn changed(file: &InputFile, how: &str) -> Error {
    Error::new(ErrorKind::Host, format!("{file} {how} while the job read its input"))
        .remedy("run the job again when nothing writes to the file")
        .remedy("count a copy")
}
