//! The paper's Algorithm 1: a hash map of n-grams, on one core. The harness starts a second copy of itself to run
//! it, so that it is timed as a whole process like every other backend.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use super::backend::{Backend, Run, Tool};
use crate::case::Job;
use crate::command::{CommandLine, args};
use crate::environment::Environment;
use crate::files::files_in;

pub const NAME: &str = "sequential";
/// With this first argument, the harness runs as this backend.
pub const RUN_AS_BACKEND: &str = "--as-sequential";

pub struct Sequential;

impl Backend for Sequential {
    fn name(&self) -> &'static str {
        NAME
    }

    fn label(&self) -> &'static str {
        "A hash map on one core"
    }

    fn method(&self) -> &'static str {
        "The paper's Algorithm 1 in Rust, on one core, with a hash map."
    }

    fn good_for(&self) -> &'static str {
        "Checking the other backends. It needs memory for every distinct n-gram that it counts together."
    }

    fn install(&self, _site: &Environment) -> Result<Tool> {
        Ok(Tool { start: args![std::env::current_exe()?, RUN_AS_BACKEND], version: "part of the harness".into() })
    }

    fn command(&self, run: &Run<'_>) -> Result<CommandLine> {
        Ok(args![run.tool.start, run.arguments()])
    }

    fn is_parallel(&self) -> bool {
        false
    }

    fn keeps_all_in_memory(&self) -> bool {
        true
    }
}

#[derive(Parser)]
struct Arguments {
    input: PathBuf,
    output: PathBuf,
    job: Job,
    least: usize,
    most: usize,
    min_count: u64,
}

pub fn main() -> Result<()> {
    let Arguments { input, output, job, least, most, min_count } = Arguments::parse_from(std::env::args_os().skip(1));
    fs::create_dir(&output)?;
    let mut out = BufWriter::with_capacity(1 << 16, File::create(output.join("counts"))?);
    let mut write = |prefix: &str, counts: &foldhash::HashMap<Box<str>, u64>| {
        let mut rows = counts.iter().filter(|(_, count)| **count >= min_count);
        rows.try_for_each(|(ngram, count)| writeln!(out, "{prefix}{ngram}\t{count}"))
    };
    let (mut counts, mut prefix) = (foldhash::HashMap::default(), String::new());
    for path in files_in(&input)? {
        for line in BufReader::new(File::open(path)?).lines() {
            let line = line?;
            if !line.starts_with('<') {
                let starts: Vec<usize> = line.match_indices(' ').map(|(at, _)| at + 1).collect();
                let starts = [&[0], &starts[..], &[line.len() + 1]].concat();
                for window in (least..starts.len().min(most + 1)).flat_map(|n| starts.windows(n + 1)) {
                    let ngram = &line[window[0]..window[window.len() - 1] - 1];
                    match counts.get_mut(ngram) {
                        Some(count) => *count += 1,
                        None => drop(counts.insert(ngram.into(), 1)),
                    }
                }
            } else if job == Job::PerArticle {
                write(&prefix, &std::mem::take(&mut counts))?;
                prefix = format!("{}\t", line.split('"').nth(1).unwrap_or_default());
            }
        }
    }
    write(&prefix, &counts)?;
    // Freeing each n-gram would only add time, because the process is about to exit.
    std::mem::forget(counts);
    Ok(out.flush()?)
}
