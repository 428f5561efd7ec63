//! Formats, and questions to results.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::case::{Job, Kind, Orders};
use crate::command::{Line, args};
use crate::report::page::Target;
use crate::site::remove;

/// Counts, and keeps the result in a numbered place.
fn stored(bench: &Bench<'_>, place: usize, arguments: Line) -> Result<PathBuf> {
    let folder = bench.corpus.folder.join(format!("stored-{place}"));
    remove(&folder)?;
    bench.once(&bench.count(arguments))?;
    std::fs::rename(&bench.site.out, &folder)?;
    Ok(folder)
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (site, sql, plain, (_, first)) = (bench.site, bench.tool("duckdb")?.start, bench.plain()?, bench.volumes()?);
    let full = args!["-n", "all", "--format", "model"];
    bench.once(&bench.count(args![plain[0], full]))?;
    let (size, ngrams) =
        (size_of([&site.out])?, bench.manifest()?.orders.iter().map(|order| order.distinct).sum::<u64>());
    let what = format!("Bytes for each n-gram in the full model of {first} MB, with indexes");
    bench.ratio(&what, format!("{size} bytes; {ngrams} n-grams"), size as f64 / ngrams as f64, Target::AtMost(4.0));

    let text = bench.corpus.data_set(Kind::B, first / 4.0)?;
    let mut peers = bench.tables(first / 4.0, Job::Corpus, Orders::ALL, "parquet")?;
    peers.push(("Polars as Arrow", args![bench.peer("polars", first / 4.0, Job::Corpus, Orders::ALL)?, "ipc"]));
    let ours = bench.count(args![text, "--pretokenized", full]);
    bench.against(
        &format!("The full model of {} MB as `model`, against Parquet", first / 4.0),
        ours,
        &peers,
        8.0,
        false,
    )?;
    let text = bench.corpus.data_set(Kind::B, first)?;
    let peers = bench.tables(first, Job::Corpus, Orders::USUAL, "parquet")?;
    let ours = bench.count(args![text, "--pretokenized", "--format", "parquet"]);
    bench.against(&format!("Counting {first} MB to Parquet"), ours, &peers, 4.0, false)?;

    let (one, other) = (stored(bench, 0, args![plain[0]])?, stored(bench, 1, args![plain[plain.len() - 1]])?);
    let (ours, duckdb) = (site.tallygram(args!["top", one]), args![sql, "top", one]);
    ensure!(ours.output()? == duckdb.output()?, "top differs from DuckDB's");
    bench.against(&format!("`top` of {} of TSV", megabytes([&one])?), ours, &[("DuckDB", duckdb)], 3.0, false)?;
    large_questions(bench, &one, &plain[0])?;
    let ours = site.tallygram(args!["merge", one, other, "-o", site.out, "--no-sync"]);
    let duckdb = args![sql, "merge", one, other, site.out];
    bench.against("`merge` of two such results", ours, &[("DuckDB", duckdb)], 5.0, true)?;

    bench.bounded(&format!("the full model of {}", megabytes(&plain)?), args![plain, full], 1024)?;
    lookups(bench, &plain, &full)?;
    many_documents(bench)?;
    [one, other].iter().try_for_each(|folder| remove(folder))
}

/// One to `longest` consecutive words of a random sentence.
fn random_phrase(sentences: &[&str], longest: usize, random: &mut fastrand::Rng) -> String {
    let words: Vec<&str> = sentences[random.usize(..sentences.len())].split(' ').collect();
    let start = random.usize(..words.len());
    words[start..words.len().min(start + random.usize(1..=longest))].join(" ")
}

/// The command that looks up the lines of `phrases`.
fn lookup_all(bench: &Bench<'_>, folder: &PathBuf, phrases: &PathBuf) -> Line {
    args!["sh", "-c", r#""$@" <"$0""#, phrases, bench.site.tallygram(args!["lookup", folder])]
}

/// Questions with millions of answers, beside a plain scan of the same result.
fn large_questions(bench: &mut Bench<'_>, folder: &PathBuf, input: &PathBuf) -> Result<()> {
    let site = bench.site;
    let text = site.tallygram(args!["tokenize", input]).output()?;
    let (sentences, mut random) = (Vec::from_iter(text.lines()), fastrand::Rng::with_seed(1));
    let phrases = bench.written("phrases-many.txt", |out| {
        Ok((0..5_000_000).try_for_each(|_| writeln!(out, "{}", random_phrase(&sentences, 5, &mut random)))?)
    })?;
    let scan = site.tallygram(args!["top", folder]);
    for (what, line) in [
        ("`top -k 1000000`", site.tallygram(args!["top", folder, "-k", "1000000"])),
        ("Five million lookups", lookup_all(bench, folder, &phrases)),
    ] {
        bench.over(&format!("{what} in that result, over `top -k 20`"), [&line, &scan], 3, Target::AtMost(10.0))?;
    }
    Ok(())
}

/// The memory of a merge of very many documents.
fn many_documents(bench: &mut Bench<'_>) -> Result<()> {
    let site = bench.site;
    let lines =
        bench.written("numbers.txt", |out| Ok((0..10_000_000).try_for_each(|number| writeln!(out, "{number}"))?))?;
    let models = stored(bench, 2, args![lines, "--doc-per-line", "--per-doc"])?;
    let (_, peak) = bench.peak(&site.tallygram(args!["merge", models, "--memory", "64M", "-o", site.out]))?;
    let what = "Peak over `--memory 64M`: `merge` of 10 million one-word documents (synthetic)";
    bench.ratio(what, format!("{peak:.0} MiB"), peak / 64.0, Target::AtMost(1.15));
    remove(&models)
}

fn lookups(bench: &mut Bench<'_>, plain: &Vec<PathBuf>, full: &Line) -> Result<()> {
    let (site, volume) = (bench.site, megabytes(plain)?);
    let text = site.tallygram(args!["tokenize", plain[0]]).output()?;
    let (sentences, mut random) = (Vec::from_iter(text.lines()), fastrand::Rng::with_seed(0));
    let mut phrase = |longest: usize| random_phrase(&sentences, longest, &mut random);
    let one = |bench: &mut Bench<'_>, what: &str, arguments: Line| -> Result<()> {
        let time = bench.timed(&site.tallygram(args!["lookup", arguments]), 21)?;
        bench.ratio(&format!("One lookup in {what}, in ms"), time.to_string(), time.median * 1e3, Target::AtMost(10.0));
        Ok(())
    };
    for (what, flags, longest) in
        [(format!("the full model of {volume}"), full, 20), ("its orders 1 to 5 as TSV".into(), &args![], 5)]
    {
        let folder = stored(bench, 0, args![plain, flags])?;
        one(bench, &what, args![folder, phrase(4)])?;
        let phrases = bench.written(&format!("phrases-{longest}.txt"), |out| {
            Ok((0..100_000).try_for_each(|_| writeln!(out, "{}", phrase(longest)))?)
        })?;
        let time = bench.timed(&lookup_all(bench, &folder, &phrases), 3)?;
        bench.ratio(&format!("100,000 phrases in {what}, in s"), time.to_string(), time.median, Target::AtMost(5.0));
    }
    let articles = bench.corpus.data_set(Kind::B, bench.volumes()?.0)?;
    let models = stored(bench, 0, args![articles, "--pretokenized", "--per-doc", full])?;
    one(bench, &format!("one of the full models of all articles of {volume}"), args![models, "--doc", "0", phrase(2)])
}
