//! The file `runs.csv`, which has one row for each run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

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
    /// Not started, because its time on a smaller volume predicts that it would exceed the time limit.
    ProjectedOverTheCap,
    /// Not started, because its memory on a smaller volume predicts that it would not fit.
    ProjectedOutOfMemory,
    /// Not started, because it did not finish on a smaller volume.
    NotRun,
}

impl Outcome {
    pub fn is_capped(self) -> bool {
        matches!(self, Self::OverTheCap | Self::ProjectedOverTheCap)
    }
}

/// What the harness measures from outside a run. A value of 0 means that it could not be measured.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall_s: f64,
    pub cpu_s: f64,
    pub peak_bytes: u64,
}

/// What a backend reports about its own run.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reported {
    /// The time of the job, without the start-up and exit of the launcher.
    pub job_s: Option<f64>,
    /// The time of the average thread in each phase.
    pub map_s: Option<f64>,
    pub exchange_s: Option<f64>,
    pub reduce_s: Option<f64>,
    pub sent_bytes: Option<u64>,
    pub spilled_bytes: Option<u64>,
    pub passes: Option<u64>,
}

/// The conditions of a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Conditions {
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
    pub reported: Reported,
    pub conditions: Conditions,
}

#[derive(Serialize, Deserialize)]
struct OutcomeColumn {
    outcome: Outcome,
}

/// The file `runs.csv`. Its rows are sorted by case, so the runs of one case are adjacent.
pub struct RunLog {
    path: PathBuf,
    pub rows: Vec<Row>,
}

impl RunLog {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("runs.csv");
        let rows = if path.exists() { read(&path) } else { Ok(Vec::new()) };
        Ok(Self {
            rows: rows.with_context(|| format!("cannot read {}. Correct it, or remove it", path.display()))?,
            path,
        })
    }

    /// Stores the runs of one case, and removes its earlier runs.
    pub fn replace(&mut self, runs: Vec<Row>) -> Result<()> {
        self.rows.retain(|row| row.case != runs[0].case);
        self.rows.extend(runs);
        self.rows.sort_by(|a, b| a.case.partial_cmp(&b.case).expect("a volume is a number"));
        let draft = self.path.with_extension("draft");
        let mut writer = csv::Writer::from_path(&draft)?;
        for Row { case, outcome, usage, output, reported, conditions } in &self.rows {
            writer.serialize((case, OutcomeColumn { outcome: *outcome }, usage, output, reported, conditions))?;
        }
        writer.flush()?;
        Ok(std::fs::rename(draft, &self.path)?)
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
            reported: record.deserialize(headers)?,
            conditions: record.deserialize(headers)?,
        })
    };
    reader.records().map(row).collect()
}
