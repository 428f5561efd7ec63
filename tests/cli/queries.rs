//! `top`, `lookup` and `info`, on every format.

use std::cmp::Reverse;

use tallygram::Unanswerable;
use tallygram::{Answer, Counts, Orders, Ranking};

use crate::damage::edit_manifest;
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
                .map(|(ngram, (count, containing))| (ngram, *count, containing.len())),
        )
    };
    let top = |mut lines: Vec<(&String, u64, usize)>, by_documents: bool, k: usize| {
        lines.sort_by_key(|&(ngram, count, containing)| {
            (Reverse(if by_documents { containing as u64 } else { count }), ngram)
        });
        lines
            .iter()
            .take(k)
            .map(|(ngram, count, containing)| format!("{ngram}\t{count}\t{containing}\n"))
            .collect::<String>()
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
            let expected: String = extensions
                .iter()
                .map(|(ngram, count, containing)| format!("{ngram}\t{count}\t{containing}\n"))
                .collect();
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
            let own = oracle::tsv(&documents[number..=number], 1..=5);
            sandbox.write("own.tsv", &own);
            assert_same(
                &sandbox.shell(&format!("cut -f 1 own.tsv | tallygram lookup {format} --doc d{number:03}")).ok(),
                &own,
                format,
            );
            let best = sandbox.shell("sort -s -t $'\\t' -k2,2nr own.tsv | sed -n 1,5p").ok();
            assert_eq!(sandbox.run(&format!("top {format} --doc d{number:03} -k 5")).ok(), best, "{format}");
        }
        let best = sandbox.shell("cat tsv/part-* | sort -s -t $'\\t' -k3,3nr -k2,2 | sed -n 1,9p").ok();
        assert_eq!(sandbox.run(&format!("top {format} -k 9")).ok(), best, "{format}");
        sandbox.run(&format!("lookup {format} 1")).fails(1, &["--doc NAME"]);
    }
}

#[test]
fn a_phrase_is_split_and_lowercased_like_the_text() {
    let sandbox = Sandbox::new();
    sandbox.pipe("The cat sat. The cat, too. The café.", "count -n 2-3 --lowercase --markers -o out").ok();
    let found = sandbox.run("lookup out 'THE, Cat!' '<s> the' 'too</s>' $'the\\tcafe\\xcc\\x81' 'no such'").ok();
    assert_eq!(found, "THE, Cat!\t2\n<s> the\t3\ntoo</s>\t1\nthe cafe\u{301}\t1\nno such\t0\n");
    sandbox.run("top out -n 4").fails(1, &["2-3"]);
    sandbox.run("top out --doc a").fails(1, &["Count again with --per-doc, or leave out --doc"]);
    sandbox.run("top out --by documents").fails(1, &["--doc-freq"]);
    sandbox.pipe("a a a b", "count --min-count 2 -o pruned").ok();
    assert_eq!(sandbox.run("lookup pruned a b z").ok(), "a\t3\nb\t<2\nz\t<2\n");
}

