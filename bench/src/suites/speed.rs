//! The main job, against DuckDB and Polars, and under mpirun.

use anyhow::{Context, Result};

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::case::{Job, Kind, Orders};
use crate::command::{Line, args};
use crate::report::page::Target;

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (plain, (all, first)) = (bench.plain()?, bench.volumes()?);
    for (orders, volume, least) in
        [(Orders::USUAL, first, 10.0), (Orders::USUAL, all, 10.0), (Orders::ALL, first / 4.0, 4.0)]
    {
        let text = bench.corpus.data_set(Kind::B, volume)?;
        let ours = bench.count(args![text, "--pretokenized", "-n", orders.to_string()]);
        let peers = bench.tables(volume, Job::Corpus, orders, "tsv")?;
        bench.against(&format!("`-n {orders}`, {volume} MB pre-tokenized"), ours, &peers, least, true)?;
    }
    against_writing(bench, first / 4.0)?;
    let tokenize = bench.site.tallygram(args!["tokenize", plain[0]]);
    let tokenized = bench.written("tokenized.txt", |out| Ok(out.write_all(tokenize.output()?.as_bytes())?))?;
    let (ordinary, tokenized) = (bench.count(args![plain[0]]), bench.count(args![tokenized, "--pretokenized"]));
    bench.over("Ordinary text over pre-tokenized", [&ordinary, &tokenized], 9, Target::AtMost(1.4))?;
    let unicode = bench.count(args![plain[0], "--tokens", "unicode", "--no-unwrap"]);
    bench.over("The default over `--tokens unicode --no-unwrap`", [&ordinary, &unicode], 9, Target::None)?;
    within_documents(bench, &ordinary)?;

    let (launch, empty) = (mpirun(bench.site, 2)?, bench.empty()?);
    let pruned = ("unpacked, `--min-count 2`", args![plain, "--min-count", "2"]);
    for (what, files) in [("as given", args![bench.corpus.files]), ("unpacked", args![plain]), pruned] {
        let count = |threads: usize| bench.count(args![files, "--threads", threads]);
        let times =
            bench.in_turn(&[&args![launch, count(1)], &count(2), &args![launch, bench.count(args![empty])]], 5)?;
        bench.ratio(
            &format!("`mpirun -np 2` less start-up over two threads, {} {what}", megabytes(&plain)?),
            format!("{}; start-up {}; threads {}", times[0], times[2], times[1]),
            (times[0].median - times[2].median) / times[1].median,
            Target::AtMost(1.15),
        );
    }
    let small = bench.timed(&bench.count(args![bench.start(20_000)?]), 21)?;
    bench.ratio("A 20 KB file, in ms", small.to_string(), small.median * 1e3, Target::AtMost(15.0));
    bench.method += " The ratio against peers is to the faster one.";
    Ok(())
}

/// N-grams that cross sentences are more, so the times are compared for each n-gram that is counted.
fn within_documents(bench: &mut Bench<'_>, ordinary: &Line) -> Result<()> {
    let crossing = args![ordinary, "--within", "document"];
    let more = bench.ngrams(&crossing)? / bench.ngrams(ordinary)?;
    let times = bench.in_turn(&[&crossing, ordinary], 9)?;
    bench.ratio(
        "`--within document` over the default, for each n-gram",
        format!("{}; {}; {more:.2} times the n-grams", times[0], times[1]),
        times[0].median / times[1].median / more,
        Target::AtMost(1.3),
    );
    Ok(())
}

/// The full model as TSV, against `dd` writing as many bytes on each core: to the page cache, and on to the disk.
fn against_writing(bench: &mut Bench<'_>, volume: f64) -> Result<()> {
    const BLOCK: u64 = 256 << 10;
    let (site, text) = (bench.site, bench.corpus.data_set(Kind::B, volume)?);
    let ours = bench.count(args![text, "--pretokenized", "-n", "all"]);
    bench.once(&ours)?;
    let blocks = size_of([&site.out])?.div_ceil(BLOCK * site.cores as u64);
    let write = r#"for n in $(seq "$1"); do dd if=/dev/zero of="$0/$n" bs="$2" count="$3" status=none & done; wait"#;
    let what = format!("The full model of {volume} MB as TSV, over merely writing as many bytes");
    let write = args!["sh", "-c", write, site.tmp, site.cores, BLOCK, blocks];
    bench.over(&what, [&ours, &write], 7, Target::AtMost(1.25))?;
    let [ours, write] = [ours, write].map(|line| args!["sh", "-c", r#""$@" && sync -f "$0""#, site.tmp, line]);
    bench.over("The same, until the bytes are on the disk", [&ours, &write], 7, Target::None)
}

impl Bench<'_> {
    /// Runs a count, and returns how many n-grams its input has, of all orders.
    pub fn ngrams(&self, count: &Line) -> Result<f64> {
        self.once(count)?;
        let manifest: serde_json::Value =
            serde_json::from_slice(&std::fs::read(self.site.out.join("_manifest.json"))?)?;
        let orders = manifest["orders"].as_array().context("the manifest has no orders")?;
        orders.iter().map(|order| order["total"].as_f64().context("an order has no total")).sum()
    }
}
