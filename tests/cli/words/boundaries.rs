//! `--within`, and hard-wrapped text.

use super::assert_tokenized;
use crate::oracle;
use crate::sandbox::{Sandbox, assert_same};

#[test]
fn a_clause_ends_at_a_comma_colon_dash_bracket_or_quotation_mark() {
    assert_tokenized(
        "--within clause",
        &[
            ("a, b: c; d (e) f “g” h—i - j--k 'l' m", "a / b / c / d / e / f / g / h / i / j / k / l / m"),
            (
                "the dogs' self-made 1,000 pre- and post-war toys don't",
                "the dogs self made 1,000 pre and post war toys don't",
            ),
            ("猫，狗、鱼", "猫 / 狗 / 鱼"),
        ],
    );
    assert_tokenized(
        "--within clause --markers",
        &[("(Yes), I said (so). Go", "<s> Yes / I said / so </s> / <s> Go </s>")],
    );
    assert_tokenized("--within clause --tokens punctuation", &[("Yes, I do.", "Yes / , / I do .")]);
    assert_tokenized(
        "--within clause --pretokenized",
        &[("a , it 's b, c -LRB- d", "a / , / it 's b, / c / -LRB- / d")],
    );
}

#[test]
fn within_a_document_counts_equal_the_oracle_for_any_scope_budget_and_threads() {
    // The first document spans several chunks and batches.
    let mut documents = vec![oracle::documents(4, 70, 300).concat()];
    documents.extend(oracle::documents(5, 200, 6));
    assert!(documents[0].len() > 300_000);
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", oracle::wiki(&documents));
    for (flags, before, after) in [("", "", " "), ("--markers", "<s> ", " </s> ")] {
        let one_line = |text: &String| {
            text.lines().filter(|line| !line.is_empty()).flat_map(|line| [before, line, after]).collect::<String>()
        };
        let joined = Vec::from_iter(documents.iter().map(one_line));
        let counts = oracle::count(&joined, &(1..=3), false);
        let with_documents =
            counts.iter().map(|(ngram, (count, holders))| format!("{ngram}\t{count}\t{}\n", holders.len()));
        let counts_of = |(number, one)| {
            oracle::tsv(one, 1..=3).lines().map(|line| format!("d{number:03}\t{line}\n")).collect::<String>()
        };
        for (scope, expected) in [
            ("", oracle::tsv(&joined, 1..=3)),
            ("--doc-freq", with_documents.collect()),
            ("--per-doc", joined.chunks(1).enumerate().map(counts_of).collect()),
        ] {
            for resources in ["--threads 3", "--memory 256K"] {
                let count = format!("count in.txt --pretokenized --within document -n 1-3 {flags} {scope} {resources}");
                assert_same(&sandbox.run(&count).ok(), &expected, &count);
            }
        }
    }
}

#[test]
fn tokenize_prints_a_document_on_each_line_and_the_totals_still_count_sentences() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", "One, two. Three\nfour\n".repeat(20_000));
    sandbox.write("in/b.txt", "Five.");
    let expected = "One two Three four ".repeat(20_000).trim_end().to_owned() + "\nFive\n";
    assert_same(&sandbox.run("tokenize in --within document").ok(), &expected, "documents");
    for within in ["clause", "document"] {
        sandbox.run(&format!("count in --within {within} --markers -o {within}")).ok();
        let totals = &sandbox.manifest(within)["input"]["counts"];
        assert_eq!((totals["sentences"].as_u64(), totals["words"].as_u64()), (Some(60_001), Some(80_001)));
    }
    sandbox.run("count in --within document -n all").fails(1, &["a.txt", "a document has more than 2,000", "-n 1-5"]);
}

#[test]
fn each_document_is_unwrapped_or_not_by_its_own_lines() {
    let prose = "The keeper climbed the stairs each evening and lit the big old\nlamp, and then he wrote the weather in a book that no one had\never read.\n";
    let (joined, list) = (prose.trim_end().replace([',', '.'], "").replace('\n', " "), "oil\nwicks\nmatches\n");
    let both = oracle::wiki(&[prose.to_owned(), list.to_owned()]);
    assert_tokenized("", &[(&both, &format!("{joined} / oil / wicks / matches"))]);
    assert_tokenized("--unwrap", &[(list, "oil wicks matches")]);
    assert_tokenized("--no-unwrap", &[(prose, &joined.replace("old ", "old / ").replace("had ", "had / "))]);
}

#[test]
fn a_soft_hyphen_joins_two_lines_wherever_a_chunk_ends() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", format!("{}\n", "x ".repeat(9) + "har\u{AD}\nbour").repeat(120_000));
    assert_eq!(sandbox.run("count in.txt -n 1 --no-unwrap").ok(), "harbour\t120000\nx\t1080000\n");
}
