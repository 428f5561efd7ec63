//! What this machine has, and what this process has used of it.

pub mod memory;

use std::path::{Path, PathBuf};

/// A name for the cores that this process may run on. Ranks with the same one share them.
pub fn core_set() -> String {
    #[cfg(target_os = "linux")]
    if let Ok(set) = rustix::thread::sched_getaffinity(None) {
        return format!("{set:?}");
    }
    String::new()
}

/// The folder that `TMPDIR` names. If that is `/tmp` or is not set, it is `/tmp`, or `/var/tmp` if spilling
/// to `/tmp` would use memory. Slurm sets `TMPDIR=/tmp` in every job, so that value is no choice of the user's.
pub fn spill_folder() -> PathBuf {
    let folder = std::env::temp_dir();
    if folder != Path::new("/tmp") && folder != Path::new("") {
        return folder;
    }
    #[cfg(target_os = "linux")]
    if rustix::fs::statfs("/tmp").is_ok_and(|stats| stats.f_type == libc::TMPFS_MAGIC)
        && rustix::fs::access("/var/tmp", rustix::fs::Access::WRITE_OK).is_ok()
    {
        return "/var/tmp".into();
    }
    "/tmp".into()
}

/// The processor time that this process has used, in seconds.
pub fn cpu_seconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// The most memory that this process has had resident, in bytes, or 0 where the system does not say.
pub fn peak_memory() -> u64 {
    memory::field("/proc/self/status", "VmHWM").unwrap_or(0)
}
