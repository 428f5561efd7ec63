//! The example programs of `tallygram::mapreduce`.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::case::{Job, Kind, Orders};
use crate::command::{CommandLine, args};

/// Creates random inputs of about `rows` lines. Returns the name, the files and the arguments of each example.
fn inputs(bench: &Bench<'_>, rows: u64) -> Result<Vec<(&'static str, Vec<PathBuf>, CommandLine)>> {
    let (size, side) = (rows / 10, rows / 2);
    let file = |name: &str, head: &str, lines: u64, line: &dyn Fn(u64) -> String| {
        fastrand::seed(name.len() as u64);
        bench.input_file(&format!("{rows}-{name}"), |out| {
            out.write_all(head.as_bytes())?;
            Ok((0..lines).try_for_each(|number| writeln!(out, "{}", line(number)))?)
        })
    };
    let (pick, amount) = (|bound: u64| fastrand::u64(..bound), || f64::from(fastrand::u32(..999)) / 8.0);
    let head = format!("%%MatrixMarket matrix coordinate real general\n{side} {side} {rows}\n");
    let matrix = file("a.mtx", &head, rows, &|_| format!("{} {} {}", pick(side) + 1, pick(side) + 1, amount()))?;
    let head = format!("%%MatrixMarket matrix array real general\n{side} 1\n");
    let vector = file("x.mtx", &head, side, &|_| amount().to_string())?;
    let customers = file("customers.csv", "customer,city\n", size, &|number| format!("{number},city {}", pick(500)))?;
    let sales_in = |name| file(name, "customer,amount\n", rows, &|_| format!("{},{}", pick(size), amount()));
    let (sales, more) = (sales_in("sales.csv")?, sales_in("more.csv")?);
    let edges = file("edges.txt", "", rows, &|_| format!("{} {}", pick(size * 9 / 10), pick(size)))?;
    Ok(vec![
        ("matrix_vector", vec![matrix.clone(), vector.clone()], args![matrix, vector]),
        ("matrix_multiply", vec![matrix.clone()], args![matrix, matrix]),
        ("sales_by_city", vec![customers.clone(), sales.clone()], args![customers, sales]),
        ("relational", vec![sales.clone(), more.clone()], args![sales, "--intersect", more]),
        ("pagerank", vec![edges.clone()], args![edges]),
    ])
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (env, plain, (_, volume_mb)) = (bench.env, bench.plain()?, bench.volumes()?);
    let programs = bench.examples()?;
    let example =
        |name: &str, arguments: &CommandLine| args![programs.join(name), arguments, "-q", "-o", env.out, "--no-sync"];
    let input = bench.corpus.data_set(Kind::B, volume_mb)?;
    let pipeline = r#"export LC_ALL=C; cat "$0"/* | tr -s ' ' '\n' | sort -S 50% | uniq -c >"$1/counts""#;
    let unix = ("`tr`, `sort` and `uniq -c`", args!["sh", "-c", pipeline, input, env.tmp]);
    let (what, ours) = (format!("Word count of {volume_mb} MB"), example("word_count", &args![input]));
    bench.add_peer_ratio(&what, ours.clone(), &[unix], 2.0, false)?;
    let spark = bench.peer("spark", volume_mb, Job::Corpus, Orders { least: 1, most: 1 })?;
    bench.add_peer_ratio(&what, ours, &[("Spark", spark)], 5.0, false)?;

    let launch = mpirun(env, 2)?;
    for (rows, texts) in [(1000, vec![bench.first_bytes(20_000)?]), (size_of(&plain)? / 128 + 1000, plain)] {
        let on_text = ["word_count", "inverted_index"].map(|name| (name, texts.clone(), args![texts]));
        for (name, files, arguments) in on_text.into_iter().chain(inputs(bench, rows)?) {
            let alone = example(name, &arguments);
            let times = bench.time_alternately(&[&alone, &args![launch, alone]], 1)?;
            let measured = format!("alone {}; `mpirun -np 2` {}", times[0], times[1]);
            bench.row(vec![format!("`{name}`, {}", megabytes(files)?), measured, String::new(), String::new()]);
        }
    }
    bench.method += " The rows with no target are one run each, on the corpus or on random (synthetic) numbers.";
    Ok(())
}
