//! The flags that choose a stored result.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{Counts, Result};
use clap::Args;

#[derive(Args)]
pub struct ResultFlags {
    /// A folder that count or merge wrote
    #[arg(value_name = "RESULT")]
    result: PathBuf,
    /// Use only the counts of this document, in a result of count --per-doc
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    doc: Option<OsString>,
}

impl ResultFlags {
    pub fn open(&self) -> Result<Counts> {
        let counts = Counts::open(&self.result)?;
        match &self.doc {
            Some(name) => counts.document(name.as_encoded_bytes()),
            None => Ok(counts),
        }
    }
}
