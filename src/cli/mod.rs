//! The command line: a file for each subcommand, which parses, calls the library, and prints.

mod count;
mod flags;
mod info;
mod job;
mod lookup;
mod manual;
mod merge;
mod table;
mod tokenize;
mod top;

use std::process::ExitCode;
use std::sync::LazyLock;

use crate::Error;
use crate::program::{MessageFlags, Program};
use crate::transport::{Launch, mpi_version};
use clap::{CommandFactory, Parser, Subcommand};

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mpi = mpi_version().map_or("without MPI".to_owned(), |mpi| format!("for {mpi}"));
    format!("{} (built {mpi})", env!("CARGO_PKG_VERSION"))
});

/// Exact word n-gram counts from any amount of text, on a laptop or an MPI cluster.
#[derive(Parser)]
#[command(version = VERSION.as_str(), max_term_width = 100, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    messages: MessageFlags,
}

const EXAMPLES: &str = "\
Examples:
  tallygram count articles/ -o counts
  tallygram top counts -n 3
  tallygram lookup counts 'of the'
  mpirun -np 16 --hostfile hosts tallygram count articles/ -o counts

Exit status: 0 done, 1 failed, 2 wrong usage.";

#[derive(Subcommand)]
enum Command {
    Count(count::Count),
    Tokenize(tokenize::Tokenize),
    Top(top::Top),
    Lookup(lookup::Lookup),
    Merge(merge::Merge),
    Info(info::Info),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl AsRef<MessageFlags> for Arguments {
    fn as_ref(&self) -> &MessageFlags {
        &self.messages
    }
}

/// Runs the `tallygram` command with the arguments of this process.
pub fn main() -> ExitCode {
    Program::main(|arguments: Arguments, program| match arguments.command {
        Command::Count(count) => count.run(program),
        Command::Merge(merge) => merge.run(program),
        _ if Launch::detect().is_some_and(Launch::has_several_ranks) => {
            Err(Error::usage("only count and merge run on several ranks. Run this without mpirun"))
        }
        Command::Tokenize(tokenize) => tokenize.run(program),
        Command::Top(top) => top.run(),
        Command::Lookup(lookup) => lookup.run(),
        Command::Info(info) => info.run(),
        Command::Completions(completions) => completions.run(Arguments::command()),
        Command::Man(man) => man.run(Arguments::command()),
    })
}
