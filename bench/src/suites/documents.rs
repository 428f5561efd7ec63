//! Counts for each document, the input forms, and languages.

mod forms;

use anyhow::Result;

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::case::{Job, Kind, Orders};
use crate::command::args;
use crate::files::create_once;
use crate::report::page::{Target, escape_markdown};

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (duckdb, plain, (_, first)) = (bench.tool("duckdb")?.start, bench.plain()?, bench.volumes()?);
    let text = bench.corpus.data_set(Kind::B, first)?;
    let ours = bench.count(args![text, "--pretokenized", "--per-doc"]);
    let peers = bench.table_peers(first, Job::PerArticle, Orders::ONE_TO_FIVE, "tsv")?;
    bench.add_peer_ratio(&format!("`--per-doc -n 1-5`, {first} MB pre-tokenized"), ours, &peers, 8.0, true)?;

    let documents = bench.documents()?;
    let lines: Vec<&str> = documents.iter().flat_map(|document| document.split_inclusive('\n')).collect();
    let tiny = size_of(&plain)? as usize / 1200 + 1;
    let pieces = (0..tiny).map(|piece| lines[piece * lines.len() / tiny..(piece + 1) * lines.len() / tiny].concat());
    let json = bench.input_file("all.jsonl", |out| {
        let line = |(id, text)| writeln!(out, "{}", serde_json::json!({ "id": format!("d{id}"), "text": text }));
        Ok(documents.iter().enumerate().try_for_each(line)?)
    })?;
    let parquet =
        create_once(json.with_extension("parquet"), |path| args![duckdb, "to_parquet", json, path].output().map(drop))?;
    let cases = [
        (
            format!("{} files", documents.len()),
            args![bench.files("articles", documents.iter().cloned())?],
            Target::AtMost(1.15),
        ),
        (format!("{tiny} files of 1.2 KB"), args![bench.files("pieces", pieces)?], Target::None),
        ("`--doc-freq`".into(), args![plain, "--doc-freq"], Target::AtMost(1.3)),
        ("JSON Lines".into(), args![json], Target::AtMost(1.25)),
        ("Parquet".into(), args![parquet], Target::AtMost(1.25)),
    ];
    let base = bench.count(args![plain]);
    for (what, arguments, target) in cases {
        let what = format!("Relative to {} in {} file(s): {what}", megabytes(&plain)?, plain.len());
        bench.add_time_ratio(&what, [&bench.count(arguments), &base], 3, target)?;
    }
    forms::run(bench)
}

/// Treats each file of the corpus as a sample of one language.
pub fn languages(bench: &mut Bench<'_>) -> Result<()> {
    const SAMPLE_BYTES: usize = 50_000;
    bench.columns = &["Sample", ">`tokenize`", ">`count`"];
    for (number, (plain, path)) in bench.plain()?.iter().zip(bench.corpus.files.clone()).enumerate() {
        let repeated = bench.input_file(&format!("repeated-{number}.txt"), |out| {
            let text = std::fs::read_to_string(plain)?;
            let sample = text[..text.floor_char_boundary(SAMPLE_BYTES)].trim_start_matches('<');
            Ok((0..400).try_for_each(|_| writeln!(out, "{sample}"))?)
        })?;
        let times = bench
            .time_alternately(&[&bench.env.tallygram(args!["tokenize", repeated]), &bench.count(args![repeated])], 3)?;
        let size = size_of([&repeated])? as f64 / 1e6;
        let name = escape_markdown(&path.file_prefix().unwrap_or_default().to_string_lossy());
        bench.row(
            [name].into_iter().chain(times.iter().map(|time| format!("{:.0} MB/s", size / time.median))).collect(),
        );
    }
    bench.method =
        "The rates are measured on the first 50 KB of each file, repeated 400 times (synthetic). Repetition \
         makes the languages with spaces between words look faster, because each distinct string between \
         spaces is split only once."
            .into();
    Ok(())
}
