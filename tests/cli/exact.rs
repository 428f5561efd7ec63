//! The counts equal the oracle's, and the parts are the same bytes in every set-up.

use crate::oracle;
use crate::sandbox::{Sandbox, assert_same};

/// Random options, and the sorted stream that they should give.
pub fn random_case(seed: u64) -> (Sandbox, String, String) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (sandbox, mut documents) = Sandbox::with_documents(seed, rng.usize(1..30), rng.choice([3, 40, 200]).unwrap());
    let choices =
        [("1", 1..=1), ("2", 2..=2), ("1-5", 1..=5), ("3-7", 3..=7), ("2-", 2..=99), ("all", 1..=99), ("1-11", 1..=11)];
    let (name, orders) = rng.choice(choices).unwrap();
    let (markers, lowercase, min_count) = (rng.bool(), rng.bool(), rng.choice([1, 1, 2, 12]).unwrap());
    let scope = rng.choice(["", "", "--doc-freq", "--per-doc"]).unwrap();
    let switches = [(markers, "--markers"), (lowercase, "--lowercase")]
        .map(|(is_set, flag)| if is_set { flag } else { "" })
        .join(" ");
    let options = format!("count in.txt --pretokenized -n {name} --min-count {min_count} {scope} {switches}");
    if lowercase {
        documents.iter_mut().for_each(|document| *document = document.to_lowercase());
    }
    let lines = |prefix: String, documents: &[String]| {
        let counts =
            oracle::count(documents, &orders, markers).into_iter().filter(|(_, (count, _))| *count >= min_count);
        let line = |(ngram, (count, holders)): (String, (u64, std::collections::BTreeSet<_>))| match scope {
            "--doc-freq" => format!("{ngram}\t{count}\t{}\n", holders.len()),
            _ => format!("{prefix}{ngram}\t{count}\n"),
        };
        counts.map(line).collect::<String>()
    };
    let expected = match scope {
        "--per-doc" => {
            documents.chunks(1).enumerate().map(|(number, one)| lines(format!("d{number:03}\t"), one)).collect()
        }
        _ => lines(String::new(), &documents),
    };
    (sandbox, options, expected)
}

#[test]
fn counts_equal_the_oracle_for_any_options_budget_and_format() {
    for seed in 0..60 {
        let (sandbox, options, expected) = random_case(seed);
        let what = format!("seed {seed}: {options}");
        assert_same(&sandbox.run(&options).ok(), &expected, &what);
        assert_same(&sandbox.run(&format!("{options} --memory 64K")).ok(), &expected, &what);
        let format = ["tsv", "tsv.gz", "tsv.zst", "parquet", "model"][usize::try_from(seed % 5).unwrap()];
        let options =
            format!("{options} --format {format} --parts {}", [1, 2, 7, 64][usize::try_from(seed % 4).unwrap()]);
        sandbox.run(&format!("{options} -o roomy --threads 3")).ok();
        sandbox.run(&format!("{options} -o tight --threads 1 --memory {}K", 64 << (seed % 4))).ok();
        assert!(sandbox.files("roomy") == sandbox.files("tight"), "{what}");
        assert_same(&sandbox.run("merge tight").ok(), &expected, &what);
    }
}

#[test]
fn parts_are_sorted_and_the_manifest_adds_up() {
    let (sandbox, documents) = Sandbox::with_documents(1, 300, 300);
    sandbox.run("count in.txt --pretokenized -o out --memory 4M").ok();
    sandbox.shell("for part in out/part-*; do sort -c $part || exit; done").ok();
    assert_same(&sandbox.lines("out"), &oracle::tsv(&documents, 1..=5), "all parts");
    let manifest = sandbox.manifest("out");
    assert!(
        manifest["parts"].as_array().unwrap().len() > 1 && manifest["ranks"][0]["bytes_spilled"].as_u64() > Some(0)
    );
    assert_eq!(manifest["input"]["counts"]["documents"], 300);
    assert_eq!(manifest["input"]["counts"]["words"], documents.concat().split_ascii_whitespace().count());
    let trigrams = oracle::count(&documents, &(3..=3), false);
    let (total, once) =
        trigrams.values().fold((0, 0), |(total, once), (count, _)| (total + count, once + u64::from(*count == 1)));
    assert_eq!(
        manifest["orders"][2],
        serde_json::json!({"n": 3, "distinct": trigrams.len(), "total": total, "once": once})
    );
}

