//! Failures are clear, and nothing of the user's is lost.

use std::io::Write;

use crate::sandbox::{Sandbox, signal};

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for (arguments, hint) in [
        ("count - -n 0", "1-5"),
        ("count - -n 5-2", "rising"),
        ("count - --memory 512", "512M"),
        ("count - --parts 0 -o out", "--parts"),
        ("count - --per-doc --doc-freq", "--doc-freq"),
        ("count - --format model", "-o DIR"),
        ("count - --encoding klingon", "latin1"),
        ("count - --delimiter é", "ASCII"),
        ("count . --include '['", "glob"),
    ] {
        sandbox.run(arguments).fails(2, &[hint]);
    }
}

#[test]
fn a_failed_job_leaves_nothing_behind() {
    let (sandbox, _) = Sandbox::with_documents(7, 100, 100);
    sandbox.write("z.txt", "fine\nthe <s> here\n");
    sandbox.shell("mkdir spill").ok();
    let count = "count in.txt --pretokenized --markers --memory 64K -o out --tmp";
    sandbox.run(&format!("{count} spill missing.txt")).fails(1, &["missing.txt"]);
    sandbox.run(&format!("{count} spill z.txt")).fails(1, &["z.txt:2:", "<s>"]);
    sandbox.run(&format!("{count} nowhere")).fails(1, &["nowhere", "--tmp"]);
    sandbox.shell(&format!("ulimit -f 20; tallygram {count} spill")).fails(1, &["spill files in spill"]);
    sandbox.shell("ulimit -f 20; tallygram count in.txt -o out").fails(1, &["cannot write in out"]);
    assert_eq!(
        (sandbox.names("."), sandbox.names("spill").len()),
        (["in.txt", "spill", "z.txt"].map(String::from).to_vec(), 0)
    );
}

#[test]
fn limits_are_refused_with_the_place_and_the_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("long.txt", format!("short\n{}\n", "a ".repeat(2001)));
    sandbox.write("limit.txt", "a ".repeat(2000));
    sandbox.write("word.txt", format!("short\n\n{}", "a".repeat((1 << 20) + 1)));
    sandbox.write("fits.txt", "a".repeat(1 << 20));
    for mode in ["", "--pretokenized"] {
        sandbox.run(&format!("count long.txt -n all {mode}")).fails(1, &["long.txt:2:", "2,000 words", "-n 1-5"]);
        assert_eq!(sandbox.run(&format!("count long.txt -n 2000 {mode} | cut -f 2")).ok(), "2\n");
        assert_eq!(sandbox.run(&format!("count limit.txt -n all --markers {mode} | wc -l")).ok().trim(), "6003");
        sandbox.run(&format!("count word.txt {mode}")).fails(1, &["word.txt:3:", "1 MiB"]);
        assert_eq!(sandbox.run(&format!("count fits.txt {mode}")).ok().len(), (1 << 20) + 3);
    }
}

