//! `--vocab`, and the text options that a result stores.

use crate::sandbox::Sandbox;

#[test]
fn unlisted_words_are_unknown_with_any_other_option() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "The\ncat\ndon’t\n");
    for (flags, expected) in [
        ("", "The cat <unk> <unk> don't\n"),
        ("--lowercase --markers", "<s> the cat the <unk> don't </s>\n"),
        ("--pretokenized", "The cat <unk> <unk> <unk>\n"),
        ("--tokens punctuation", "The cat <unk> <unk> <unk> don't\n"),
    ] {
        assert_eq!(sandbox.pipe("The cat the dog, don't", &format!("tokenize --vocab words {flags}")).ok(), expected);
    }
    sandbox.pipe("<s> cat", "tokenize --vocab words --pretokenized --markers").fails(1, &["the marker <s>"]);
}

#[test]
fn a_list_means_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let utf16 = Vec::from_iter("\u{FEFF}a\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes));
    let texts =
        ["b\na\na", "\u{FEFF}a\r\n\r\nb \r\n", "a b", "a\t7\nb\t2\n", "word count\na 7\nb 2\n", "   7 a\n   2 b\n"];
    for list in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        sandbox.write("words", list);
        assert_eq!(sandbox.pipe("a b 7 word", "tokenize --vocab words").ok(), "a b <unk> <unk>\n", "{list:?}");
    }
    for (list, cause) in [(&b"\n"[..], "no words"), (b"a\ncaf\xE9\n", "words:2: this is not UTF-8")] {
        sandbox.write("words", list);
        sandbox.run("tokenize --vocab words").fails(1, &[cause]);
    }
}

#[test]
fn a_result_keeps_a_large_vocabulary_for_lookup_and_merge() {
    let sandbox = Sandbox::new();
    let words: String = (0..200_000).map(|number| format!("w{number}\n")).collect();
    sandbox.write("in.txt", "w1 zebra w199999 yak\nw1 gnu\n");
    for (name, list) in [("one", words.clone()), ("same", words.clone() + "w7"), ("other", words + "gnu")] {
        sandbox.write("words", list);
        sandbox.run(&format!("count in.txt --vocab words -n 2 -o {name} && rm words")).ok();
    }
    let counts = sandbox.run("lookup one 'w1 emu' 'w1 <unk>' 'w2 <unk>' | cut -f 2").out;
    assert_eq!(counts, "?\n2\n0\n");
    assert_eq!(sandbox.run("merge one same").ok(), "<unk> w199999\t2\nw1 <unk>\t4\nw199999 <unk>\t2\n");
    sandbox.run("merge one other").fails(1, &["--vocab"]);
}

#[test]
fn results_with_other_tokens_boundaries_or_languages_are_not_added() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a b\n");
    sandbox.run("count in.txt -o default").ok();
    for flags in ["--tokens unicode", "--within clause", "--language de", "--no-unwrap"] {
        sandbox.run(&format!("count in.txt {flags} -o other --overwrite")).ok();
        assert!(sandbox.run("info other").ok().contains(flags), "{flags}");
        sandbox.run("merge default other").fails(1, &[flags.split(' ').next().unwrap()]);
    }
}

#[test]
fn a_json_vocabulary_is_read_and_other_json_is_refused() {
    let sandbox = Sandbox::new();
    for list in [
        r#"{"the":0,"caf\u00e9":1}"#,
        "\u{FEFF}[\r\n  \"the\",\r\n  \"café\"\r\n]\r\n",
        r#"[["the", -1.5], ["café", -2]]"#,
        "[PAD]\nthe\ncafé\n",
        "{\n\"\nthe\ncafé\n",
    ] {
        sandbox.write("words", list);
        assert_eq!(sandbox.pipe("the old café 0", "tokenize --vocab words").ok(), "the <unk> café <unk>\n", "{list}");
    }
    for (list, cause) in [
        (r#"{"version": "1.0", "model": {"vocab": {"the": 0}}}"#, "jq .model.vocab"),
        (r#"{"0": "the"}"#, "one word on each line"),
        ("{\"the\": 0,\n\"ferry\"", "line 2"),
        ("{}", "no words"),
    ] {
        sandbox.write("words", list);
        sandbox.run("tokenize --vocab words").fails(1, &["words", cause]);
    }
}
