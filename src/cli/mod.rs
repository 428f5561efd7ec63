//! The command line: a file for each subcommand, which parses, calls the library, and prints.

mod count;
mod flags;
mod info;
mod job;
mod lookup;
mod manual;
mod merge;
mod summary;
mod table;
mod tokenize;
mod top;

use std::process::ExitCode;
use std::sync::LazyLock;

use crate::program::{self, MessageFlags, Program, flag_of};
use crate::transport::{Launch, mpi_version};
use crate::{Error, Setting};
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

Exit status: 0 for success, 1 for failure, 2 for wrong usage.";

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

impl program::Arguments for Arguments {
    fn messages(&self) -> &MessageFlags {
        &self.messages
    }

    /// A command that reads a result may advise the user to count it differently, or to list its documents.
    /// Other flags of `count`, such as those for memory or for input files, would not help with its errors.
    fn flag_elsewhere(subcommand: &str, setting: Setting) -> Option<String> {
        use Setting::*;
        match setting {
            _ if !["top", "lookup", "info", "merge"].contains(&subcommand) => None,
            Docs => Some("tallygram info --docs --".to_owned()),
            Orders | MinCount | Format | PerDoc | OneFileEach | DocFreq | Pretokenized | Tokens | Within | Language
            | Lowercase | Markers | Unwrap | NoUnwrap | Abbreviations | Vocab => flag_of(&count::definition(), setting),
            _ => None,
        }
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
        Command::Lookup(lookup) => lookup.run(program.spelling()),
        Command::Info(info) => info.run(),
        Command::Completions(completions) => completions.run(Arguments::command()),
        Command::Man(man) => man.run(Arguments::command()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::message;
    use crate::program::{Arguments as _, Spelling};

    fn describe(subcommand: &str, error: &Error) -> String {
        let subcommand = Some(subcommand.to_owned());
        Spelling { program: Arguments::command, subcommand, elsewhere: Arguments::flag_elsewhere }.describe(error)
    }

    #[test]
    fn the_definition_of_the_flags_is_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn every_setting_is_a_flag_of_some_command() {
        let program = Arguments::command();
        for &setting in Setting::ALL {
            assert!(program.get_subcommands().any(|command| flag_of(command, setting).is_some()), "{setting:?}");
        }
    }

    #[test]
    fn a_remedy_is_shown_only_where_it_can_be_followed() {
        let error = Error::data("bad")
            .remedy(message!["use ", Setting::TextField.set_to("the body")])
            .remedy(message!["raise ", Setting::Memory])
            .remedy(message!["count with ", Setting::PerDoc, " and ", Setting::Orders.set_to("1-2")]);
        for (subcommand, expected) in [
            ("count", "bad. Use --text-field 'the body', or raise --memory, or count with --per-doc and -n 1-2"),
            ("tokenize", "bad. Use --text-field 'the body'"),
            ("merge", "bad. Raise --memory, or count with --per-doc and -n 1-2"),
            ("top", "bad. Count with --per-doc and -n 1-2"),
            ("man", "bad"),
        ] {
            assert_eq!(describe(subcommand, &error), expected);
        }
    }
}
