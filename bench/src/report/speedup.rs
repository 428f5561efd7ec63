//! Speedup and efficiency: the paper's figures 5 and 6.

use anyhow::Result;
use plotters::style::RGBColor;

use super::groups::{distinct, grouped};
use super::page::Page;
use super::plot::{self, Axis, Curve};
use crate::backends::{self, sequential, tallygram};
use crate::case::{Case, Platform};
use crate::environment::HOST_SHARE;
use crate::numbers::rounded;
use crate::summary::Summary;

/// A case, and its speedup over the same backend on one worker.
struct Point<'a> {
    summary: Summary<'a>,
    speedup: Option<f64>,
}

impl Point<'_> {
    fn efficiency(&self) -> Option<f64> {
        Some(100.0 * self.speedup? / self.summary.case.workers as f64)
    }
}

/// The time that speedup is computed from. On hosts it excludes the launcher, whose time has its own column.
fn time(summary: &Summary<'_>) -> Option<f64> {
    let on_hosts = summary.case.platform != Platform::Local;
    summary.median(|run| Some(run.reported.job_s.filter(|_| on_hosts).unwrap_or(run.usage.wall_s)))
}

pub fn write(page: &mut Page, summaries: &[Summary<'_>]) -> Result<()> {
    let alone = |case: &Case| Case { workers: 1, link: None, ..case.clone() };
    let mut points = Vec::new();
    for cases in grouped(summaries, |summary| alone(summary.case)).into_iter().filter(|cases| cases.len() > 1) {
        let base = cases
            .iter()
            .filter(|summary| summary.case.workers == 1)
            .min_by_key(|summary| &summary.case.link)
            .and_then(|summary| time(summary));
        let speedup = |summary| Some(base? / time(summary)?);
        points.extend(cases.iter().map(|&summary| Point { summary: *summary, speedup: speedup(summary) }));
    }
    for platform in [Platform::Cluster, Platform::Emulated, Platform::Local] {
        let there: Vec<_> = points.iter().filter(|point| point.summary.case.platform == platform).collect();
        if !there.is_empty() {
            page.add(introduction(platform));
            // Speedup on cores is plotted only if there are no runs on hosts.
            if platform != Platform::Local || there.len() == points.len() {
                plots(page, platform, &to_plot(&there))?;
            }
            table(page, platform, &there, summaries);
        }
    }
    Ok(())
}

/// The points to plot: all of them if they form few curves, and otherwise only those of the largest data set.
fn to_plot<'a, 'b>(points: &[&'a Point<'b>]) -> Vec<&'a Point<'b>> {
    const MAX_CURVES: usize = 8;
    let set =
        |point: &Point<'_>| (point.summary.case.volume_mb, point.summary.case.kind, point.summary.case.counting());
    let is_few = grouped(points, |point| Case { workers: 0, ..point.summary.case.clone() }).len() <= MAX_CURVES;
    let largest = distinct(points.iter().map(|point| set(point))).pop();
    points.iter().copied().filter(|point| is_few || Some(set(point)) == largest).collect()
}

fn introduction(platform: Platform) -> String {
    let base = "Speedup is relative to the same backend on one worker. Efficiency is speedup divided by the number \
     of workers.";
    let apart = "The time excludes the start-up and exit of the launcher, which have their own column.";
    match platform {
        Platform::Local => format!("## Speedup on cores\n\n{base} The time is that of the whole process."),
        Platform::Cluster => format!("## Speedup on hosts\n\n{base} {apart}"),
        Platform::Emulated => format!(
            "## Speedup on emulated hosts\n\nThe hosts are **emulated**: they are network namespaces on one \
             machine, with {HOST_SHARE} of a core each. They communicate over TCP, and share CPU caches, memory \
             and one disk. Links of 100mbit correspond to the paper's 1 Gbit/s, scaled down like the cores. \
             {base} {apart} The sequential time is on a whole core."
        ),
    }
}

fn plots(page: &mut Page, platform: Platform, points: &[&Point<'_>]) -> Result<()> {
    let workers = distinct(points.iter().map(|point| point.summary.case.workers as f64).chain([1.0]));
    let most = workers[workers.len() - 1];
    let (name, label) = match platform {
        Platform::Local => ("cores", "Cores"),
        Platform::Emulated => ("emulated", "Emulated hosts"),
        Platform::Cluster => ("hosts", "Hosts"),
    };
    let x = Axis { name: label, ticks: workers, is_logarithmic: false };
    let mut draw = |what: &str, unit: &str, step: f64, ideal: [f64; 2], figure: fn(&Point<'_>) -> Option<f64>| {
        let ideal_line = vec![(1.0, ideal[0]), (most, ideal[1])];
        let mut curves = vec![Curve {
            name: "ideal".into(),
            colour: RGBColor(160, 160, 160),
            points: ideal_line,
            is_reference: true,
        }];
        for of_curve in grouped(points, |point| Case { workers: 0, ..point.summary.case.clone() }) {
            let Case { backend, job, volume_mb, link, .. } = of_curve[0].summary.case;
            let detail = link.clone().unwrap_or(format!("{volume_mb} MB"));
            let place_of = |point: &&&Point<'_>| Some((point.summary.case.workers as f64, figure(point)?));
            curves.push(Curve {
                name: format!(
                    "{}, {}, {detail}",
                    if backend == tallygram::UNDER_MPIRUN { tallygram::NAME } else { backends::label_of(backend) },
                    job.name()
                ),
                colour: plot::colour(curves.len() - 1),
                points: of_curve.iter().filter_map(place_of).collect(),
                is_reference: false,
            });
        }
        let top = curves.iter().flat_map(|curve| &curve.points).map(|point| point.1).fold(0.0, f64::max);
        let ticks = (0..=(top / step).ceil() as u32).map(|tick| f64::from(tick) * step).collect();
        let y = Axis { name: &format!("{what}{unit}"), ticks, is_logarithmic: false };
        let title = format!("{what} on {}", label.to_lowercase());
        page.plot(&format!("{}-{name}", what.to_lowercase()), &title, &plot::lines(&title, &x, &y, &curves)?)
    };
    draw("Speedup", "", (most / 8.0).ceil(), [1.0, most], |point| point.speedup)?;
    draw("Efficiency", " (%)", 20.0, [100.0; 2], |point| point.efficiency())
}

fn table(page: &mut Page, platform: Platform, points: &[&Point<'_>], summaries: &[Summary<'_>]) {
    let mut columns =
        vec!["Backend", "Data set and job", ">Workers", ">Time", ">Speedup", ">Efficiency", ">Sequential"];
    if platform != Platform::Local {
        columns.extend([">Start-up and exit", "Links", ">Bytes sent per input byte"]);
    }
    let seconds = |time: Option<f64>| time.map(|time| rounded(time) + " s");
    let row = |point: &&Point<'_>| {
        let (summary, case) = (&point.summary, point.summary.case);
        let is_sequential = |other: &&Summary<'_>| {
            other.case.backend == sequential::NAME
                && (other.case.result_key(), other.case.kind) == (case.result_key(), case.kind)
        };
        let sequential = summaries.iter().find(is_sequential);
        let cells = [
            Some(case.backend.clone()),
            Some(format!("{} MB ({}), {}", case.volume_mb, case.kind.label(), case.counting())),
            Some(case.workers.to_string()),
            seconds(time(summary)).or(summary.failure().map(String::from)),
            point.speedup.map(rounded),
            point.efficiency().map(|percent| format!("{percent:.0}%")),
            sequential.and_then(|other| seconds(other.wall()).or(other.failure().map(String::from))),
            seconds(summary.median(|run| Some(run.usage.wall_s - run.reported.job_s?))),
            Some(case.link.as_deref().map_or("not limited".into(), super::page::escape_markdown)),
            summary
                .median(|run| Some(run.reported.sent_bytes? as f64 / 1e6 / case.volume_mb))
                .map(|sent| format!("{sent:.2}")),
        ];
        cells.into_iter().take(columns.len()).map(Option::unwrap_or_default).collect()
    };
    page.table(&columns, points.iter().map(row));
}
