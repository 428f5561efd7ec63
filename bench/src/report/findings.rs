//! What the figures come to: tallygram's targets, a guide, and the paper's findings.

use std::ops::RangeInclusive;

use super::grouped;
use super::page::{Page, Target};
use super::volumes::Series;
use crate::backends::{self, tallygram::NAME as OURS};
use crate::case::{Kind, Orders};
use crate::figures::{Summary, rounded};

fn usual<'a, 'b>(all: &'a [Series<'b>]) -> impl Iterator<Item = &'a Series<'b>> {
    all.iter().filter(|series| series.shared().orders == Orders::USUAL)
}

pub fn targets(page: &mut Page, all: &[Series<'_>]) {
    const SMALLEST: f64 = 64.0;
    let mut rows = Vec::new();
    for series in usual(all) {
        let mut add = |what: String, ratio: f64, target: Target| {
            rows.push(vec![series.title(), what, rounded(ratio), target.judge(ratio)]);
        };
        let (spark, hadoop) = (series.ratios("spark", OURS), series.ratios("hadoop", OURS));
        for (name, ratios, least) in [("Spark", &spark, 30.0), ("Hadoop", &hadoop, 40.0)] {
            if let Some(&(volume, ratio)) = ratios.iter().find(|(volume, _)| *volume == SMALLEST) {
                add(format!("{name}'s time over ours, at {volume} MB"), ratio, Target::AtLeast(least));
            }
        }
        if let Some(&(volume, ratio)) = spark.last().filter(|(volume, _)| *volume > SMALLEST) {
            add(
                format!("Spark's time over ours, at {volume} MB, the most that both finish"),
                ratio,
                Target::AtLeast(20.0),
            );
        }
        if let (Some(small), Some(large)) = (series.time(OURS, 256.0), series.time(OURS, 4096.0)) {
            add(
                "Our time for each byte, at 4096 MB over that at 256 MB".into(),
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

/// The least and the greatest of some figures.
fn span(figures: impl IntoIterator<Item = f64>, show: fn(f64) -> String) -> Option<String> {
    let figures = super::distinct(figures);
    let (least, most) = (show(*figures.first()?), show(*figures.last()?));
    Some(if least == most { least } else { format!("{least} to {most}") })
}

pub fn guide(page: &mut Page, all: &[Series<'_>]) {
    let row = |cases: Vec<&Summary<'_>>| {
        let name = &cases[0].case.backend;
        let ratios = usual(all).flat_map(|series| series.ratios(name, OURS)).map(|(_, ratio)| ratio);
        let finished = cases.iter().filter(|summary| summary.wall().is_some());
        let largest = finished.max_by(|a, b| a.case.volume_mb.total_cmp(&b.case.volume_mb));
        let peak =
            largest.and_then(|summary| summary.median(|run| Some(run.usage.peak_bytes as f64 / f64::from(1 << 30))));
        let cells = [
            Some(name.clone()),
            span(ratios, rounded),
            largest.map(|summary| format!("{} MB", summary.case.volume_mb)),
            peak.map(|peak| rounded(peak) + " GiB"),
            backends::named(name).map(|backend| backend.suits().into()),
        ];
        cells.map(Option::unwrap_or_default).into()
    };
    let by_backend = grouped(usual(all).flat_map(|series| &series.cases), |summary| &summary.case.backend);
    if !by_backend.is_empty() {
        page.add("## Which backend suits which data");
        let columns = ["Backend", ">Time over tallygram's, -n 1-5", ">Largest finished", ">Memory there", "It suits"];
        page.table(&columns, by_backend.into_iter().map(row));
    }
}

/// What is known of a finding that `slow` takes so many times as long as `fast`, and whether it held.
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
                run.outcome.is_capped().then_some(run.method.cap_s)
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
    let basis = if measured.is_some() { "" } else { ", going by the cap" };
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
            "Hadoop is hopeless on small files (taken as 3 times slower)",
            Kind::A,
            ["hadoop-per-file", "hadoop"],
            0.0..=f64::MAX,
            3.0,
        ),
    ];
    page.add("## Did the paper's findings hold?");
    page.add(
        "MPI here is tallygram under `mpirun`. The paper's MPI program ran the same algorithm as its Spark and Hadoop \
         jobs, in Java. tallygram's algorithm is another, so these ratios are not those of the platforms alone. Per \
         article, Spark, Hadoop and `sort` also do more than they must: `sequential` shows what a table for each article gives. \
         Hadoop's local job runner starts no container for a task, so small files cost it far less than they cost a cluster.",
    );
    let rows = findings.map(|(claim, kind, pair, volumes, factor)| {
        [claim.into()].into_iter().chain(finding(all, kind, pair, volumes, factor)).collect()
    });
    page.table(&["The paper found", "Here", "Held"], rows);
}
