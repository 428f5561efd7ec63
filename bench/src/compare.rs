//! Runs each case that the options ask for.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::backends::{self, Backend, Run, Tool};
use crate::case::{Case, Job, Place};
use crate::checksum::Output;
use crate::data::Corpus;
use crate::figures::{Figures, Inside, Method, Outcome, Row, Usage};
use crate::meter::{MOST_OF_MEMORY, measure};
use crate::site::{Site, files_in};

/// An emulated host's share of a core.
pub const HOST_SHARE: f64 = 0.1;

pub fn run(site: &Site, figures: &mut Figures) -> Result<()> {
    let options = &site.options;
    let place = match options {
        _ if options.emulate => Place::Emulated,
        _ if options.hostfile.is_some() => Place::Cluster,
        _ => Place::Local,
    };
    let (workers, chosen) = (worker_counts(site, place)?, chosen_backends(site, place)?);
    let (mut corpus, machine, commit) = (Corpus::new(site)?, site.machine()?, site.commit());
    if let Some(row) = figures.rows.iter().find(|row| row.method.corpus != corpus.name || row.method.machine != machine)
    {
        let (folder, Method { corpus, machine, .. }) = (site.results.display(), &row.method);
        bail!("{folder} holds runs on {corpus}, on {machine}. Choose another folder with --results");
    }
    let tools = chosen.iter().map(|backend| backend.install(site)).collect::<Result<Vec<_>>>()?;
    for shared in cases(site, place) {
        for (&backend, tool) in chosen.iter().zip(&tools) {
            for &workers in if backend.is_parallel() { &workers[..] } else { &[1] } {
                let case = Case { backend: backend.name().into(), workers, ..shared.clone() };
                let settings = backend.settings(options).iter().map(|it| redacted(it)).collect::<Vec<_>>().join(" ");
                let earlier = figures.rows.iter().find(|row| row.case == case && row.method.settings == settings);
                if options.resume && earlier.is_some() {
                    continue;
                }
                let was_measured = earlier.is_some_and(|row| row.outcome == Outcome::Done);
                let method = Method {
                    cap_s: options.cap,
                    settings,
                    version: tool.version.clone(),
                    commit: commit.clone(),
                    machine: machine.clone(),
                    corpus: corpus.name.clone(),
                    real_mb: corpus.real_mb(case.volume_mb)?,
                };
                let (usage, output, inside) = (Usage::default(), Output::default(), Inside::default());
                let blank = Row { case: case.clone(), outcome: Outcome::Done, usage, output, inside, method };
                let runs = match foreseen(site, backend, figures, &blank) {
                    Some(_) if was_measured => continue,
                    Some(outcome) => vec![Row { outcome, ..blank }],
                    None => repeat(site, backend, tool, &corpus.data_set(case.kind, case.volume_mb)?, &blank)?,
                };
                figures.replace(runs)?;
                for summary in figures.summaries().iter().filter(|summary| *summary.case == case) {
                    let time = summary.spread(|run| Some(run.usage.wall_s)).map(|time| time.to_string());
                    println!("{case}: {}", time.as_deref().or(summary.trouble()).unwrap_or_default());
                }
            }
        }
    }
    site.clear()
}

/// A setting as it may be published.
fn redacted(setting: &str) -> String {
    let (name, _) = setting.split_once('=').unwrap_or_default();
    let is_secret = ["password", "secret", "token", "key"].iter().any(|word| name.to_lowercase().contains(word));
    if is_secret { format!("{name}=…") } else { setting.into() }
}

/// The cases but for their backends and workers, with small volumes first.
fn cases(site: &Site, place: Place) -> Vec<Case> {
    let (options, mut cases) = (&site.options, Vec::new());
    let (min_count, mut volumes) = (options.min_count.max(1), options.volumes.clone());
    volumes.sort_by(f64::total_cmp);
    for volume_mb in volumes {
        for &kind in &options.kinds {
            for job in if options.jobs.is_empty() { vec![Job::of(kind)] } else { options.jobs.clone() } {
                for &orders in &options.orders {
                    let (link, backend) = (options.link.clone(), String::new());
                    cases.push(Case { place, orders, min_count, kind, job, volume_mb, link, backend, workers: 0 });
                }
            }
        }
    }
    cases
}

