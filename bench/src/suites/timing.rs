//! Times commands, and collects the table of one suite.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::backends::{self, Run, Tool};
use crate::case::{Case, Job, Kind, Orders, Platform};
use crate::checksum::Output;
use crate::command::{CommandLine, args};
use crate::data::Corpus;
use crate::environment::Environment;
use crate::manifest::Manifest;
use crate::numbers::{Spread, rounded};
use crate::report::page::{Page, Target, escape_markdown};

/// The start of the method on every page that has times.
pub const HOW_TIMED: &str = "A time is the wall time of the whole process: the median and the range of several runs, after one \
 warm-up run. A command that takes over 20 s is run only once. Commands that are compared run \
 alternately, except that each peer is timed separately. The output of a run is removed just before \
 the next run.";

/// The rest of the default method. A suite that times syncing replaces it.
const NOT_SYNCED: &str = "Output goes to the page cache, and no program syncs it to the disk.";

/// The state of a running suite: its corpus, and the table and the method of its page.
pub struct Bench<'a> {
    pub env: &'a Environment,
    pub corpus: Corpus<'a>,
    pub columns: &'static [&'static str],
    pub method: String,
    rows: Vec<Vec<String>>,
    versions: Vec<String>,
}

impl<'a> Bench<'a> {
    pub fn new(env: &'a Environment) -> Result<Self> {
        let (columns, method) = (&["Job", "Measured", ">Ratio", "Target"], format!("{HOW_TIMED} {NOT_SYNCED}"));
        let mut bench =
            Self { env, corpus: Corpus::new(env)?, columns, method, rows: Vec::new(), versions: Vec::new() };
        bench.tool(backends::tallygram::NAME)?;
        Ok(bench)
    }

    /// Installs a backend.
    pub fn tool(&mut self, name: &str) -> Result<Tool> {
        let tool = backends::named(name).expect("it is a backend").install(self.env)?;
        if !self.versions.contains(&tool.version) {
            self.versions.push(tool.version.clone());
        }
        Ok(tool)
    }

    /// A backend's command for a data set of kind B, on all cores.
    pub fn peer(&mut self, name: &str, volume_mb: f64, job: Job, orders: Orders) -> Result<CommandLine> {
        let (env, tool, input) = (self.env, &self.tool(name)?, &self.corpus.data_set(Kind::B, volume_mb)?);
        let (platform, kind, backend, workers) = (Platform::Local, Kind::B, name.into(), env.cores);
        let case = &Case { platform, orders, min_count: 1, kind, job, volume_mb, link: None, backend, workers };
        backends::named(name).expect("it is a backend").command(&Run { env, tool, case, input })
    }

    /// The commands that make DuckDB and Polars count, and write in this `format`.
    pub fn table_peers(
        &mut self,
        volume_mb: f64,
        job: Job,
        orders: Orders,
        format: &str,
    ) -> Result<Vec<(&'static str, CommandLine)>> {
        let peers = [("DuckDB", "duckdb"), ("Polars", "polars")].into_iter();
        peers.map(|(shown, name)| Ok((shown, args![self.peer(name, volume_mb, job, orders)?, format]))).collect()
    }

    pub fn count(&self, arguments: CommandLine) -> CommandLine {
        self.env.tallygram(args!["count", arguments, "-o", self.env.out, "--no-sync"])
    }

    /// Builds the examples, and returns their folder.
    pub fn examples(&self) -> Result<PathBuf> {
        let build =
            r#"prepare_mpi_build; cd "$root"; cargo build -q --release --features mpi --examples; echo "$target""#;
        Ok(PathBuf::from(self.env.shell(build, args![])?).join("release/examples"))
    }

    /// The manifest of the last run.
    pub fn manifest(&self) -> Result<Manifest> {
        Manifest::read(&self.env.out)
    }

    /// Runs a command once, and returns its wall time in seconds.
    pub fn run_once(&self, line: &CommandLine) -> Result<f64> {
        self.env.clear()?;
        let started = Instant::now();
        line.run_into(Stdio::null())?;
        Ok(started.elapsed().as_secs_f64())
    }

    /// Times commands alternately, so that a change in the machine's speed affects all of them equally.
    pub fn time_alternately(&self, lines: &[&CommandLine], runs: usize) -> Result<Vec<Spread>> {
        const LONG: f64 = 20.0;
        let first = lines.iter().map(|line| self.run_once(line)).collect::<Result<Vec<_>>>()?;
        let mut times: Vec<Vec<f64>> =
            first.iter().map(|&time| Vec::from_iter((time > LONG).then_some(time))).collect();
        for _ in 0..runs {
            for ((line, times), _) in lines.iter().zip(&mut times).zip(&first).filter(|(_, first)| **first <= LONG) {
                times.push(self.run_once(line)?);
            }
        }
        Ok(times.into_iter().map(Spread::of).collect())
    }

    pub fn timed(&self, line: &CommandLine, runs: usize) -> Result<Spread> {
        Ok(self.time_alternately(&[line], runs)?[0])
    }

    pub fn row(&mut self, cells: Vec<String>) {
        println!("{}", cells.join(" | "));
        self.rows.push(cells);
    }

    pub fn add_ratio(&mut self, what: &str, measured: String, ratio: f64, target: Target) {
        self.row(vec![what.into(), measured, rounded(ratio), target.verdict(ratio)]);
    }

    /// Adds a row with the time of the first command divided by the time of the second.
    pub fn add_time_ratio(&mut self, what: &str, lines: [&CommandLine; 2], runs: usize, target: Target) -> Result<()> {
        let times = self.time_alternately(&lines, runs)?;
        self.add_ratio(what, format!("{}; {}", times[0], times[1]), times[0].median / times[1].median, target);
        Ok(())
    }

    /// Adds a row with the time of the fastest peer divided by tallygram's time. With `same_lines`, it fails unless
    /// all of them write the same lines.
    pub fn add_peer_ratio(
        &mut self,
        what: &str,
        ours: CommandLine,
        peers: &[(&str, CommandLine)],
        least: f64,
        same_lines: bool,
    ) -> Result<()> {
        let ours = [("tallygram", ours)];
        let (mut shown, mut times, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (name, line) in ours.iter().chain(peers) {
            let time = self.timed(line, if times.is_empty() { 7 } else { 3 })?;
            shown.push(format!("{name} {time}"));
            times.push(time.median);
            outputs.extend(same_lines.then(|| Output::of(&self.env.out)).transpose()?);
        }
        ensure!(outputs.iter().all(|output| *output == outputs[0]), "{what}: the results differ");
        let ratio = times[1..].iter().copied().fold(f64::MAX, f64::min) / times[0];
        let what = format!("{what}{}", if same_lines { ", same lines" } else { "" });
        self.add_ratio(&what, shown.join("; "), ratio, Target::AtLeast(least));
        Ok(())
    }

    pub fn save(self, suite: &str, title: &str) -> Result<PathBuf> {
        let mut page = Page::new(&self.env.results, suite, title);
        page.table(self.columns, self.rows);
        page.add(self.method);
        let [corpus, machine, versions] =
            [self.corpus.name, self.env.machine()?, self.versions.join("; ")].map(|it| escape_markdown(&it));
        let commit = self.env.commit();
        page.add(format!(
            "Made by `run/bench --suite {suite}` at commit {commit}, from {corpus}, on {machine}, with {versions}."
        ));
        page.save()
    }
}
