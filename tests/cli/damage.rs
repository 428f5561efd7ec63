//! A damaged result gives an error or the right answer.

use tallygram::{Answer, Counts, Entry, Manifest, Orders, Ranking};

use crate::sandbox::Sandbox;

/// Changes a manifest, and gives it a checksum that matches.
pub fn edit_manifest(sandbox: &Sandbox, folder: &str, edit: impl FnOnce(&mut Manifest)) {
    let mut manifest = Manifest::read(&sandbox.path(folder)).unwrap();
    edit(&mut manifest);
    sandbox.write(format!("{folder}/_manifest.json"), manifest.to_json());
}

fn answers(sandbox: &Sandbox) -> [tallygram::Result<(Vec<Entry>, Vec<Answer>)>; 2] {
    let open = || Counts::open(sandbox.path("out"));
    [
        open().and_then(|counts| Ok((counts.top(usize::MAX, Orders::ALL, Ranking::Count)?, Vec::new()))),
        open().and_then(|counts| Ok((Vec::new(), counts.lookup(&["1", "1 0", "0 1 1", "É3"])?))),
    ]
}

#[test]
fn a_flipped_bit_or_a_truncation_in_any_file_is_an_error_or_changes_no_answer() {
    let (sandbox, _) = Sandbox::with_documents(17, 5, 40);
    let mut rng = fastrand::Rng::with_seed(17);
    for format in ["model", "tsv", "tsv.gz", "tsv.zst", "parquet"] {
        sandbox.run(&format!("count in.txt -n all --lowercase --parts 2 --format {format} -o out --overwrite")).ok();
        let right = answers(&sandbox).map(Result::unwrap);
        for name in sandbox.names("out").iter().map(|name| format!("out/{name}")) {
            let intact = std::fs::read(sandbox.path(&name)).unwrap();
            for _ in 0..if format == "model" { 200 } else { 30 } {
                let (mut damaged, at) = (intact.clone(), rng.usize(..intact.len()));
                match rng.u8(..4) {
                    0 => damaged.truncate(at),
                    _ => damaged[at] ^= 1 << rng.u8(..8),
                }
                sandbox.write(&name, damaged);
                for (found, right) in answers(&sandbox).into_iter().zip(&right) {
                    assert!(found.is_err() || found.as_ref() == Ok(right), "{name} at {at}");
                }
                let verified = Counts::open(sandbox.path("out")).and_then(|counts| counts.verify());
                assert!(verified.is_err() || name.ends_with(".json"), "{name} at {at}");
            }
            sandbox.write(&name, intact);
        }
    }
}

#[test]
fn an_incomplete_damaged_or_newer_result_says_which_it_is() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a b", "count --parts 2 -o intact").ok();
    for (change, message) in [
        ("rm out/_manifest.json", "not a complete result"),
        ("rm out/part-00001.tsv", "out/part-00001.tsv"),
        ("sed -i s/1/2/ out/part-*", "is damaged"),
        ("sed -i 's/\"lowercase\": false/\"lowercase\": true/' out/_manifest.json", "is damaged"),
        ("sed -i 's/\"format_version\": [0-9]*/\"format_version\": 99/' out/_manifest.json", "Install a newer one"),
    ] {
        sandbox.shell(&format!("rm -rf out; cp -r intact out; {change}")).ok();
        for command in ["top out", "lookup out a", "merge out", "info out --verify"] {
            sandbox.run(command).fails(1, &[message]);
        }
    }
}

#[test]
fn a_result_with_an_unknown_option_or_value_is_refused_by_every_command() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a b", "count -o intact").ok();
    let refused = |edit: &dyn Fn(&mut Manifest), message: &[&str]| {
        sandbox.shell("rm -rf out; cp -r intact out").ok();
        edit_manifest(&sandbox, "out", edit);
        for command in ["top out", "lookup out a", "merge intact out", "info out"] {
            sandbox.run(command).fails(1, message);
        }
    };
    for (name, value) in [("stemmer", "porter"), ("scope", "by-group"), ("lowercase", "folded"), ("bad_input", "guess")]
    {
        refused(&|manifest| manifest.options[name] = value.into(), &[name, value, "does not know"]);
    }
    refused(&|manifest| manifest.options = serde_json::json!({"job": "pagerank"}), &["another job"]);
}
