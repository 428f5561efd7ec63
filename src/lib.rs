//! Exact word n-gram counts from any amount of text, on a laptop or an MPI cluster.
//!
//! `ARCHITECTURE.md` says what question each module answers.

pub mod base;
pub mod corpus;
pub mod counts;
pub mod engine;
pub mod input;
mod ngram;
pub mod output;
pub mod sorted;
pub mod text;
pub mod transport;

pub use base::{Error, ErrorKind, Result};
pub use corpus::{BadInput, InputFormat, ReadOptions};
pub use counts::{CountOptions, Format, Orders, Scope};
pub use engine::{Destination, Resources, Setup, World};
pub use input::Inputs;
pub use ngram::{count, tokenize};
pub use output::Manifest;
pub use text::TextOptions;
