//! Speedup and efficiency: the paper's figures 5 and 6.

use anyhow::Result;
use plotters::style::RGBColor;

use super::page::Page;
use super::plot::{self, Axis, Curve};
use super::{distinct, grouped};
use crate::backends::sequential;
use crate::case::{Case, Place};
use crate::compare::HOST_SHARE;
use crate::figures::{Summary, rounded};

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

/// On many hosts the launcher's time is reported apart.
fn time(summary: &Summary<'_>) -> Option<f64> {
    let on_hosts = summary.case.place != Place::Local;
    summary.median(|run| Some(run.inside.job_s.filter(|_| on_hosts).unwrap_or(run.usage.wall_s)))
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
    for place in [Place::Cluster, Place::Emulated, Place::Local] {
        let there: Vec<_> = points.iter().filter(|point| point.summary.case.place == place).collect();
        if !there.is_empty() {
            page.add(introduction(place));
            // Cores get a plot only where there are no hosts to plot.
            if place != Place::Local || there.len() == points.len() {
                plots(page, place, &to_plot(&there))?;
            }
            table(page, place, &there, summaries);
        }
    }
    Ok(())
}

/// All the points if they make few curves, and else those of the largest data set that is listed last.
fn to_plot<'a, 'b>(points: &[&'a Point<'b>]) -> Vec<&'a Point<'b>> {
    const MOST_CURVES: usize = 8;
    let set =
        |point: &Point<'_>| (point.summary.case.volume_mb, point.summary.case.kind, point.summary.case.counting());
    let is_few = grouped(points, |point| Case { workers: 0, ..point.summary.case.clone() }).len() <= MOST_CURVES;
    let largest = distinct(points.iter().map(|point| set(point))).pop();
    points.iter().copied().filter(|point| is_few || Some(set(point)) == largest).collect()
}

fn introduction(place: Place) -> String {
    let base = "Speedup is against the same backend on one worker, and efficiency is speedup for each worker.";
    let apart = "The time is the job's own, and the launcher's start-up and exit stand apart.";
    match place {
        Place::Local => format!("## Speedup on cores\n\n{base} The time is that of the whole process."),
        Place::Cluster => format!("## Speedup on hosts\n\n{base} {apart}"),
        Place::Emulated => format!(
            "## Speedup on emulated hosts\n\nThe hosts are **emulated**: network namespaces on one machine, with \
             {HOST_SHARE} of a core each. They talk over TCP, and share caches, memory and one disk. Links of 100mbit \
             are the paper's 1 Gbit/s, scaled like the cores. {base} {apart} The sequential time is on a whole core."
        ),
    }
}

fn plots(page: &mut Page, place: Place, points: &[&Point<'_>]) -> Result<()> {
    let workers = distinct(points.iter().map(|point| point.summary.case.workers as f64).chain([1.0]));
    let most = workers[workers.len() - 1];
    let (name, label) = match place {
        Place::Local => ("cores", "Cores"),
        Place::Emulated => ("emulated", "Emulated hosts"),
        Place::Cluster => ("hosts", "Hosts"),
    };
    let x = Axis { name: label, ticks: workers, is_logarithmic: false };
    let mut draw = |what: &str, unit: &str, step: f64, ideal: [f64; 2], figure: fn(&Point<'_>) -> Option<f64>| {
        let ideal_line = vec![(1.0, ideal[0]), (most, ideal[1])];
        let mut curves =
            vec![Curve { name: "ideal".into(), colour: RGBColor(160, 160, 160), points: ideal_line, is_guide: true }];
        for of_curve in grouped(points, |point| Case { workers: 0, ..point.summary.case.clone() }) {
            let Case { backend, job, volume_mb, link, .. } = of_curve[0].summary.case;
            let detail = link.clone().unwrap_or(format!("{volume_mb} MB"));
            let place_of = |point: &&&Point<'_>| Some((point.summary.case.workers as f64, figure(point)?));
            curves.push(Curve {
                name: format!("{backend}, {}, {detail}", job.name()),
                colour: plot::colour(curves.len() - 1),
                points: of_curve.iter().filter_map(place_of).collect(),
                is_guide: false,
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

fn table(page: &mut Page, place: Place, points: &[&Point<'_>], summaries: &[Summary<'_>]) {
    let mut columns =
        vec!["Backend", "Data set and job", ">Workers", ">Time", ">Speedup", ">Efficiency", ">Sequential"];
    if place != Place::Local {
        columns.extend([">Start-up and exit", "Links", ">Sent for each byte"]);
    }
    let seconds = |time: Option<f64>| time.map(|time| rounded(time) + " s");
    let row = |point: &&Point<'_>| {
        let (summary, case) = (&point.summary, point.summary.case);
        let is_sequential = |other: &&Summary<'_>| {
            other.case.backend == sequential::NAME
                && (other.case.answer(), other.case.kind) == (case.answer(), case.kind)
        };
        let sequential = summaries.iter().find(is_sequential);
        let cells = [
            Some(case.backend.clone()),
            Some(format!("{} MB of {:?}, {}", case.volume_mb, case.kind, case.counting())),
            Some(case.workers.to_string()),
            seconds(time(summary)).or(summary.trouble().map(String::from)),
            point.speedup.map(rounded),
            point.efficiency().map(|percent| format!("{percent:.0}%")),
            sequential.and_then(|other| seconds(other.wall()).or(other.trouble().map(String::from))),
            seconds(summary.median(|run| Some(run.usage.wall_s - run.inside.job_s?))),
            Some(case.link.as_deref().map_or("unshaped".into(), super::page::literal)),
            summary
                .median(|run| Some(run.inside.sent_bytes? as f64 / 1e6 / case.volume_mb))
                .map(|sent| format!("{sent:.2}")),
        ];
        cells.into_iter().take(columns.len()).map(Option::unwrap_or_default).collect()
    };
    page.table(&columns, points.iter().map(row));
}
