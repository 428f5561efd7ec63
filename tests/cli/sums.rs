//! `merge` gives the right sum, or refuses its inputs.

use tallygram::{CountOptions, Setup, World};

use crate::damage::edit_manifest;
use crate::oracle;
use crate::sandbox::{Sandbox, assert_same};

#[test]
fn the_merge_of_two_halves_equals_the_count_of_the_whole() {
    let (sandbox, documents) = Sandbox::with_documents(15, 200, 400);
    sandbox.write("a.txt", oracle::wiki(&documents[..100]));
    sandbox.write("b.txt", oracle::wiki(&documents[100..]));
    let count = |arguments: &str| sandbox.run(&format!("count --pretokenized --doc-freq --overwrite {arguments}")).ok();
    count("in.txt --parts 4 -o whole");
    for (a, b, memory) in [
        ("4", "4 --format model", "1G"),
        ("8 --format parquet", "1", "256K"),
        ("3 --format tsv.zst", "4 --format tsv.gz", "1G"),
    ] {
        count(&format!("a.txt -o a --parts {a}"));
        count(&format!("b.txt -o b --parts {b}"));
        sandbox.run(&format!("merge a b --parts 4 -o sum --overwrite --memory {memory}")).ok();
        assert!(sandbox.files("sum") == sandbox.files("whole"), "{a} and {b}");
        assert_eq!(
            sandbox.manifest("sum")["input"]["counts"]["words"],
            sandbox.manifest("whole")["input"]["counts"]["words"]
        );
        assert_same(&sandbox.run(&format!("merge a b --memory {memory}")).ok(), &sandbox.lines("whole"), "the stream");
    }
    assert_same(&sandbox.run("merge a b -n 2-3 --min-count 3").ok(), &count("in.txt -n 2-3 --min-count 3"), "a subset");
}

#[test]
fn per_document_results_keep_their_documents_apart() {
    let (sandbox, _) = Sandbox::with_documents(16, 30, 100);
    sandbox.run("count in.txt --per-doc --parts 3 --format model -o model").ok();
    sandbox.run("count in.txt --per-doc --parts 3 -o tsv").ok();
    sandbox.run("merge model -o copy").ok();
    assert_eq!(sandbox.shell("cat copy/part-* copy/*.names").ok(), sandbox.shell("cat tsv/part-* tsv/*.names").ok());
    assert_same(
        &sandbox.run("merge model tsv | sort").ok(),
        &sandbox.shell("cat tsv/part-* tsv/part-* | sort").ok(),
        "both",
    );
}

#[test]
fn a_sum_that_would_be_wrong_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a b", "count -o plain").ok();
    for (flag, reason) in [
        ("--lowercase", "--lowercase"),
        ("--pretokenized", "--pretokenized"),
        ("--markers", "--markers"),
        ("--min-count 2", "pruned"),
        ("--per-doc", "each document"),
        ("-n 1-3", "orders"),
    ] {
        sandbox.pipe("a b", &format!("count {flag} -o other --overwrite")).ok();
        sandbox.run("merge plain other").fails(1, &["would be wrong", reason]);
        sandbox.run("merge other plain").fails(1, &["would be wrong", reason]);
    }
    assert_eq!(sandbox.run("merge plain other -n 2-3").ok(), "a b\t2\n");
    let twice = sandbox.run("merge plain ./plain/ -n 2");
    assert!(twice.err.contains("named again") && twice.out == "a b\t2\n", "{}", twice.err);
    sandbox.run("merge plain -o plain --overwrite").fails(2, &["is in the output folder"]);
    sandbox.run("merge plain --min-count 2 -o pruned && tallygram merge pruned plain").fails(1, &["pruned"]);
}

