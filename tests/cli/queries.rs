//! `top`, `lookup` and `info`, on every format.

use std::cmp::Reverse;

use crate::oracle;
use crate::sandbox::{Sandbox, assert_same};

const FORMATS: [&str; 5] = ["tsv", "tsv.gz", "tsv.zst", "parquet", "model"];

#[test]
fn top_lookup_and_prefix_equal_the_oracle_in_every_format() {
    let (sandbox, documents) = Sandbox::with_documents(13, 120, 300);
    let counts = oracle::count(&documents, &(1..=6), false);
    let lines = |keep: &dyn Fn(&str) -> bool| {
        Vec::from_iter(
            counts
                .iter()
                .filter(|(ngram, _)| keep(ngram))
                .map(|(ngram, (count, holders))| (ngram, *count, holders.len())),
        )
    };
    let top = |mut lines: Vec<(&String, u64, usize)>, by_documents: bool, k: usize| {
        lines.sort_by_key(|&(ngram, count, holders)| {
            (Reverse(if by_documents { holders as u64 } else { count }), ngram)
        });
        lines.iter().take(k).map(|(ngram, count, holders)| format!("{ngram}\t{count}\t{holders}\n")).collect::<String>()
    };
    let mut rng = fastrand::Rng::with_seed(13);
    let mut asked: Vec<String> = counts
        .keys()
        .filter(|_| rng.u8(..40) == 0)
        .cloned()
        .chain(["!", "zz zz", "1 zz", "1", "1"].map(String::from))
        .collect();
    rng.shuffle(&mut asked);
    sandbox.write("asked.txt", asked.join("\r\n"));
    let answers: String =
        asked.iter().map(|ngram| format!("{ngram}\t{}\n", counts.get(ngram).map_or(0, |found| found.0))).collect();
    for format in FORMATS {
        sandbox
            .run(&format!("count in.txt --pretokenized -n 1-6 --doc-freq --parts 2 --format {format} -o {format}"))
            .ok();
        assert_same(&sandbox.run(&format!("top {format}")).ok(), &top(lines(&|_| true), false, 20), format);
        let long = lines(&|ngram| ngram.split(' ').count() >= 5);
        assert_same(
            &sandbox.run(&format!("top {format} -n 5- -k 3000 --by documents")).ok(),
            &top(long, true, 3000),
            format,
        );
        assert_same(&sandbox.run(&format!("lookup {format} < asked.txt")).ok(), &answers, format);
        for prefix in ["1", "1 0"] {
            let extensions = lines(&|ngram| format!("{ngram} ").starts_with(&format!("{prefix} ")));
            let expected: String =
                extensions.iter().map(|(ngram, count, holders)| format!("{ngram}\t{count}\t{holders}\n")).collect();
            assert_same(
                &sandbox.run(&format!("lookup {format} '{prefix}' --prefix --doc-freq")).ok(),
                &expected,
                format,
            );
        }
    }
}

#[test]
fn a_document_is_found_in_every_format() {
    let (sandbox, documents) = Sandbox::with_documents(14, 40, 600);
    for format in FORMATS {
        sandbox.run(&format!("count in.txt --pretokenized --per-doc --parts 3 --format {format} -o {format}")).ok();
        for number in [0, 17, 39] {
            let model = oracle::tsv(&documents[number..=number], 1..=5);
            sandbox.write("model.tsv", &model);
            assert_same(
                &sandbox.shell(&format!("cut -f 1 model.tsv | tallygram lookup {format} --doc d{number:03}")).ok(),
                &model,
                format,
            );
            let best = sandbox.shell("sort -s -t $'\\t' -k2,2nr model.tsv | sed -n 1,5p").ok();
            assert_eq!(sandbox.run(&format!("top {format} --doc d{number:03} -k 5")).ok(), best, "{format}");
        }
        let best = sandbox.shell("cat tsv/part-* | sort -s -t $'\\t' -k3,3nr -k2,2 | sed -n 1,9p").ok();
        assert_eq!(sandbox.run(&format!("top {format} -k 9")).ok(), best, "{format}");
        sandbox.run(&format!("lookup {format} 1")).fails(1, &["--doc NAME"]);
    }
}

#[test]
fn a_phrase_is_split_and_cased_as_the_text_was() {
    let sandbox = Sandbox::new();
    sandbox.pipe("The cat sat. The cat, too. The café.", "count -n 2-3 --lowercase --markers -o out").ok();
    let found = sandbox.run("lookup out 'THE, Cat!' '<s> the' 'too</s>' $'the\\tcafe\\xcc\\x81' 'no such'").ok();
    assert_eq!(found, "THE, Cat!\t2\n<s> the\t3\ntoo</s>\t1\nthe cafe\u{301}\t1\nno such\t0\n");
    sandbox.run("lookup out the").fails(1, &["order 1", "2-3"]);
    assert_eq!(sandbox.run("lookup out '...' 'The! Cat' 'the cat'").ok(), "...\t0\nThe! Cat\t0\nthe cat\t2\n");
    sandbox.run("top out -n 4").fails(1, &["2-3"]);
    sandbox.run("top out --by documents").fails(1, &["--doc-freq"]);
    sandbox.pipe("a a a b", "count --min-count 2 -o pruned").ok();
    assert_eq!(sandbox.run("lookup pruned a b z").ok(), "a\t3\nb\t<2\nz\t<2\n");
    sandbox.run("lookup pruned '<s> a'").fails(1, &["--markers"]);
}

#[test]
fn info_shows_the_table_by_order_and_the_manifest() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a b a b c", "count -n 1-2 --lowercase -o out").ok();
    let info = sandbox.run("info out --verify").ok();
    let table =
        "order  distinct  total  seen once\n    1         3      5          1\n    2         3      4          2\n";
    assert!(
        info.contains(table) && info.contains("-n 1-2 --lowercase --format tsv") && info.contains("Verified"),
        "{info}"
    );
    assert_eq!(sandbox.run("info out --json").ok(), sandbox.read("out/_manifest.json"));
}

#[test]
fn results_stored_in_format_1_open_whole() {
    let sandbox = Sandbox::new();
    for scope in ["corpus", "documents"] {
        let expected = std::fs::read_to_string(format!("{}/tests/stored/1/{scope}.tsv", crate::sandbox::ROOT)).unwrap();
        for format in FORMATS {
            let stored = format!("$ROOT/tests/stored/1/{scope}-{format}");
            sandbox.run(&format!("info {stored} --verify")).ok();
            assert_same(&sandbox.run(&format!("merge {stored}")).ok(), &expected, &stored);
            let document = if scope == "corpus" { "" } else { "--doc two" };
            assert_eq!(
                sandbox.run(&format!("lookup {stored} {document} 'the sea' sea 'ten more'")).ok(),
                "the sea\t15\nsea\t15\nten more\t1\n"
            );
        }
    }
}
