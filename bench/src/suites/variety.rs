//! Times every command on inputs that tallygram was not tuned for.
//!
//! The first path of the corpus is the baseline. Each other path is one input, and the suite adds synthetic inputs.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::size_of;
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::command::args;
use crate::files::remove;
use crate::numbers::rounded;
use crate::report::page::{Target, escape_markdown};

/// Extreme inputs, most of them about as large as the baseline.
fn synthetic_inputs(bench: &Bench<'_>, text: &str) -> Result<Vec<(String, PathBuf)>> {
    let filled = |name: &str, line: &mut dyn FnMut() -> String| {
        bench.input_file(name, |out| {
            let mut size = 0;
            while size < text.len() {
                let line = line();
                size += line.len() + 1;
                writeln!(out, "{line}")?;
            }
            Ok(())
        })
    };
    let mut random = fastrand::Rng::with_seed(0);
    let distinct = filled("all-distinct.txt", &mut || [(); 20].map(|()| format!("{:x}", random.u64(..))).join(" "))?;
    let repeated = filled("one-sentence.txt", &mut || "The quick brown fox jumps over the lazy dog again.".into())?;
    let log = filled("server.log", &mut || {
        let [host, minute, item, size] = [4096, 60, 100_000, 50_000].map(|bound| random.u32(..bound));
        let request = format!("GET /shop/item/{item}.html HTTP/1.1");
        format!("10.0.{}.{} - - [02/Jan/2027:10:{minute:02}:07 +0000] \"{request}\" 200 {size}", host / 256, host % 256)
    })?;
    let lines: Vec<&str> = text.split_inclusive('\n').filter(|line| !line.starts_with('<')).collect();
    let one_line =
        bench.input_file("one-line.txt", |out| Ok(out.write_all(lines.concat().replace('\n', " ").as_bytes())?))?;
    let files = (text.len() / 300).clamp(1, 200_000);
    let tiny = (0..files).map(|file| lines[file * lines.len() / files..(file + 1) * lines.len() / files].concat());
    Ok(vec![
        ("all-distinct words (synthetic)".into(), distinct),
        ("one sentence, repeated (synthetic)".into(), repeated),
        ("a web server's log (synthetic)".into(), log),
        ("the baseline as one line".into(), one_line),
        ("the baseline's first 20 KB".into(), bench.first_bytes(20_000)?),
        (format!("the baseline as {files} files"), bench.files("tiny", tiny)?),
    ])
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (env, baseline) = (bench.env, bench.plain()?.swap_remove(0));
    let name = |path: &PathBuf| escape_markdown(&path.file_name().unwrap_or_default().to_string_lossy());
    let mut inputs = vec![(name(&env.options.corpus[0]), baseline.clone())];
    inputs.extend(env.options.corpus[1..].iter().map(|path| (name(path), path.clone())));
    inputs.extend(synthetic_inputs(bench, &std::fs::read_to_string(&baseline)?)?);
    bench.columns = &[
        "Input",
        ">MB in",
        ">MB out",
        ">`count`",
        ">Cost",
        "Target",
        ">`mpirun`",
        ">Printed",
        ">Library, with `top`",
        ">`--per-doc`",
        ">`--doc-freq`",
        ">`tsv.gz`",
        ">`tsv.zst`",
        ">`model`",
        ">Parquet",
        ">`tokenize`",
        ">`merge`",
        ">`top`",
        ">`lookup`",
        ">`info --verify`",
    ];
    let (launch, stored, mut baseline_cost) = (mpirun(env, env.cores)?, bench.corpus.folder.join("stored-0"), None);
    let library = bench.examples()?.join("top_phrases");
    for (name, input) in inputs {
        let count = |flags| bench.count(args![input, "--lossy", flags]);
        let time = bench.timed(&count(args![]), 7)?;
        let sizes = [size_of([&input])? as f64 / 1e6, size_of([&env.out])? as f64 / 1e6];
        let cost = time.median / (sizes[0] + sizes[1]);
        let cost = cost / *baseline_cost.get_or_insert(cost);
        remove(&stored)?;
        std::fs::rename(&env.out, &stored)?;
        let others = [
            args![launch, count(args![])],
            env.tallygram(args!["count", "--lossy", input]),
            args![library, input, env.out],
            count(args!["--per-doc"]),
            count(args!["--doc-freq"]),
            count(args!["--format", "tsv.gz"]),
            count(args!["--format", "tsv.zst"]),
            count(args!["--format", "model"]),
            count(args!["--format", "parquet"]),
            env.tallygram(args!["tokenize", "--lossy", input]),
            env.tallygram(args!["merge", stored, "-o", env.out, "--no-sync"]),
            env.tallygram(args!["top", stored]),
            env.tallygram(args!["lookup", stored, "the"]),
            env.tallygram(args!["info", "--verify", stored]),
        ];
        let mut cells = vec![
            name,
            rounded(sizes[0]),
            rounded(sizes[1]),
            time.to_string(),
            rounded(cost),
            Target::AtMost(3.0).verdict(cost),
        ];
        for line in &others {
            cells.push(rounded(bench.timed(line, 1)?.median));
        }
        bench.row(cells);
    }
    bench.method =
        "Times are seconds of wall time for ordinary text and `-n 1-5`. `count` has the median and the range \
     of seven runs, and the other commands have one run, each after a warm-up run. Printed output goes to \
     `/dev/null`. The cost is the time of `count` per byte of input plus output, divided by the same \
     value for the first input, which is the baseline."
            .into();
    remove(&stored)
}
