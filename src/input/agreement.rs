//! Checks that a rank's input folders hold the same files as rank 0's.
//!
//! Only rank 0 lists the input. If each host had other files at the same path, the job would count only those
//! of rank 0's host.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{InputFile, Inputs};
use crate::base::{Error, Result, table_hash};

/// What rank 0 has found, in a few numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListingDigest {
    /// A hash of the inode and the time of each folder that was named, and of the list of files.
    sources: Vec<Option<u64>>,
    /// A hash of the path and size of every file. There is none if some input can be read only once.
    files: Option<u64>,
}

fn sources(inputs: &Inputs) -> Vec<Option<u64>> {
    let identify = |path: &PathBuf| {
        path.metadata().ok().map(|found| table_hash(&(found.ino(), found.ctime(), found.ctime_nsec())))
    };
    let folders = inputs.paths.iter().map(|path| identify(path).filter(|_| path.is_dir()));
    folders.chain(inputs.files_from.as_ref().map(identify)).collect()
}

fn hash(files: &[InputFile]) -> u64 {
    files.iter().fold(0, |before, file| table_hash(&(before, file.path(), file.size)))
}

impl ListingDigest {
    /// The digest of `files`, which are the listing of `inputs`.
    pub fn new(inputs: &Inputs, files: &[InputFile]) -> Self {
        let has_stream =
            files.iter().any(|file| file.size.is_none()) || inputs.files_from.iter().any(|list| !list.is_file());
        Self { sources: sources(inputs), files: (!has_stream).then(|| hash(files)) }
    }

    /// Fails if this host has other files. It lists them only if its folders are not the very ones that rank 0
    /// has seen, so on a shared file system this takes no time.
    pub fn check(&self, inputs: &Inputs, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<()> {
        let own = sources(inputs);
        // A list of files may be on rank 0's host alone.
        let lacks_list = inputs.files_from.is_some() && own.last() == Some(&None);
        if self.files.is_none()
            || own == self.sources
            || lacks_list
            || self.files == Some(hash(&inputs.list(output, holds_result)?))
        {
            return Ok(());
        }
        Err(Error::data(
            "the input holds other files here than on rank 0, which alone would be counted. \
             Put all files on a file system that every host mounts, or count each host's apart and merge the results",
        ))
    }
}
