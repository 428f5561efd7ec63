//! What every backend implements, and the helpers that backends share.

use std::path::Path;

use anyhow::Result;

use crate::case::{Case, Platform};
use crate::command::{CommandLine, args};
use crate::environment::{Environment, HOST_SHARE};
use crate::options::Options;
use crate::run_log::Row;

pub trait Backend {
    fn name(&self) -> &'static str;

    /// Its name in plots, for readers who do not know the harness.
    fn label(&self) -> &'static str;

    /// How it counts, for the report.
    fn method(&self) -> &'static str;

    /// What it is a good choice for, for the report.
    fn good_for(&self) -> &'static str;

    /// Installs and builds what it needs.
    fn install(&self, env: &Environment) -> Result<Tool>;

    fn command(&self, run: &Run<'_>) -> Result<CommandLine>;

    /// Backends of the same system share code, so one cannot confirm the result of another.
    fn system(&self) -> &'static str {
        self.name()
    }

    /// Whether it runs when no backends are named.
    fn runs_by_default(&self) -> bool {
        true
    }

    fn is_parallel(&self) -> bool {
        true
    }

    /// Whether it keeps all counts in memory, and cannot spill them to disk.
    fn keeps_all_in_memory(&self) -> bool {
        false
    }

    fn runs_on(&self, platform: Platform, _options: &Options) -> bool {
        platform == Platform::Local
    }

    /// The user's own options for it.
    fn settings<'a>(&self, _options: &'a Options) -> &'a [String] {
        &[]
    }

    /// Adds to `row` what a finished run has reported about itself in its output folder.
    fn read_reported(&self, _out: &Path, _row: &mut Row) -> Result<()> {
        Ok(())
    }
}

/// An installed backend.
pub struct Tool {
    /// The program and the first arguments of each of its commands.
    pub start: CommandLine,
    pub version: String,
}

/// A run that is about to start.
pub struct Run<'a> {
    pub env: &'a Environment,
    pub tool: &'a Tool,
    pub case: &'a Case,
    pub input: &'a Path,
}

impl Run<'_> {
    /// `INPUT OUTPUT JOB LEAST_ORDER MOST_ORDER MIN_COUNT`, which every peer's program takes.
    pub fn arguments(&self) -> CommandLine {
        args![self.input, self.env.out, self.case.counting().arguments()]
    }

    /// Wraps `command` so that it runs on the head node of the case's emulated cluster.
    pub fn emulated(&self, command: CommandLine) -> CommandLine {
        let rate = self.case.link.as_ref().map(|rate| args!["--rate", rate]);
        self.env.on_testbed(self.case.workers, args!["--cpu", HOST_SHARE.to_string(), rate], command)
    }
}

/// The lines of the user's hostfile, one for each host.
pub fn listed_hosts(env: &Environment) -> Result<Vec<String>> {
    let hosts = env.shell(r#"read_hosts "$1"; printf '%s\n' "${listed[@]}""#, args![env.options.hostfile])?;
    Ok(hosts.lines().map(|host| host.replace(' ', " slots=")).collect())
}

/// Installs a Python program of `bench/peers`. Such a program prints its version when it gets no arguments.
pub fn python_tool(env: &Environment, program: &str, requirements: &str) -> Result<Tool> {
    let start = args![env.python(requirements)?, "-B", env.peer(program)];
    Ok(Tool { version: start.output()?, start })
}
