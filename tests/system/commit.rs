//! A job is stopped at every step that changes its folder, by a kill and by I/O errors.

use crate::sandbox::Sandbox;
use crate::shim::{self, PRELOAD, SHIM};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(PRELOAD =>
        an_overwrite_that_is_stopped_at_any_step_leaves_the_old_result_or_the_new_one,
        a_stopped_overwrite_of_parts_that_are_folders_leaves_the_old_result_or_the_new_one,
        a_first_job_that_is_stopped_at_any_step_leaves_no_result_or_the_whole_one,
        parts_are_synced_before_the_manifest_and_the_folder_after_it_unless_that_is_turned_off,
        a_part_that_rank_0_cannot_read_whole_is_not_accepted,
        a_file_that_the_user_saves_during_an_overwrite_is_kept,
        a_file_that_the_user_saves_after_a_crash_is_kept,
    )
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    shim::build(&sandbox);
    sandbox.write("old.txt", "the old text has some words of its own\n");
    sandbox.write("new.txt", "a new text with a few more words in it\n");
    sandbox
}

/// Runs the job `new` in a folder that has the result of `old`, with each fault at each step.
fn stop_at_every_step(old: Option<&str>, new: &str) {
    let sandbox = sandbox();
    let overwrite = if old.is_some() { "--overwrite" } else { "" };
    let count = format!("tallygram count new.txt {new} -o $PWD/out {overwrite}");
    let answer =
        |folder: &str| sandbox.shell(&format!("tallygram info {folder} --verify >&2 && tallygram merge {folder}"));
    let old_answer = old.map(|old| {
        sandbox.run(&format!("count old.txt {old} -o old && echo mine > old/notes.txt")).ok();
        answer("old").ok()
    });
    let start = "rm -rf out; ! test -e old || cp -r old out";
    sandbox.shell(&format!("{start}; SHIM_FOLDER=$PWD/out SHIM_LOG=log {SHIM} {count} && mv out new")).ok();
    let (new_answer, log) = (answer("new").ok(), sandbox.read("log"));
    for fault in ["kill", "error", "errors"] {
        let mut outcomes = [0, 0];
        for (call, step) in log.lines().zip(1..) {
            let settings = format!("SHIM_FOLDER=$PWD/out SHIM_STEP={step} SHIM_FAULT={fault}");
            let ran = sandbox.shell(&format!("{start}; {settings} {SHIM} {count}"));
            let place = format!("{fault} at step {step}, {call}: {}", ran.err);
            let found = answer("out");
            let is_new = found.status == Some(0) && found.out == new_answer;
            match &old_answer {
                _ if is_new => {}
                Some(old_answer) => {
                    assert_eq!((found.status, &found.out), (Some(0), old_answer), "{place}{}", found.err)
                }
                None => assert!(!sandbox.path("out/_manifest.json").exists(), "{place}"),
            }
            assert!(is_new || ran.status != Some(0), "{place}");
            assert!(!ran.err.contains("This is a bug"), "{place}");
            outcomes[usize::from(is_new)] += 1;
            // A first job that has removed its journal has finished, and only --overwrite replaces its result.
            let again = sandbox.shell(&count);
            assert!(again.status == Some(0) || (is_new && again.err.contains("already holds")), "{place}{}", again.err);
            let difference = sandbox.shell("diff -r -x _manifest.json out new && tallygram info out --verify");
            assert_eq!(difference.status, Some(0), "{place}{}{}", difference.out, difference.err);
        }
        assert!(outcomes[0] > 20 && outcomes[1] > 4, "{fault}: {outcomes:?}");
    }
}

fn an_overwrite_that_is_stopped_at_any_step_leaves_the_old_result_or_the_new_one() {
    stop_at_every_step(Some("--parts 3"), "--parts 2");
}

fn a_stopped_overwrite_of_parts_that_are_folders_leaves_the_old_result_or_the_new_one() {
    stop_at_every_step(Some("--per-doc --one-file-each"), "--per-doc --one-file-each");
}

