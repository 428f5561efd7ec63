//! tallygram, alone and under mpirun.

use std::path::Path;

use anyhow::Result;

use super::{Backend, Run, Tool, listed_hosts};
use crate::case::{Job, Place};
use crate::command::{Line, args};
use crate::figures::{Inside, Outcome, Row};
use crate::manifest::{Manifest, Rank};
use crate::options::Options;
use crate::site::Site;

pub const NAME: &str = "tallygram";

pub struct Alone;
pub struct UnderMpirun;

fn count(run: &Run<'_>) -> Line {
    let (site, case) = (run.site, run.case);
    let per_doc = (case.job == Job::PerArticle).then_some("--per-doc");
    let what = args!["--pretokenized", "-n", case.orders.to_string(), "--min-count", case.min_count, per_doc];
    // The hosts of a real cluster each have a disk of their own.
    let tmp = (case.place != Place::Cluster).then(|| args!["--tmp", site.tmp]);
    // No peer waits for the disk either.
    args!["-q", "count", run.input, "-o", site.out, "--no-sync", what, tmp, site.options.tallygram_option]
}

/// Launches so many ranks on this machine.
pub fn mpirun(site: &Site, ranks: usize) -> Result<Line> {
    let hostfile = site.work.join(format!("localhost-{ranks}"));
    let is_open_mpi = args![site.program, "--version"].output()?.contains("Open MPI");
    std::fs::write(&hostfile, format!("localhost{}{ranks}\n", if is_open_mpi { " slots=" } else { ":" }))?;
    let flags = is_open_mpi.then(|| {
        args![
            "--bind-to",
            "none",
            "--mca",
            "pml",
            "ob1",
            "--mca",
            "btl",
            "self,vader",
            "--mca",
            "oob_tcp_if_include",
            "lo"
        ]
    });
    Ok(args!["mpirun", "-np", ranks, "-hostfile", hostfile, flags])
}

/// Launches a rank on each host of the testbed that it runs in. tallygram's arguments follow.
pub fn on_all_hosts(site: &Site) -> Line {
    args!["sh", "-c", r#"exec "$0" "$TESTBED/hostfile" "$@""#, site.root.join("run/cluster")]
}

impl Backend for Alone {
    fn name(&self) -> &'static str {
        NAME
    }

    fn method(&self) -> &'static str {
        "One process, with a thread for each worker."
    }

    fn suits(&self) -> &'static str {
        "Counting on one machine, at any volume."
    }

    fn install(&self, site: &Site) -> Result<Tool> {
        Ok(Tool { start: args![site.program], version: args![site.program, "--version"].output()? })
    }

    fn command(&self, run: &Run<'_>) -> Result<Line> {
        Ok(args![run.tool.start, count(run), "--threads", run.case.workers])
    }

    fn settings<'a>(&self, options: &'a Options) -> &'a [String] {
        &options.tallygram_option
    }

    fn look_inside(&self, out: &Path, row: &mut Row) -> Result<()> {
        let Manifest { seconds, passes, resumed_parts, ranks, .. } = Manifest::read(out)?;
        let sum = |figure: fn(&Rank) -> f64| (ranks.iter().map(figure).sum::<f64>() * 1e3).round() / 1e3;
        let mean = |figure| Some((sum(figure) * 1e3 / ranks.len() as f64).round() / 1e3);
        row.inside = Inside {
            job_s: Some(seconds),
            map_s: mean(|rank| rank.map_seconds),
            exchange_s: mean(|rank| rank.exchange_seconds),
            reduce_s: mean(|rank| rank.reduce_seconds),
            sent_bytes: Some(ranks.iter().map(|rank| rank.bytes_sent).sum()),
            spilled_bytes: Some(ranks.iter().map(|rank| rank.bytes_spilled).sum()),
            passes: Some(passes),
        };
        // run/cluster finishes a job on the hosts that are left, and that is another job.
        if row.case.backend != NAME
            && (ranks.len() < row.case.workers || resumed_parts > 0 || ranks.iter().any(|rank| rank.lost.is_some()))
        {
            row.outcome = Outcome::Failed;
        }
        if row.case.place != Place::Local {
            row.usage.cpu_s = sum(|rank| rank.cpu_seconds);
            row.usage.peak_bytes = ranks.iter().map(|rank| rank.peak_memory).sum();
        }
        Ok(())
    }
}

impl Backend for UnderMpirun {
    fn name(&self) -> &'static str {
        "mpirun"
    }

    fn method(&self) -> &'static str {
        "tallygram, with a rank for each worker."
    }

    fn suits(&self) -> &'static str {
        "Counting on many hosts. On one it only adds a start-up and an exchange."
    }

    fn install(&self, site: &Site) -> Result<Tool> {
        Alone.install(site)
    }

    fn command(&self, run: &Run<'_>) -> Result<Line> {
        let (site, workers) = (run.site, run.case.workers);
        Ok(match run.case.place {
            Place::Local => args![mpirun(site, workers)?, run.tool.start, count(run), "--threads", "1"],
            Place::Emulated => run.emulated(args![on_all_hosts(site), count(run), "--threads", "1"]),
            Place::Cluster => {
                let hostfile = site.tmp.join("hostfile");
                std::fs::write(&hostfile, listed_hosts(site)?[..workers].join("\n"))?;
                args![site.root.join("run/cluster"), hostfile, count(run)]
            }
        })
    }

    fn system(&self) -> &'static str {
        NAME
    }

    fn runs_on(&self, _place: Place, _options: &Options) -> bool {
        true
    }

    fn settings<'a>(&self, options: &'a Options) -> &'a [String] {
        Alone.settings(options)
    }

    fn look_inside(&self, out: &Path, row: &mut Row) -> Result<()> {
        Alone.look_inside(out, row)
    }
}