#[test]
fn a_phrase_that_cannot_be_answered_gets_a_question_mark_and_the_others_their_counts() {
    let sandbox = Sandbox::new();
    sandbox.pipe("Top of the hill. Of the whale.", "count -n 2-3 --lowercase --doc-freq -o out").ok();
    let (long_word, many_words) = ("w".repeat(1 << 21), "w ".repeat(3000));
    let long_line = "w ".repeat(9 << 20);
    for (phrase, echo, reason) in [
        (&b"of * the"[..], None, "not a wildcard"),
        (b"the whal*", None, "not a wildcard"),
        (b"the hill. Of", None, "crosses the end of a sentence"),
        (b"top of the hill", None, "order 4, which was not counted"),
        (b"<s> top", None, "--markers"),
        (b"...", None, "no words"),
        (format!("of {long_word}").as_bytes(), None, "beyond the limits"),
        (many_words.as_bytes(), None, "has no answer"),
        (long_line.as_bytes(), Some(&*format!("{}...", &long_line[..100])), "limit of 16 MiB"),
        (b"of\xff the", Some("of\u{FFFD} the"), "not UTF-8"),
        (b"of\0the", Some("of the"), "not UTF-8"),
    ] {
        sandbox.write("asked", [b"top of\r\n\r", phrase, b"\nthe whale"].concat());
        let echo = echo.unwrap_or_else(|| str::from_utf8(phrase).unwrap());
        for (flags, expected) in [
            ("", format!("top of\t1\n{echo}\t?\nthe whale\t1\n")),
            ("--doc-freq", format!("top of\t1\t1\n{echo}\t?\t?\nthe whale\t1\t1\n")),
            ("--prefix", format!("top of\t1\ntop of the\t1\n{echo}\t?\nthe whale\t1\n")),
        ] {
            let ran = sandbox.run(&format!("lookup out {flags} < asked"));
            assert!(ran.out == expected && ran.err.len() < 1000, "{reason} {flags}: {:.200}", ran.out);
            ran.fails(1, &["standard input:3", reason, "? for 1 phrase"]);
        }
    }
    assert_eq!(sandbox.run("lookup out the '' $'\\xff' 'of the'").out, "the\t?\n\t?\n\u{FFFD}\t?\nof the\t2\n");
    let answers = Counts::open(sandbox.path("out")).unwrap().lookup(&["the", "of * the"]).unwrap();
    assert_eq!(answers, [Unanswerable::UncountedOrder(1), Unanswerable::Wildcard].map(Answer::Unknown));
    sandbox.shell("printf '\\xff\\xfeo\\0\\n\\0' | tallygram lookup out").fails(1, &["UTF-16"]);
}

#[test]
fn many_phrases_without_an_answer_get_a_few_warnings_and_a_total() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a a b", "count -n 1 --min-count 2 -o out").ok();
    sandbox.write("asked", "a b\nb\n".repeat(20_000) + "a*");
    let ran = sandbox.run("lookup out < asked");
    assert_same(&ran.out, &("a b\t?\nb\t<2\n".repeat(20_000) + "a*\t?\n"), "the answers");
    assert_eq!(ran.err.lines().count(), 7, "{}", ran.err);
    ran.fails(1, &["standard input:40001", "20,001 phrases: 20,000 of an order that was not counted, 1 with a *"]);
}

#[test]
fn an_asterisk_that_was_counted_as_a_word_is_looked_up_as_one() {
    let sandbox = Sandbox::new();
    sandbox.pipe("2 * 3 x*", "count --pretokenized -o out").ok();
    let found = sandbox.run("lookup out '2 * 3' 'x*'");
    assert_eq!((&*found.err.clone(), &*found.ok()), ("", "2 * 3\t1\nx*\t1\n"));
    let absent = sandbox.run("lookup out '2 * 4' 'x*y'");
    assert!(absent.err.contains("not a wildcard"), "{}", absent.err);
    assert_eq!(absent.ok(), "2 * 4\t0\nx*y\t0\n");
    assert_eq!(sandbox.run("lookup out 'y*'").out, "y*\t?\n");
}

#[test]
fn a_pretokenized_result_without_asterisks_or_markers_does_not_answer_0_for_them() {
    let sandbox = Sandbox::new();
    sandbox.pipe("of all the", "count --pretokenized -n 2-3 --parts 3 -o out").ok();
    for flag in ["", "--prefix"] {
        let ran = sandbox.run(&format!("lookup out 'of * the' 'of al*' '<s> of' 'the </s>' 'all the' {flag}"));
        assert_eq!(ran.out, "of * the\t?\nof al*\t?\n<s> of\t?\nthe </s>\t?\nall the\t1\n");
        ran.fails(1, &["not a wildcard", "--markers"]);
    }
    sandbox.pipe("<s> of all </s>", "count --pretokenized -n 2-3 --parts 3 -o marked").ok();
    assert_eq!(sandbox.run("lookup marked '<s> of' 'of </s>'").ok(), "<s> of\t1\nof </s>\t0\n");
}

