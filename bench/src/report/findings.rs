//! The conclusions of the report: tallygram's targets, a guide to the backends, and the paper's findings.

use std::ops::RangeInclusive;

use super::groups::{distinct, grouped};
use super::page::{Page, Target};
use super::volumes::Series;
use crate::backends::{self, tallygram::NAME as OURS};
use crate::case::{Kind, Orders};
use crate::numbers::rounded;
use crate::summary::Summary;

/// The series that count orders 1 to 5.
fn one_to_five<'a, 'b>(all: &'a [Series<'b>]) -> impl Iterator<Item = &'a Series<'b>> {
    all.iter().filter(|series| series.shared().orders == Orders::ONE_TO_FIVE)
}

pub fn targets(page: &mut Page, all: &[Series<'_>]) {
    const SMALLEST: f64 = 64.0;
    let mut rows = Vec::new();
    for series in one_to_five(all) {
        let mut add = |what: String, ratio: f64, target: Target| {
            rows.push(vec![series.title(), what, rounded(ratio), target.verdict(ratio)]);
        };
        let (spark, hadoop) = (series.ratios("spark", OURS), series.ratios("hadoop", OURS));
        for (name, ratios, least) in [("Spark", &spark, 30.0), ("Hadoop", &hadoop, 40.0)] {
            if let Some(&(volume, ratio)) = ratios.iter().find(|(volume, _)| *volume == SMALLEST) {
                add(format!("{name}'s time divided by tallygram's, at {volume} MB"), ratio, Target::AtLeast(least));
            }
        }
        if let Some(&(volume, ratio)) = spark.last().filter(|(volume, _)| *volume > SMALLEST) {
            add(
                format!("Spark's time divided by tallygram's, at {volume} MB (the largest volume that both finish)"),
                ratio,
                Target::AtLeast(20.0),
            );
        }
        if let (Some(small), Some(large)) = (series.time(OURS, 256.0), series.time(OURS, 4096.0)) {
            add(
                "tallygram's time per byte at 4096 MB, divided by that at 256 MB".into(),
                large / 16.0 / small,
                Target::AtMost(1.3),
            );
        }
    }
    if !rows.is_empty() {
        page.add("## Targets");
        page.table(&["Job", "What", ">Ratio", "Target"], rows);
    }
}

/// Formats the range of some values, such as "7.14 to 14.0".
fn span(figures: impl IntoIterator<Item = f64>, show: fn(f64) -> String) -> Option<String> {
    let figures = distinct(figures);
    let (least, most) = (show(*figures.first()?), show(*figures.last()?));
    Some(if least == most { least } else { format!("{least} to {most}") })
}

pub fn guide(page: &mut Page, all: &[Series<'_>]) {
    let row = |cases: Vec<&Summary<'_>>| {
        let name = &cases[0].case.backend;
        let ratios = one_to_five(all).flat_map(|series| series.ratios(name, OURS)).map(|(_, ratio)| ratio);
        let finished = cases.iter().filter(|summary| summary.wall().is_some());
        let largest = finished.max_by(|a, b| a.case.volume_mb.total_cmp(&b.case.volume_mb));
        let peak =
            largest.and_then(|summary| summary.median(|run| Some(run.usage.peak_bytes as f64 / f64::from(1 << 30))));
        let cells = [
            Some(name.clone()),
            span(ratios, rounded),
            largest.map(|summary| format!("{} MB", summary.case.volume_mb)),
            peak.map(|peak| rounded(peak) + " GiB"),
            backends::named(name).map(|backend| backend.good_for().into()),
        ];
        cells.map(Option::unwrap_or_default).into()
    };
    let by_backend = grouped(one_to_five(all).flat_map(|series| &series.cases), |summary| &summary.case.backend);
    if !by_backend.is_empty() {
        page.add("## Which backend suits which data");
        let columns = [
            "Backend",
            ">Time relative to tallygram, -n 1-5",
            ">Largest volume finished",
            ">Memory at that volume",
            "Good for",
        ];
        page.table(&columns, by_backend.into_iter().map(row));
    }
}

/// Checks a claim that backend `slow` takes at least `factor` times as long as backend `fast`.
///
/// Returns two cells: the measured ratios, and "yes" or "no". Where one of the two exceeded the time limit, the
/// limit gives a bound for the ratio.
fn finding(
    all: &[Series<'_>],
    kind: Kind,
    [slow, fast]: [&str; 2],
    volumes: RangeInclusive<f64>,
    factor: f64,
) -> [String; 2] {
    let (mut ratios, mut bounds, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for series in all.iter().filter(|series| series.shared().kind == kind) {
        for volume in series.volumes().into_iter().filter(|volume| volumes.contains(volume)) {
            let cap = |backend| {
                let run = series.find(backend, volume)?.runs.last()?;
                run.outcome.is_capped().then_some(run.conditions.cap_s)
            };
            match (series.time(slow, volume), series.time(fast, volume), cap(slow), cap(fast)) {
                (Some(slow), Some(fast), ..) => ratios.push(slow / fast),
                (_, Some(fast), Some(cap), _) => bounds.push(("over", cap / fast)),
                (Some(slow), _, _, Some(cap)) => bounds.push(("under", slow / cap)),
                _ => continue,
            }
            seen.push(volume);
        }
    }
    let (Some(volumes), measured) = (span(seen, |volume| volume.to_string()), span(ratios.clone(), rounded)) else {
        return ["not measured".into(), String::new()];
    };
    let holds =
        ratios.iter().chain(bounds.iter().filter(|it| it.0 == "under").map(|it| &it.1)).all(|&ratio| ratio >= factor);
    let basis = if measured.is_some() { "" } else { " (a bound from the time limit)" };
    let times = measured.unwrap_or_else(|| format!("{} {}", bounds[0].0, rounded(bounds[0].1)));
    let here = format!("At {volumes} MB, {slow} takes {times} times as long as {fast}{basis}");
    [here, if holds { "yes" } else { "no" }.into()]
}

pub fn against_the_paper(page: &mut Page, all: &[Series<'_>]) {
    let findings = [
        ("Up to 1 GB, MPI is 3 times as fast as Spark", Kind::B, ["spark", "mpirun"], 64.0..=1024.0, 3.0),
        ("Up to 1 GB, MPI is 5 times as fast as Hadoop", Kind::B, ["hadoop", "mpirun"], 64.0..=1024.0, 5.0),
        ("At 4 GB, Spark is twice as fast as MPI", Kind::B, ["mpirun", "spark"], 4096.0..=4096.0, 2.0),
        (
            "Hadoop is very slow on small files (tested as: at least 3 times slower)",
            Kind::A,
            ["hadoop-per-file", "hadoop"],
            0.0..=f64::MAX,
            3.0,
        ),
    ];
    page.add("## Did the paper's findings hold?");
    page.add(
        "Here, MPI means tallygram under `mpirun`. The paper's MPI program was written in Java, and used the \
         same algorithm as its Spark and Hadoop jobs. tallygram uses a different algorithm, so these ratios \
         do not compare the platforms alone. To count each article, Spark, Hadoop and `sort` also do more \
         work than is needed: `sequential` shows the time with one hash table for each article. Hadoop's \
         local job runner starts no container for a task, so small files cost much less here than on a \
         cluster.",
    );
    let rows = findings.map(|(claim, kind, pair, volumes, factor)| {
        [claim.into()].into_iter().chain(finding(all, kind, pair, volumes, factor)).collect()
    });
    page.table(&["The paper found", "Here", "Held"], rows);
}
