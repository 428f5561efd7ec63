//! Suites that time tallygram against its own targets. Each suite writes one page.
//!
//! Their inputs are made from the files of the corpus, which must be text or WikiExtractor's output, either plain
//! or compressed as `.zst`.

mod cluster;
mod documents;
mod examples;
mod growth;
mod inputs;
mod memory;
mod queries;
mod sentences;
mod speed;
mod sync;
mod timing;
mod variety;

use anyhow::Result;

use crate::environment::Environment;
use timing::Bench;

type Suite = fn(&mut Bench<'_>) -> Result<()>;

const ALL: [(&str, &str, Suite); 11] = [
    ("speed", "Counting", speed::run),
    ("sync", "Syncing", sync::run),
    ("variety", "Inputs of all kinds", variety::run),
    ("memory", "Memory", memory::run),
    ("corpora", "Documents and input forms", documents::run),
    ("languages", "Languages", documents::languages),
    ("sentences", "Sentence ends", sentences::run),
    ("results", "Formats and queries", queries::run),
    ("jobs", "The examples", examples::run),
    ("faults", "Faults and large exchanges", cluster::run),
    ("growth", "How synthetic text grows", growth::run),
];

pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(|(name, ..)| name)
}

pub fn run(env: &Environment) -> Result<()> {
    for (name, title, suite) in ALL.into_iter().filter(|(name, ..)| env.options.suite.iter().any(|it| it == name)) {
        let mut bench = Bench::new(env)?;
        suite(&mut bench)?;
        println!("The page is {}", bench.save(name, title)?.display());
    }
    env.clear()
}
