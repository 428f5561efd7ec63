//! Summarises the runs of each case, and checks that the backends agree.

use crate::backends;
use crate::case::Case;
use crate::checksum::Output;
use crate::numbers::Spread;
use crate::run_log::{Outcome, Row};

/// Whether a case wrote the same lines as other systems did.
#[derive(Clone, Copy, PartialEq)]
pub enum Agreement {
    Agrees,
    Disagrees,
    /// No other system has finished the same count, so nothing confirms it.
    Unconfirmed,
}

/// The runs of one case.
#[derive(Clone, Copy)]
pub struct Summary<'a> {
    pub case: &'a Case,
    pub runs: &'a [Row],
    pub check: Agreement,
}

impl Summary<'_> {
    pub fn disagrees(&self) -> bool {
        self.check == Agreement::Disagrees
    }

    /// Why the case has no measurements, or `None` if it has them.
    pub fn failure(&self) -> Option<&'static str> {
        match self.runs.last().expect("a case has a run").outcome {
            _ if self.disagrees() => Some("**disagrees**"),
            Outcome::Done => None,
            Outcome::Failed => Some("failed"),
            Outcome::OverTheCap => Some("over the time limit"),
            Outcome::OutOfMemory => Some("out of memory"),
            Outcome::OutOfDisk => Some("out of disk"),
            Outcome::ProjectedOverTheCap => Some("projected over the time limit"),
            Outcome::ProjectedOutOfMemory => Some("projected out of memory"),
            Outcome::NotRun => Some("not run"),
        }
    }

    /// The median and range of one measurement, if all runs succeeded and have it.
    pub fn spread(&self, figure: impl Fn(&Row) -> Option<f64>) -> Option<Spread> {
        let values: Option<Vec<f64>> = self.runs.iter().map(figure).collect();
        values.filter(|_| self.failure().is_none()).map(Spread::of)
    }

    pub fn median(&self, figure: impl Fn(&Row) -> Option<f64>) -> Option<f64> {
        self.spread(figure).map(|spread| spread.median)
    }

    pub fn wall(&self) -> Option<f64> {
        self.median(|run| Some(run.usage.wall_s))
    }
}

/// One summary for each case. `all` must be sorted by case.
pub fn summaries(all: &[Row]) -> Vec<Summary<'_>> {
    let cases = all.chunk_by(|a, b| a.case == b.case);
    cases.map(|runs| Summary { case: &runs[0].case, runs, check: check(runs, all) }).collect()
}

/// Compares the output of one case with that of all cases that must write the same lines.
///
/// Each system has one vote for the output that it wrote, and the sequential backend breaks a tie. The case disagrees
/// if a different output has at least as many votes as its own.
fn check(runs: &[Row], all: &[Row]) -> Agreement {
    let votes = |output: &Output| {
        let agrees = |row: &&Row| row.outcome == Outcome::Done && row.output == *output;
        let rows = all.iter().filter(agrees).filter(|row| row.case.result_key() == runs[0].case.result_key());
        let mut systems: Vec<_> = rows.map(|row| backends::system_of(&row.case.backend)).collect();
        systems.sort_unstable();
        systems.dedup();
        (systems.len(), systems.contains(&backends::sequential::NAME))
    };
    let others = all.iter().filter(|row| row.case.result_key() == runs[0].case.result_key());
    let loses = |run: &Row| {
        let mut others = others.clone().filter(|row| row.outcome == Outcome::Done && row.output != run.output);
        run.outcome == Outcome::Done && others.any(|other| votes(&other.output) >= votes(&run.output))
    };
    match votes(&runs[0].output).0 {
        _ if runs.iter().any(loses) => Agreement::Disagrees,
        0 | 1 => Agreement::Unconfirmed,
        _ => Agreement::Agrees,
    }
}
