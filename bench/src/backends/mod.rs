//! The systems that are compared. To add one, write a file like `unix.rs`, and list it in [`ALL`].
//!
//! A backend reads all files below a folder, in the form that `data` describes. It writes lines of
//! `[article<TAB>]n-gram<TAB>count`, in any order, to any files in a folder that it makes.

mod backend;
mod clickhouse;
mod duckdb;
mod hadoop;
mod jvm;
mod polars;
pub mod sequential;
mod spark;
pub mod tallygram;
mod unix;

pub use backend::{Backend, Run, Tool, listed_hosts};

/// All backends, in the order in which the report lists them.
pub const ALL: [&dyn Backend; 10] = [
    &tallygram::Alone,
    &tallygram::UnderMpirun,
    &polars::Polars,
    &duckdb::DuckDb,
    &clickhouse::ClickHouse,
    &sequential::Sequential,
    &unix::Unix,
    &spark::Spark,
    &hadoop::Hadoop { joins_files: true },
    &hadoop::Hadoop { joins_files: false },
];

pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(|backend| backend.name())
}

pub fn named(name: &str) -> Option<&'static dyn Backend> {
    ALL.into_iter().find(|backend| backend.name() == name)
}

pub fn system_of(name: &str) -> &str {
    named(name).map_or(name, |backend| backend.system())
}

pub fn label_of(name: &str) -> &str {
    named(name).map_or(name, |backend| backend.label())
}