fn a_first_job_that_is_stopped_at_any_step_leaves_no_result_or_the_whole_one() {
    stop_at_every_step(None, "--parts 2");
}

fn parts_are_synced_before_the_manifest_and_the_folder_after_it_unless_that_is_turned_off() {
    let sandbox = sandbox();
    let steps = |command: &str| {
        sandbox.shell(&format!("rm -f log; SHIM_FOLDER=$PWD SHIM_LOG=log {SHIM} {command}")).ok();
        sandbox.read("log")
    };
    let log = steps("tallygram count new.txt --parts 2 -o $PWD/a/out");
    let place = |call: &str, end: &str| {
        let lines = Vec::from_iter(log.lines());
        lines
            .iter()
            .rposition(|line| line.starts_with(call) && line.ends_with(end))
            .unwrap_or_else(|| panic!("{end}: {log}"))
    };
    let commit = place("rename", "/a/out/_manifest.json");
    for file in ["part-00000.tsv", "part-00001.tsv", "_part-00001.index", "_manifest.json"] {
        assert!(place("sync", file) < commit, "{log}");
    }
    for folder in [" /a/out", " /a", " "] {
        assert!(place("sync", folder) > commit, "{log}");
    }
    for command in ["tallygram count new.txt", "tallygram merge a/out"] {
        assert!(steps(&format!("{command} -o $PWD/b --overwrite")).contains("sync"));
        assert!(!steps(&format!("{command} -o $PWD/b --overwrite --no-sync")).contains("sync"), "{command}");
    }
}

fn a_part_that_rank_0_cannot_read_whole_is_not_accepted() {
    let sandbox = sandbox();
    let lose_data = "find out -name 0-part-\\* -exec truncate -c -s 0 {} + 2>/dev/null; true";
    sandbox
        .shell(&format!("SHIM_FOLDER=$PWD/out SHIM_FAULT='{lose_data}' {SHIM} tallygram count new.txt -o $PWD/out"))
        .fails(1, &["part-00000.tsv", "found 0)"]);
    assert!(!sandbox.path("out").exists());
}

fn a_file_that_the_user_saves_during_an_overwrite_is_kept() {
    let sandbox = sandbox();
    sandbox.run("count old.txt --per-doc --one-file-each -o out").ok();
    for name in ["out/part-00000/000000-old.txt.my-edits.tsv", "out/part-00000.tsv"] {
        let save = format!("! test -e out/_unfinished.jsonl || echo mine > {name}");
        sandbox
            .shell(&format!(
                "SHIM_FOLDER=$PWD/out SHIM_FAULT='{save}' {SHIM} tallygram count new.txt -o $PWD/out --overwrite"
            ))
            .fails(1, &[name.rsplit('/').next().unwrap(), "still holds the earlier result"]);
        assert_eq!(sandbox.read(name), "mine\n");
        sandbox.shell(&format!("rm -r {name} out/_unfinished.jsonl; tallygram info out --verify")).ok();
    }
}

fn a_file_that_the_user_saves_after_a_crash_is_kept() {
    let sandbox = sandbox();
    sandbox.run("count old.txt -o out && cp out/_manifest.json before").ok();
    let count = "tallygram count new.txt --format tsv.gz -o $PWD/out --overwrite";
    let kill_after_commit = "cmp -s before out/_manifest.json || kill -KILL $PPID";
    assert_ne!(
        sandbox.shell(&format!("SHIM_FOLDER=$PWD/out SHIM_FAULT='{kill_after_commit}' {SHIM} {count}")).status,
        Some(0)
    );
    sandbox.write("out/part-00000.tsv.gz", "mine");
    sandbox.shell(count).fails(1, &["did not write", "out/part-00000.tsv.gz"]);
    assert_eq!(sandbox.read("out/part-00000.tsv.gz"), "mine");
    sandbox.shell(&format!("tallygram info out --verify && rm out/part-00000.tsv.gz && {count}")).ok();
}
