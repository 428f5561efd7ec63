//! Two jobs on one folder, where the system's locks do not work between them (a mock of Lustre's `localflock`).

use std::io::Write;

use crate::sandbox::{Running, Sandbox, signal};
use crate::shim::{self, PRELOAD, SHIM};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(PRELOAD =>
        the_second_job_is_refused_and_the_first_finishes,
        a_job_that_seems_dead_is_taken_over_and_cannot_damage_the_result,
    )
}

/// Starts a job that waits for its input.
fn first_job() -> (Sandbox, Running) {
    let sandbox = Sandbox::new();
    shim::build(&sandbox);
    sandbox.write("in.txt", "second");
    let mut first = sandbox.start(&format!("SHIM_LOCKS=local {SHIM} exec tallygram count - --parts 1 -o out -v"));
    assert!(first.until("rank 0 on"));
    first.child.stdin.as_mut().unwrap().write_all(b"first").unwrap();
    (sandbox, first)
}

fn the_second_job_is_refused_and_the_first_finishes() {
    let (sandbox, first) = first_job();
    sandbox
        .shell(&format!("SHIM_LOCKS=local {SHIM} tallygram count in.txt -o out --overwrite"))
        .fails(1, &["another job is writing to out", &format!("process {} on", first.child.id())]);
    first.finish().ok();
    assert_eq!(sandbox.lines("out"), "first\t1\n");
}

fn a_job_that_seems_dead_is_taken_over_and_cannot_damage_the_result() {
    let (sandbox, first) = first_job();
    signal("-STOP", first.child.id());
    let second = sandbox.shell(&format!("SHIM_LOCKS=local {SHIM} tallygram count in.txt -o out"));
    signal("-CONT", first.child.id());
    second.ok();
    first.finish().fails(1, &["another job has taken it over"]);
    assert_eq!((sandbox.lines("out"), sandbox.names("out").len()), ("second\t1\n".to_owned(), 3));
}
