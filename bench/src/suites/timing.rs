//! Times commands, and keeps the table of one suite.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::backends::{self, Run, Tool};
use crate::case::{Case, Job, Kind, Orders, Place};
use crate::checksum::Output;
use crate::command::{Line, args};
use crate::data::Corpus;
use crate::figures::{Spread, rounded};
use crate::manifest::Manifest;
use crate::report::page::{Page, Target, literal};
use crate::site::Site;

pub const METHOD: &str = "A time is the wall time of the whole process: the median and the range of several runs, after \
    one that is not counted. A run of over 20 s stands alone. Commands that are compared run in turn. Output goes to \
    the page cache: tallygram runs with `--no-sync`, as no peer syncs. The last run's output is removed just before.";

pub struct Bench<'a> {
    pub site: &'a Site,
    pub corpus: Corpus<'a>,
    pub columns: &'static [&'static str],
    pub method: String,
    rows: Vec<Vec<String>>,
    versions: Vec<String>,
}

impl<'a> Bench<'a> {
    pub fn new(site: &'a Site) -> Result<Self> {
        let (columns, method) = (&["Job", "Measured", ">Ratio", "Target"], METHOD.into());
        let mut bench =
            Self { site, corpus: Corpus::new(site)?, columns, method, rows: Vec::new(), versions: Vec::new() };
        bench.tool(backends::tallygram::NAME)?;
        Ok(bench)
    }

    /// Installs a backend.
    pub fn tool(&mut self, name: &str) -> Result<Tool> {
        let tool = backends::named(name).expect("it is a backend").install(self.site)?;
        if !self.versions.contains(&tool.version) {
            self.versions.push(tool.version.clone());
        }
        Ok(tool)
    }

    /// A backend's command for a data set of kind B, on all cores.
    pub fn peer(&mut self, name: &str, volume_mb: f64, job: Job, orders: Orders) -> Result<Line> {
        let (site, tool, input) = (self.site, &self.tool(name)?, &self.corpus.data_set(Kind::B, volume_mb)?);
        let (place, kind, backend, workers) = (Place::Local, Kind::B, name.into(), site.cores);
        let case = &Case { place, orders, min_count: 1, kind, job, volume_mb, link: None, backend, workers };
        backends::named(name).expect("it is a backend").command(&Run { site, tool, case, input })
    }

    /// The commands of DuckDB and Polars, which write this `format`.
    pub fn tables(
        &mut self,
        volume_mb: f64,
        job: Job,
        orders: Orders,
        format: &str,
    ) -> Result<Vec<(&'static str, Line)>> {
        let peers = [("DuckDB", "duckdb"), ("Polars", "polars")].into_iter();
        peers.map(|(shown, name)| Ok((shown, args![self.peer(name, volume_mb, job, orders)?, format]))).collect()
    }

    pub fn count(&self, arguments: Line) -> Line {
        self.site.tallygram(args!["count", arguments, "-o", self.site.out, "--no-sync"])
    }

    /// Builds the examples, and returns their folder.
    pub fn examples(&self) -> Result<PathBuf> {
        let build =
            r#"prepare_mpi_build; cd "$root"; cargo build -q --release --features mpi --examples; echo "$target""#;
        Ok(PathBuf::from(self.site.shell(build, args![])?).join("release/examples"))
    }

    /// The manifest of the last run.
    pub fn manifest(&self) -> Result<Manifest> {
        Manifest::read(&self.site.out)
    }

    pub fn once(&self, line: &Line) -> Result<f64> {
        self.site.clear()?;
        let started = Instant::now();
        line.run_into(Stdio::null())?;
        Ok(started.elapsed().as_secs_f64())
    }

    /// Times commands in alternation, so that a slow spell of the machine falls on all of them.
    pub fn in_turn(&self, lines: &[&Line], runs: usize) -> Result<Vec<Spread>> {
        const LONG: f64 = 20.0;
        let first = lines.iter().map(|line| self.once(line)).collect::<Result<Vec<_>>>()?;
        let mut times: Vec<Vec<f64>> =
            first.iter().map(|&time| Vec::from_iter((time > LONG).then_some(time))).collect();
        for _ in 0..runs {
            for ((line, times), _) in lines.iter().zip(&mut times).zip(&first).filter(|(_, first)| **first <= LONG) {
                times.push(self.once(line)?);
            }
        }
        Ok(times.into_iter().map(Spread::of).collect())
    }

    pub fn timed(&self, line: &Line, runs: usize) -> Result<Spread> {
        Ok(self.in_turn(&[line], runs)?[0])
    }

    pub fn row(&mut self, cells: Vec<String>) {
        println!("{}", cells.join(" | "));
        self.rows.push(cells);
    }

    pub fn ratio(&mut self, what: &str, measured: String, ratio: f64, target: Target) {
        self.row(vec![what.into(), measured, rounded(ratio), target.judge(ratio)]);
    }

    /// Adds how many times as long the first command takes as the second.
    pub fn over(&mut self, what: &str, lines: [&Line; 2], runs: usize, target: Target) -> Result<()> {
        let times = self.in_turn(&lines, runs)?;
        self.ratio(what, format!("{}; {}", times[0], times[1]), times[0].median / times[1].median, target);
        Ok(())
    }

    /// Adds how many times as fast as the fastest peer we are. With `same_lines`, all must agree.
    pub fn against(
        &mut self,
        what: &str,
        ours: Line,
        peers: &[(&str, Line)],
        least: f64,
        same_lines: bool,
    ) -> Result<()> {
        let ours = [("tallygram", ours)];
        let (mut shown, mut times, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for (name, line) in ours.iter().chain(peers) {
            let time = self.timed(line, if times.is_empty() { 7 } else { 3 })?;
            shown.push(format!("{name} {time}"));
            times.push(time.median);
            outputs.extend(same_lines.then(|| Output::of(&self.site.out)).transpose()?);
        }
        ensure!(outputs.iter().all(|output| *output == outputs[0]), "{what}: the results differ");
        let ratio = times[1..].iter().copied().fold(f64::MAX, f64::min) / times[0];
        let what = format!("{what}{}", if same_lines { ", same lines" } else { "" });
        self.ratio(&what, shown.join("; "), ratio, Target::AtLeast(least));
        Ok(())
    }

    pub fn save(self, suite: &str, title: &str) -> Result<PathBuf> {
        let mut page = Page::new(&self.site.results, suite, title);
        page.table(self.columns, self.rows);
        page.add(self.method);
        let [corpus, machine, versions] =
            [self.corpus.name, self.site.machine()?, self.versions.join("; ")].map(|it| literal(&it));
        let commit = self.site.commit();
        page.add(format!(
            "Made by `run/bench --suite {suite}` at commit {commit}, from {corpus}, on {machine}, with {versions}."
        ));
        page.save()
    }
}
