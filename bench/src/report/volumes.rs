//! Time by volume: the paper's figures 2, 3 and 4.

use anyhow::Result;

use super::groups::{distinct, grouped};
use super::page::Page;
use super::plot::{self, Axis, Bar, Curve};
use crate::backends::{self, sequential, tallygram};
use crate::case::{Case, Job, Orders, Platform};
use crate::numbers::{rounded, with_noun};
use crate::summary::{Agreement, Summary};

/// The cases that differ only in backend and volume. They make one table and one plot.
pub struct Series<'a> {
    pub cases: Vec<Summary<'a>>,
    workers: usize,
}

/// Groups the cases into series. Each keeps only the cases with its highest number of workers.
pub fn series<'a>(summaries: &[Summary<'a>]) -> Vec<Series<'a>> {
    let real = summaries.iter().copied().filter(|summary| summary.case.platform != Platform::Emulated);
    let on_most_workers = |mut cases: Vec<Summary<'a>>| {
        let workers = cases.iter().map(|summary| summary.case.workers).max().unwrap_or(1);
        cases.retain(|summary| summary.case.workers == workers || summary.case.backend == sequential::NAME);
        Series { cases, workers }
    };
    let groups = grouped(real, |Summary { case, .. }| (case.platform, case.kind, case.counting()));
    let mut series: Vec<_> = groups.into_iter().map(on_most_workers).collect();
    series.sort_by_key(|series| {
        (series.shared().orders != Orders::ONE_TO_FIVE, series.shared().min_count, series.shared().kind as u8)
    });
    series
}

impl<'a> Series<'a> {
    /// One of its cases, to read the fields that all of them share.
    pub fn shared(&self) -> &'a Case {
        self.cases[0].case
    }

    /// The workers in words, such as "2 cores".
    fn hardware(&self) -> String {
        with_noun(self.workers, if self.shared().platform == Platform::Local { "core" } else { "host" })
    }

    pub fn title(&self) -> String {
        format!("Counts for {}, from {}, on {}", self.shared().counting(), self.shared().kind.label(), self.hardware())
    }

    pub fn volumes(&self) -> Vec<f64> {
        distinct(self.cases.iter().map(|summary| summary.case.volume_mb))
    }

    pub fn find(&self, backend: &str, volume: f64) -> Option<&Summary<'a>> {
        self.cases.iter().find(|summary| summary.case.backend == backend && summary.case.volume_mb == volume)
    }

    pub fn time(&self, backend: &str, volume: f64) -> Option<f64> {
        self.find(backend, volume)?.wall()
    }

    /// For each volume that both finish, how many times as long `slow` takes as `fast`.
    pub fn ratios(&self, slow: &str, fast: &str) -> Vec<(f64, f64)> {
        let ratio = |volume| Some((volume, self.time(slow, volume)? / self.time(fast, volume)?));
        self.volumes().into_iter().filter_map(ratio).collect()
    }

    fn heading(&self, volume: f64) -> String {
        let there =
            self.cases.iter().find(|summary| summary.case.volume_mb == volume).expect("it is one of the volumes");
        match 100.0 * (1.0 - there.runs[0].conditions.real_mb / volume) {
            0.0 => format!(">{volume} MB"),
            share => format!(">{volume} MB<br>{share:.0}% synthetic"),
        }
    }

    fn by_backend(&self) -> Vec<Vec<&Summary<'a>>> {
        grouped(&self.cases, |summary| &summary.case.backend)
    }
}

pub fn write(page: &mut Page, all: &[Series<'_>]) -> Result<()> {
    if all.is_empty() {
        return Ok(());
    }
    page.add("## Time by volume");
    page.add(
        "Times are seconds of wall time. A † marks a result that is not confirmed, because no other system \
         finished the same count. An empty cell is a case that was not tried.",
    );
    overview(page, all)?;
    for series in all {
        let volumes = series.volumes();
        page.add(format!("### {}", series.title()));
        curves(page, series, &volumes)?;
        let columns = ["Backend".into()].into_iter().chain(volumes.iter().map(|&volume| series.heading(volume)));
        let row = |of_backend: Vec<&Summary<'_>>| {
            let Case { backend, .. } = of_backend[0].case;
            let times = volumes.iter().map(|&volume| series.find(backend, volume).map(cell).unwrap_or_default());
            [backend.clone()].into_iter().chain(times).collect()
        };
        page.table(&columns.collect::<Vec<_>>(), series.by_backend().into_iter().map(row));
    }
    Ok(())
}

