//! What a job reads, where it writes, and what it may use.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::input_log::InputLog;
use super::resources::Resources;
use crate::base::{Error, ErrorKind, Result, Setting, message};
use crate::runs::MAX_PARTITIONS;
use crate::store::input::Inputs;
use crate::store::output::{Checksum, Existing};

/// Where the result goes.
#[derive(Clone, Debug, Default)]
pub enum Destination {
    /// One part, printed by a world of one rank.
    #[default]
    Stdout,
    /// A result folder.
    Folder {
        /// The folder, which is created if it does not exist.
        path: PathBuf,
        /// What to do if it already holds a result.
        existing: Existing,
        /// How many parts to write. By default that follows from the size of the input.
        parts: Option<usize>,
    },
}

impl Destination {
    /// A folder that is empty, or holds the same job unfinished.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self::Folder { path: path.into(), existing: Existing::Refuse, parts: None }
    }

    /// The folder, if there is one.
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Stdout => None,
            Self::Folder { path, .. } => Some(path),
        }
    }

    /// How many parts there must be, unless the stage may choose.
    pub(super) fn parts(&self) -> Option<usize> {
        match self {
            Self::Stdout => Some(1),
            Self::Folder { parts, .. } => *parts,
        }
    }

    /// Fails if a world of so many ranks cannot write here.
    pub(super) fn check(&self, ranks: usize) -> Result<()> {
        match self {
            Self::Stdout if ranks > 1 => Err(Error::usage("several ranks cannot print one stream")
                .remedy(message!["name a result folder with ", Setting::Output.set_to("DIR")])),
            Self::Stdout => Ok(()),
            Self::Folder { parts: Some(parts), .. } if !(1..=MAX_PARTITIONS).contains(parts) => {
                Err(Error::of(ErrorKind::Usage, message![Setting::Parts, " is out of range"])
                    .mismatch(format_args!("1 to {MAX_PARTITIONS}"), parts))
            }
            Self::Folder { path, .. } => crate::store::check_supported(path),
        }
    }
}

/// What a job reads, where it writes, and what it may use.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The input.
    pub inputs: Inputs,
    /// The output.
    pub destination: Destination,
    /// Memory, threads and the spill folder.
    pub resources: Resources,
}

impl Setup {
    /// From these files and folders to a result folder, with the default resources.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>, output: impl Into<PathBuf>) -> Self {
        Self { inputs: Inputs::new(inputs), destination: Destination::folder(output), resources: Resources::default() }
    }
}

/// The same for one stage of a job.
#[derive(Clone, Default)]
pub(super) struct StageSetup {
    /// The stage's number in its job, from 1.
    pub number: usize,
    /// The files to list, or `None` if the stage reads only the output of earlier stages.
    pub inputs: Option<Inputs>,
    /// A checksum of the earlier stages' output, and of all shared values. The stage may depend on any of those, so
    /// it is resumed only if they are the same.
    pub history: Option<Checksum>,
    /// In a job of several stages, the files that the earlier ones have listed.
    pub input_log: Option<Arc<Mutex<InputLog>>>,
    pub destination: Destination,
    pub resources: Resources,
}

impl From<&Setup> for StageSetup {
    fn from(setup: &Setup) -> Self {
        let Setup { inputs, destination, resources } = setup.clone();
        Self { number: 1, inputs: Some(inputs), history: None, input_log: None, destination, resources }
    }
}