#[test]
fn one_line_far_longer_than_the_budget_is_counted_exactly() {
    let sandbox = Sandbox::new();
    let line = oracle::documents(2, 40, 1000).concat().replace('\n', " ");
    sandbox.write("line.txt", &line);
    assert_same(
        &sandbox.run("count line.txt --pretokenized -n 1-4 --memory 256K").ok(),
        &oracle::tsv(&[line], 1..=4),
        "one line",
    );
}

#[test]
fn long_repeats_are_counted_exactly() {
    let sandbox = Sandbox::new();
    let text =
        ["a ".repeat(150), "a b ".repeat(70), "a ".repeat(99) + "c", "x".repeat(70_000) + " a"].join("\n") + "\n";
    let text = text.repeat(3);
    sandbox.write("in.txt", &text);
    for memory in ["64K", "1G"] {
        let found = sandbox.run(&format!("count in.txt --pretokenized -n all --memory {memory}")).ok();
        assert_same(&found, &oracle::tsv(std::slice::from_ref(&text), 1..=999), memory);
    }
}

#[test]
fn few_words_and_counts_of_every_size_are_exact_for_each_longest_order() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut sentence = |words: u32| {
        (0..rng.usize(1..12)).map(|_| (rng.u32(..words) >> rng.u32(..2)).to_string()).collect::<Vec<_>>().join(" ")
            + "\n"
    };
    // With very few distinct words, a stem's code covers more words than the stem has. With many, it covers fewer.
    let mut documents = Vec::from([2, 4, 30].map(|words| (0..3000).map(|_| sentence(words)).collect::<String>()));
    documents.push((0..400).map(|number| sentence(100_000).repeat(1 + number % 19)).collect());
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", oracle::wiki(&documents));
    for longest in 2..=6 {
        let count = format!("count in.txt --pretokenized -n 1-{longest}");
        assert_same(&sandbox.run(&count).ok(), &oracle::tsv(&documents, 1..=longest), &count);
        let counts = oracle::count(&documents, &(1..=longest), false);
        let lines = counts.iter().map(|(ngram, (count, holders))| format!("{ngram}\t{count}\t{}\n", holders.len()));
        assert_same(&sandbox.run(&format!("{count} --doc-freq")).ok(), &lines.collect::<String>(), &count);
        let counts_of = |(number, one)| {
            oracle::tsv(one, 1..=longest).lines().map(|line| format!("d{number:03}\t{line}\n")).collect::<String>()
        };
        let per_doc: String = documents.chunks(1).enumerate().map(counts_of).collect();
        assert_same(&sandbox.run(&format!("{count} --per-doc")).ok(), &per_doc, &count);
    }
}

#[test]
fn many_words_joined_to_a_very_long_one_do_not_overfill_a_batch() {
    let sandbox = Sandbox::new();
    let words =
        |numbers: std::ops::Range<u32>, gap| numbers.map(|number| format!("{gap}w{number:x}")).collect::<String>();
    sandbox.write("in.txt", words(0..990_000, " ") + " " + &"x".repeat(530_000) + &words(990_000..1_060_000, "/"));
    let pairs = "count in.txt -n 2 --threads 1 --memory 4G | awk '$3 == 1 { once++ } END { print NR, once }'";
    assert_eq!(sandbox.run(pairs).ok(), "1060000 1060000\n");
}

#[test]
fn a_large_part_takes_no_more_of_the_disk_than_its_lines() {
    use std::os::unix::fs::MetadataExt;
    let (sandbox, documents) = Sandbox::with_documents(1, 100, 300);
    sandbox.run("count in.txt --pretokenized -o out --parts 1").ok();
    let part = sandbox.path("out/part-00000.tsv").metadata().unwrap();
    assert!(part.len() > 2 << 20 && part.blocks() * 512 < part.len() + (64 << 10), "{part:?}");
    assert_same(&sandbox.read("out/part-00000.tsv"), &oracle::tsv(&documents, 1..=5), "the part");
}