#[test]
fn counts_files_of_other_tools_are_summed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.counts", "\u{FEFF}a\t4294967296\r\na b\t2\r\n\r\nb 7\r\n");
    sandbox.shell("printf 'a\\t4294967297\\na c\\t1' | gzip > b.counts.gz").ok();
    sandbox.pipe("b", "count -n 1-2 -o ours").ok();
    let expected = "a\t8589934593\na b\t2\na c\t1\nb\t8\n";
    assert_eq!(sandbox.run("merge a.counts - ours < b.counts.gz").ok(), expected);
    sandbox.run("merge a.counts b.counts.gz ours --format model --parts 5 -o sum").ok();
    assert_eq!(sandbox.run("merge sum").ok(), expected);
    assert_eq!(sandbox.run("lookup sum a 'a b'").ok(), "a\t8589934593\na b\t2\n");
    sandbox.run("merge a.counts --doc one").fails(2, &["--doc needs results"]);
    for (text, problem) in [
        ("b\t1\na\t1\n", "bad:2: the n-gram does not come after"),
        ("ngram\tcount\n", "bad:1: the line does not end in a tab and a whole count"),
        ("a\t1.5\n", "bad:1: the line does not end"),
        ("a\t1\t1\n", "bad:1: the line is not words"),
        ("a\t1\n", "it has orders from 1 to 1"),
        ("a\t1\na b\t1\na b c\t1\n", "it has orders from 1 to 3"),
        ("<s>\t1\n<s> a\t1\n", "--markers"),
        ("b\t18446744073709551615\nb c\t1\n", "64 bits"),
    ] {
        sandbox.write("bad", text);
        sandbox.run("merge bad ours").fails(1, &[problem]);
        sandbox.run("merge a.counts <(cat bad) -o refused").fails(1, &[problem.trim_start_matches("bad")]);
    }
}

#[test]
fn a_min_count_of_0_is_the_same_as_1() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a");
    sandbox.run("count in.txt -o one").ok();
    let options = CountOptions { min_count: 0, ..CountOptions::default() };
    tallygram::count(&mut World::alone(), &options, &Setup::new([sandbox.path("in.txt")], sandbox.path("zero")))
        .unwrap();
    assert_eq!(sandbox.manifest("zero")["options"], sandbox.manifest("one")["options"]);
    edit_manifest(&sandbox, "zero", |manifest| manifest.options["min_count"] = 0.into());
    assert_eq!(sandbox.run("merge zero one").ok(), "a\t2\n");
    assert_eq!(sandbox.run("lookup zero b").ok(), "b\t0\n");
}

#[test]
fn a_merge_records_which_versions_of_its_inputs_it_read() {
    let sandbox = Sandbox::new();
    let options_after = |text: &str| {
        sandbox.pipe(text, "count -o in --overwrite").ok();
        sandbox.run("merge in -o sum --overwrite").ok();
        sandbox.manifest("sum")["options"].clone()
    };
    // A resume is refused when the options differ. These inputs give files of the same names and sizes.
    assert_eq!(options_after("a b"), options_after("a b"));
    assert_ne!(options_after("a b"), options_after("a c"));
}

#[test]
fn a_merge_claims_no_ngrams_or_totals_that_its_inputs_lack() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a a a b b", "count -n 1 --min-count 3 -o pruned").ok();
    sandbox.run("merge pruned --min-count 2").fails(1, &["pruned with --min-count 3"]);
    assert_eq!(sandbox.run("merge pruned --min-count 3").ok(), "a\t3\n");

    sandbox.pipe("a", "count -n 1 --pretokenized -o counted").ok();
    sandbox.pipe("a\t7\n", "merge - -n 1 -o imported").ok();
    sandbox.run("merge counted imported -o sum").ok();
    assert!(!sandbox.run("info sum").ok().contains("1 word"));

    sandbox.write("empty", "");
    sandbox.pipe("", "merge counted -").fails(1, &["standard input has no counts"]);
    sandbox.run("merge empty -n 1 -o sum --overwrite").fails(1, &["empty has no counts"]);
    assert_eq!(sandbox.run("merge sum empty").ok(), "a\t8\n");
}
