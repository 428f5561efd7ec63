//! Web pages, markup, subtitles, treebanks and JSON, through the whole program.

use super::compress;
use crate::sandbox::Sandbox;

const BOTH: &str = "The ferry leaves at noon\nIt is late\n";

/// A file of each form with the sentences of [`BOTH`], and the name of its document.
fn samples() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    let sentences = ["The ferry leaves at noon .", "It is late ."];
    let tokens = |around: [&str; 2], line: &dyn Fn((usize, &str)) -> String| {
        sentences
            .map(|words| [around[0], &words.split(' ').enumerate().map(line).collect::<String>(), around[1]].concat())
            .concat()
    };
    let conllu = tokens(["# text = no\n", "\n"], &|(at, word)| format!("{}\t{word}\t_\t_\t_\t_\t0\t_\t_\t_\n", at + 1));
    let vertical = tokens(["<s>\n", "</s>\n"], &|(_, word)| format!("{word}\tX\tx\n"));
    let cues = "1\n00:00:01.000 --> 00:00:02.000\n<i>The ferry</i>\nleaves\n\n2\n00:00:02.000 --> 00:00:03.000\nat noon. It is late.\n";
    let text = "The ferry leaves at noon.\nIt is late.";
    let wet =
        format!("WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: d\r\nContent-Length: 37\r\n\r\n{text}\r\n\r\n");
    let texts = [
        (
            "a.html",
            "<!DOCTYPE html><style>p{}</style><p>The <b>ferry</b>\nleaves at noon<p>It is late".to_owned(),
            "a.html",
        ),
        ("a.xml", "<?xml version='1.0'?><a><b>The ferry leaves at noon</b><b>It is late</b></a>".to_owned(), "a.xml"),
        ("a.srt", cues.to_owned(), "a.srt"),
        ("a.vtt", format!("WEBVTT\n\n{cues}"), "a.vtt"),
        ("a.conllu", format!("# newdoc id = d\n{conllu}"), "d"),
        ("a.vert", format!("<doc id=\"d\">\n{vertical}</doc>\n"), "d"),
        ("a.json", format!("{:#}", serde_json::json!([{"id": "d", "text": text}])), "d"),
        ("a.warc.wet", wet, "d"),
        ("wiki_00", "<doc id=\"d\">The ferry leaves at noon. It is late.</doc>".to_owned(), "d"),
    ];
    let arrow = |is_file| super::columns::arrow_of_text("d", text, is_file);
    let texts = texts.map(|(file, text, name)| (file, text.into_bytes(), name));
    texts.into_iter().chain([("a.arrow", arrow(false), "d"), ("a.feather", arrow(true), "d")]).collect()
}

#[test]
fn each_form_is_read_from_a_file_from_a_pipe_and_compressed() {
    let sandbox = Sandbox::new();
    for (file, bytes, name) in samples() {
        sandbox.write(file, &bytes);
        assert_eq!(sandbox.run(&format!("tokenize < {file}")).ok(), BOTH, "{file}");
        assert_eq!(
            sandbox.run(&format!("count {file} --per-doc -n 5 --lossy")).ok(),
            format!("{name}\tThe ferry leaves at noon\t1\n")
        );
        for extension in ["gz", "zst", "bz2", "xz"] {
            sandbox.write(format!("{extension}/{file}.{extension}"), compress(extension, &bytes));
        }
    }
    for extension in ["gz", "zst", "bz2", "xz"] {
        assert_eq!(sandbox.run(&format!("tokenize {extension} --skip-bad")).ok(), BOTH.repeat(samples().len()));
    }
}

#[test]
fn a_character_reference_is_decoded_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a.html", "<p>caf&eacute; &amp;lt;");
    sandbox.write("a.xml", "<a>caf&#233; <![CDATA[&lt;]]></a>");
    sandbox.write("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\ncaf&eacute; &amp;lt;\n");
    for (flags, expected) in [("", "café lt\n"), ("--tokens unicode", "café lt\n"), ("--pretokenized", "café &lt;\n")]
    {
        assert_eq!(sandbox.run(&format!("tokenize a.html a.xml a.vtt {flags}")).ok(), expected.repeat(3), "{flags}");
    }
}

