//! Errors carry their place as data, and have a remedy for programs that lack the settings.

use super::*;
use crate::base::{ErrorKind, Location};
use crate::text::Tokens;

#[test]
fn an_error_has_its_file_and_line_and_a_remedy_that_needs_no_setting() {
    let deep = "<a>".repeat(1001);
    let utf16: Vec<_> = "some words in a file".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&str, &[u8], Option<u64>, &str); 15] = [
        ("a.txt", b"one\ncaf\xE9\n", Some(2), "iconv"),
        ("a.txt", &utf16, None, "iconv -f utf-16le"),
        ("a.txt", &[1; 100], None, "Remove it from the input"),
        ("a.png", b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", None, "Remove it from the input"),
        ("a.jsonl", b"{\"text\": \"a\"}\n{\"body\": \"b\"}\n", Some(2), "in a field named \"text\""),
        ("a.jsonl", b"{\"text\": \"\\ud83d\"}\n", Some(1), "Remove the escape"),
        ("a.jsonl", b"{\"text\": \"a\"}\n{\"text\":\n", Some(2), "Correct the line"),
        ("a.csv", b"id;text\n1;a\n", Some(1), "with commas"),
        ("a.csv", b"id,body\n1,a\n", Some(1), "in a field named \"text\""),
        ("a.csv", b"id,text\n1,\"a\" b\n", Some(2), "Correct the row"),
        ("a.tsv", b"id\ttext\n1\t\"a\n2\tb\"\n", Some(2), "Convert the file"),
        ("a.xml", b"<a>\n&e;</a>", Some(2), "xmllint"),
        ("a.xml", deep.as_bytes(), Some(1), "closes its elements"),
        ("a.conllu", b"# newdoc\n1\tword\n", Some(2), "(expected 10, found 2). Correct the line"),
        ("a.parquet", b"PAR1\0\0\0\0", None, "copy it again"),
    ];
    for (name, bytes, expected_line, remedy) in cases {
        let error = read(&mut fastrand::Rng::with_seed(0), name, bytes, &ReadOptions::default(), false).unwrap_err();
        let [Location::File { path, line }] = error.locations() else { panic!("{error:?}") };
        assert!(std::path::Path::new(path).ends_with(name) && *line == expected_line, "{error}");
        let without_settings = error.describe(|_, _| None);
        assert!(without_settings.contains(remedy), "{without_settings}");
        let flags = ["--lossy", "--skip-bad", "--encoding", "--text-field", "--input-format", "--delimiter"];
        assert!(!flags.iter().any(|flag| without_settings.contains(flag)), "{without_settings}");
    }
}

#[test]
fn options_that_contradict_each_other_are_a_usage_error() {
    let (default, per_line) = (ReadOptions::default(), ReadOptions { doc_per_line: true, ..ReadOptions::default() });
    let pretokenized = TextOptions { pretokenized: true, ..TextOptions::default() };
    for (read, text, named) in [
        (&per_line, TextOptions { unwrap: Some(true), ..TextOptions::default() }, "doc_per_line"),
        (&default, TextOptions { unwrap: Some(true), ..pretokenized.clone() }, "unwrap"),
        (&default, TextOptions { tokens: Tokens::Chars, ..pretokenized.clone() }, "tokens = chars"),
        (&default, TextOptions { abbreviations: vec!["etc".into()], ..pretokenized.clone() }, "abbreviations"),
    ] {
        let error = Corpus::new(read, &text, false).err().expect(named);
        assert!(error.kind() == ErrorKind::Usage && error.problem().contains(named), "{error}");
    }
    let harmless = TextOptions { tokens: Tokens::Unicode, unwrap: Some(false), ..pretokenized };
    assert!(Corpus::new(&per_line, &harmless, false).is_ok());
}

#[test]
#[cfg(feature = "cli")]
fn the_table_has_one_form_for_each_format() {
    let listed = Vec::from_iter(forms::FORMS.iter().map(|form| form.properties.format));
    assert_eq!(listed, <InputFormat as clap::ValueEnum>::value_variants());
}
