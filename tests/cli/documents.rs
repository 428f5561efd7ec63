//! Per-document counts, and document frequency.

use crate::oracle;
use crate::sandbox::{Sandbox, assert_same};

#[test]
fn the_counts_of_each_document_equal_those_of_that_document_alone_and_add_up_to_the_corpus() {
    let sandbox = Sandbox::new();
    sandbox.run("count $ROOT/samples --per-doc -n all -o docs").ok();
    for name in ["counting.txt", "harbour.txt", "orchard.txt"] {
        let alone = sandbox.run(&format!("count $ROOT/samples/{name} -n all")).ok();
        assert_same(&sandbox.run(&format!("merge docs --doc {name}")).ok(), &alone, name);
    }
    let summed = sandbox.shell(r#"cat docs/part-* | awk -F'\t' '{ sum[$2] += $3 } END { for (ngram in sum) print ngram "\t" sum[ngram] }' | sort"#);
    assert_same(&summed.ok(), &sandbox.run("count $ROOT/samples -n all").ok(), "the sum");
}

#[test]
fn a_document_far_larger_than_the_budget_is_still_one_document() {
    let sandbox = Sandbox::new();
    let documents = ["1 2\n".to_owned(), oracle::documents(4, 30, 1200).concat(), "1 2 3\n".to_owned()];
    assert!(documents[1].len() > 600_000);
    sandbox.write("in.txt", oracle::wiki(&documents));
    let counts = oracle::count(&documents, &(1..=3), false);
    let expected: String =
        counts.iter().map(|(ngram, (count, holders))| format!("{ngram}\t{count}\t{}\n", holders.len())).collect();
    assert_same(
        &sandbox.run("count in.txt --pretokenized -n 1-3 --doc-freq --memory 128K").ok(),
        &expected,
        "--doc-freq",
    );
    sandbox.run("count in.txt --pretokenized -n 1-3 --per-doc --memory 128K -o docs").ok();
    assert_same(&sandbox.run("merge docs --doc d001").ok(), &oracle::tsv(&documents[1..2], 1..=3), "--per-doc");
}

#[test]
fn more_documents_than_a_batch_holds_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a\n\n".repeat(70_000));
    assert_eq!(sandbox.run("count in.txt --doc-per-line --doc-freq --threads 1").ok(), "a\t70000\t70000\n");
    sandbox.run("count in.txt --doc-per-line --per-doc -o docs").ok();
    assert_eq!(sandbox.run("lookup docs --doc in.txt:139999 a").ok(), "a\t1\n");
    assert_eq!(sandbox.run("lookup docs --doc in.txt:140000 a").ok(), "a\t0\n");
}

const HOSTILE: &str = r#"{"id": "../../up", "text": "one"}
{"id": "a\tb\\\n", "text": "two"}
{"id": "same", "text": "three"}
{"id": "same", "text": "four three"}
{"text": "five"}
{"id": 7, "text": null}
"#;

#[test]
fn names_stay_text_and_two_documents_with_one_name_stay_two() {
    let sandbox = Sandbox::new();
    sandbox.write("in/deep/a.jsonl", HOSTILE);
    sandbox.run("count in --per-doc -n 1 -o docs").ok();
    let expected = "../../up\tone\t1\na\\tb\\\\\\n\ttwo\t1\nsame\tthree\t1\nsame\tfour\t1\nsame\tthree\t1\ndeep/a.jsonl:5\tfive\t1\n";
    assert_eq!(sandbox.read("docs/part-00000.tsv"), expected);
    assert_eq!(sandbox.run("info docs --docs").ok(), "../../up\na\\tb\\\\\\n\nsame\nsame\ndeep/a.jsonl:5\n7\n");
    assert_eq!(sandbox.run("lookup docs --doc $'a\\tb\\\\\\n' two").ok(), "two\t1\n");
    sandbox.run("lookup docs --doc same three").fails(1, &["ambiguous", "same#2"]);
    assert_eq!(sandbox.run("lookup docs --doc 'same#2' four").ok(), "four\t1\n");
    sandbox.run("top docs --doc sam").fails(1, &["no document is named"]);
}

#[test]
fn another_attribute_of_an_article_can_be_its_name() {
    let article = "<doc id=\"12\" url=\"u\" title=\"A \"B\"\">\nword\n</doc>\n";
    for (flag, name) in
        [("", "A \"B\""), ("--id-field title", "A \"B\""), ("--id-field id", "12"), ("--id-field url", "u")]
    {
        assert_eq!(Sandbox::new().pipe(article, &format!("count --per-doc {flag}")).ok(), format!("{name}\tword\t1\n"));
    }
}

#[test]
fn one_file_each_stays_inside_the_result_and_shares_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", HOSTILE);
    for _ in 0..2 {
        sandbox.run("count a.jsonl --per-doc --one-file-each -n 1 -o deep/er/docs --overwrite").ok();
    }
    let files = [
        "000000-______up.tsv",
        "000001-a_tb___n.tsv",
        "000002-same.tsv",
        "000003-same.tsv",
        "000004-a.jsonl_5.tsv",
        "000005-7.tsv",
    ];
    assert_eq!(sandbox.names("deep/er/docs/part-00000"), files);
    assert_eq!(sandbox.names("deep"), ["er"]);
    assert_eq!(sandbox.read("deep/er/docs/part-00000/000003-same.tsv"), "four\t1\nthree\t1\n");
    sandbox.run("info deep/er/docs --verify").ok();
    assert_eq!(sandbox.run("merge deep/er/docs").ok(), sandbox.run("count a.jsonl --per-doc -n 1").ok());
}
