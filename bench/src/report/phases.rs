//! The time that tallygram spends in each phase, from its manifests.

use anyhow::Result;

use super::page::Page;
use super::plot::{self, Bar};
use crate::backends::tallygram;
use crate::case::{Job, Orders, Platform};
use crate::environment::HOST_SHARE;
use crate::numbers::{rounded, with_noun};
use crate::run_log::Row;
use crate::summary::Summary;

type Phase = (&'static str, fn(&Row) -> Option<f64>);

const PHASES: [Phase; 4] = [
    ("map: read, sort, encode", |run| run.reported.map_s),
    ("exchange: wait for runs", |run| run.reported.exchange_s),
    ("reduce: merge, write", |run| run.reported.reduce_s),
    ("idle, or between phases", |run| {
        let reported = run.reported;
        Some((reported.job_s? - reported.map_s? - reported.exchange_s? - reported.reduce_s?).max(0.0))
    }),
];

pub fn write(page: &mut Page, summaries: &[Summary<'_>]) -> Result<()> {
    let keys: Vec<_> = PHASES.iter().zip([2, 1, 0, 6]).map(|(phase, colour)| (phase.0, plot::colour(colour))).collect();
    let bar = |summary: &Summary<'_>| {
        let case = summary.case;
        let is_paired = case.job == Job::Corpus && case.job == Job::of(case.kind) && case.orders == Orders::ONE_TO_FIVE;
        let (workers, share) = match case.platform {
            Platform::Local if case.backend == tallygram::NAME => ("core", 1.0),
            Platform::Local => return None,
            Platform::Emulated => ("emulated host", HOST_SHARE),
            Platform::Cluster => ("host", 1.0),
        };
        let scale = 1e3 * share * case.workers as f64 / case.volume_mb;
        let piece = |(phase, key): (&Phase, &(_, _))| Some((summary.median(phase.1)? * scale, key.1));
        let pieces: Vec<_> = PHASES.iter().zip(&keys).map(piece).collect::<Option<_>>().filter(|_| is_paired)?;
        let pruned = if case.min_count > 1 { "" } else { ", all counts" };
        let link = case.link.as_ref().map(|rate| format!(", {rate}")).unwrap_or_default();
        let name = format!("{} MB{pruned}, {}{link}", case.volume_mb, with_noun(case.workers, workers));
        Some(Bar { name, note: rounded(pieces.iter().map(|piece| piece.0).sum()), pieces })
    };
    let bars: Vec<_> = summaries.iter().filter_map(bar).collect();
    if bars.is_empty() {
        return Ok(());
    }
    page.add("## Where tallygram's time goes");
    page.add(
        "The time of all workers added up, per MB of input. With perfect scaling, all bars would be equal. A \
     bar that is not marked `all counts` was run with `--min-count`.",
    );
    let title = "Core-milliseconds per MB, to count orders 1 to 5 of the whole corpus";
    page.plot("phases", title, &plot::bars(title, &keys, &bars)?)
}
