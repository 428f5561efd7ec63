//! Runs one command, monitors all of its processes, and stops it if it uses too much time, memory or disk space.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procfs::process::Process;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::command::CommandLine;
use crate::environment::Environment;
use crate::run_log::{Outcome, Usage};

/// A run is stopped when it uses this share of the machine's memory, before the kernel starts to kill processes.
pub const MAX_MEMORY_SHARE: f64 = 0.9;
/// A run is stopped when fewer bytes than this are free in the work folder.
const MIN_FREE_DISK: u64 = 256 << 20;

/// All descendant processes of the harness. Parents come before their children.
pub fn descendants() -> Vec<Process> {
    let mut descendants: Vec<Process> = Process::myself().into_iter().collect();
    let mut seen = 0;
    while let Some(process) = descendants.get(seen) {
        let threads = process.tasks().into_iter().flatten().flatten();
        let children: Vec<u32> = threads.flat_map(|thread| thread.children().unwrap_or_default()).collect();
        descendants.extend(children.into_iter().filter_map(|child| Process::new(child.cast_signed()).ok()));
        seen += 1;
    }
    descendants.into_iter().skip(1).collect()
}

/// Kills the processes that a run has left behind, and waits for them.
fn kill_remaining() {
    loop {
        descendants().iter().for_each(|process| signal(process, Signal::KILL));
        if wait(WaitOptions::empty()).is_err() {
            return;
        }
    }
}

pub fn signal(process: &Process, signal: Signal) {
    if let Some(pid) = Pid::from_raw(process.pid).filter(|_| process.is_alive()) {
        // The process may have exited after the check.
        let _ = kill_process(pid, signal);
    }
}

/// The resident bytes of all processes now, or the peak of a single one if that is higher.
fn resident(descendants: &[Process]) -> u64 {
    let sizes = descendants.iter().filter_map(|process| process.status().ok());
    let (sum, peak) = sizes
        .fold((0, 0), |(sum, peak), status| (sum + status.vmrss.unwrap_or(0), status.vmhwm.unwrap_or(0).max(peak)));
    sum.max(peak) << 10
}

/// The CPU time of all descendants that have exited.
fn cpu_of_children() -> Result<f64> {
    let stat = Process::myself()?.stat()?;
    Ok((stat.cutime + stat.cstime) as f64 / procfs::ticks_per_second() as f64)
}

/// Restricts this thread to the first `cores` of its cores. The processes that it starts inherit the restriction.
fn restrict_to_cores(cores: usize) -> rustix::io::Result<()> {
    let (allowed, mut kept) = (sched_getaffinity(None)?, CpuSet::new());
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).take(cores).for_each(|core| kept.set(core));
    sched_setaffinity(None, &kept)
}

/// Runs `line` on the given number of cores, and writes all that it prints to `log`.
pub fn measure(env: &Environment, line: &CommandLine, cores: usize, log: &Path) -> Result<(Outcome, Usage)> {
    // Orphaned processes become children of the harness, so that they are still measured and can be killed.
    set_child_subreaper(Some(getpid()))?;
    let (mut command, log) = (line.command(), File::create(log)?);
    command.env("TMPDIR", &env.tmp).stdout(log.try_clone()?).stderr(log);
    let ((send_start, start), (send_end, end)) = (mpsc::channel(), mpsc::channel());
    let (cpu_before, started) = (cpu_of_children()?, Instant::now());
    let waiter = std::thread::spawn(move || -> Result<_> {
        restrict_to_cores(cores)?;
        let mut child = command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        send_start.send(())?;
        let ending = (child.wait()?, started.elapsed());
        send_end.send(())?;
        Ok(ending)
    });
    let (mut peak_bytes, mut stopped) = (0, None);
    if start.recv().is_ok() {
        let runs_after = |time| end.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
        while runs_after((started.elapsed() / 20).clamp(Duration::from_millis(5), Duration::from_millis(250))) {
            let (descendants, disk) = (descendants(), rustix::fs::statvfs(&env.work));
            peak_bytes = resident(&descendants).max(peak_bytes);
            stopped = Some(match () {
                () if started.elapsed().as_secs_f64() > env.options.cap => Outcome::OverTheCap,
                () if peak_bytes as f64 > env.memory as f64 * MAX_MEMORY_SHARE => Outcome::OutOfMemory,
                () if disk.is_ok_and(|disk| disk.f_bavail * disk.f_frsize < MIN_FREE_DISK) => Outcome::OutOfDisk,
                () => continue,
            });
            // Give the top process time to clean up. For example, the testbed must remove its cgroups.
            descendants.iter().take(1).for_each(|process| signal(process, Signal::TERM));
            runs_after(Duration::from_secs(15));
            descendants.iter().for_each(|process| signal(process, Signal::KILL));
            break;
        }
    }
    let (status, wall) = waiter.join().expect("the thread does not panic")?;
    kill_remaining();
    let outcome = stopped.unwrap_or(if status.success() { Outcome::Done } else { Outcome::Failed });
    let (wall_s, cpu_s) = ((wall.as_secs_f64() * 1e4).round() / 1e4, cpu_of_children()? - cpu_before);
    Ok((outcome, Usage { wall_s, cpu_s: (cpu_s * 100.0).round() / 100.0, peak_bytes }))
}