fn worker_counts(site: &Site, place: Place) -> Result<Vec<usize>> {
    let (most, remedy) = match place {
        Place::Local => (site.cores, "cores. For more, give --hostfile or --emulate"),
        Place::Emulated => (site.cores * 8, "hosts that its cores can emulate"),
        Place::Cluster => (backends::listed_hosts(site)?.len(), "hosts in the hostfile"),
    };
    let mut counts: Vec<usize> = match place {
        _ if !site.options.workers.is_empty() => site.options.workers.iter().copied().map(NonZeroUsize::get).collect(),
        Place::Emulated => [1, 2, 4, 8, 16].into_iter().filter(|&hosts| hosts <= most).collect(),
        _ => vec![1, most],
    };
    counts.sort_unstable();
    counts.dedup();
    ensure!(counts.iter().all(|&count| count <= most), "--workers is more than this machine's {most} {remedy}");
    Ok(counts)
}

fn chosen_backends(site: &Site, place: Place) -> Result<Vec<&'static dyn Backend>> {
    let (options, all) = (&site.options, backends::ALL.into_iter());
    if options.backends.is_empty() {
        return Ok(all.filter(|backend| backend.is_usual() && backend.runs_on(place, options)).collect());
    }
    let chosen: Vec<_> = all.filter(|backend| options.backends.iter().any(|name| name == backend.name())).collect();
    if let Some(backend) = chosen.iter().find(|backend| !backend.runs_on(place, options)) {
        bail!(
            "{} cannot run on these hosts. mpirun can, spark with --emulate or --spark-master, and hadoop with \
             --hadoop-conf. Run the others with no --hostfile or --emulate, and they join the same report",
            backend.name()
        );
    }
    Ok(chosen)
}

/// Why a case need not be started, going by the next smaller volume. Time grows at least in step
/// with the volume once it is far beyond any start-up.
fn foreseen(site: &Site, backend: &dyn Backend, figures: &Figures, Row { case, method, .. }: &Row) -> Option<Outcome> {
    const LONGEST_START: f64 = 20.0;
    const LARGEST_START: u64 = 500 << 20;
    let is_smaller = |row: &&Row| {
        let Case { volume_mb, min_count, .. } = *case;
        // Writing more lines is less than half of a backend's time, but may be most of its disk.
        let is_alike =
            row.case.min_count == min_count || (row.outcome.is_capped() && row.case.volume_mb <= volume_mb / 2.0);
        let is_same =
            Case { volume_mb, min_count, ..row.case.clone() } == *case && row.method.settings == method.settings;
        row.case.volume_mb < volume_mb && is_alike && is_same
    };
    let smaller =
        figures.rows.iter().filter(is_smaller).max_by(|a, b| a.case.volume_mb.total_cmp(&b.case.volume_mb))?;
    let scale = case.volume_mb / smaller.case.volume_mb;
    let least = (smaller.usage.wall_s - LONGEST_START) * scale;
    let memory = smaller.usage.peak_bytes.saturating_sub(LARGEST_START) as f64 * scale;
    match smaller.outcome {
        Outcome::Done if backend.needs_memory_for_all() && memory > site.memory as f64 * MOST_OF_MEMORY => {
            Some(Outcome::ProjectedOutOfMemory)
        }
        Outcome::Done => (least > method.cap_s && case.place == Place::Local).then_some(Outcome::ProjectedOverTheCap),
        Outcome::Failed => None,
        outcome if outcome.is_capped() => {
            (smaller.method.cap_s >= method.cap_s).then_some(Outcome::ProjectedOverTheCap)
        }
        _ => Some(Outcome::NotRun),
    }
}

fn repeat(site: &Site, backend: &dyn Backend, tool: &Tool, input: &Path, blank: &Row) -> Result<Vec<Row>> {
    let (case, options, mut runs) = (&blank.case, &site.options, Vec::<Row>::new());
    let log = site.work.join(format!("{}.log", case.backend));
    let cores = if case.place == Place::Local { case.workers } else { site.cores };
    let mut is_first = true;
    while runs.len() < options.repeats.get() && runs.iter().map(|run| run.usage.wall_s).sum::<f64>() < options.enough {
        // Every run finds its input in the page cache.
        for path in files_in(input)? {
            std::io::copy(&mut std::fs::File::open(path)?, &mut std::io::sink())?;
        }
        site.clear()?;
        let line = backend.command(&Run { site, tool, case, input })?;
        let (outcome, usage) = measure(site, &line, cores, &log)?;
        // A short run would mostly time a cold start, so it is not counted.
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
        row.output = Output::of(&site.out)?;
        // Processes on other hosts were not in the tree that was watched.
        if case.place == Place::Cluster {
            (row.usage.cpu_s, row.usage.peak_bytes) = (0.0, 0);
        }
        backend.look_inside(&site.out, row)?;
    }
    Ok(runs)
}
