//! The default budget and spill folder. `/proc` and the cgroups are mocks, in a mount namespace.

use crate::MOUNTS;
use crate::sandbox::Sandbox;

const MIB: u64 = 1 << 20;

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(MOUNTS =>
        the_default_budget_is_half_of_what_the_tightest_cgroup_leaves,
        slurms_tmpdir_does_not_make_a_job_spill_into_memory,
    )
}

/// The budget in MiB on a machine with 8 GiB free, for a process in the cgroup `/job/step`. The cgroup
/// `root` is mounted, and has `files`.
fn budget(version: u8, root: &str, files: &[(&str, String)]) -> u64 {
    let sandbox = Sandbox::new();
    let (membership, mount) = match version {
        1 => ("5:cpu:/other\n4:memory:/job/step\n0::/", "cgroup cgroup rw,memory"),
        _ => ("0::/job/step", "cgroup2 cgroup2 rw"),
    };
    sandbox.write("proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable:    8388608 kB\n");
    sandbox.write("proc/self/cgroup", membership);
    let mount_point = sandbox.path("groups");
    sandbox.write("proc/self/mountinfo", format!("36 27 0:32 {root} {} rw shared:9 - {mount}", mount_point.display()));
    files.iter().for_each(|(name, text)| sandbox.write(mount_point.join(name), format!("{text}\n")));
    sandbox.shell("unshare -rm sh -c 'mount --bind proc /proc && tallygram count $ROOT/samples -o out'").ok();
    sandbox.manifest("out")["ranks"][0]["memory_budget"].as_u64().unwrap() / MIB
}

fn the_default_budget_is_half_of_what_the_tightest_cgroup_leaves() {
    let size = |mebibytes: u64| (mebibytes * MIB).to_string();
    let unlimited = ("job/step/memory.max", "max".to_owned());
    assert_eq!(budget(2, "/", std::slice::from_ref(&unlimited)), 4096);
    assert_eq!(budget(2, "/", &[("job/step/memory.max", size(800)), ("job/step/memory.high", size(600))]), 300);
    let usage = ("job/memory.stat", format!("anon {}\nfile {}\nshmem {}", size(80), size(300), size(20)));
    assert_eq!(budget(2, "/", &[unlimited, ("job/memory.max", size(500)), usage]), 200);
    let unlimited = ("job/step/memory.limit_in_bytes", "9223372036854771712".to_owned());
    assert_eq!(budget(1, "/", &[unlimited, ("job/memory.limit_in_bytes", size(400))]), 200);
    // In containers, which have only their own cgroup mounted.
    assert_eq!(budget(2, "/job", &[("step/memory.high", size(200))]), 100);
    assert_eq!(budget(1, "/job/step", &[("memory.stat", format!("hierarchical_memory_limit {}", size(200)))]), 100);
}

fn slurms_tmpdir_does_not_make_a_job_spill_into_memory() {
    let sandbox = Sandbox::new();
    for (setting, folder) in [("-u TMPDIR", "/var/tmp"), ("TMPDIR=/tmp", "/var/tmp"), ("TMPDIR=/tmp/own", "/tmp/own")] {
        // The program may lie below /tmp, so it is opened before the mount hides it.
        let ran = sandbox.shell(&format!(
            "echo a | unshare -rm sh -c 'mount -t tmpfs memory /tmp && mkdir /tmp/own && \
             env {setting} /dev/fd/3 count - -v' 3<$TALLYGRAM_PROGRAM"
        ));
        assert!(ran.err.contains(&format!("spill files in {folder}\n")), "{setting}: {}", ran.err);
    }
}
