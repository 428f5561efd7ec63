//! The library inside somebody else's program: it leaves the process alone, and misuse is an error.
//!
//! Each test starts this test program again, with or without `mpirun`, to have processes of its own.

use tallygram::{CountOptions, Setup, World};

use crate::sandbox::{ROOT, Sandbox};

/// Runs `body` in each process that the shell command `launch` starts with `$TEST`, and checks that it returns in
/// `processes` of them. `name` is the test that calls this.
fn in_processes(name: &str, launch: &str, processes: usize, body: fn()) {
    if std::env::var_os("TALLYGRAM_TEST_CHILD").is_some() {
        body();
        return std::fs::write(format!("returned.{}", std::process::id()), "").unwrap();
    }
    let (sandbox, program) = (Sandbox::new(), std::env::current_exe().unwrap());
    sandbox.write("test", format!("#!/bin/sh\nexec '{}' --exact library::{name} --nocapture\n", program.display()));
    let ran = sandbox.shell(&format!("chmod +x test; TEST=./test; TALLYGRAM_TEST_CHILD=1 timeout 100 {launch}"));
    let returned = sandbox.names(".").iter().filter(|name| name.starts_with("returned.")).count();
    assert_eq!(returned, processes, "{}{}", ran.out, ran.err);
}

/// Counts the samples, and returns how many ranks took part if this is rank 0.
fn count_samples(world: &mut World, folder: &str) -> Option<usize> {
    let setup = Setup::new([format!("{ROOT}/samples")], folder);
    tallygram::count(world, &CountOptions::default(), &setup).unwrap().map(|manifest| manifest.ranks.len())
}

#[test]
fn without_a_launcher_any_number_of_worlds_can_run_at_once() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for folder in ["first", "second"].map(|name| sandbox.path(name)) {
            scope.spawn(move || {
                let (_idle, mut world) = (World::join().unwrap(), World::join().unwrap());
                assert_eq!(count_samples(&mut world, folder.to_str().unwrap()), Some(1));
            });
        }
    });
    assert!(sandbox.files("first") == sandbox.files("second"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_installs_no_signal_handler() {
    in_processes("a_job_installs_no_signal_handler", "$TEST", 1, || {
        let handled = || {
            let status = std::fs::read_to_string("/proc/self/status").unwrap();
            let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
            // The C library uses signals above 31 for its threads.
            u64::from_str_radix(mask.trim(), 16).unwrap() % (1 << 31)
        };
        let before = handled();
        count_samples(&mut World::join().unwrap(), "out");
        assert_eq!(handled(), before);
    });
}

#[cfg(feature = "mpi")]
#[test]
fn under_mpirun_only_the_first_join_succeeds() {
    in_processes("under_mpirun_only_the_first_join_succeeds", "mpirun -np 2 $TEST", 2, || {
        let is_refused = || World::join().is_err_and(|error| error.kind() == tallygram::ErrorKind::Usage);
        let mut world = World::join().unwrap();
        assert!(is_refused() && std::thread::spawn(is_refused).join().unwrap());
        assert_eq!(count_samples(&mut world, "out"), world.is_leader().then_some(2));
        drop(world);
        assert!(is_refused());
    });
}

#[cfg(feature = "mpi")]
#[test]
fn under_mpirun_one_of_two_threads_that_join_at_once_succeeds() {
    in_processes("under_mpirun_one_of_two_threads_that_join_at_once_succeeds", "mpirun -np 2 $TEST", 2, || {
        let start = std::sync::Barrier::new(2);
        let join = || {
            start.wait();
            World::join().map(|mut world| count_samples(&mut world, "out")).is_ok()
        };
        let joined =
            std::thread::scope(|scope| [scope.spawn(join), scope.spawn(join)].map(|thread| thread.join().unwrap()));
        assert_ne!(joined[0], joined[1]);
    });
}

#[cfg(feature = "mpi")]
#[test]
fn a_rank_that_never_joins_is_an_error_on_the_others() {
    let launch = "env TALLYGRAM_STARTUP=2 mpirun -np 1 $TEST : -np 1 sleep 20";
    in_processes("a_rank_that_never_joins_is_an_error_on_the_others", launch, 1, || {
        assert!(World::join().is_err_and(|error| error.problem().contains("MPI did not start within 2 s")));
    });
}
