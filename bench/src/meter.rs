//! Runs one command, watches its whole tree of processes, and stops it if it takes too much.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procfs::process::Process;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::command::Line;
use crate::figures::{Outcome, Usage};
use crate::site::Site;

/// A run is stopped before the machine suffers.
pub const MOST_OF_MEMORY: f64 = 0.9;
const LEAST_DISK: u64 = 256 << 20;

/// All descendants of the harness, with the first that it started first.
pub fn family() -> Vec<Process> {
    let mut family: Vec<Process> = Process::myself().into_iter().collect();
    let mut seen = 0;
    while let Some(process) = family.get(seen) {
        let threads = process.tasks().into_iter().flatten().flatten();
        let children: Vec<u32> = threads.flat_map(|thread| thread.children().unwrap_or_default()).collect();
        family.extend(children.into_iter().filter_map(|child| Process::new(child.cast_signed()).ok()));
        seen += 1;
    }
    family.into_iter().skip(1).collect()
}

/// Ends whatever a run has left behind.
fn sweep() {
    loop {
        family().iter().for_each(|process| signal(process, Signal::KILL));
        if wait(WaitOptions::empty()).is_err() {
            return;
        }
    }
}

pub fn signal(process: &Process, signal: Signal) {
    if let Some(pid) = Pid::from_raw(process.pid).filter(|_| process.is_alive()) {
        // It may have ended since.
        let _ = kill_process(pid, signal);
    }
}

/// The bytes that the processes hold now, or the peak of one of them if that is more.
fn resident(family: &[Process]) -> u64 {
    let sizes = family.iter().filter_map(|process| process.status().ok());
    let (sum, peak) = sizes
        .fold((0, 0), |(sum, peak), status| (sum + status.vmrss.unwrap_or(0), status.vmhwm.unwrap_or(0).max(peak)));
    sum.max(peak) << 10
}

/// The processor time of all descendants that have ended.
fn cpu_of_children() -> Result<f64> {
    let stat = Process::myself()?.stat()?;
    Ok((stat.cutime + stat.cstime) as f64 / procfs::ticks_per_second() as f64)
}

/// Keeps this thread, and so the processes that it starts, to the first few of its cores.
fn keep_to(cores: usize) -> rustix::io::Result<()> {
    let (allowed, mut kept) = (sched_getaffinity(None)?, CpuSet::new());
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).take(cores).for_each(|core| kept.set(core));
    sched_setaffinity(None, &kept)
}

/// Runs `line` on so many `cores`, with all that it prints going to `log`.
pub fn measure(site: &Site, line: &Line, cores: usize, log: &Path) -> Result<(Outcome, Usage)> {
    // What a run orphans stays in sight.
    set_child_subreaper(Some(getpid()))?;
    let (mut command, log) = (line.command(), File::create(log)?);
    command.env("TMPDIR", &site.tmp).stdout(log.try_clone()?).stderr(log);
    let ((tell_start, start), (tell_end, end)) = (mpsc::channel(), mpsc::channel());
    let (cpu_before, started) = (cpu_of_children()?, Instant::now());
    let waiter = std::thread::spawn(move || -> Result<_> {
        keep_to(cores)?;
        let mut child = command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        tell_start.send(())?;
        let ending = (child.wait()?, started.elapsed());
        tell_end.send(())?;
        Ok(ending)
    });
    let (mut peak_bytes, mut stopped) = (0, None);
    if start.recv().is_ok() {
        let runs_after = |time| end.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
        while runs_after((started.elapsed() / 20).clamp(Duration::from_millis(5), Duration::from_millis(250))) {
            let (family, disk) = (family(), rustix::fs::statvfs(&site.work));
            peak_bytes = resident(&family).max(peak_bytes);
            stopped = Some(match () {
                () if started.elapsed().as_secs_f64() > site.options.cap => Outcome::OverTheCap,
                () if peak_bytes as f64 > site.memory as f64 * MOST_OF_MEMORY => Outcome::OutOfMemory,
                () if disk.is_ok_and(|disk| disk.f_bavail * disk.f_frsize < LEAST_DISK) => Outcome::OutOfDisk,
                () => continue,
            });
            // The first process may have something to take down, as the testbed has.
            family.iter().take(1).for_each(|process| signal(process, Signal::TERM));
            runs_after(Duration::from_secs(15));
            family.iter().for_each(|process| signal(process, Signal::KILL));
            break;
        }
    }
    let (status, wall) = waiter.join().expect("the thread does not panic")?;
    sweep();
    let outcome = stopped.unwrap_or(if status.success() { Outcome::Done } else { Outcome::Failed });
    let (wall_s, cpu_s) = ((wall.as_secs_f64() * 1e4).round() / 1e4, cpu_of_children()? - cpu_before);
    Ok((outcome, Usage { wall_s, cpu_s: (cpu_s * 100.0).round() / 100.0, peak_bytes }))
}