#[test]
fn a_folder_is_overwritten_only_on_request_and_only_our_files_are_removed() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a b");
    sandbox.run("count in.txt -o out --parts 3 --format model").ok();
    sandbox.run("count in.txt -o out").fails(1, &["already holds a result", "--overwrite"]);
    sandbox.write("out/notes.txt", "mine");
    sandbox.run("count missing.txt -o out --overwrite").fails(1, &["missing.txt"]);
    sandbox.run("count in.txt -o out --overwrite --tmp typo").fails(1, &["typo"]);
    sandbox
        .pipe("out/part-00000.model", "count --files-from - -o out --overwrite")
        .fails(2, &["is in the output folder"]);
    sandbox.write("news.csv", "id,text\n1,some text,and more\n");
    let before = sandbox.names("out");
    for scope in ["", "--per-doc"] {
        sandbox
            .run(&format!("count news.csv {scope} -o out --overwrite"))
            .fails(1, &["news.csv:2", "still holds the earlier result"]);
    }
    sandbox.run("count . --include .txt -o out --overwrite").fails(2, &["no file matches"]);
    sandbox.run("count in.txt out").fails(2, &["is a result", "-o out"]);
    assert_eq!(sandbox.names("out"), before);
    sandbox.run("info out --verify").ok();
    sandbox.run("count in.txt -o out --overwrite").ok();
    assert_eq!(sandbox.names("out"), ["_manifest.json", "_part-00000.index", "notes.txt", "part-00000.tsv"]);
    sandbox.run("count out/notes.txt -o out --overwrite").fails(2, &["is in the output folder"]);
    sandbox.write("theirs/notes.txt", "mine");
    sandbox.run("count in.txt -o theirs").fails(1, &["notes.txt", "did not write"]);
    sandbox.run("count in.txt --per-doc --one-file-each -o each").ok();
    for name in ["2024-notes.tsv", "000000-in.txt.my-edits.tsv", "000000-in.txt.tsv.gz", "000001-in.txt.tsv"] {
        sandbox.write(format!("each/part-00000/{name}"), "mine");
        sandbox.run("count in.txt -o each --overwrite").fails(1, &[name]);
        sandbox.run("info each --verify").ok();
        sandbox.shell(&format!("rm each/part-00000/{name}")).ok();
    }
    sandbox.run("count in.txt -o each --overwrite").ok();
    for name in ["part-00000.tsv", "_unfinished.jsonl", "_manifest.json", "_lock"] {
        sandbox.write(format!("spark/{name}"), "{}");
        sandbox.run("count in.txt -o spark --overwrite").fails(1, &[name]);
        assert_eq!(sandbox.read(format!("spark/{name}")), "{}");
    }
    sandbox.run("count in.txt -o theirs/notes.txt").fails(1, &["is a file"]);
}

#[test]
fn results_inside_the_input_folder_are_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", "a");
    for output in ["in/first", "in/first", "in/second"] {
        sandbox.run(&format!("count in -o {output} --overwrite")).ok();
        assert_eq!(sandbox.lines(output), "a\t1\n");
    }
    sandbox.run("count in > in/printed.tsv && tallygram count in > in/printed.tsv").ok();
    assert_eq!(sandbox.read("in/printed.tsv"), "a\t1\n");
}

#[test]
fn two_jobs_cannot_share_a_folder_and_a_killed_job_leaves_it_unlocked() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a");
    let mut first = sandbox.start("exec tallygram count - -o out -v");
    assert!(first.until("rank 0 on"));
    sandbox.run("count in.txt -o out --overwrite").fails(1, &["another job is writing"]);
    signal("-KILL", first.child.id());
    first.finish();
    sandbox.run("count in.txt -o out").ok();
    assert_eq!(sandbox.names("out"), ["_manifest.json", "_part-00000.index", "part-00000.tsv"]);
}

#[test]
fn ctrl_c_stops_a_job_that_waits_for_input() {
    let sandbox = Sandbox::new();
    let mut job = sandbox.start("exec tallygram count - -o out -v");
    let mut input = job.child.stdin.take().unwrap();
    input.write_all(b"a b c\n").unwrap();
    assert!(job.until("rank 0 on"));
    signal("-INT", job.child.id());
    job.finish().fails(1, &["interrupted"]);
    assert_eq!(sandbox.names("."), [""; 0]);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (sandbox, _) = Sandbox::with_documents(8, 100, 200);
    sandbox.run("count in.txt -o out").ok();
    for command in ["count in.txt", "tokenize in.txt", "merge out", "top out -k 100000", "lookup out 1 --prefix"] {
        let ran = sandbox.run(&format!("{command} -q | head -n 1"));
        assert_eq!(ran.err, "", "{command}");
        assert_eq!(ran.ok().lines().count(), 1, "{command}");
    }
}

#[test]
fn the_summary_goes_to_standard_error_unless_it_is_silenced() {
    let sandbox = Sandbox::new();
    let ran = sandbox.pipe("A b. A c.", "count -n 1");
    assert!(ran.err.starts_with("1 document, 2 sentences, 4 words\n3 distinct n-grams, 12 bytes, "), "{}", ran.err);
    assert_eq!(sandbox.pipe("A b. A c.", "count -n 1 -q").err, "");
    assert!(sandbox.pipe("a", "count --parts 2").err.contains("nothing without -o"));
    assert!(sandbox.pipe("a", "count -o out.parquet").err.contains("add --format parquet"));
    assert!(sandbox.shell("mkdir none; tallygram count none").err.contains("the input has no files"));
}
