//! The first message of each stage, by which rank 0 checks that all ranks run the same job.

use serde::{Deserialize, Serialize};

use crate::base::{Error, ErrorKind, Result};

/// Builds that differ in this do not work together.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 3)");

/// Every version must be able to decode this, in order to report a mismatch. So its fields never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    version: String,
    pub host: String,
    /// A name for the set of cores that the rank may use.
    pub cores: String,
    /// The stage's options, input and output. Or the error that keeps the rank from taking part, as JSON.
    stage: Result<String, String>,
}

impl Hello {
    pub fn new(host: String, cores: String, stage: Result<String>) -> Self {
        let stage = stage.map_err(|error| serde_json::to_string(&error).expect("an error is plain data"));
        Self { version: VERSION.to_owned(), host, cores, stage }
    }

    /// Fails unless a rank that says this can work with a rank 0 that says `leader`.
    pub fn check(&self, leader: &Self) -> Result<()> {
        if self.version != leader.version {
            return Err(Error::data("the version of tallygram is not that of rank 0")
                .mismatch(&leader.version, &self.version)
                .remedy("install one version on every host"));
        }
        match &self.stage {
            Err(json) => Err(serde_json::from_str(json).unwrap_or_else(Error::data).with_kind(ErrorKind::Data)),
            stage if *stage == leader.stage => Ok(()),
            _ => Err(Error::data("the inputs or the options differ from those of rank 0")
                .remedy("give every rank the same arguments, with all the inputs: rank 0 divides them")),
        }
    }
}
