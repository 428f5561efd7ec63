//! The raw figures: a row of `runs.csv` for each run, and what the rows of a case come to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::backends;
use crate::case::Case;
use crate::checksum::Output;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Done,
    Failed,
    OverTheCap,
    OutOfMemory,
    OutOfDisk,
    /// Not started, because its time on a smaller volume, scaled up, is over the cap.
    ProjectedOverTheCap,
    /// The same for its memory.
    ProjectedOutOfMemory,
    /// Not started, because it did not finish on a smaller volume.
    NotRun,
}

impl Outcome {
    pub fn is_capped(self) -> bool {
        matches!(self, Self::OverTheCap | Self::ProjectedOverTheCap)
    }
}

/// What is seen of a run from outside. A figure of 0 could not be seen.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall_s: f64,
    pub cpu_s: f64,
    pub peak_bytes: u64,
}

/// What a backend says of its own run.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Inside {
    /// The time without the launcher's.
    pub job_s: Option<f64>,
    /// The time of the average thread in each phase.
    pub map_s: Option<f64>,
    pub exchange_s: Option<f64>,
    pub reduce_s: Option<f64>,
    pub sent_bytes: Option<u64>,
    pub spilled_bytes: Option<u64>,
    pub passes: Option<u64>,
}

/// How a run was made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Method {
    pub cap_s: f64,
    /// The user's own options for the backend.
    pub settings: String,
    pub version: String,
    pub commit: String,
    pub machine: String,
    pub corpus: String,
    /// How much of the data set is real text. The rest is synthetic.
    pub real_mb: f64,
}

#[derive(Clone)]
pub struct Row {
    pub case: Case,
    pub outcome: Outcome,
    pub usage: Usage,
    pub output: Output,
    pub inside: Inside,
    pub method: Method,
}

#[derive(Serialize, Deserialize)]
struct OutcomeColumn {
    outcome: Outcome,
}

pub struct Figures {
    path: PathBuf,
    pub rows: Vec<Row>,
}

impl Figures {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("runs.csv");
        let rows = if path.exists() { read(&path) } else { Ok(Vec::new()) };
        Ok(Self { rows: rows.with_context(|| format!("cannot read {}. Mend it, or remove it", path.display()))?, path })
    }

    /// Stores the runs of one case in place of any that it had.
    pub fn replace(&mut self, runs: Vec<Row>) -> Result<()> {
        self.rows.retain(|row| row.case != runs[0].case);
        self.rows.extend(runs);
        self.rows.sort_by(|a, b| a.case.partial_cmp(&b.case).expect("a volume is a number"));
        let draft = self.path.with_extension("draft");
        let mut writer = csv::Writer::from_path(&draft)?;
        for Row { case, outcome, usage, output, inside, method } in &self.rows {
            writer.serialize((case, OutcomeColumn { outcome: *outcome }, usage, output, inside, method))?;
        }
        writer.flush()?;
        Ok(std::fs::rename(draft, &self.path)?)
    }

    pub fn summaries(&self) -> Vec<Summary<'_>> {
        let cases = self.rows.chunk_by(|a, b| a.case == b.case);
        cases.map(|runs| Summary { case: &runs[0].case, runs, check: self.check(runs) }).collect()
    }

    /// Each system has one vote on an answer, and the plain algorithm breaks a tie.
    fn check(&self, runs: &[Row]) -> Check {
        let votes = |output: &Output| {
            let agrees = |row: &&Row| row.outcome == Outcome::Done && row.output == *output;
            let rows = self.rows.iter().filter(agrees).filter(|row| row.case.answer() == runs[0].case.answer());
            let mut systems: Vec<_> = rows.map(|row| backends::system_of(&row.case.backend)).collect();
            systems.sort_unstable();
            systems.dedup();
            (systems.len(), systems.contains(&backends::sequential::NAME))
        };
        let rivals = self.rows.iter().filter(|row| row.case.answer() == runs[0].case.answer());
        let loses = |run: &Row| {
            let mut rivals = rivals.clone().filter(|row| row.outcome == Outcome::Done && row.output != run.output);
            run.outcome == Outcome::Done && rivals.any(|rival| votes(&rival.output) >= votes(&run.output))
        };
        match votes(&runs[0].output).0 {
            _ if runs.iter().any(loses) => Check::Disagrees,
            0 | 1 => Check::Alone,
            _ => Check::Agrees,
        }
    }
}

fn read(path: &Path) -> Result<Vec<Row>> {
    let mut reader = csv::Reader::from_path(path)?;
    let headers = reader.headers()?.clone();
    let row = |record: csv::Result<csv::StringRecord>| {
        let (record, headers) = (record?, Some(&headers));
        Ok(Row {
            case: record.deserialize(headers)?,
            outcome: record.deserialize::<OutcomeColumn>(headers)?.outcome,
            usage: record.deserialize(headers)?,
            output: record.deserialize(headers)?,
            inside: record.deserialize(headers)?,
            method: record.deserialize(headers)?,
        })
    };
    reader.records().map(row).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Agrees,
    Disagrees,
    /// No other system has finished the same count.
    Alone,
}

/// The runs of one case.
#[derive(Clone, Copy)]
pub struct Summary<'a> {
    pub case: &'a Case,
    pub runs: &'a [Row],
    pub check: Check,
}

impl Summary<'_> {
    pub fn disagrees(&self) -> bool {
        self.check == Check::Disagrees
    }

    /// Why the case has no figures, if it has none.
    pub fn trouble(&self) -> Option<&'static str> {
        match self.runs.last().expect("a case has a run").outcome {
            _ if self.disagrees() => Some("**disagrees**"),
            Outcome::Done => None,
            Outcome::Failed => Some("failed"),
            Outcome::OverTheCap => Some("over the cap"),
            Outcome::OutOfMemory => Some("out of memory"),
            Outcome::OutOfDisk => Some("out of disk"),
            Outcome::ProjectedOverTheCap => Some("projected over the cap"),
            Outcome::ProjectedOutOfMemory => Some("projected out of memory"),
            Outcome::NotRun => Some("not run"),
        }
    }

    /// One figure of the runs, if all were sound and have it.
    pub fn spread(&self, figure: impl Fn(&Row) -> Option<f64>) -> Option<Spread> {
        let values: Option<Vec<f64>> = self.runs.iter().map(figure).collect();
        values.filter(|_| self.trouble().is_none()).map(Spread::of)
    }

    pub fn median(&self, figure: impl Fn(&Row) -> Option<f64>) -> Option<f64> {
        self.spread(figure).map(|spread| spread.median)
    }

    pub fn wall(&self) -> Option<f64> {
        self.median(|run| Some(run.usage.wall_s))
    }
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    least: f64,
    most: f64,
}

impl Spread {
    pub fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self { median: values[last / 2].midpoint(values[last.div_ceil(2)]), least: values[0], most: values[last] }
    }

    /// The median in a unit of this `size`, and the range if there is one.
    pub fn show(self, size: f64, unit: &str) -> String {
        let [median, least, most] = [self.median, self.least, self.most].map(|value| rounded(value / size));
        if least == most { format!("{median} {unit}") } else { format!("{median} {unit} ({least} to {most})") }
    }
}

impl std::fmt::Display for Spread {
    /// As a time.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&if self.median < 0.1 { self.show(1e-3, "ms") } else { self.show(1.0, "s") })
    }
}

/// A number and a noun, which is in the plural if need be.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A number with three significant digits, or all of its whole ones.
pub fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}
