//! What `top`, `lookup` and `info` show on a terminal.

use std::io::{BufRead, BufReader, Write};

use crate::sandbox::Sandbox;

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests![crate::TERMINAL =>
        control_characters_are_escaped_on_a_terminal_and_kept_in_a_pipe,
        lookup_prints_an_aligned_table_with_a_header,
        a_typed_phrase_is_answered_at_once,
    ]
}

/// What a terminal is sent by `tallygram` with these arguments, whatever its exit status.
fn on_terminal(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.write("command.sh", format!("tallygram {arguments}"));
    sandbox.shell("script -qec 'bash command.sh' /dev/null").out.replace("\r\n", "\n")
}

fn control_characters_are_escaped_on_a_terminal_and_kept_in_a_pipe() {
    let sandbox = Sandbox::new();
    sandbox.write("in.jsonl", r#"{"id": "n\u001b[2J\u007f\u009b", "text": "a w\u009b"}"#);
    sandbox.run("count in.jsonl --pretokenized --per-doc -o out").ok();
    let mut manifest = tallygram::Manifest::read(&sandbox.path("out")).unwrap();
    manifest.input.note("note\x1b[2J\u{9b}".to_owned());
    manifest.input.add("skipped_\u{9b}", 2);
    manifest.ranks[0].host = "host\x1b[2J\x7f".to_owned();
    manifest.tallygram = "1\u{9b}".to_owned();
    manifest.options["text_field"] = "field\u{9b}".into();
    sandbox.write("out/_manifest.json", manifest.to_json());
    let (name, word) = (r"n\x1b[2J\x7f\u{9b}", r"w\u{9b}");
    for (arguments, expected) in [
        ("top out".to_owned(), &[name, word][..]),
        (format!("lookup out --doc '{name}' a --prefix"), &[word]),
        (format!("lookup out --doc '{name}' $'b\\e[2J'"), &[r"0  b\x1b[2J"]),
        ("info out --docs".to_owned(), &[name]),
        ("info out".to_owned(), &[r"note\x1b[2J\u{9b}", r"host\x1b[2J\x7f"]),
        ("info out --json".to_owned(), &[r"field\u009b"]),
    ] {
        let shown = on_terminal(&sandbox, &arguments);
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{arguments}: {shown:?}");
        assert!(expected.iter().all(|text| shown.contains(text)), "{arguments}: {shown}");
    }
    let json: serde_json::Value = serde_json::from_str(&on_terminal(&sandbox, "info out --json")).unwrap();
    assert_eq!(json, sandbox.manifest("out"));
    assert_eq!(sandbox.run("top out").ok(), sandbox.read("out/part-00000.tsv"));
    assert_eq!(sandbox.run("info out --docs").ok(), "n\\x1b[2J\x7f\u{9b}\n");
    assert_eq!(sandbox.run("info out --json").ok(), sandbox.read("out/_manifest.json"));
}

fn lookup_prints_an_aligned_table_with_a_header() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&"a a b\n".repeat(600), "count -n 1-2 --doc-freq --min-count 2 -o out").ok();
    let shown = on_terminal(&sandbox, "lookup out a 'a b' z 'a * b' --doc-freq");
    let table = "\
count  documents  phrase
1,200          1  a
  600          1  a b
   <2         <2  z
    ?          ?  a * b
";
    assert!(shown.starts_with(table), "{shown}");
}

fn a_typed_phrase_is_answered_at_once() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a a b", "count -o out").ok();
    let mut running = sandbox.start("timeout 60 script -qec 'tallygram lookup out -' /dev/null");
    let mut keyboard = running.child.stdin.take().unwrap();
    let mut screen = BufReader::new(running.child.stdout.take().unwrap()).lines().map(Result::unwrap);
    for (typed, expected) in [("a", "    2  a"), ("a *", "has no answer"), ("a b", "    1  a b")] {
        writeln!(keyboard, "{typed}").unwrap();
        assert!(screen.any(|line| line.contains(expected)), "{typed}");
    }
    keyboard.write_all(b"\x04").unwrap();
    assert_eq!(running.finish().status, Some(1));
}