#[test]
fn ngrams_that_share_a_longer_prefix_than_an_index_keeps_are_found() {
    let sandbox = Sandbox::new();
    let mut rng = fastrand::Rng::with_seed(18);
    // Words that end just before, at and after the end of a key, and words that fill a block alone.
    let word = |number: usize| format!("{}{number:04}", "é".repeat([125, 126, 127, 2000][number % 4]));
    let long = |number: usize| format!("{}{number}", "x".repeat(70_000));
    let pairs =
        (0..2400).map(|number| format!("{} {}", word(number / 8 * 2 + number % 2 * 1001), word(rng.usize(..9))));
    let text = [pairs.chain((0..40).step_by(2).map(long)).collect::<Vec<_>>().join("\n")];
    sandbox.write("in.txt", &text[0]);
    let counts = oracle::count(&text, &(1..=2), false);
    let asked = Vec::from_iter((0..1700).map(word).chain((0..41).map(long)).chain(counts.keys().step_by(7).cloned()));
    sandbox.write("asked", asked.join("\n"));
    sandbox.write("few", asked.iter().step_by(97).cloned().collect::<Vec<_>>().join("\n"));
    let answer = |ngram: &String| format!("{ngram}\t{}\n", counts.get(ngram).map_or(0, |found| found.0));
    let extensions = |prefix: &String| {
        let found = counts.keys().filter(|ngram| *ngram == prefix || ngram.starts_with(&format!("{prefix} ")));
        found.map(answer).collect::<String>()
    };
    for format in FORMATS {
        sandbox.run(&format!("count in.txt --pretokenized -n 1-2 --parts 1 --format {format} -o {format}")).ok();
        let index = std::fs::read(sandbox.path(format!("{format}/_part-00000.index"))).unwrap();
        assert!(index.split(|&byte| byte == b'\n').all(|line| line.len() < 320), "{format}");
        let lookup = |arguments: &str| sandbox.run(&format!("lookup {format} {arguments}")).ok();
        assert!(lookup("< asked") == String::from_iter(asked.iter().map(answer)), "{format}");
        assert!(lookup("< few") == String::from_iter(asked.iter().step_by(97).map(answer)), "{format}");
        assert!(lookup("--prefix < few") == String::from_iter(asked.iter().step_by(97).map(extensions)), "{format}");
    }
}

#[test]
fn every_document_can_be_chosen_and_an_ambiguous_name_says_how() {
    let sandbox = Sandbox::new();
    let names = ["a\tb", r"a\tb", "x", "x", "x#2", "x#02", "it's $(x)", "it's $(x)", "-v", "\u{FFFD}"];
    let record = |(number, name)| format!("{}\n", serde_json::json!({"id": name, "text": format!("w{number}")}));
    sandbox.write("in.jsonl", String::from_iter(names.iter().enumerate().map(record)));
    sandbox.run("count in.jsonl --per-doc -o 'my counts'").ok();
    let top = |flag: &str| sandbox.run(&format!("top 'my counts' {flag}"));
    let listed = sandbox.run("info 'my counts' --docs").ok();
    let mut reached = Vec::new();
    for name in listed.lines() {
        let ran = top(&format!("--doc {}", shlex::try_quote(name).unwrap()));
        if ran.status == Some(0) {
            reached.push(ran.out);
            continue;
        }
        for suggestion in ran.err.split("--doc ").skip(1) {
            let word = [" to ", ", in the order", ", or ", "\n"]
                .iter()
                .fold(suggestion, |text, end| text.split(end).next().unwrap());
            reached.push(top(&format!("--doc {word}")).ok());
        }
        ran.fails(1, &["ambiguous"]);
    }
    let expected = [0, 1, 2, 3, 2, 3, 4, 3, 5, 3, 6, 7, 6, 7, 8, 9].map(|number| format!("w{number}\t1\n"));
    assert_eq!(reached, expected);
    assert_eq!(top("--doc $'a\\tb'").ok(), "w0\t1\n");
    top("--doc $'\\xff'").fails(1, &["no document is named", "tallygram info --docs"]);
    top("--doc 'x#3'").fails(1, &["no document is named"]);
}

#[test]
fn documents_are_found_across_many_pages_of_names() {
    let sandbox = Sandbox::new();
    let line = |number: usize| if number.is_multiple_of(5) { "...\n".to_owned() } else { format!("w{number}\n") };
    sandbox.write("in.txt", String::from_iter((1..=3000).map(line)));
    let rows = (1..=3000_usize).filter(|number| !number.is_multiple_of(5));
    let mut rows = Vec::from_iter(rows.map(|number| format!("in.txt:{number}\tw{number}\t1\n")));
    rows.sort();
    for flags in ["", "--one-file-each", "--format parquet"] {
        sandbox.run(&format!("count in.txt --doc-per-line --per-doc {flags} -o out --overwrite")).ok();
        assert_same(&sandbox.run("top out -k 9999").ok(), &rows.concat(), flags);
        assert_same(&sandbox.run("merge out").ok(), &rows.concat(), flags);
        assert_eq!(sandbox.run("top out --doc in.txt:2999").ok(), "w2999\t1\n");
        assert_eq!(sandbox.run("lookup out --doc in.txt:1500 w1501").ok(), "w1501\t0\n");
    }
}

