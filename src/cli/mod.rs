//! The command line: a file for each subcommand, which parses, calls the library, and prints.

mod count;
mod flags;
mod info;
mod lookup;
mod merge;
mod screen;
mod table;
mod tokenize;
mod top;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};
use tallygram::transport::{Launch, Rank, mpi_version};
use tallygram::{Error, ErrorKind, Result, World};

use screen::Screen;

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
    /// Print only errors
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Messages")]
    quiet: bool,
    /// Also print what each rank does
    #[arg(short, long, global = true, help_heading = "Messages")]
    verbose: bool,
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
}

pub fn main() -> ExitCode {
    // Every rank would say the same about its arguments, so only rank 0 does.
    let speaks = Launch::detect().is_none_or(|launch| launch.rank == Rank::LEADER);
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if speaks => {
            let _ = error.print();
            return conclude(error.use_stderr().then_some(ErrorKind::Usage), speaks);
        }
        Err(_) => return ExitCode::SUCCESS,
    };
    let screen = Screen::new(arguments.quiet, arguments.verbose);
    // The world is left only after the error is printed: a launcher kills all ranks when one exits.
    let mut world = None;
    let outcome = Error::catching(|| run(arguments.command, &mut world, &screen));
    screen.clear();
    let kind = outcome.as_ref().err().map(Error::kind).filter(|&kind| kind != ErrorKind::ClosedPipe);
    let speaks = speaks
        || kind == Some(ErrorKind::Interrupted)
        || (world.is_some() && !matches!(kind, Some(ErrorKind::Elsewhere | ErrorKind::Usage)));
    if let (Err(error), Some(_), true) = (outcome, kind, speaks) {
        eprintln!("error: {error}");
    }
    conclude(kind, speaks)
}

fn join<'a>(world: &'a mut Option<World>, screen: &Screen) -> Result<&'a mut World> {
    let world = world.insert(World::join()?);
    world.stop_on_signals()?;
    screen.follow(world);
    Ok(world)
}

fn run(command: Command, world: &mut Option<World>, screen: &Screen) -> Result<()> {
    match command {
        Command::Count(count) => count.run(join(world, screen)?, screen),
        Command::Merge(merge) => merge.run(join(world, screen)?, screen),
        _ if Launch::detect().is_some() => {
            Err(Error::usage("only count and merge run on several ranks. Run this without mpirun"))
        }
        Command::Tokenize(tokenize) => tokenize.run(join(world, screen)?, screen),
        Command::Top(top) => top.run(),
        Command::Lookup(lookup) => lookup.run(),
        Command::Info(info) => info.run(),
    }
}

/// The exit status. A rank that has nothing to say leaves it to rank 0, which it must not outrun.
fn conclude(failure: Option<ErrorKind>, speaks: bool) -> ExitCode {
    let status = match failure.filter(|_| speaks) {
        None => 0,
        Some(ErrorKind::Usage) => 2,
        Some(_) => 1,
    };
    // `run/cluster` asks for this line, because mpirun's own status cannot be trusted.
    let is_leader = Launch::detect().is_none_or(|launch| launch.rank == Rank::LEADER);
    if is_leader && std::env::var_os("TALLYGRAM_SUPERVISED").is_some() {
        eprintln!(
            "tallygram-outcome {status} {}",
            if failure == Some(ErrorKind::Interrupted) { "retry" } else { "final" }
        );
    }
    ExitCode::from(status)
}
