//! Exact word n-gram counts from any amount of text, on a laptop or an MPI cluster.
//!
//! Count a folder, and ask about the result. Under `mpirun`, the same program runs on all ranks.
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
//! `ARCHITECTURE.md` says what question each module answers.

pub mod base;
pub mod corpus;
pub mod counts;
pub mod engine;
pub mod input;
pub mod mapreduce;
mod ngram;
pub mod output;
pub mod program;
pub mod sorted;
pub mod text;
pub mod transport;

pub use base::{Error, ErrorKind, Result};
pub use corpus::{BadInput, InputFormat, ReadOptions};
pub use counts::{
    Answer, CountOptions, Counts, Entry, Format, MergeOptions, Orders, PrefixSearch, Ranking, Scope, Unanswerable,
    merge,
};
pub use engine::{Destination, Durability, Existing, Resources, Setup, World};
pub use input::Inputs;
pub use ngram::{count, tokenize};
pub use output::Manifest;
pub use sorted::Tally;
pub use text::{Language, TextOptions, Tokens, Within, WordList};
