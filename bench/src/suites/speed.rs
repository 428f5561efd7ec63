//! Counting, compared with DuckDB and Polars, and under mpirun.

use anyhow::Result;

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::case::{Job, Kind, Orders};
use crate::command::{CommandLine, args};
use crate::report::page::Target;

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (plain, (all, first)) = (bench.plain()?, bench.volumes()?);
    for (orders, volume, least) in
        [(Orders::ONE_TO_FIVE, first, 10.0), (Orders::ONE_TO_FIVE, all, 10.0), (Orders::ALL, first / 4.0, 4.0)]
    {
        let text = bench.corpus.data_set(Kind::B, volume)?;
        let ours = bench.count(args![text, "--pretokenized", "-n", orders.to_string()]);
        let peers = bench.table_peers(volume, Job::Corpus, orders, "tsv")?;
        bench.add_peer_ratio(&format!("`-n {orders}`, {volume} MB pre-tokenized"), ours, &peers, least, true)?;
    }
    against_writing(bench, first / 4.0)?;
    let tokenize = bench.env.tallygram(args!["tokenize", plain[0]]);
    let tokenized = bench.input_file("tokenized.txt", |out| Ok(out.write_all(tokenize.output()?.as_bytes())?))?;
    let (ordinary, tokenized) = (bench.count(args![plain[0]]), bench.count(args![tokenized, "--pretokenized"]));
    bench.add_time_ratio("Ordinary text relative to pre-tokenized", [&ordinary, &tokenized], 9, Target::AtMost(1.4))?;
    let unicode = bench.count(args![plain[0], "--tokens", "unicode", "--no-unwrap"]);
    bench.add_time_ratio(
        "The default relative to `--tokens unicode --no-unwrap`",
        [&ordinary, &unicode],
        9,
        Target::None,
    )?;
    within_documents(bench, &ordinary)?;

    let (launch, empty) = (mpirun(bench.env, 2)?, bench.empty()?);
    let pruned = ("decompressed, `--min-count 2`", args![plain, "--min-count", "2"]);
    for (what, files) in [("as given", args![bench.corpus.files]), ("decompressed", args![plain]), pruned] {
        let count = |threads: usize| bench.count(args![files, "--threads", threads]);
        let times = bench
            .time_alternately(&[&args![launch, count(1)], &count(2), &args![launch, bench.count(args![empty])]], 5)?;
        bench.add_ratio(
            &format!("`mpirun -np 2` minus start-up, relative to two threads, {} {what}", megabytes(&plain)?),
            format!("{}; start-up {}; threads {}", times[0], times[2], times[1]),
            (times[0].median - times[2].median) / times[1].median,
            Target::AtMost(1.15),
        );
    }
    let small = bench.timed(&bench.count(args![bench.first_bytes(20_000)?]), 21)?;
    bench.add_ratio("A 20 KB file, in ms", small.to_string(), small.median * 1e3, Target::AtMost(15.0));
    bench.method += " Where there are several peers, the ratio uses the fastest.";
    Ok(())
}

/// There are more n-grams when they may cross sentences, so this compares the time per n-gram.
fn within_documents(bench: &mut Bench<'_>, ordinary: &CommandLine) -> Result<()> {
    let crossing = args![ordinary, "--within", "document"];
    let more = bench.ngrams(&crossing)? / bench.ngrams(ordinary)?;
    let times = bench.time_alternately(&[&crossing, ordinary], 9)?;
    bench.add_ratio(
        "`--within document` relative to the default, per n-gram",
        format!("{}; {}; {more:.2} times the n-grams", times[0], times[1]),
        times[0].median / times[1].median / more,
        Target::AtMost(1.3),
    );
    Ok(())
}

/// Compares `-n all` as TSV with `dd` writing the same number of bytes on all cores: first to the page cache only,
/// and then until the bytes are on the disk.
fn against_writing(bench: &mut Bench<'_>, volume: f64) -> Result<()> {
    const BLOCK: u64 = 256 << 10;
    let (env, text) = (bench.env, bench.corpus.data_set(Kind::B, volume)?);
    let ours = bench.count(args![text, "--pretokenized", "-n", "all"]);
    bench.run_once(&ours)?;
    let blocks = size_of([&env.out])?.div_ceil(BLOCK * env.cores as u64);
    let write = r#"for n in $(seq "$1"); do dd if=/dev/zero of="$0/$n" bs="$2" count="$3" status=none & done; wait"#;
    let what = format!("`-n all` of {volume} MB as TSV, relative to only writing the same number of bytes");
    let write = args!["sh", "-c", write, env.tmp, env.cores, BLOCK, blocks];
    bench.add_time_ratio(&what, [&ours, &write], 7, Target::AtMost(1.25))?;
    let [ours, write] = [ours, write].map(|line| args!["sh", "-c", r#""$@" && sync -f "$0""#, env.tmp, line]);
    bench.add_time_ratio("The same, until the bytes are on the disk", [&ours, &write], 7, Target::None)
}

impl Bench<'_> {
    /// Runs a count, and returns how many n-grams its input has, of all orders.
    pub fn ngrams(&self, count: &CommandLine) -> Result<f64> {
        self.run_once(count)?;
        Ok(self.manifest()?.orders.iter().map(|order| order.total as f64).sum())
    }
}
