//! On the testbed: the cost of a lost worker, and a very large exchange.

use std::ffi::OsStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;

use super::timing::Bench;
use crate::backends::tallygram::on_all_hosts;
use crate::case::Kind;
use crate::command::{Line, args};
use crate::compare::HOST_SHARE;
use crate::figures::rounded;
use crate::meter::{family, signal};
use crate::report::page::Target;

/// tallygram's default `--patience`.
const PATIENCE: f64 = 10.0;
const VICTIM: usize = 7;

fn on_hosts(bench: &Bench<'_>, hosts: usize, flags: Line, arguments: &Line) -> Line {
    let site = bench.site;
    site.on_testbed(hosts, flags, args![on_all_hosts(site), "-q", "count", arguments, "-o", site.out, "--no-sync"])
}

/// Counts alone and then on so many hosts, and fails unless the parts are the same bytes.
fn check_on_hosts(bench: &Bench<'_>, hosts: usize, arguments: &Line) -> Result<()> {
    bench.once(&bench.count(arguments.clone()))?;
    let alone = bench.manifest()?.parts;
    bench.once(&on_hosts(bench, hosts, args![], arguments))?;
    ensure!(bench.manifest()?.parts == alone, "{hosts} hosts wrote other bytes than one process");
    Ok(())
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (volume, _) = bench.volumes()?;
    check_on_hosts(bench, 16, &args![bench.corpus.files])?;
    bench.row(vec![
        format!("{volume} MB on 16 hosts"),
        "the same bytes as alone".into(),
        String::new(),
        "the same".into(),
    ]);

    let quadrupled = if volume < 1.0 { volume * 4.0 } else { 2_f64.powf((volume * 4.0).log2().ceil()) };
    lose_a_worker(bench, quadrupled)?;

    let text = bench.corpus.data_set(Kind::B, quadrupled / 2.0)?;
    let one_part = args![text, "--pretokenized", "-n", "all", "--min-count", "2", "--parts", "1", "--memory", "256M"];
    check_on_hosts(bench, 2, &one_part)?;
    let manifest = bench.manifest()?;
    let [sent, peak] =
        [manifest.most(|rank| rank.bytes_sent), manifest.most(|rank| rank.peak_memory)].map(|it| it as f64);
    bench.ratio(
        "One partition from one rank to another: peak over `--memory 256M`",
        format!("{:.2} GiB sent, peak {:.0} MiB, the same bytes", sent / f64::from(1 << 30), peak / f64::from(1 << 20)),
        peak / f64::from(256 << 20),
        Target::AtMost(1.15),
    );
    bench.method = format!(
        "Each figure is one run. The hosts are emulated: network namespaces on one machine, which share its disk and talk \
         over TCP. A slow host has {HOST_SHARE} of a core, and its job has `--min-count 2`. Text beyond the corpus's own \
         is synthetic."
    );
    Ok(())
}

fn lose_a_worker(bench: &mut Bench<'_>, volume: f64) -> Result<()> {
    let (site, text) = (bench.site, bench.corpus.data_set(Kind::B, volume)?);
    let arguments = args![text, "--pretokenized", "--min-count", "2", "--threads", "1"];
    let line = on_hosts(bench, 16, args!["--cpu", HOST_SHARE.to_string()], &arguments);
    bench.once(&line)?;
    let clean = bench.manifest()?;
    site.clear()?;
    let mut job = line.command().spawn()?;
    while !site.out.join("_lock").exists() && job.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(50));
    }
    std::thread::sleep(Duration::from_secs_f64(clean.seconds / 2.0));
    let is_victim = |process: &procfs::process::Process| {
        let rank = process.environ().ok().and_then(|mut all| all.remove(OsStr::new("OMPI_COMM_WORLD_RANK")));
        rank.is_some_and(|rank| *rank == *VICTIM.to_string())
    };
    let killed = family().into_iter().find(is_victim).map(|process| signal(&process, Signal::KILL));
    let status = job.wait()?;
    killed.context("the job had ended, or its MPI is not Open MPI")?;
    let struck = bench.manifest()?;
    ensure!(
        status.success() && struck.parts == clean.parts && struck.ranks[VICTIM].lost.is_some(),
        "the job did not recover"
    );
    bench.ratio(
        &format!("{volume} MB on 16 slow hosts, one killed half-way, less {PATIENCE} s to notice"),
        format!("{} s; with no fault {} s", rounded(struck.seconds), rounded(clean.seconds)),
        (struck.seconds - PATIENCE) / clean.seconds,
        Target::AtMost(1.25),
    );
    Ok(())
}
