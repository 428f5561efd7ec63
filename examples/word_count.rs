//! Counts the words between white space: `word_count INPUT... -o DIR`

use std::io::Write;
use std::process::ExitCode;

use tallygram::mapreduce::{self, Files, Step};

fn main() -> ExitCode {
    mapreduce::main(|flow, Files { inputs }| {
        let count = Step::<String, u64>::lines(|line, out| {
            for word in line.text().split_whitespace() {
                out.emit(word, 1)?;
            }
            Ok(())
        })
        .combine(|total, more| *total += more)
        .reduce(|word, counts, out| Ok(writeln!(out, "{word}\t{}", counts.sum::<u64>())?));
        Ok(flow.finish(count, &inputs)?)
    })
}