#[test]
fn words_of_every_size_are_counted_exactly_at_any_position() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(0));
    let words: Vec<String> = (1..=60).chain(250..=257).chain([511, 512, 9000]).map(|size| "w".repeat(size)).collect();
    let mut sentence = || {
        (0..rng.usize(1..14)).map(|_| &words[rng.usize(..words.len()) >> rng.u8(..4)][..]).collect::<Vec<_>>().join(" ")
            + "\n"
    };
    let text: String = (0..600).map(|_| sentence()).collect();
    sandbox.write("in.txt", &text);
    for (orders, range) in [("1-5", 1..=5), ("all", 1..=99)] {
        let expected = oracle::tsv(std::slice::from_ref(&text), range);
        for memory in ["64K", "1G"] {
            let count = format!("count in.txt --pretokenized -n {orders} --memory {memory}");
            assert_same(&sandbox.run(&count).ok(), &expected, &count);
            sandbox.run(&format!("{count} --format model --parts 3 --overwrite -o out")).ok();
            assert_same(&sandbox.run("merge out").ok(), &expected, &count);
        }
    }
}

#[test]
fn a_very_common_word_does_not_fill_one_part() {
    for common in ["the", "что", "<unk>", "-LRB-"] {
        let sandbox = Sandbox::new();
        sandbox.write("in.txt", (0..4000).map(|number| format!("{common} word{number}\n")).collect::<String>());
        sandbox.run("count in.txt --pretokenized -n 2 --parts 4 -o out").ok();
        let lines = (0..4).map(|part| sandbox.read(format!("out/part-0000{part}.tsv")).lines().count());
        assert!(lines.clone().all(|lines| (800..1200).contains(&lines)), "{common}: {:?}", Vec::from_iter(lines));
    }
}

#[test]
fn ordinary_text_gives_the_counts_of_its_tokenized_form() {
    let sandbox = Sandbox::new();
    let direct = sandbox.run("count $ROOT/samples --per-doc -n all --lowercase").ok();
    assert!(direct.contains("harbour.txt\tmrs okafor has\t1\n"));
    assert_same(
        &sandbox
            .run("tokenize $ROOT/samples --keep-docs --lowercase | tallygram count --pretokenized --per-doc -n all")
            .ok(),
        &direct,
        "samples",
    );
}

#[test]
fn tokenize_prints_sentences_in_order_across_chunks() {
    let (sandbox, documents) = Sandbox::with_documents(3, 200, 300);
    let expected: String =
        documents.concat().lines().filter(|line| !line.is_empty()).map(|line| line.replace('\t', "") + "\n").collect();
    assert_same(&sandbox.run("tokenize in.txt --pretokenized").ok(), &expected, "sentences");
    assert_eq!(
        sandbox.pipe("Mr. Fox ran. He hid!", "tokenize --markers").ok(),
        "<s> Mr Fox ran </s>\n<s> He hid </s>\n"
    );
}

#[test]
fn empty_input_and_orders_longer_than_every_sentence_succeed() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.txt", "");
    sandbox.write("short.txt", "a b\n");
    sandbox.shell("mkdir nothing").ok();
    for (number, input) in ["empty.txt", "nothing", "-", "short.txt -n 9", "short.txt -n 5000-"].iter().enumerate() {
        for (format, scope) in [("tsv", ""), ("tsv.gz", "--doc-freq"), ("parquet", "--per-doc"), ("model", "")] {
            sandbox.run(&format!("count {input} {scope} --format {format} -o {number}.{format}")).ok();
            assert_eq!(sandbox.run(&format!("merge {number}.{format}")).ok(), "");
        }
    }
    sandbox.shell("gzip -t 0.tsv.gz/part-*").ok();
}

#[test]
fn a_model_has_the_same_bytes_as_the_one_that_was_stored() {
    let sandbox = Sandbox::new();
    for (name, flags) in [("corpus", "--doc-freq --parts 2"), ("documents", "--per-doc")] {
        sandbox.run(&format!("count $ROOT/tests/stored/2/input.txt -n all --format model {flags} -o {name}")).ok();
        sandbox.shell(&format!("diff -r -x _manifest.json {name} $ROOT/tests/stored/2/{name}-model")).ok();
    }
}
