//! Exact word n-gram counts from any amount of text, on a laptop or an MPI cluster.
//!
//! Count the files in a folder, and query the result. Under `mpirun`, the same program runs on all ranks.
//!
//! ```
//! use tallygram::{Answer, CountOptions, Counts, Ranking, Setup, World};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("counts");
//! let mut world = World::join()?;
//! tallygram::count(&mut world, &CountOptions::default(), &Setup::new(["samples"], &folder))?;
//!
//! let counts = Counts::open(&folder)?;
//! let best = &counts.top(1, "2".parse()?, Ranking::Count)?[0];
//! assert_eq!(counts.lookup(&[&best.ngram])?, [Answer::Counted(best.tally)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | count n-grams, or sum and convert results | [`count`], [`merge`] |
//! | query a result | [`Counts::top`], [`Counts::lookup`], [`Counts::extensions`] |
//! | read all rows of a result | [`Counts::rows`] |
//! | see how text is split | [`tokenize`] |
//! | run your own map-reduce job | [`mapreduce`] |
//!
//! The library does not end the process or install a signal handler unless you ask it to, with
//! `mapreduce::main` or [`World::stop_on_signals`]. It reports warnings through the `log` crate.
//!
//! # Features
//!
//! - `cli` (default): the `tallygram` command, and `mapreduce::main` for a job's own command line.
//! - `mpi`: jobs on several ranks. It needs an MPI library and libclang to build.

// Some private items are used only by the command line. The build that has it finds those that nobody uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod base;
#[cfg(feature = "cli")]
mod cli;
mod corpus;
mod count;
mod engine;
pub mod mapreduce;
#[cfg(feature = "cli")]
mod program;
mod query;
mod result;
mod runs;
mod store;
mod text;
mod transport;

pub use base::{Error, ErrorKind, Location, Result, Setting, Totals};
pub use corpus::{BadInput, InputFormat, ReadOptions};
pub use count::{count, tokenize};
pub use engine::{CancelToken, Destination, Durability, Existing, Phase, Progress, Resources, Setup, World};
pub use query::{
    Answer, Counts, Entry, MergeOptions, PrefixSearch, Ranking, RowBatch, RowBatches, TextColumn, Unanswerable, merge,
};
pub use result::{CountOptions, Format, Orders, Scope};
pub use runs::trie::Tally;
pub use store::input::Inputs;
pub use store::output::{Checksum, FileSum, Manifest, OrderStats, Part, RankReport};
pub use text::{Language, TextOptions, Tokens, Within, WordList};

// The whole `tallygram` command, for the programs that ship it. These are not a stable interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use {cli::main as cli_main, program::Allocator};

/// The private items that the integration tests and the fuzz targets need. They may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::base::Pages;
    pub use crate::corpus::{Corpus, Document, DocumentSink};
    pub use crate::store::input::InputFile;
    pub use crate::store::output::FORMAT_VERSION;
    pub use crate::text::{LineLayout, TextError};
    pub use crate::transport::memory::{Endpoint, Fault, network};
    pub use crate::transport::{Arrival, Rank, Transport};
}
