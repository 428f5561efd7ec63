//! The paper's Algorithm 1, on one core. The harness starts itself to run it as a process.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use super::{Backend, Run, Tool};
use crate::case::Job;
use crate::command::{Line, args};
use crate::site::{Site, files_in};

pub const NAME: &str = "sequential";
/// The first argument that makes the harness this backend.
pub const AS_PROCESS: &str = "--as-sequential";

pub struct Sequential;

impl Backend for Sequential {
    fn name(&self) -> &'static str {
        NAME
    }

    fn method(&self) -> &'static str {
        "The paper's Algorithm 1 in Rust, on one core, with a hash map."
    }

    fn suits(&self) -> &'static str {
        "A check on the others. It needs memory for every n-gram of a model."
    }

    fn install(&self, _site: &Site) -> Result<Tool> {
        Ok(Tool { start: args![std::env::current_exe()?, AS_PROCESS], version: "part of the harness".into() })
    }

    fn command(&self, run: &Run<'_>) -> Result<Line> {
        Ok(args![run.tool.start, run.arguments()])
    }

    fn is_parallel(&self) -> bool {
        false
    }

    fn needs_memory_for_all(&self) -> bool {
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
    // The process ends sooner than it could free each n-gram.
    std::mem::forget(counts);
    Ok(out.flush()?)
}