fn cell(summary: &Summary<'_>) -> String {
    match summary.wall() {
        Some(time) => rounded(time) + if summary.check == Agreement::Unconfirmed { " †" } else { "" },
        None => summary.failure().unwrap_or_default().into(),
    }
}

/// Plots one bar for each backend, on the largest of the data sets that the most backends have finished.
fn overview(page: &mut Page, all: &[Series<'_>]) -> Result<()> {
    let sets = all.iter().flat_map(|series| series.volumes().into_iter().map(move |volume| (series, volume)));
    let bars_of = |&(series, volume): &(&Series<'_>, f64)| {
        let there = series.cases.iter().filter(|summary| summary.case.volume_mb == volume);
        let bar = |Summary { case, .. }: &Summary<'_>| {
            let time = series.time(&case.backend, volume)?;
            let pieces = vec![(time, plot::colour_of(&case.backend))];
            let ours = series.time(tallygram::NAME, volume).filter(|_| case.backend != tallygram::NAME);
            let ratio = ours.map(|ours| format!(" ({:.1} times as long)", time / ours)).unwrap_or_default();
            Some(Bar {
                name: backends::label_of(&case.backend).into(),
                pieces,
                note: format!("{} s{ratio}", rounded(time)),
            })
        };
        there.filter_map(bar).collect::<Vec<_>>()
    };
    let rank = |set: &(&Series<'_>, f64)| (bars_of(set).len(), set.0.shared().min_count == 1, set.1 as u64);
    let set = sets.max_by_key(rank).expect("there is a series");
    let mut bars = bars_of(&set);
    bars.sort_by(|a, b| a.pieces[0].0.total_cmp(&b.pieces[0].0));
    let (series, volume) = set;
    let Case { orders, job, min_count, .. } = series.shared();
    let scope = if *job == Job::Corpus { "" } else { "each article of " };
    let pruned = if *min_count > 1 { format!(", minimum count {min_count}") } else { String::new() };
    let title =
        format!("Time to count {} in {scope}{volume} MB of text, on {}{pruned}", orders.label(), series.hardware());
    page.plot("overview", &title, &plot::bars(&title, &[], &bars)?)
}

fn curves(page: &mut Page, series: &Series<'_>, volumes: &[f64]) -> Result<()> {
    let times = distinct(series.cases.iter().filter_map(Summary::wall));
    let (Some(least), Some(most), 2..) = (times.first(), times.last(), volumes.len()) else { return Ok(()) };
    let decades = least.log10().floor() as i32..=most.log10().ceil() as i32;
    let ticks = decades.map(|decade| format!("1e{decade}").parse()).collect::<Result<_, _>>()?;
    let curve = |of_backend: Vec<&Summary<'_>>| {
        let name = of_backend[0].case.backend.clone();
        let points = volumes.iter().filter_map(|&volume| Some((volume, series.time(&name, volume)?))).collect();
        Curve { colour: plot::colour_of(&name), name: backends::label_of(&name).into(), points, is_reference: false }
    };
    let real_mb = series.cases.iter().map(|summary| summary.runs[0].conditions.real_mb).fold(0.0, f64::max);
    let synthetic = if real_mb < volumes[volumes.len() - 1] {
        format!(", synthetic above {}", rounded(real_mb))
    } else {
        String::new()
    };
    let svg = plot::lines(
        &series.title(),
        &Axis { name: &format!("Volume (MB){synthetic}"), ticks: volumes.into(), is_logarithmic: true },
        &Axis { name: "Wall time (s)", ticks, is_logarithmic: true },
        &series.by_backend().into_iter().map(curve).filter(|curve| !curve.points.is_empty()).collect::<Vec<_>>(),
    )?;
    let Case { platform, kind, job, orders, min_count, .. } = series.shared();
    let hosts = if *platform == Platform::Local { "" } else { "-hosts" };
    page.plot(&format!("time-{kind:?}-{}-{orders}-{min_count}{hosts}", job.name()), "Wall time by volume", &svg)
}