#[test]
fn a_git_lfs_pointer_is_refused_whatever_it_stands_for() {
    let sandbox = Sandbox::new();
    for name in ["a.txt", "a.parquet", "a.arrow", "a.jsonl.gz", "a.csv"] {
        sandbox.write(name, format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 12345\n", 7));
        sandbox.run(&format!("count {name}")).fails(1, &[name, "git lfs pull"]);
    }
}

#[test]
fn a_flag_for_records_must_apply_to_some_input() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "a\n");
    sandbox.write("b.jsonl", "{\"body\": \"b\"}\n");
    sandbox.run("count a.txt --text-field body").fails(2, &["--text-field applies to no input file"]);
    sandbox.run("tokenize a.txt --text-field body").fails(2, &["--text-field applies to no input file"]);
    sandbox.run("count b.jsonl --text-field body --doc-per-line").fails(2, &["--doc-per-line applies to no"]);
    sandbox.run("count --text-field body --no-quoting < b.jsonl").fails(2, &["--no-quoting applies to no"]);
    assert_eq!(sandbox.run("count a.txt b.jsonl --text-field body --doc-per-line").ok(), "a\t1\nb\t1\n");
    assert_eq!(sandbox.run("count a.txt - --text-field body < b.jsonl").ok(), "a\t1\nb\t1\n");
}

#[test]
fn the_first_record_that_lacks_the_field_is_the_one_that_is_reported() {
    let sandbox = Sandbox::new();
    let lacking: String = (0..150_000).map(|number| format!("{{\"body{number}\": \"a\"}}\n")).collect();
    sandbox.write("late.jsonl", "{\"text\": \"a\"}\n".repeat(66_000) + &lacking);
    sandbox.write("all.jsonl", lacking);
    (0..3).for_each(|number| drop(sandbox.shell(&format!("mkdir -p in && cp all.jsonl in/{number}.jsonl")).ok()));
    sandbox.write("in/0.jsonl", "{\"text\": \"a\"}\n".repeat(200_000));
    for _ in 0..3 {
        sandbox
            .run("count in --threads 4")
            .fails(1, &["1.jsonl:1:", "'body0', or store the text in a field named \"text\"\n"]);
        sandbox.run("count late.jsonl --threads 4").fails(1, &["late.jsonl:66001:", "'body0'", "--skip-bad"]);
        sandbox.run("count --threads 4 < all.jsonl").fails(1, &["standard input:1:", "'body0'"]);
    }
}

#[test]
fn skip_bad_is_not_offered_where_it_cannot_work() {
    let sandbox = Sandbox::new();
    sandbox.write("a.html", b"<html>caf\xE9");
    assert!(sandbox.run("count a.html").err.contains("--skip-bad"));
    for flags in ["", "--skip-bad"] {
        let ran = sandbox.run(&format!("count {flags} < a.html"));
        assert!(!ran.err.contains("--skip-bad"), "{}", ran.err);
        ran.fails(1, &["standard input:1:", "--lossy"]);
    }
}

#[test]
fn a_signal_stops_the_check_of_a_large_file() {
    let sandbox = Sandbox::new();
    // This unpacks to 400 GB, so the check would outlast the timeout by far.
    sandbox.write("a.zst", compress("zst", "word\n".repeat(2_000_000).as_bytes()).repeat(40_000));
    let ran = sandbox.shell("timeout --preserve-status -s INT -k 30 1 tallygram count a.zst --skip-bad -o out");
    assert!(!matches!(ran.status, None | Some(0 | 137)), "{:?}: {}", ran.status, ran.err);
}

#[test]
fn a_tag_at_the_start_of_pretokenized_text_is_a_word() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "<start> hello there </start>\n");
    assert_eq!(sandbox.run("tokenize --pretokenized < a").ok(), "<start> hello there </start>\n");
}

#[test]
fn skip_bad_is_offered_for_the_second_record() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", "{\"text\": \"a\"}\n{\"error\": \"Not found\"}\n");
    sandbox.run("count a.jsonl").fails(1, &["a.jsonl:2:", "--skip-bad"]);
}
