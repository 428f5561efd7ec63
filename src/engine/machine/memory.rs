//! How much memory this process can get: from the machine, from its cgroups, and under `ulimit`.

use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit};

/// The address space that glibc reserves for each malloc arena but the first.
const ARENA_BYTES: u64 = 64 << 20;

/// The number after `name` in a file with lines such as `VmSize: 1024 kB` or `anon 4096`, in bytes.
pub fn field(path: impl AsRef<Path>, name: &str) -> Option<u64> {
    let text = std::fs::read(path).ok()?;
    String::from_utf8_lossy(&text).lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let number: u64 =
            words.next().filter(|first| first.trim_end_matches(':') == name).and(words.next())?.parse().ok()?;
        Some(if words.next() == Some("kB") { number * 1024 } else { number })
    })
}

/// The memory that is free for the ranks on this host: the machine's, or a cgroup's if that is less.
pub fn free() -> u64 {
    let on_machine = field("/proc/meminfo", "MemAvailable").unwrap_or_else(|| {
        // SAFETY: it only returns a number.
        let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
        u64::try_from(pages).map_or(2 << 30, |pages| pages * rustix::param::page_size() as u64 / 2)
    });
    cgroups().iter().filter_map(|folder| free_in_cgroup(folder)).fold(on_machine, u64::min)
}

/// The folders of this process's memory cgroup and of its parents, in version 1 and version 2.
fn cgroups() -> Vec<PathBuf> {
    let read = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let (memberships, mounts) = (read("/proc/self/cgroup"), read("/proc/self/mountinfo"));
    let has_memory = |list: &str| list.split(',').any(|name| name == "memory");
    // A mount is "36 27 0:32 ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS", and a membership "4:CONTROLLERS:PATH".
    let folders_in = |mount: &str| {
        let (place, file_system) = mount.split_once(" - ")?;
        let [_, _, _, root, mount_point, ..] = place.split(' ').collect::<Vec<_>>()[..] else { return None };
        let is_version_2 = match file_system.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if has_memory(options) => false,
            _ => return None,
        };
        let path = memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            (if is_version_2 { controllers.is_empty() } else { has_memory(controllers) }).then_some(path)
        })?;
        // A container may have only its own part of the tree mounted.
        let below = Path::new(path).strip_prefix(root).unwrap_or(Path::new(""));
        Some(below.ancestors().map(|group| Path::new(mount_point).join(group)).collect::<Vec<_>>())
    };
    mounts.lines().filter_map(folders_in).flatten().collect()
}

/// What a cgroup's limit leaves, but at least a quarter of it. Cached files give way, and so do not count.
fn free_in_cgroup(folder: &Path) -> Option<u64> {
    let stat = |name| field(folder.join("memory.stat"), name);
    // Above `memory.high` a process is not killed, but is slowed almost to a stop.
    let limits = ["memory.max", "memory.high", "memory.limit_in_bytes"]
        .map(|file| std::fs::read_to_string(folder.join(file)).ok()?.trim().parse::<u64>().ok());
    // Version 1 also reports the limits of parents that are not mounted.
    let limit = limits.into_iter().chain([stat("hierarchical_memory_limit")]).flatten().min()?;
    let used = [stat("total_rss").or_else(|| stat("anon")), stat("total_shmem").or_else(|| stat("shmem"))];
    Some(limit.saturating_sub(used.into_iter().flatten().sum()).max(limit / 4))
}

/// A limit on the memory that this process may map, whether it touches that memory or not.
pub struct MappingLimit {
    /// The shell command that sets it.
    pub command: &'static str,
    pub bytes: u64,
    /// What is left of it.
    pub room: u64,
}

/// The limit that leaves the least room, if there is any.
pub fn mapping_limit() -> Option<MappingLimit> {
    let for_arenas = limit_malloc_arenas();
    let limits = [(Resource::As, "ulimit -v", "VmSize", for_arenas), (Resource::Data, "ulimit -d", "VmData", 0)];
    let with_room = |(resource, command, usage, reserved)| {
        let bytes = getrlimit(resource).current?;
        let used = field("/proc/self/status", usage).unwrap_or(0) + reserved;
        Some(MappingLimit { command, bytes, room: bytes.saturating_sub(used) })
    };
    limits.into_iter().filter_map(with_room).min_by_key(|limit| limit.room)
}

/// Lets malloc's arenas take at most a sixteenth of `ulimit -v`, and returns that size. Otherwise each
/// thread gets an arena, and 16 threads take 1 GiB of the limit before they have stored anything.
pub fn limit_malloc_arenas() -> u64 {
    let Some(limit) = getrlimit(Resource::As).current else { return 0 };
    let further_arenas = (limit / 16 / ARENA_BYTES).min(1024);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it sets a number in the allocator, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, crate::base::narrow(crate::base::index(further_arenas + 1)));
    }
    further_arenas * ARENA_BYTES
}
