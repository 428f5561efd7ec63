//! Makes sure that all stages of a job read the same input.
//!
//! Each stage checks that its files do not change while it reads them. But a file could also change between two
//! stages. PageRank would then have the edges of one graph, and the degrees of another.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::base::{Error, ErrorKind, Result, table_hash};
use crate::store::input::{InputFile, Inputs, check_unchanged};

/// On rank 0, what the earlier stages of a job have listed.
#[derive(Default)]
pub struct InputLog {
    /// Each file as it was when it was first listed.
    files: Vec<InputFile>,
    /// For the checksum of each [`Inputs`], a hash of the paths that were found for it.
    listings: HashMap<u64, u64>,
}

impl InputLog {
    /// Adds the `files` that a stage has found for `inputs`. Fails if an earlier stage found them otherwise.
    pub fn add(&mut self, inputs: &Inputs, files: &[InputFile]) -> Result<()> {
        let mut new: HashSet<&Path> = files.iter().map(InputFile::path).collect();
        check_unchanged(&Vec::from_iter(self.files.iter().filter(|earlier| new.remove(earlier.path())).cloned()))?;
        self.files.extend(files.iter().filter(|file| new.contains(file.path())).cloned());
        let paths = table_hash(&Vec::from_iter(files.iter().map(InputFile::path)));
        if *self.listings.entry(inputs.checksum()).or_insert(paths) == paths {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Host, "a folder gained or lost a file while the job read its input")
            .remedy("run the job again when nothing writes to the input"))
    }
}
