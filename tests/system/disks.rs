//! A job that does not fit its disks works in passes, or stops early.

use crate::MOUNTS;
use crate::sandbox::{Ran, Sandbox};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(MOUNTS =>
        runs_that_do_not_fit_the_spill_folder_are_made_in_passes,
        a_table_whose_runs_fit_the_spill_folder_is_read_in_one_pass,
        a_result_that_cannot_fit_stops_the_job_early,
        a_result_is_kept_on_a_disk_with_no_room_for_two,
    )
}

/// Runs a command with a disk of this size at `small`.
pub fn with_small_disk(sandbox: &Sandbox, size: &str, command: &str) -> Ran {
    sandbox
        .shell(&format!("mkdir -p small; unshare -rm bash -c 'mount -t tmpfs -o size={size} disk small && {command}'"))
}

fn runs_that_do_not_fit_the_spill_folder_are_made_in_passes() {
    const COUNT: &str = "count in.txt --pretokenized -n 1-4";
    let (sandbox, _) = Sandbox::with_documents(11, 800, 400);
    let count = format!("tallygram {COUNT} --memory 4M --tmp small");
    with_small_disk(&sandbox, "12m", &format!("{count} --parts 32 -o out")).ok();
    assert!(sandbox.manifest("out")["passes"].as_u64() > Some(1));
    sandbox.run(&format!("{COUNT} --parts 32 -o clean")).ok();
    assert!(sandbox.files("out") == sandbox.files("clean"));
    with_small_disk(&sandbox, "12m", &format!("{count} --parts 1 -o one"))
        .fails(1, &["spill files need about", "--tmp"]);
}

/// The second step is one task, whose runs take about a fifth of the disk.
fn a_table_whose_runs_fit_the_spill_folder_is_read_in_one_pass() {
    let sandbox = Sandbox::new();
    let values = String::from_iter((0..3600).map(|number| format!("{number}\n")));
    sandbox.write("a.mtx", format!("%%MatrixMarket matrix array real general\n60 60\n{values}"));
    with_small_disk(&sandbox, "24m", "matrix_multiply a.mtx a.mtx --memory 2M --tmp small -o out").ok();
    assert_eq!((sandbox.lines("out").lines().count(), sandbox.manifest("out")["passes"].as_u64()), (3600, Some(1)));
}

fn a_result_that_cannot_fit_stops_the_job_early() {
    let (sandbox, _) = Sandbox::with_documents(12, 600, 400);
    with_small_disk(&sandbox, "40m", "tallygram count in.txt -n all --pretokenized --parts 64 -o small/out")
        .fails(1, &["the result will take about", "small/out", "--format model"]);
}

fn a_result_is_kept_on_a_disk_with_no_room_for_two() {
    let (sandbox, _) = Sandbox::with_documents(21, 100, 200);
    sandbox.shell("cp in.txt same.txt; echo a >> same.txt").ok();
    sandbox.run("count in.txt --parts 4 -o out").ok();
    let size: usize = sandbox.files("out").values().map(Vec::len).sum();
    let overwrite = |arguments: &str| {
        let count = format!("tallygram count {arguments} --parts 4 -o small/out --overwrite -v");
        let command = format!("cp -r out small && {count}; status=$?; rm -rf left; cp -r small/out left; exit $status");
        with_small_disk(&sandbox, &(size * 3 / 2).to_string(), &command)
    };
    // A job that did any work would stop at the bad file.
    sandbox.write("bad.txt", b"\xFF");
    for arguments in ["in.txt", "bad.txt same.txt --lowercase"] {
        overwrite(arguments).fails(1, &["the result will take about", "beside the old result"]);
        assert!(sandbox.files("left") == sandbox.files("out"));
    }
    // The size of a stream is not known before the work.
    overwrite("- < in.txt").fails(1, &["small/out", "still holds the earlier result"]);
    sandbox.run("info left --verify").ok();
    overwrite("in.txt -n 1").ok();
    assert_eq!(sandbox.manifest("left")["options"]["orders"], "1");
}
