//! Runs each case that the options ask for.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::backends::{self, Backend, Run, Tool};
use crate::case::{Case, Job, Platform};
use crate::checksum::Output;
use crate::data::Corpus;
use crate::environment::Environment;
use crate::files::files_in;
use crate::monitor::{MAX_MEMORY_SHARE, measure};
use crate::run_log::{Conditions, Outcome, Reported, Row, RunLog, Usage};
use crate::summary::summaries;

pub fn run(env: &Environment, run_log: &mut RunLog) -> Result<()> {
    let options = &env.options;
    let platform = match options {
        _ if options.emulate => Platform::Emulated,
        _ if options.hostfile.is_some() => Platform::Cluster,
        _ => Platform::Local,
    };
    let (workers, chosen) = (worker_counts(env, platform)?, chosen_backends(env, platform)?);
    let (mut corpus, machine, commit) = (Corpus::new(env)?, env.machine()?, env.commit());
    if let Some(row) =
        run_log.rows.iter().find(|row| row.conditions.corpus != corpus.name || row.conditions.machine != machine)
    {
        let (folder, Conditions { corpus, machine, .. }) = (env.results.display(), &row.conditions);
        bail!("{folder} holds runs on {corpus}, on {machine}. Choose another folder with --results");
    }
    let tools = chosen.iter().map(|backend| backend.install(env)).collect::<Result<Vec<_>>>()?;
    for shared in cases(env, platform) {
        for (&backend, tool) in chosen.iter().zip(&tools) {
            for &workers in if backend.is_parallel() { &workers[..] } else { &[1] } {
                let case = Case { backend: backend.name().into(), workers, ..shared.clone() };
                let settings = backend.settings(options).iter().map(|it| redacted(it)).collect::<Vec<_>>().join(" ");
                let earlier = run_log.rows.iter().find(|row| row.case == case && row.conditions.settings == settings);
                if options.resume && earlier.is_some() {
                    continue;
                }
                let was_measured = earlier.is_some_and(|row| row.outcome == Outcome::Done);
                let conditions = Conditions {
                    cap_s: options.cap,
                    settings,
                    version: tool.version.clone(),
                    commit: commit.clone(),
                    machine: machine.clone(),
                    corpus: corpus.name.clone(),
                    real_mb: corpus.real_mb(case.volume_mb)?,
                };
                let (usage, output, reported) = (Usage::default(), Output::default(), Reported::default());
                let blank = Row { case: case.clone(), outcome: Outcome::Done, usage, output, reported, conditions };
                let runs = match predicted_outcome(env, backend, run_log, &blank) {
                    Some(_) if was_measured => continue,
                    Some(outcome) => vec![Row { outcome, ..blank }],
                    None => repeat(env, backend, tool, &corpus.data_set(case.kind, case.volume_mb)?, &blank)?,
                };
                run_log.replace(runs)?;
                for summary in summaries(&run_log.rows).iter().filter(|summary| *summary.case == case) {
                    let time = summary.spread(|run| Some(run.usage.wall_s)).map(|time| time.to_string());
                    println!("{case}: {}", time.as_deref().or(summary.failure()).unwrap_or_default());
                }
            }
        }
    }
    env.clear()
}

/// Hides the value of a setting that looks secret, because `runs.csv` may be published.
fn redacted(setting: &str) -> String {
    let (name, _) = setting.split_once('=').unwrap_or_default();
    let is_secret = ["password", "secret", "token", "key"].iter().any(|word| name.to_lowercase().contains(word));
    if is_secret { format!("{name}=…") } else { setting.into() }
}

/// The cases to run, smallest volume first. The caller fills in the backend and the number of workers.
fn cases(env: &Environment, platform: Platform) -> Vec<Case> {
    let (options, mut cases) = (&env.options, Vec::new());
    let (min_count, mut volumes) = (options.min_count.max(1), options.volumes.clone());
    volumes.sort_by(f64::total_cmp);
    for volume_mb in volumes {
        for &kind in &options.kinds {
            for job in if options.jobs.is_empty() { vec![Job::of(kind)] } else { options.jobs.clone() } {
                for &orders in &options.orders {
                    let (link, backend) = (options.link.clone(), String::new());
                    cases.push(Case { platform, orders, min_count, kind, job, volume_mb, link, backend, workers: 0 });
                }
            }
        }
    }
    cases
}

fn worker_counts(env: &Environment, platform: Platform) -> Result<Vec<usize>> {
    let (most, remedy) = match platform {
        Platform::Local => (env.cores, "cores. For more, give --hostfile or --emulate"),
        Platform::Emulated => (env.cores * 8, "hosts that its cores can emulate"),
        Platform::Cluster => (backends::listed_hosts(env)?.len(), "hosts in the hostfile"),
    };
    let mut counts: Vec<usize> = match platform {
        _ if !env.options.workers.is_empty() => env.options.workers.iter().copied().map(NonZeroUsize::get).collect(),
        Platform::Emulated => [1, 2, 4, 8, 16].into_iter().filter(|&hosts| hosts <= most).collect(),
        _ => vec![1, most],
    };
    counts.sort_unstable();
    counts.dedup();
    ensure!(counts.iter().all(|&count| count <= most), "--workers is more than this machine's {most} {remedy}");
    Ok(counts)
}

