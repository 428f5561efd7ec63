//! On the testbed: the cost of a lost worker, and a very large exchange.

use std::ffi::OsStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;

use super::timing::Bench;
use crate::backends::tallygram::on_all_hosts;
use crate::case::Kind;
use crate::command::{CommandLine, args};
use crate::environment::HOST_SHARE;
use crate::monitor::{descendants, signal};
use crate::numbers::rounded;
use crate::report::page::Target;

/// tallygram's default `--patience`.
const PATIENCE: f64 = 10.0;
/// The rank that is killed.
const KILLED_RANK: usize = 7;

fn on_hosts(bench: &Bench<'_>, hosts: usize, flags: CommandLine, arguments: &CommandLine) -> CommandLine {
    let env = bench.env;
    env.on_testbed(hosts, flags, args![on_all_hosts(env), "-q", "count", arguments, "-o", env.out, "--no-sync"])
}

/// Counts in one process and then on emulated hosts, and fails unless the parts are the same bytes.
fn check_on_hosts(bench: &Bench<'_>, hosts: usize, arguments: &CommandLine) -> Result<()> {
    bench.run_once(&bench.count(arguments.clone()))?;
    let alone = bench.manifest()?.parts;
    bench.run_once(&on_hosts(bench, hosts, args![], arguments))?;
    ensure!(bench.manifest()?.parts == alone, "{hosts} hosts wrote different bytes than one process");
    Ok(())
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (volume, _) = bench.volumes()?;
    check_on_hosts(bench, 16, &args![bench.corpus.files])?;
    bench.row(vec![
        format!("{volume} MB on 16 hosts"),
        "the same bytes as one process".into(),
        String::new(),
        "the same".into(),
    ]);

    let quadrupled = if volume < 1.0 { volume * 4.0 } else { 2_f64.powf((volume * 4.0).log2().ceil()) };
    lose_a_worker(bench, quadrupled)?;

    let text = bench.corpus.data_set(Kind::B, quadrupled / 2.0)?;
    let one_part = args![text, "--pretokenized", "-n", "all", "--min-count", "2", "--parts", "1", "--memory", "256M"];
    check_on_hosts(bench, 2, &one_part)?;
    let manifest = bench.manifest()?;
    let [sent, peak] = [manifest.max_of_ranks(|rank| rank.bytes_sent), manifest.max_of_ranks(|rank| rank.peak_memory)]
        .map(|it| it as f64);
    bench.add_ratio(
        "One partition from one rank to another: peak relative to `--memory 256M`",
        format!("{:.2} GiB sent, peak {:.0} MiB, the same bytes", sent / f64::from(1 << 30), peak / f64::from(1 << 20)),
        peak / f64::from(256 << 20),
        Target::AtMost(1.15),
    );
    bench.method = format!(
        "Each value is from one run. The hosts are emulated: they are network namespaces on one machine, \
         which share its disk and communicate over TCP. A slow host has {HOST_SHARE} of a core, and its job \
         has `--min-count 2`. Text beyond the size of the corpus is synthetic."
    );
    Ok(())
}

fn lose_a_worker(bench: &mut Bench<'_>, volume: f64) -> Result<()> {
    let (env, text) = (bench.env, bench.corpus.data_set(Kind::B, volume)?);
    let arguments = args![text, "--pretokenized", "--min-count", "2", "--threads", "1"];
    let line = on_hosts(bench, 16, args!["--cpu", HOST_SHARE.to_string()], &arguments);
    bench.run_once(&line)?;
    let clean = bench.manifest()?;
    env.clear()?;
    let mut job = line.command().spawn()?;
    while !env.out.join("_lock").exists() && job.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(50));
    }
    std::thread::sleep(Duration::from_secs_f64(clean.seconds / 2.0));
    let is_killed_rank = |process: &procfs::process::Process| {
        let rank = process.environ().ok().and_then(|mut all| all.remove(OsStr::new("OMPI_COMM_WORLD_RANK")));
        rank.is_some_and(|rank| *rank == *KILLED_RANK.to_string())
    };
    let killed = descendants().into_iter().find(is_killed_rank).map(|process| signal(&process, Signal::KILL));
    let status = job.wait()?;
    killed.context("the job had ended, or its MPI is not Open MPI")?;
    let faulty = bench.manifest()?;
    ensure!(
        status.success() && faulty.parts == clean.parts && faulty.ranks[KILLED_RANK].lost.is_some(),
        "the job did not recover"
    );
    bench.add_ratio(
        &format!("{volume} MB on 16 slow hosts, one killed half-way, minus {PATIENCE} s to detect it"),
        format!("{} s; with no fault {} s", rounded(faulty.seconds), rounded(clean.seconds)),
        (faulty.seconds - PATIENCE) / clean.seconds,
        Target::AtMost(1.25),
    );
    Ok(())
}
