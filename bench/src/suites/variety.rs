//! Every command on inputs that nothing was tuned to. The corpus's first path is the yardstick. Each
//! other path is one input, and some more are made up.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::size_of;
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::command::args;
use crate::figures::rounded;
use crate::report::page::{Target, literal};
use crate::site::remove;

/// Inputs of about the yardstick's size, each at one extreme.
fn made_up(bench: &Bench<'_>, text: &str) -> Result<Vec<(String, PathBuf)>> {
    let filled = |name: &str, line: &mut dyn FnMut() -> String| {
        bench.written(name, |out| {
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
        bench.written("one-line.txt", |out| Ok(out.write_all(lines.concat().replace('\n', " ").as_bytes())?))?;
    let files = (text.len() / 300).clamp(1, 200_000);
    let tiny = (0..files).map(|file| lines[file * lines.len() / files..(file + 1) * lines.len() / files].concat());
    Ok(vec![
        ("all-distinct words (synthetic)".into(), distinct),
        ("one sentence, repeated (synthetic)".into(), repeated),
        ("a web server's log (synthetic)".into(), log),
        ("the yardstick as one line".into(), one_line),
        ("the yardstick's first 20 KB".into(), bench.start(20_000)?),
        (format!("the yardstick as {files} files"), bench.files("tiny", tiny)?),
    ])
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (site, yardstick) = (bench.site, bench.plain()?.swap_remove(0));
    let name = |path: &PathBuf| literal(&path.file_name().unwrap_or_default().to_string_lossy());
    let mut inputs = vec![(name(&site.options.corpus[0]), yardstick.clone())];
    inputs.extend(site.options.corpus[1..].iter().map(|path| (name(path), path.clone())));
    inputs.extend(made_up(bench, &std::fs::read_to_string(&yardstick)?)?);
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
    let (launch, stored, mut usual_cost) = (mpirun(site, site.cores)?, bench.corpus.folder.join("stored-0"), None);
    let library = bench.examples()?.join("top_phrases");
    for (name, input) in inputs {
        let count = |flags| bench.count(args![input, "--lossy", flags]);
        let time = bench.timed(&count(args![]), 7)?;
        let sizes = [size_of([&input])? as f64 / 1e6, size_of([&site.out])? as f64 / 1e6];
        let cost = time.median / (sizes[0] + sizes[1]);
        let cost = cost / *usual_cost.get_or_insert(cost);
        remove(&stored)?;
        std::fs::rename(&site.out, &stored)?;
        let others = [
            args![launch, count(args![])],
            site.tallygram(args!["count", "--lossy", input]),
            args![library, input, site.out],
            count(args!["--per-doc"]),
            count(args!["--doc-freq"]),
            count(args!["--format", "tsv.gz"]),
            count(args!["--format", "tsv.zst"]),
            count(args!["--format", "model"]),
            count(args!["--format", "parquet"]),
            site.tallygram(args!["tokenize", "--lossy", input]),
            site.tallygram(args!["merge", stored, "-o", site.out, "--no-sync"]),
            site.tallygram(args!["top", stored]),
            site.tallygram(args!["lookup", stored, "the"]),
            site.tallygram(args!["info", "--verify", stored]),
        ];
        let mut cells = vec![
            name,
            rounded(sizes[0]),
            rounded(sizes[1]),
            time.to_string(),
            rounded(cost),
            Target::AtMost(3.0).judge(cost),
        ];
        for line in &others {
            cells.push(rounded(bench.timed(line, 1)?.median));
        }
        bench.row(cells);
    }
    bench.method = "Times are seconds of wall time for ordinary text and `-n 1-5`: the median and the range of seven \
        runs for `count`, and one run for the others, each after one that is not counted. What is printed goes to \
        `/dev/null`. The cost is the time of `count` for each byte of input plus output, over that on the first input."
        .into();
    remove(&stored)
}