#[test]
fn the_top_of_each_order_equals_a_top_for_each() {
    let (sandbox, _) = Sandbox::with_documents(19, 40, 100);
    for flags in ["-n 2-4", "-n 2- --per-doc --format model"] {
        sandbox.run(&format!("count in.txt {flags} -o out --overwrite")).ok();
        let counts = Counts::open(sandbox.path("out")).unwrap();
        let top = |order| counts.top(7, Orders::new(order, order).unwrap(), Ranking::Count).unwrap();
        assert_eq!(counts.top_of_each_order(7, "2-4".parse().unwrap(), Ranking::Count).unwrap(), [2, 3, 4].map(top));
    }
}

#[test]
fn info_shows_what_was_skipped() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a b", "count -o out").ok();
    edit_manifest(&sandbox, "out", |manifest| {
        manifest.input.add("skipped_hidden_files", 2);
        manifest.input.add("unwrapped_documents", 1);
        manifest.input.note("skipped .a.txt".to_owned());
    });
    let info = sandbox.run("info out").ok();
    for line in ["Skipped  2 hidden files", "Wrapped  1 document read as hard-wrapped", "Note     skipped .a.txt"] {
        assert!(info.contains(line), "{info}");
    }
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
fn results_stored_in_each_format_version_can_be_read_completely() {
    let sandbox = Sandbox::new();
    for (version, scope) in
        (1..=tallygram::internals::FORMAT_VERSION).flat_map(|version| [(version, "corpus"), (version, "documents")])
    {
        let expected = sandbox.shell(&format!("cat $ROOT/tests/stored/{version}/{scope}.tsv")).ok();
        for format in FORMATS {
            let stored = format!("$ROOT/tests/stored/{version}/{scope}-{format}");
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

#[test]
fn pretokenized_words_are_looked_up_with_their_punctuation() {
    let sandbox = Sandbox::new();
    sandbox.write("given.vert", "<s>\nMr.\tNP\nFox\tNP\n's\tPOS\nwell-known\tJJ\n</s>\n");
    sandbox.write("running.txt", "Mr. Fox is well-known");
    sandbox.run("count given.vert -o given && tallygram count running.txt -o running").ok();
    assert_eq!(
        sandbox.run("lookup given 'Mr. Fox' \"'s well-known\" Mr").ok(),
        "Mr. Fox\t1\n's well-known\t1\nMr\t0\n"
    );
    sandbox.run("merge given running -o sum && tallygram count given.vert running.txt -o both").ok();
    for mixed in ["sum", "both"] {
        let ran = sandbox.run(&format!("lookup {mixed} Fox 'Mr. Fox'"));
        assert_eq!(ran.out, "Fox\t2\nMr. Fox\t?\n");
        ran.fails(1, &["partly from CoNLL-U or vertical files"]);
    }
}

#[test]
fn stored_results_keep_their_options_for_words() {
    let sandbox = Sandbox::new();
    // The result in format version 1 was counted with underscores kept. The default now drops them.
    assert_eq!(sandbox.run("lookup $ROOT/tests/stored/1/corpus-tsv _sea_").ok(), "_sea_\t0\n");
    assert_eq!(sandbox.run("lookup $ROOT/tests/stored/2/corpus-tsv _sea_").ok(), "_sea_\t15\n");
    let info = sandbox.run("info $ROOT/tests/stored/2/options --verify").ok();
    assert!(
        info.contains("--tokens punctuation --within clause --language fr --lowercase --no-unwrap --vocab"),
        "{info}"
    );
    assert_eq!(sandbox.run("lookup $ROOT/tests/stored/2/options 'SEE the <unk>.'").ok(), "SEE the <unk>.\t15\n");
}
