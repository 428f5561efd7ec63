//! `--overwrite` keeps the old result until the new one is complete.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tallygram::{Counts, Orders, Ranking};

use crate::sandbox::{Sandbox, signal};

fn with_old_result(sandbox: Sandbox) -> Sandbox {
    sandbox.pipe("old", "count -o out --parts 2").ok();
    sandbox
}

#[track_caller]
fn assert_old(sandbox: &Sandbox) {
    assert_eq!(sandbox.run("info out --verify >&2 && tallygram merge out").ok(), "old\t1\n");
    assert_eq!(sandbox.lines("out"), "old\t1\n");
}

#[test]
fn the_old_result_survives_any_signal_and_the_same_command_resumes() {
    let sandbox = with_old_result(Sandbox::with_documents(51, 200, 300).0);
    sandbox.run("count in.txt --parts 300 -o clean && mv out old").ok();
    let count = "tallygram count in.txt --parts 300 -o out --overwrite -v --threads 1";
    for signals in [&["-HUP"][..], &["-KILL"], &["-TERM"], &["-INT", "-INT"]] {
        let was_in_time = (0..10).any(|_| {
            let mut job = sandbox.start(&format!("rm -rf out; cp -r old out; exec {count}"));
            assert!(job.until("wrote part-"));
            signals.iter().for_each(|name| signal(name, job.child.id()));
            job.finish();
            sandbox.manifest("out") == sandbox.manifest("old")
        });
        assert!(was_in_time, "the job was always over before {signals:?} came");
        assert_old(&sandbox);
        sandbox.shell(count).ok();
        assert!(sandbox.files("out") == sandbox.files("clean") && sandbox.manifest("out")["resumed_parts"] != 0);
    }
}

#[test]
fn sighup_stops_a_job_cleanly_unless_it_runs_under_nohup() {
    let sandbox = with_old_result(Sandbox::new());
    for nohup in ["", "nohup"] {
        let mut job = sandbox.start(&format!("exec {nohup} tallygram count - -o out --parts 1 --overwrite -v"));
        let mut input = job.child.stdin.take().unwrap();
        assert!(job.until("rank 0 on"));
        assert_old(&sandbox);
        signal("-HUP", job.child.id());
        if nohup.is_empty() {
            job.finish().fails(1, &["interrupted"]);
            assert_eq!(sandbox.names("out").len(), 5);
        } else {
            input.write_all(b"new").unwrap();
            drop(input);
            job.finish().ok();
            assert_eq!(sandbox.lines("out"), "new\t1\n");
        }
    }
}

#[test]
fn the_old_result_survives_a_bad_byte_in_the_last_file() {
    let sandbox = with_old_result(Sandbox::with_documents(52, 200, 300).0);
    sandbox.write("z.txt", b"\xFF");
    let ran = sandbox.run("count in.txt z.txt --per-doc --parts 30 --threads 1 -o out --overwrite -v");
    assert!(ran.err.contains("wrote part-"), "{}", ran.err);
    ran.fails(1, &["z.txt:1:", "still holds the earlier result"]);
    assert_old(&sandbox);
}

#[test]
fn an_empty_input_does_not_replace_a_result() {
    let sandbox = with_old_result(Sandbox::new());
    sandbox.shell("mkdir unmounted; gzip < /dev/null > empty.gz; echo id,text > header.csv; echo > blank.txt").ok();
    sandbox.run("count unmounted -o empty").ok();
    for job in [
        "tallygram count unmounted",
        "true | tallygram count -",
        "true | tallygram count --files-from -",
        "tallygram count empty.gz header.csv blank.txt --per-doc",
        "echo a > a.txt; tallygram count a.txt unmounted",
        "tallygram count a.txt <(false)",
        "tallygram merge empty",
        "word_count unmounted",
    ] {
        sandbox
            .shell(&format!("{job} -o out --overwrite"))
            .fails(1, &["is empty, so the result in out was not replaced"]);
        assert_old(&sandbox);
        assert_eq!(sandbox.names("out").len(), 5, "{job}");
    }
    sandbox.pipe("rare", "count --min-count 2 -o out --overwrite").ok();
    assert_eq!(sandbox.lines("out"), "");
}

#[test]
fn a_job_in_which_all_was_skipped_as_bad_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", b"\xFF");
    sandbox.write("b.jsonl", "{\"body\": \"in another field\"}\n");
    for job in ["count a.txt", "count b.jsonl -o out", "count a.txt b.jsonl --per-doc -o out", "tokenize a.txt"] {
        sandbox.run(&format!("{job} --skip-bad")).fails(1, &["--skip-bad has left nothing to count"]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn an_open_result_gives_its_old_answers_or_says_that_it_was_replaced() {
    let sandbox = Sandbox::new();
    for (options, is_kept) in [("--parts 3", true), ("--per-doc", true), ("--per-doc --one-file-each", false)] {
        sandbox.pipe("old", &format!("count {options} -o out --overwrite")).ok();
        let counts = Counts::open(sandbox.path("out")).unwrap();
        sandbox.pipe("new words", &format!("count {options} -o out --overwrite")).ok();
        match counts.verify().and_then(|()| counts.top(9, Orders::ALL, Ranking::Count)) {
            Ok(top) => assert!(top.len() == 1 && top[0].ngram == "old"),
            Err(error) => assert!(!is_kept && error.to_string().contains("replaced the result"), "{error}"),
        }
    }
}

#[test]
fn readers_get_the_old_answer_or_the_new_one_while_jobs_overwrite_a_result() {
    let (sandbox, _) = Sandbox::with_documents(53, 3, 20);
    let jobs = ["count in.txt -n 1-2 --parts 40", "count in.txt -n 1-3 --parts 30"];
    let answers = jobs.map(|job| sandbox.run(job).ok());
    sandbox.run(&format!("{} -o out", jobs[0])).ok();
    let (is_done, mut seen) = (AtomicBool::new(false), [0, 0]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let overwrites = jobs.map(|job| format!("tallygram {job} -o out --overwrite --no-sync")).join(" && ");
            let ran = sandbox.shell(&format!("for _ in $(seq 30); do {overwrites} || exit; done"));
            is_done.store(true, Relaxed);
            ran.ok();
        });
        while !is_done.load(Relaxed) {
            let found = sandbox.run("info out --verify >&2 && tallygram merge out").ok();
            seen[answers.iter().position(|answer| *answer == found).expect("it is the old or the new result")] += 1;
        }
    });
    assert!(seen[0] + seen[1] > 5, "{seen:?}");
}

#[test]
fn a_url_is_never_mistaken_for_a_local_path() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a");
    for url in ["s3://bucket/out", "hdfs:/data", "https://host.invalid/a.txt?secret", "file:///out"] {
        for job in ["count in.txt -o", "count", "count --files-from", "count in.txt --tmp", "top", "merge"] {
            let ran = sandbox.run(&format!("{job} '{url}'"));
            assert!(!ran.err.contains("secret"), "{}", ran.err);
            ran.fails(2, &["is a URL"]);
        }
        sandbox.shell(&format!("pagerank in.txt -o '{url}'")).fails(2, &["is a URL"]);
        assert_eq!(sandbox.names("."), ["in.txt"]);
    }
    sandbox.run("count in.txt -o ./s3://local && tallygram top ./s3://local").ok();
}
