//! `tallygram merge`

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{Inputs, MergeOptions, Orders, Resources, Result};
use clap::Args;

use super::flags::OutputFlags;
use super::job;
use crate::program::Program;

/// Sum results, filter one, change its format, or print it as one sorted stream
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Merge {
    /// Result folders, and sorted counts files from other tools (- is standard input)
    #[arg(value_name = "RESULT", required = true)]
    results: Vec<PathBuf>,
    /// Keep only these orders: 3, 1-5, 2- [default: all that were counted]
    #[arg(short = 'n', long, value_name = "ORDERS")]
    orders: Option<Orders>,
    /// Keep only the counts of this document, from a result of count --per-doc
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    doc: Option<OsString>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    resources: Resources,
}

const EXAMPLES: &str = "\
Examples:
  tallygram merge counts > counts.tsv                 one sorted file
  tallygram merge may june -o summer                  the sum, without counting again
  tallygram merge full -n 1-3 --min-count 5 --format parquet -o frame
  tallygram merge counts srilm.counts.gz -o both

Results cannot be summed if their text was split differently, or if they were counted with
--min-count, because the sum would be wrong.";

impl Merge {
    pub fn run(self, program: &mut Program) -> Result<()> {
        let (world, screen) = program.join()?;
        let document = self.doc.map(OsString::into_encoded_bytes);
        let (orders, min_count) = (self.orders, self.output.min_count);
        job::run((world, screen), Inputs::new(self.results), &self.output, self.resources, |world, format, setup| {
            crate::merge(world, &MergeOptions { orders, min_count, document, format }, setup)
        })
    }
}
