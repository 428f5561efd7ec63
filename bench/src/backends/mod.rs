//! The systems that are compared. To add one, write a file like `unix.rs`, and list it in [`ALL`].
//!
//! A backend reads all files below a folder, in the form that `data` describes. It writes lines of
//! `[article<TAB>]n-gram<TAB>count`, in any order, to any files in a folder that it makes.

mod duckdb;
mod hadoop;
mod jvm;
mod polars;
pub mod sequential;
mod spark;
pub mod tallygram;
mod unix;

use std::path::Path;

use anyhow::Result;

use crate::case::{Case, Place};
use crate::command::{Line, args};
use crate::compare::HOST_SHARE;
use crate::figures::Row;
use crate::options::Options;
use crate::site::Site;

/// In the order of the report.
pub const ALL: [&dyn Backend; 9] = [
    &tallygram::Alone,
    &tallygram::UnderMpirun,
    &polars::Polars,
    &duckdb::DuckDb,
    &sequential::Sequential,
    &unix::Unix,
    &spark::Spark,
    &hadoop::Hadoop { joins_files: true },
    &hadoop::Hadoop { joins_files: false },
];

pub trait Backend {
    fn name(&self) -> &'static str;

    /// How it counts, and what it suits, for the report.
    fn method(&self) -> &'static str;
    fn suits(&self) -> &'static str;

    /// Installs and builds what it needs.
    fn install(&self, site: &Site) -> Result<Tool>;

    fn command(&self, run: &Run<'_>) -> Result<Line>;

    /// Backends of one system do not vouch for each other.
    fn system(&self) -> &'static str {
        self.name()
    }

    /// Whether it runs when no backends are named.
    fn is_usual(&self) -> bool {
        true
    }

    fn is_parallel(&self) -> bool {
        true
    }

    /// Whether it keeps all of a model in memory, however large that is.
    fn needs_memory_for_all(&self) -> bool {
        false
    }

    fn runs_on(&self, place: Place, _options: &Options) -> bool {
        place == Place::Local
    }

    /// The user's own options for it.
    fn settings<'a>(&self, _options: &'a Options) -> &'a [String] {
        &[]
    }

    /// Adds what a finished run says of itself in the folder of its result.
    fn look_inside(&self, _out: &Path, _row: &mut Row) -> Result<()> {
        Ok(())
    }
}

/// An installed backend.
pub struct Tool {
    /// What its commands start with, or the paths that they need.
    pub start: Line,
    pub version: String,
}

/// A run that is about to start.
pub struct Run<'a> {
    pub site: &'a Site,
    pub tool: &'a Tool,
    pub case: &'a Case,
    pub input: &'a Path,
}

impl Run<'_> {
    /// `INPUT OUTPUT JOB LEAST_ORDER MOST_ORDER MIN_COUNT`, which every peer's program takes.
    pub fn arguments(&self) -> Line {
        args![self.input, self.site.out, self.case.counting().arguments()]
    }

    /// Puts `command` at the head of the case's emulated hosts.
    fn emulated(&self, command: Line) -> Line {
        let rate = self.case.link.as_ref().map(|rate| args!["--rate", rate]);
        self.site.on_testbed(self.case.workers, args!["--cpu", HOST_SHARE.to_string(), rate], command)
    }
}

pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(|backend| backend.name())
}

pub fn named(name: &str) -> Option<&'static dyn Backend> {
    ALL.into_iter().find(|backend| backend.name() == name)
}

pub fn system_of(name: &str) -> &str {
    named(name).map_or(name, |backend| backend.system())
}

/// The lines of the user's hostfile, one for each host.
pub fn listed_hosts(site: &Site) -> Result<Vec<String>> {
    let hosts = site.shell(r#"read_hosts "$1"; printf '%s\n' "${listed[@]}""#, args![site.options.hostfile])?;
    Ok(hosts.lines().map(|host| host.replace(' ', " slots=")).collect())
}

/// A Python program of `bench/peers`, which prints its version when it is given no arguments.
fn python_tool(site: &Site, program: &str) -> Result<Tool> {
    let start = args![site.python("tables.txt")?, "-B", site.peer(program)];
    Ok(Tool { version: start.output()?, start })
}
