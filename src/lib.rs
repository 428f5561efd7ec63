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
#[doc(hidden)]
pub mod cli;
pub mod corpus;
mod count;
pub mod engine;
pub mod mapreduce;
pub mod program;
pub mod query;
mod result;
mod runs;
pub mod store;
pub mod text;
pub mod transport;

pub use base::{Error, ErrorKind, Location, Result, Setting};
pub use corpus::{BadInput, InputFormat, ReadOptions};
pub use count::{count, tokenize};
pub use engine::{Destination, Durability, Existing, Resources, Setup, World};
pub use query::{Answer, Counts, Entry, MergeOptions, PrefixSearch, Ranking, Unanswerable, merge};
pub use result::{CountOptions, Format, Orders, Scope};
pub use runs::trie::Tally;
pub use store::input::Inputs;
pub use store::output::Manifest;
pub use text::{Language, TextOptions, Tokens, Within, WordList};
