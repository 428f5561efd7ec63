//! The result formats, and queries on results.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::case::{Job, Kind, Orders};
use crate::command::{CommandLine, args};
use crate::files::remove;
use crate::report::page::Target;

/// Counts, and moves the result to the folder `stored-PLACE`, where the next run does not remove it.
fn stored(bench: &Bench<'_>, place: usize, arguments: CommandLine) -> Result<PathBuf> {
    let folder = bench.corpus.folder.join(format!("stored-{place}"));
    remove(&folder)?;
    bench.run_once(&bench.count(arguments))?;
    std::fs::rename(&bench.env.out, &folder)?;
    Ok(folder)
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (env, sql, plain, (_, first)) = (bench.env, bench.tool("duckdb")?.start, bench.plain()?, bench.volumes()?);
    let full = args!["-n", "all", "--format", "model"];
    bench.run_once(&bench.count(args![plain[0], full]))?;
    let (size, ngrams) =
        (size_of([&env.out])?, bench.manifest()?.orders.iter().map(|order| order.distinct).sum::<u64>());
    let what = format!("Bytes per n-gram, as `model`, for `-n all` of {first} MB, with indexes");
    bench.add_ratio(&what, format!("{size} bytes; {ngrams} n-grams"), size as f64 / ngrams as f64, Target::AtMost(4.0));

    let text = bench.corpus.data_set(Kind::B, first / 4.0)?;
    let mut peers = bench.table_peers(first / 4.0, Job::Corpus, Orders::ALL, "parquet")?;
    peers.push(("Polars as Arrow", args![bench.peer("polars", first / 4.0, Job::Corpus, Orders::ALL)?, "ipc"]));
    let ours = bench.count(args![text, "--pretokenized", full]);
    bench.add_peer_ratio(
        &format!("`-n all` of {} MB as `model`, compared with Parquet", first / 4.0),
        ours,
        &peers,
        8.0,
        false,
    )?;
    let text = bench.corpus.data_set(Kind::B, first)?;
    let peers = bench.table_peers(first, Job::Corpus, Orders::ONE_TO_FIVE, "parquet")?;
    let ours = bench.count(args![text, "--pretokenized", "--format", "parquet"]);
    bench.add_peer_ratio(&format!("Counting {first} MB to Parquet"), ours, &peers, 4.0, false)?;

    let (one, other) = (stored(bench, 0, args![plain[0]])?, stored(bench, 1, args![plain[plain.len() - 1]])?);
    let (ours, duckdb) = (env.tallygram(args!["top", one]), args![sql, "top", one]);
    ensure!(ours.output()? == duckdb.output()?, "top differs from DuckDB's");
    bench.add_peer_ratio(
        &format!("`top` of {} of TSV", megabytes([&one])?),
        ours,
        &[("DuckDB", duckdb)],
        3.0,
        false,
    )?;
    large_queries(bench, &one, &plain[0])?;
    let ours = env.tallygram(args!["merge", one, other, "-o", env.out, "--no-sync"]);
    let duckdb = args![sql, "merge", one, other, env.out];
    bench.add_peer_ratio("`merge` of two such results", ours, &[("DuckDB", duckdb)], 5.0, true)?;

    bench.add_peak_memory(&format!("`-n all` of {}", megabytes(&plain)?), args![plain, full], 1024)?;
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
fn lookup_all(bench: &Bench<'_>, folder: &PathBuf, phrases: &PathBuf) -> CommandLine {
    args!["sh", "-c", r#""$@" <"$0""#, phrases, bench.env.tallygram(args!["lookup", folder])]
}

/// Queries with millions of answers, compared with a plain scan of the same result.
fn large_queries(bench: &mut Bench<'_>, folder: &PathBuf, input: &PathBuf) -> Result<()> {
    let env = bench.env;
    let text = env.tallygram(args!["tokenize", input]).output()?;
    let (sentences, mut random) = (Vec::from_iter(text.lines()), fastrand::Rng::with_seed(1));
    let phrases = bench.input_file("phrases-many.txt", |out| {
        Ok((0..5_000_000).try_for_each(|_| writeln!(out, "{}", random_phrase(&sentences, 5, &mut random)))?)
    })?;
    let scan = env.tallygram(args!["top", folder]);
    for (what, line) in [
        ("`top -k 1000000`", env.tallygram(args!["top", folder, "-k", "1000000"])),
        ("Five million lookups", lookup_all(bench, folder, &phrases)),
    ] {
        bench.add_time_ratio(
            &format!("{what} in that result, relative to `top -k 20`"),
            [&line, &scan],
            3,
            Target::AtMost(10.0),
        )?;
    }
    Ok(())
}

/// The memory of a merge of very many documents.
fn many_documents(bench: &mut Bench<'_>) -> Result<()> {
    let env = bench.env;
    let lines =
        bench.input_file("numbers.txt", |out| Ok((0..10_000_000).try_for_each(|number| writeln!(out, "{number}"))?))?;
    let per_document = stored(bench, 2, args![lines, "--doc-per-line", "--per-doc"])?;
    let (_, peak) = bench.peak(&env.tallygram(args!["merge", per_document, "--memory", "64M", "-o", env.out]))?;
    let what = "Peak relative to `--memory 64M`: `merge` of 10 million one-word documents (synthetic)";
    bench.add_ratio(what, format!("{peak:.0} MiB"), peak / 64.0, Target::AtMost(1.15));
    remove(&per_document)
}

fn lookups(bench: &mut Bench<'_>, plain: &Vec<PathBuf>, full: &CommandLine) -> Result<()> {
    let (env, volume) = (bench.env, megabytes(plain)?);
    let text = env.tallygram(args!["tokenize", plain[0]]).output()?;
    let (sentences, mut random) = (Vec::from_iter(text.lines()), fastrand::Rng::with_seed(0));
    let mut phrase = |longest: usize| random_phrase(&sentences, longest, &mut random);
    let one = |bench: &mut Bench<'_>, what: &str, arguments: CommandLine| -> Result<()> {
        let time = bench.timed(&env.tallygram(args!["lookup", arguments]), 21)?;
        bench.add_ratio(
            &format!("One lookup in {what}, in ms"),
            time.to_string(),
            time.median * 1e3,
            Target::AtMost(10.0),
        );
        Ok(())
    };
    for (what, flags, longest) in
        [(format!("`-n all` of {volume}"), full, 20), ("its orders 1 to 5 as TSV".into(), &args![], 5)]
    {
        let folder = stored(bench, 0, args![plain, flags])?;
        one(bench, &what, args![folder, phrase(4)])?;
        let phrases = bench.input_file(&format!("phrases-{longest}.txt"), |out| {
            Ok((0..100_000).try_for_each(|_| writeln!(out, "{}", phrase(longest)))?)
        })?;
        let time = bench.timed(&lookup_all(bench, &folder, &phrases), 3)?;
        bench.add_ratio(
            &format!("100,000 phrases in {what}, in s"),
            time.to_string(),
            time.median,
            Target::AtMost(5.0),
        );
    }
    let articles = bench.corpus.data_set(Kind::B, bench.volumes()?.0)?;
    let per_document = stored(bench, 0, args![articles, "--pretokenized", "--per-doc", full])?;
    one(bench, &format!("one article of `--per-doc -n all` of {volume}"), args![per_document, "--doc", "0", phrase(2)])
}
