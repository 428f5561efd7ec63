//! tallygram, alone and under mpirun.

use std::path::Path;

use anyhow::Result;

use super::backend::{Backend, Run, Tool, listed_hosts};
use crate::case::{Job, Platform};
use crate::command::{CommandLine, args};
use crate::environment::Environment;
use crate::manifest::{Manifest, Rank};
use crate::options::Options;
use crate::run_log::{Outcome, Reported, Row};

pub const NAME: &str = "tallygram";
pub const UNDER_MPIRUN: &str = "mpirun";

pub struct Alone;
pub struct UnderMpirun;

fn count(run: &Run<'_>) -> CommandLine {
    let (env, case) = (run.env, run.case);
    let per_doc = (case.job == Job::PerArticle).then_some("--per-doc");
    let what = args!["--pretokenized", "-n", case.orders.to_string(), "--min-count", case.min_count, per_doc];
    // On a real cluster, each host spills to its own default folder.
    let tmp = (case.platform != Platform::Cluster).then(|| args!["--tmp", env.tmp]);
    // No peer syncs its output to the disk, so tallygram does not either.
    args!["-q", "count", run.input, "-o", env.out, "--no-sync", what, tmp, env.options.tallygram_option]
}

/// The start of a command that launches this number of ranks on this machine.
pub fn mpirun(env: &Environment, ranks: usize) -> Result<CommandLine> {
    let hostfile = env.work.join(format!("localhost-{ranks}"));
    let is_open_mpi = args![env.program, "--version"].output()?.contains("Open MPI");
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

/// The start of a command that, inside a testbed, launches one rank on each host. Append tallygram's arguments.
pub fn on_all_hosts(env: &Environment) -> CommandLine {
    args!["sh", "-c", r#"exec "$0" "$TESTBED/hostfile" "$@""#, env.root.join("run/cluster")]
}

impl Backend for Alone {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        NAME
    }

    fn method(&self) -> &'static str {
        "One process, with a thread for each worker."
    }

    fn good_for(&self) -> &'static str {
        "Counting on one machine, at any volume."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        Ok(Tool { start: args![env.program], version: args![env.program, "--version"].output()? })
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        Ok(args![run.tool.start, count(run), "--threads", run.case.workers])
    }

    fn settings<'a>(&self, options: &'a Options) -> &'a [String] {
        &options.tallygram_option
    }

    fn read_reported(&self, out: &Path, row: &mut Row) -> Result<()> {
        let Manifest { seconds, passes, resumed_parts, ranks, .. } = Manifest::read(out)?;
        let sum = |figure: fn(&Rank) -> f64| (ranks.iter().map(figure).sum::<f64>() * 1e3).round() / 1e3;
        let mean = |figure| Some((sum(figure) * 1e3 / ranks.len() as f64).round() / 1e3);
        row.reported = Reported {
            job_s: Some(seconds),
            map_s: mean(|rank| rank.map_seconds),
            exchange_s: mean(|rank| rank.exchange_seconds),
            reduce_s: mean(|rank| rank.reduce_seconds),
            sent_bytes: Some(ranks.iter().map(|rank| rank.bytes_sent).sum()),
            spilled_bytes: Some(ranks.iter().map(|rank| rank.bytes_spilled).sum()),
            passes: Some(passes),
        };
        // If a host is lost, run/cluster finishes the job on the remaining hosts. That time would not be the time
        // of this case.
        if row.case.backend != NAME
            && (ranks.len() < row.case.workers || resumed_parts > 0 || ranks.iter().any(|rank| rank.lost.is_some()))
        {
            row.outcome = Outcome::Failed;
        }
        if row.case.platform != Platform::Local {
            row.usage.cpu_s = sum(|rank| rank.cpu_seconds);
            row.usage.peak_bytes = ranks.iter().map(|rank| rank.peak_memory).sum();
        }
        Ok(())
    }
}

impl Backend for UnderMpirun {
    fn name(&self) -> &'static str {
        UNDER_MPIRUN
    }

    fn label(&self) -> &'static str {
        "tallygram under mpirun"
    }

    fn method(&self) -> &'static str {
        "tallygram, with a rank for each worker."
    }

    fn good_for(&self) -> &'static str {
        "Counting on many hosts. On one host, it only adds the time for start-up and exchange."
    }

    fn install(&self, env: &Environment) -> Result<Tool> {
        Alone.install(env)
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        let (env, workers) = (run.env, run.case.workers);
        Ok(match run.case.platform {
            Platform::Local => args![mpirun(env, workers)?, run.tool.start, count(run), "--threads", "1"],
            Platform::Emulated => run.emulated(args![on_all_hosts(env), count(run), "--threads", "1"]),
            Platform::Cluster => {
                let hostfile = env.tmp.join("hostfile");
                std::fs::write(&hostfile, listed_hosts(env)?[..workers].join("\n"))?;
                args![env.root.join("run/cluster"), hostfile, count(run)]
            }
        })
    }

    fn system(&self) -> &'static str {
        NAME
    }

    fn runs_on(&self, _place: Platform, _options: &Options) -> bool {
        true
    }

    fn settings<'a>(&self, options: &'a Options) -> &'a [String] {
        Alone.settings(options)
    }

    fn read_reported(&self, out: &Path, row: &mut Row) -> Result<()> {
        Alone.read_reported(out, row)
    }
}
