//! Checks that all ranks have the same input.
//!
//! Only rank 0 lists the input, and only rank 0 reads streams. If another rank had other files at the same
//! path, or another pipe, the job would count a part of the text and seem to succeed.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::reader::HEAD_BYTES;
use super::{InputFile, Inputs};
use crate::base::{Error, Result, index, table_hash};

/// How many files each rank looks into.
const SAMPLES: usize = 32;

/// What rank 0 has found, in a few numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListingDigest {
    /// Some of the files, each with a hash of pieces of its content.
    samples: Vec<(InputFile, Option<u64>)>,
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

fn hash_of_list(files: &[InputFile]) -> u64 {
    files.iter().fold(0, |before, file| table_hash(&(before, file.path(), file.size)))
}

/// A hash of the start, the middle and the end of a file, if it can be read.
fn hash_of_content(file: &InputFile) -> Option<u64> {
    let (opened, size) = (File::open(file.path()).ok()?, file.size?);
    let mut piece = vec![0; HEAD_BYTES.min(index(size))];
    let last = size - piece.len() as u64;
    [0, last / 2, last].into_iter().try_fold(0, |before, offset| {
        opened.read_exact_at(&mut piece, offset).ok().map(|()| table_hash(&(before, &piece)))
    })
}

fn differs(what: impl std::fmt::Display) -> Error {
    Error::data(format!(
        "{what} here than on rank 0. Put all input on a file system that every host mounts, or count each host's apart and merge the results"
    ))
}

impl ListingDigest {
    /// The digest of `files`, which are the listing of `inputs`.
    pub fn new(inputs: &Inputs, files: &[InputFile]) -> Self {
        let has_stream =
            files.iter().any(|file| file.size.is_none()) || inputs.files_from.iter().any(|list| !list.is_file());
        let samples = files.iter().step_by(files.len().div_ceil(SAMPLES).max(1)).chain(files.last());
        Self {
            samples: samples
                .filter(|file| file.size.is_some())
                .map(|file| (file.clone(), hash_of_content(file)))
                .collect(),
            sources: sources(inputs),
            files: (!has_stream).then(|| hash_of_list(files)),
        }
    }

    /// Fails if this host has other files.
    pub fn verify(&self, inputs: &Inputs, output: Option<&Path>) -> Result<()> {
        self.check(inputs, output, crate::store::output::is_result_folder)
    }

    /// Fails if this host has other files. It lists them only if its folders are not the very ones that rank 0
    /// has seen, so on a shared file system this takes no time.
    pub fn check(&self, inputs: &Inputs, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<()> {
        for (file, content) in &self.samples {
            let unseen = |error| Error::data(format!("{error}. Every host must see the input at the same path"));
            file.check(file.path().metadata()).map_err(unseen)?;
            if content.zip(hash_of_content(file)).is_some_and(|(there, here)| there != here) {
                return Err(differs(format_args!("{file} has other content")));
            }
        }
        let own = sources(inputs);
        // A list of files may be on rank 0's host alone.
        let lacks_list = inputs.files_from.is_some() && own.last() == Some(&None);
        let must_list = self.files.is_some() && own != self.sources && !lacks_list;
        if must_list && self.files != Some(hash_of_list(&inputs.list(output, holds_result)?)) {
            return Err(differs("the input holds other files"));
        }
        Ok(())
    }
}

/// The first bytes that rank 0 has read from a stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StreamStart(InputFile, Vec<u8>);

impl StreamStart {
    /// One for each stream among `files` that has been read.
    pub fn of(files: &[InputFile]) -> Vec<Self> {
        files.iter().filter_map(|file| Some(Self(file.clone(), file.stream_start()?.to_vec()))).collect()
    }

    /// Fails if this process has a stream of its own under that name, with other bytes waiting in it. The same
    /// bytes are no error, because `srun` copies its input to every rank.
    ///
    /// Rank 0 must have read its stream to the end, since this may be the very same pipe.
    pub fn check(&self) -> Result<()> {
        let Self(stream, start) = self;
        let path = if stream.is_stdin() { Path::new("/dev/stdin") } else { stream.path() };
        let is_own = ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|folder| path.starts_with(folder));
        let has_bytes = is_own && path.metadata().is_ok_and(|found| found.is_file() || found.file_type().is_fifo());
        let mut waiting = [0; HEAD_BYTES];
        let mut read = || File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?.read(&mut waiting);
        let size = if has_bytes { read().unwrap_or(0) } else { 0 };
        if start.starts_with(&waiting[..size]) {
            return Ok(());
        }
        Err(Error::data(format!(
            "{stream} has other text here than on rank 0, which alone reads streams. Save the text in files, and give all of them to every rank"
        )))
    }
}
