//! The benchmark harness behind `run/bench`.
//!
//! A *backend* is a system that counts n-grams, and a *peer* is any backend other than tallygram. The harness runs
//! tallygram as a separate program, just like the peers. `compare` times the backends and records the runs, `report`
//! turns the runs into a page with plots, and `suites` times tallygram against its own targets.
//!
//! "The paper" is Aubakirov, Trigo and Ahmed-Zaki, *Comparison of Distributed Computing Approaches to Complexity of
//! n-gram Extraction* (DATA 2016), whose experiment the comparison repeats.

mod backends;
mod case;
mod checksum;
mod command;
mod compare;
mod data;
mod environment;
mod files;
mod manifest;
mod monitor;
mod numbers;
mod options;
mod report;
mod run_log;
mod suites;
mod summary;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches};

use environment::Environment;
use options::Options;
use run_log::RunLog;

fn main() -> Result<()> {
    if std::env::args_os().nth(1).is_some_and(|first| first == backends::sequential::RUN_AS_BACKEND) {
        return backends::sequential::main();
    }
    let env = Environment::new(parse_options()?)?;
    if !env.options.suite.is_empty() {
        return suites::run(&env);
    }
    let mut run_log = RunLog::open(&env.results)?;
    if !env.options.corpus.is_empty() {
        compare::run(&env, &mut run_log)?;
    }
    let summaries = summary::summaries(&run_log.rows);
    ensure!(!summaries.is_empty(), "{} holds no runs. Name a corpus", env.results.display());
    println!("The report is {}", report::write(&summaries, &env.results)?.display());
    let wrong: Vec<_> = summaries.iter().filter(|summary| summary.disagrees()).map(|it| it.case.to_string()).collect();
    ensure!(wrong.is_empty(), "these results disagree with the others:\n  {}", wrong.join("\n  "));
    Ok(())
}

/// Parses the command line. The valid names are added here, because the backends and the suites depend on `Options`.
fn parse_options() -> Result<Options> {
    let command = Options::command()
        .mut_arg("backends", |option| option.value_parser(PossibleValuesParser::new(backends::names())))
        .mut_arg("suite", |option| option.value_parser(PossibleValuesParser::new(suites::names())));
    Ok(Options::from_arg_matches(&command.get_matches())?)
}
