//! What this machine has, and what this process has used of it.

use std::path::PathBuf;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory that is free for this process: the machine's, or its cgroup's if that is less.
pub fn memory() -> u64 {
    const IF_UNKNOWN: u64 = 2 << 30;
    let Ok(mut system) = System::new() else { return IF_UNKNOWN };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let limits = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing().without_tasks(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let in_cgroup =
        limits.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss).max(limits.total_memory / 4));
    system.available_memory().min(in_cgroup)
}

/// A name for the cores that this process may run on. Ranks with the same one share them.
pub fn core_set() -> String {
    #[cfg(target_os = "linux")]
    if let Ok(set) = rustix::thread::sched_getaffinity(None) {
        return format!("{set:?}");
    }
    String::new()
}

/// The system's folder for temporary files, or `/var/tmp` if spilling to that would use memory.
pub fn spill_folder() -> PathBuf {
    let folder = std::env::temp_dir();
    #[cfg(target_os = "linux")]
    if std::env::var_os("TMPDIR").is_none()
        && rustix::fs::statfs(&folder).is_ok_and(|stats| stats.f_type == libc::TMPFS_MAGIC)
        && rustix::fs::access("/var/tmp", rustix::fs::Access::WRITE_OK).is_ok()
    {
        return "/var/tmp".into();
    }
    folder
}

/// The processor time that this process has used, in seconds.
pub fn cpu_seconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// The most memory that this process has had resident, in bytes, or 0 where the system does not say.
pub fn peak_memory() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    kilobytes.unwrap_or(0) * 1024
}
