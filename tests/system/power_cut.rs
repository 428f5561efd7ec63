//! Power cuts on ext4. A copy of a loop device's image holds what a disk would hold after one.

use crate::Need;
use crate::sandbox::Sandbox;
use crate::shim::{self, SHIM};

const MOUNT: &str = "truncate -s 8M image && mkfs.ext4 -q image && mkdir disk && mount -o loop,commit=600 image disk";
const LOOP_DEVICES: Need = Need(
    "root, loop devices, mkfs.ext4 and a C compiler",
    "cc --version && truncate -s 8M image && mkfs.ext4 -q image && unshare -m mount -o loop image .",
);

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(LOOP_DEVICES =>
        a_result_survives_a_power_cut_just_after_its_job_unless_it_is_not_synced,
        a_power_cut_at_any_step_of_an_overwrite_leaves_the_old_result_or_the_new_one,
    )
}

/// Runs `job` with a disk at `disk`. Then mounts each copy of its image in `cuts/`, and copies the
/// result on it to `found/`.
fn with_power_cuts(sandbox: &Sandbox, job: &str) {
    let script = format!(
        "set -e; rm -rf image disk cuts found; mkdir cuts found; {MOUNT}
        {job}
        umount disk
        for cut in $(ls cuts); do
            mount -o loop cuts/$cut disk; mkdir found/$cut; cp -a disk/. found/$cut; umount disk
        done"
    );
    sandbox.write("script", script);
    sandbox.shell("unshare -m bash script").ok();
}

/// A commit of the file system's journal is the worst moment: the disk has the new names, but not their data.
const CUT: &str = "touch disk/other && sync disk/other && cp image cuts/$(ls cuts | wc -l)";

fn a_result_survives_a_power_cut_just_after_its_job_unless_it_is_not_synced() {
    let (sandbox, _) = Sandbox::with_documents(31, 10, 40);
    for options in ["--parts 3", "--per-doc --one-file-each"] {
        sandbox.run(&format!("count in.txt {options} -o clean --overwrite")).ok();
        let is_whole =
            |cut| sandbox.shell(&format!("diff -r -x _manifest.json clean {cut} && tallygram info {cut} --verify"));
        for (flag, survives) in [("", true), ("--no-sync", false)] {
            with_power_cuts(
                &sandbox,
                &format!("tallygram count in.txt {options} -o disk/new/out {flag}; cp image cuts/0; {CUT}"),
            );
            for cut in ["found/0/new/out", "found/1/new/out"] {
                let found = is_whole(cut);
                assert_eq!(found.status == Some(0), survives, "{options} {flag}: {}{}", found.out, found.err);
            }
        }
    }
}

fn a_power_cut_at_any_step_of_an_overwrite_leaves_the_old_result_or_the_new_one() {
    let (sandbox, _) = Sandbox::with_documents(32, 10, 40);
    shim::build(&sandbox);
    let (old, new) = ("tallygram count in.txt -n 1-3 --parts 3", "tallygram count in.txt -n 1-2 --parts 2 --overwrite");
    let answers = [old, new].map(|job| sandbox.shell(job).ok());
    let settings = format!("SHIM_FOLDER=$PWD/disk/out SHIM_FAULT='{CUT}' {SHIM}");
    with_power_cuts(&sandbox, &format!("{old} -o disk/out; {settings} {new} -o $PWD/disk/out"));
    let mut outcomes = [0, 0];
    for cut in sandbox.names("found") {
        let found = sandbox.run(&format!("info found/{cut}/out --verify >&2 && tallygram merge found/{cut}/out")).ok();
        outcomes[answers.iter().position(|answer| *answer == found).expect("it is the old or the new result")] += 1;
    }
    assert!(outcomes[0] > 20 && outcomes[1] > 10, "{outcomes:?}");
    // The lock file of each copy is blank, so each job first watches it. They do that in parallel.
    sandbox.shell(&format!("ls found | xargs -P 100 -I CUT {new} -o found/CUT/out")).ok();
    for cut in sandbox.names("found") {
        assert_eq!(sandbox.names(format!("found/{cut}/out")).len(), 5, "{cut}");
        assert_eq!(sandbox.run(&format!("merge found/{cut}/out")).ok(), answers[1], "{cut}");
    }
}
