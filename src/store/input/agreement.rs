//! Checks that all ranks have the same input.
//!
//! Only rank 0 lists the input, and only rank 0 reads streams. If another rank had other files at the same
//! path, or another pipe, the job would count only a part of the text and seem to succeed.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::{InputFile, status_of_input};
use super::inputs::Inputs;
use super::reader::HEAD_BYTES;
use crate::base::{Error, ErrorKind, Result, index, table_hash};
use crate::store::local::stdio;
use crate::store::object::PathKind;
use crate::store::paths;
use crate::store::select::store_to_read;

/// Each rank compares the content of about this many files.
const SAMPLES: usize = 32;

/// A short summary of rank 0's listing, with which each other rank compares what it sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListingDigest {
    /// Some of the files, each with a hash of pieces of its content.
    samples: Vec<(InputFile, Option<u64>)>,
    /// See [`fingerprints`].
    fingerprints: Vec<Option<u64>>,
    /// A hash of the path and size of every file. There is none if some input can be read only once.
    files: Option<u64>,
}

/// For each named path, its fingerprint if it is a folder. Then the fingerprint of the list of files, if there is a
/// list. If these are the same on two hosts, the hosts share a file system.
fn fingerprints(inputs: &Inputs) -> Vec<Option<u64>> {
    let of_folder = |path: &PathBuf| paths::status(path).filter(|status| status.kind == PathKind::Folder);
    let statuses = inputs.paths.iter().map(of_folder).chain(inputs.files_from.as_deref().map(paths::status));
    statuses.map(|status| Some(status?.version.fingerprint())).collect()
}

fn hash_of_list(files: &[InputFile]) -> u64 {
    files.iter().fold(0, |before, file| table_hash(&(before, file.path(), file.size)))
}

/// A hash of the start, the middle and the end of a file, if it can be read.
fn hash_of_content(file: &InputFile) -> Option<u64> {
    let (object, size) = (paths::open(file.path()).ok()?, file.size?);
    let mut piece = vec![0; HEAD_BYTES.min(index(size))];
    let last = size - piece.len() as u64;
    [0, last / 2, last].into_iter().try_fold(0, |before, offset| {
        object.read_exact_at(&mut piece, offset).ok().map(|()| table_hash(&(before, &piece)))
    })
}

fn differs(what: impl Display) -> Error {
    Error::data(format!("{what} here than on rank 0"))
        .remedy("put all input on a file system that every host mounts")
        .remedy("count each host's files separately and merge the results")
}

impl ListingDigest {
    /// The digest of `files`, which are the listing of `inputs`.
    pub fn new(inputs: &Inputs, files: &[InputFile]) -> Self {
        let has_stream = files.iter().any(InputFile::is_stream)
            || inputs.files_from.iter().any(|list| paths::kind(list) != Some(PathKind::File));
        let samples = files.iter().step_by(files.len().div_ceil(SAMPLES).max(1)).chain(files.last());
        Self {
            samples: samples
                .filter(|file| !file.is_stream())
                .map(|file| (file.clone(), hash_of_content(file)))
                .collect(),
            fingerprints: fingerprints(inputs),
            files: (!has_stream).then(|| hash_of_list(files)),
        }
    }

    /// Fails if this host has other files than rank 0. It lists the input only if its folders are not the very ones
    /// that rank 0 saw, so on a shared file system this takes almost no time.
    pub fn verify(&self, inputs: &Inputs, output: Option<&Path>) -> Result<()> {
        for (file, content) in &self.samples {
            let status = status_of_input(store_to_read(file.path())?, file.path());
            status.and_then(|status| file.check_size(status.version.size)).map_err(|error| {
                error.with_kind(ErrorKind::Data).remedy("make sure that every host sees the input at the same path")
            })?;
            if content.zip(hash_of_content(file)).is_some_and(|(there, here)| there != here) {
                return Err(differs(format_args!("{file} has other content")));
            }
        }
        let own = fingerprints(inputs);
        // It is fine if the list of files exists only on rank 0's host.
        let lacks_list = inputs.files_from.is_some() && own.last() == Some(&None);
        let must_list = self.files.is_some() && own != self.fingerprints && !lacks_list;
        if must_list && self.files != Some(hash_of_list(&inputs.list_files(output)?.files)) {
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
    /// bytes are not an error, because `srun` copies its input to every rank.
    ///
    /// Rank 0 must already have read its stream to the end, because this may be the same pipe.
    pub fn check(&self) -> Result<()> {
        let Self(stream, start) = self;
        let mut waiting = [0; HEAD_BYTES];
        let size = stdio::read_waiting_bytes(stream.path(), &mut waiting);
        if start.starts_with(&waiting[..size]) {
            return Ok(());
        }
        Err(Error::data(format!("{stream} has other text here than on rank 0, and only rank 0 reads streams"))
            .remedy("save the text in files, and give all of them to every rank"))
    }
}
