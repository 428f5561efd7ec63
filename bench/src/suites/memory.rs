//! Peak memory compared with the budget.

use anyhow::Result;

use super::inputs::{megabytes, size_of};
use super::timing::Bench;
use crate::backends::tallygram::mpirun;
use crate::case::Kind;
use crate::command::{CommandLine, args};
use crate::numbers::rounded;
use crate::report::page::Target;

const MIB: f64 = 1_048_576.0;
const BUDGET: u64 = 128;

impl Bench<'_> {
    /// The time of a count, and the highest peak of any of its ranks in MiB.
    pub fn peak(&self, line: &CommandLine) -> Result<(f64, f64)> {
        Ok((self.run_once(line)?, self.manifest()?.max_of_ranks(|rank| rank.peak_memory) as f64 / MIB))
    }

    /// Counts with a budget in MiB, and adds a row with the peak memory.
    pub fn add_peak_memory(&mut self, what: &str, arguments: CommandLine, budget: u64) -> Result<()> {
        let (time, peak) = self.peak(&self.count(args![arguments, "--memory", format!("{budget}M")]))?;
        let (what, measured) =
            (format!("Peak relative to `--memory {budget}M`: {what}"), format!("{peak:.0} MiB, {} s", rounded(time)));
        self.add_ratio(&what, measured, peak / budget as f64, Target::AtMost(1.15));
        Ok(())
    }
}

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (files, plain, (volume, _)) = (bench.corpus.files.clone(), bench.plain()?, bench.volumes()?);
    let tight = args!["--memory", format!("{BUDGET}M")];
    bench.add_peak_memory(&megabytes(&plain)?, args![files], BUDGET)?;
    let lines = [&bench.count(args![files, tight]), &bench.count(args![files])];
    bench.add_time_ratio("Time relative to that with the default budget", lines, 3, Target::AtMost(2.0))?;
    for (small, large, flags) in [(volume / 10.0, volume, ""), (volume, volume * 10.0, "--min-count=2")] {
        let mut measured = Vec::new();
        for volume in [small, large] {
            let text = bench.corpus.data_set(Kind::B, volume)?;
            let line = bench.count(args![text, "--pretokenized", tight, Some(flags).filter(|it| !it.is_empty())]);
            measured
                .push((bench.timed(&line, 3)?, bench.manifest()?.max_of_ranks(|rank| rank.peak_memory) as f64 / MIB));
        }
        let (what, [(short, low), (long, high)]) =
            (format!("{small} to {large} MB {flags}"), [measured[0], measured[1]]);
        let ratio = long.median / short.median;
        bench.add_ratio(
            &format!("Time for ten times the input: {what}"),
            format!("{short}; {long}"),
            ratio,
            Target::AtMost(12.0),
        );
        let peaks = format!("{low:.1} MiB; {high:.1} MiB");
        bench.add_ratio(&format!("Peak for ten times the input: {what}"), peaks, high / low, Target::None);
    }
    hard_inputs(bench, size_of(&plain)?)?;
    on_many_ranks(bench, args![plain, tight])?;
    bench.method += " A peak is the `VmHWM` of the process. Text beyond the size of the corpus is synthetic.";
    Ok(())
}

fn hard_inputs(bench: &mut Bench<'_>, size: u64) -> Result<()> {
    let words = |name, count: u64, sentence: u64, range: u64| {
        let mut random = fastrand::Rng::with_seed(0);
        let after = |number: u64| if number.is_multiple_of(sentence) { '\n' } else { ' ' };
        bench.input_file(name, |out| {
            Ok((1..=count).try_for_each(|n| write!(out, "w{:x}{}", random.u64(..range), after(n)))?)
        })
    };
    let distinct = words("distinct.txt", size / 20, 20, u64::MAX)?;
    let longest = words("longest.txt", size / 2500, 2000, 1 << 20)?;
    let line = bench.input_file("line.txt", |out| {
        let documents = bench.documents()?;
        Ok(out.write_all(documents[..documents.len().div_ceil(5) * 2].concat().replace('\n', " ").as_bytes())?)
    })?;
    bench.add_peak_memory(
        &format!("{} of distinct words (synthetic)", megabytes([&distinct])?),
        args![distinct],
        BUDGET,
    )?;
    let full = args![longest, "-n", "all", "--format", "model"];
    bench.add_peak_memory("`-n all` of sentences of 2,000 words (synthetic)", full, BUDGET)?;
    for flag in ["--pretokenized", "--per-doc", "--doc-freq"] {
        bench.add_peak_memory(&format!("one line of {}, `{flag}`", megabytes([&line])?), args![line, flag], BUDGET)?;
    }
    Ok(())
}

fn on_many_ranks(bench: &mut Bench<'_>, arguments: CommandLine) -> Result<()> {
    let (launch, empty) = (mpirun(bench.env, 16)?, bench.empty()?);
    let (_, own) = bench.peak(&args![launch, bench.count(args![empty])])?;
    let (_, high) = bench.peak(&args![launch, bench.count(arguments)])?;
    let (what, measured) = (
        "Highest peak of 16 ranks relative to the budget plus MPI's own memory",
        format!("{high:.0} MiB; on no input {own:.0} MiB"),
    );
    bench.add_ratio(what, measured, high / (BUDGET as f64 + own), Target::AtMost(1.0));
    let pipe = bench.env.tmp.join("pipe");
    let waiting = args![launch, bench.count(args![pipe, "--parts", "1"])];
    bench.run_once(&args!["sh", "-c", r#"mkfifo "$0"; sleep 20 >"$0" & exec "$@""#, pipe, waiting])?;
    let manifest = bench.manifest()?;
    let idle = manifest.ranks[1..].iter().map(|rank| rank.cpu_seconds).fold(0.0, f64::max) / manifest.seconds;
    let what = "The busiest of 15 idle ranks, while rank 0 waits 20 s for input, in % of a core";
    bench.add_ratio(what, String::new(), idle * 100.0, Target::None);
    Ok(())
}
