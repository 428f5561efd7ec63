//! What is skipped in a folder, and unusual compressed files.

use crate::sandbox::Sandbox;

#[test]
fn the_summary_and_the_manifest_name_all_that_is_skipped_in_a_folder() {
    let sandbox = Sandbox::new();
    for name in
        [".NET.txt", ".git/config", "README.md", "LICENSE", "data/state.json", "data/_SUCCESS", "data/_metadata"]
    {
        sandbox.write(format!("in/{name}"), "skipped");
    }
    for name in ["License.txt", "data/a.txt", "license/b.txt"] {
        sandbox.write(format!("in/{name}"), "read");
    }
    sandbox.shell("mkfifo in/pipe; ln -s data/a.txt in/link; echo a | tallygram count -o in/old").ok();
    let summary = sandbox.run("count in -o out").err;
    assert_eq!(sandbox.lines("out"), "read\t3\n");
    let input = &sandbox.manifest("out")["input"];
    for (kind, count, name) in [
        ("hidden", 2, "in/.NET.txt, in/.git"),
        ("metadata", 5, "in/LICENSE, in/README.md"),
        ("results", 1, "in/old"),
        ("special", 1, "in/pipe"),
        ("duplicates", 1, "in/link"),
    ] {
        assert_eq!(input["counts"][format!("skipped_{kind}")], count);
        assert!(summary.contains(name) && input["notes"].to_string().contains(name), "{name}: {summary}");
    }
}

#[test]
fn a_file_that_is_named_or_included_is_read_whatever_its_name() {
    let sandbox = Sandbox::new();
    for (name, word) in
        [(".NET.txt", "net"), ("README.txt", "readme"), (".cache/a.txt", "cached"), ("._a.txt", "\0\u{5}")]
    {
        sandbox.write(format!("in/{name}"), word);
    }
    sandbox.run("count in").fails(1, &["there is no file to read", "in/README.txt", "--include"]);
    for (arguments, words) in [
        ("in/.NET.txt in/README.txt", "net\nreadme\n"),
        ("in --include '*.txt'", "net\nreadme\n"),
        ("in --include '.cache/*'", "cached\n"),
    ] {
        assert_eq!(sandbox.run(&format!("tokenize {arguments}")).ok(), words);
    }
}

#[test]
fn zeros_are_allowed_after_a_compressed_file_but_not_inside_it() {
    let sandbox = Sandbox::new();
    let gzip = |text: &str| read_all(flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast()));
    let bzip2 = |text: &str| read_all(bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::fast()));
    for [one, two] in [["one\n", "two\n"].map(gzip), ["one\n", "two\n"].map(bzip2)] {
        for zeros in [0, 1, 512, 300_000].map(|size| vec![0; size]) {
            sandbox.write("in", [&one[..], &two, &zeros].concat());
            assert_eq!(sandbox.run("tokenize in && tallygram tokenize < in").ok(), "one\ntwo\n".repeat(2));
        }
        for damaged in
            [[&one[..], &[0; 512], &two].concat(), [&one[..], b"other bytes"].concat(), [&one[..], &two[..9]].concat()]
        {
            sandbox.write("in", damaged);
            sandbox.run("count in").fails(1, &["in: the compressed file is cut off or damaged"]);
        }
    }
}

fn read_all(mut reader: impl std::io::Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn an_unsupported_compression_is_named_in_the_error() {
    let sandbox = Sandbox::new();
    for (name, bytes, remedy) in [
        ("a.jsonl.lz4", &b"\x04\x22\x4D\x18\x64\x40\xA7 text"[..], "lz4 -d"),
        ("a.txt.Z", b"\x1F\x9D\x90 text", "gzip -d"),
        ("a.lzma", b"\x5D\0\0\x80\0 text", "--format=lzma"),
        ("a.txt.br", b"\x8F\x02\x80text\x03", "brotli -d"),
        ("part-0.snappy", b"\0\0\0\x05\0\0\0\x07text", "hadoop fs -text"),
        ("a.jsonl.gz", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
    ] {
        sandbox.write(name, bytes);
        sandbox.run(&format!("count {name}")).fails(1, &[name, remedy]);
    }
    sandbox.write("corpus.br", "Demat d'an holl");
    assert_eq!(sandbox.run("tokenize corpus.br").ok(), "Demat d'an holl\n");
}