fn chosen_backends(env: &Environment, platform: Platform) -> Result<Vec<&'static dyn Backend>> {
    let (options, all) = (&env.options, backends::ALL.into_iter());
    if options.backends.is_empty() {
        return Ok(all.filter(|backend| backend.runs_by_default() && backend.runs_on(platform, options)).collect());
    }
    let chosen: Vec<_> = all.filter(|backend| options.backends.iter().any(|name| name == backend.name())).collect();
    if let Some(backend) = chosen.iter().find(|backend| !backend.runs_on(platform, options)) {
        bail!(
            "{} cannot run on these hosts. Only these backends can: mpirun, spark with --emulate or \
             --spark-master, and hadoop with --hadoop-conf. Run the others without --hostfile and --emulate: they \
             are added to the same report",
            backend.name()
        );
    }
    Ok(chosen)
}

/// Predicts from the next smaller volume that a case cannot finish, so that it need not be started.
///
/// Apart from start-up, time and memory grow at least in proportion to the volume. For example, a backend that took
/// 420 s on 1024 MB needs at least (420 - 20) * 2 = 800 s on 2048 MB, which is over a limit of 600 s.
fn predicted_outcome(
    env: &Environment,
    backend: &dyn Backend,
    run_log: &RunLog,
    Row { case, conditions, .. }: &Row,
) -> Option<Outcome> {
    const STARTUP_SECONDS: f64 = 20.0;
    const STARTUP_BYTES: u64 = 500 << 20;
    let is_smaller = |row: &&Row| {
        let Case { volume_mb, min_count, .. } = *case;
        // A run with another minimum count is evidence only if it reached the time limit on at most half the
        // volume. Writing the extra lines takes less than half of a backend's time, but may take most of its disk
        // space.
        let is_alike =
            row.case.min_count == min_count || (row.outcome.is_capped() && row.case.volume_mb <= volume_mb / 2.0);
        let is_same = Case { volume_mb, min_count, ..row.case.clone() } == *case
            && row.conditions.settings == conditions.settings;
        row.case.volume_mb < volume_mb && is_alike && is_same
    };
    let smaller =
        run_log.rows.iter().filter(is_smaller).max_by(|a, b| a.case.volume_mb.total_cmp(&b.case.volume_mb))?;
    let scale = case.volume_mb / smaller.case.volume_mb;
    let least = (smaller.usage.wall_s - STARTUP_SECONDS) * scale;
    let memory = smaller.usage.peak_bytes.saturating_sub(STARTUP_BYTES) as f64 * scale;
    match smaller.outcome {
        Outcome::Done if backend.keeps_all_in_memory() && memory > env.memory as f64 * MAX_MEMORY_SHARE => {
            Some(Outcome::ProjectedOutOfMemory)
        }
        Outcome::Done => {
            (least > conditions.cap_s && case.platform == Platform::Local).then_some(Outcome::ProjectedOverTheCap)
        }
        Outcome::Failed => None,
        outcome if outcome.is_capped() => {
            (smaller.conditions.cap_s >= conditions.cap_s).then_some(Outcome::ProjectedOverTheCap)
        }
        _ => Some(Outcome::NotRun),
    }
}

/// Runs one case as often as the options ask for, and returns a copy of `blank` with the measurements of each run.
fn repeat(env: &Environment, backend: &dyn Backend, tool: &Tool, input: &Path, blank: &Row) -> Result<Vec<Row>> {
    let (case, options, mut runs) = (&blank.case, &env.options, Vec::<Row>::new());
    let log = env.work.join(format!("{}.log", case.backend));
    let cores = if case.platform == Platform::Local { case.workers } else { env.cores };
    let mut is_first = true;
    while runs.len() < options.repeats.get() && runs.iter().map(|run| run.usage.wall_s).sum::<f64>() < options.enough {
        // Read the input once, so that every run finds it in the page cache.
        for path in files_in(input)? {
            std::io::copy(&mut std::fs::File::open(path)?, &mut std::io::sink())?;
        }
        env.clear()?;
        let line = backend.command(&Run { env, tool, case, input })?;
        let (outcome, usage) = measure(env, &line, cores, &log)?;
        // A short first run is a warm-up and is not counted, because it would mostly measure cold caches.
        if std::mem::take(&mut is_first) && outcome == Outcome::Done && usage.wall_s < options.enough / 5.0 {
            continue;
        }
        let row = runs.push_mut(Row { outcome, usage, ..blank.clone() });
        if outcome == Outcome::Failed {
            eprintln!("{case} failed. Its messages are in {}", log.display());
        }
        if outcome != Outcome::Done {
            break;
        }
        row.output = Output::of(&env.out)?;
        // Only the processes on this machine were monitored, so these two values would be too low.
        if case.platform == Platform::Cluster {
            (row.usage.cpu_s, row.usage.peak_bytes) = (0.0, 0);
        }
        backend.read_reported(&env.out, row)?;
    }
    Ok(runs)
}
