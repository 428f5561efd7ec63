//! A stopped job goes on, and one that does not fit its disks works in passes or stops early.

use crate::sandbox::{Sandbox, signal};

const COUNT: &str = "count in.txt --pretokenized -n 1-4";

/// Leaves an unfinished job with some parts in `out`, and returns the name of one.
fn interrupt(sandbox: &Sandbox, options: &str, name: &str) -> String {
    for _ in 0..10 {
        let mut job =
            sandbox.start(&format!("rm -rf out; exec tallygram {COUNT} {options} -o out -v --threads 1 --memory 1M"));
        assert!(job.until("wrote part-"));
        signal(name, job.child.id());
        job.finish();
        let names = sandbox.names("out");
        if !names.contains(&"_manifest.json".to_owned()) {
            return names.into_iter().find(|name| name.starts_with("part-")).unwrap();
        }
    }
    panic!("the job was always over before the signal came");
}

#[test]
fn the_same_command_keeps_sound_parts_and_writes_the_others() {
    let (sandbox, _) = Sandbox::with_documents(9, 200, 300);
    for (options, name) in [("--parts 200", "-KILL"), ("--per-doc --parts 40", "-TERM")] {
        sandbox.run(&format!("{COUNT} {options} -o clean --overwrite")).ok();
        for damage in [false, true] {
            let part = interrupt(&sandbox, options, name);
            sandbox.run("top out").fails(1, &["is not complete"]);
            let before = sandbox.path("out").join(&part).metadata().unwrap().modified().unwrap();
            if damage {
                sandbox.shell(&format!("sed -i '1s/.$/X/' out/{part}")).ok();
            }
            sandbox.run(&format!("{COUNT} {options} -o out")).ok();
            assert!(sandbox.files("out") == sandbox.files("clean"), "{options}");
            assert_eq!(sandbox.path("out").join(&part).metadata().unwrap().modified().unwrap() != before, damage);
            for field in ["input", "orders", "parts"] {
                assert_eq!(sandbox.manifest("out")[field], sandbox.manifest("clean")[field], "{options}");
            }
        }
    }
}

#[test]
fn a_changed_input_or_option_is_named_and_nothing_is_mixed() {
    let (sandbox, _) = Sandbox::with_documents(10, 200, 300);
    interrupt(&sandbox, "--parts 200", "-KILL");
    sandbox.run(&format!("{COUNT} --parts 200 -o out --lowercase")).fails(1, &["lowercase was false", "--overwrite"]);
    sandbox.run(&format!("{COUNT} --parts 3 -o out")).fails(1, &["200 parts"]);
    sandbox.write("in.txt", "new\n");
    sandbox.run(&format!("{COUNT} --parts 200 -o out")).fails(1, &["the input has changed"]);
    sandbox.run(&format!("{COUNT} -o out --overwrite")).ok();
    assert_eq!((sandbox.lines("out"), sandbox.names("out").len()), ("new\t1\n".to_owned(), 3));
}

/// Runs a command with a disk of this size at `small`, if this user may mount one.
fn with_small_disk(sandbox: &Sandbox, size: &str, command: &str) -> Option<crate::sandbox::Ran> {
    let inside = |command: &str| {
        sandbox.shell(&format!(
            "mkdir -p small; unshare -rm sh -c 'mount -t tmpfs -o size={size} disk small && {command}'"
        ))
    };
    if inside("true").status != Some(0) {
        eprintln!("skipped: a small disk needs root or user namespaces");
        return None;
    }
    Some(inside(command))
}

#[test]
fn runs_that_do_not_fit_the_spill_folder_are_made_in_passes() {
    let (sandbox, _) = Sandbox::with_documents(11, 800, 400);
    let count = format!("tallygram {COUNT} --memory 4M --tmp small");
    let Some(ran) = with_small_disk(&sandbox, "12m", &format!("{count} --parts 32 -o out")) else { return };
    ran.ok();
    assert!(sandbox.manifest("out")["passes"].as_u64() > Some(1));
    sandbox.run(&format!("{COUNT} --parts 32 -o clean")).ok();
    assert!(sandbox.files("out") == sandbox.files("clean"));
    with_small_disk(&sandbox, "12m", &format!("{count} --parts 1 -o one"))
        .unwrap()
        .fails(1, &["spill files need about", "--tmp"]);
}

#[test]
fn a_result_that_cannot_fit_stops_the_job_early() {
    let (sandbox, _) = Sandbox::with_documents(12, 600, 400);
    let Some(ran) =
        with_small_disk(&sandbox, "40m", "tallygram count in.txt -n all --pretokenized --parts 64 -o small/out")
    else {
        return;
    };
    ran.fails(1, &["the result will take about", "small/out", "--format model"]);
}

#[test]
fn a_result_is_replaced_on_a_disk_with_no_room_for_two() {
    let (sandbox, _) = Sandbox::with_documents(21, 100, 200);
    sandbox.run("count in.txt --parts 1 -o out").ok();
    let size = sandbox.path("out/part-00000.tsv").metadata().unwrap().len();
    let count = "tallygram count in.txt --parts 1 -o small/out --overwrite";
    let twice = format!("{count} && {count} && cmp out/part-00000.tsv small/out/part-00000.tsv");
    let Some(ran) = with_small_disk(&sandbox, &(size * 3 / 2).to_string(), &twice) else { return };
    ran.ok();
}
