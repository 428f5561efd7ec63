//! When `run/cluster` launches again, and what it accepts as success. `mpirun` is a mock that acts as rank 0.

use crate::sandbox::{Ran, Sandbox, signal};

pub const OPEN_MPI: &str = "mpirun (Open MPI) 4.1.4";
const CLUSTER: &str = "cluster $ROOT/hostfiles/localhost count in.txt";
/// Puts the mocks first on the path.
pub const MOCKED: &str = "chmod +x bin/*; export PATH=$PWD/bin:$PATH;";

/// A sandbox whose `mpirun` runs `body`, in which `$launch` counts from 1.
pub fn with_mpirun(version: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "bin/mpirun",
        format!(
            r#"#!/usr/bin/env bash
            [[ $1 != --version ]] || exec echo '{version}'
            echo >>launches; launch=$(($(wc -l <launches)))
            succeed() {{ echo tallygram-outcome 0 final >&2; }}
            commit() {{ echo tallygram-result $1 >&2; write_manifest $1; }}
            write_manifest() {{ mkdir -p out; printf '{{\n  "id": "%s",\n  "seconds": %s\n}}\n' $1 $$ >out/_manifest.json; }}
            echo tallygram-alive >&2
            {body}"#
        ),
    );
    sandbox
}

/// How `run/cluster` ended, and the number of launches.
fn run(sandbox: &Sandbox, arguments: &str) -> (Ran, usize) {
    let ran = sandbox.shell(&format!("{MOCKED} rm -f launches; TALLYGRAM_LAUNCHES=3 {CLUSTER} {arguments}"));
    (ran, sandbox.read("launches").len())
}

#[test]
fn a_stream_is_never_printed_twice() {
    let sandbox = with_mpirun(OPEN_MPI, "echo the start");
    for arguments in ["", "-o -", "-o-", "-o=-", "--output=-", "-qo -", "-- -old.txt"] {
        let (ran, launches) = run(&sandbox, arguments);
        assert_eq!((ran.status, &*ran.out, launches), (Some(1), "the start\n", 1), "{arguments}");
        assert!(ran.err.contains("its output is incomplete"), "{}", ran.err);
    }
}

#[test]
fn a_result_is_found_however_its_folder_is_named() {
    let sandbox = with_mpirun(OPEN_MPI, "((launch == 1)) || commit $$");
    for arguments in ["-o out", "-oout", "-o=out", "--output out", "--output=out", "-qo out", "-voout"] {
        let (ran, launches) = run(&sandbox, arguments);
        assert_eq!((ran.status, launches), (Some(0), 2), "{arguments}: {}", ran.err);
    }
}

#[test]
fn the_manifest_of_an_old_result_or_of_another_job_is_not_a_success() {
    let sandbox = with_mpirun(OPEN_MPI, "echo tallygram-result 2a >&2; ((launch == 1)) || write_manifest 07e");
    sandbox.write("out/_manifest.json", "{\n  \"id\": \"01d\",\n}\n");
    let (ran, launches) = run(&sandbox, "-o out --overwrite");
    assert_eq!((ran.status, launches), (Some(1), 3), "{}", ran.err);
}

#[test]
fn a_result_with_leftover_temporary_files_gets_one_more_launch() {
    for left in ["_staged-2a", "_unfinished.jsonl"] {
        let body = format!("if ((launch == 1)); then commit 2a; touch out/{left}; else succeed; fi");
        let (ran, launches) = run(&with_mpirun(OPEN_MPI, &body), "-o out");
        assert_eq!((ran.status, launches), (Some(0), 2), "{}", ran.err);
    }
}

#[test]
fn a_signal_after_the_end_of_the_job_does_not_change_its_status() {
    // This mpirun hangs at its end, and answers SIGTERM by sending SIGHUP to the script.
    let body = "trap 'kill -HUP $PPID; exit' TERM; succeed; while true; do sleep 0.1; done";
    run(&with_mpirun(OPEN_MPI, body), "-o out").0.ok();
}

#[test]
fn a_suspended_job_is_not_treated_as_unresponsive() {
    let body = "echo $$ >pid; echo waiting >&2; until [[ -e go ]]; do sleep 0.1; done; sleep 0.3; succeed";
    let suspend = |whole: bool, continues: bool| {
        let sandbox = with_mpirun(OPEN_MPI, body);
        let mut job = sandbox.start(&format!("{MOCKED} TALLYGRAM_LAUNCHES=1 exec {CLUSTER} -o out --patience 0.5"));
        assert!(job.until("waiting"));
        let pids = [sandbox.read("pid"), job.child.id().to_string()];
        if continues {
            let pids = &pids[..=usize::from(whole)];
            pids.iter().for_each(|pid| signal("-STOP", pid));
            std::thread::sleep(std::time::Duration::from_secs(6));
            sandbox.write("go", "");
            pids.iter().for_each(|pid| signal("-CONT", pid));
        }
        job.finish()
    };
    std::thread::scope(|scope| {
        scope.spawn(|| suspend(true, true).ok());
        scope.spawn(|| suspend(false, true).ok());
        assert!(suspend(false, false).err.contains("rank 0 does not answer"));
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_stops_the_job_unless_it_is_ignored() {
    // Like the real one, this mpirun ends on SIGHUP even under nohup.
    let body = "exec env --default-signal=HUP sh -c \
        'echo $$ >pid; echo waiting >&2; until [ -e go ]; do sleep 0.1; done; echo tallygram-outcome 0 final >&2'";
    for (nohup, status) in [("", 1), ("nohup", 0)] {
        let sandbox = with_mpirun(OPEN_MPI, body);
        let mut job = sandbox.start(&format!("{MOCKED} exec env --default-signal=HUP setsid {nohup} {CLUSTER} -o out"));
        assert!(job.until("waiting"));
        sandbox.shell(&format!("kill -HUP -- -{} && touch go", job.child.id())).ok();
        let ran = job.finish();
        assert_eq!((ran.status, sandbox.read("launches").len()), (Some(status), 1), "{}", ran.err);
        assert_ne!(sandbox.shell("kill -0 $(cat pid)").status, Some(0));
    }
}
