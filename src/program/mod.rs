//! What every command-line program on the engine shares: flags, messages, and the exit status.

mod allocator;
mod flags;
mod screen;
mod spelling;

pub use allocator::Allocator;
pub use flags::{FolderFlags, MessageFlags};
pub use screen::{Screen, counted};
pub use spelling::{Spelling, flag_of, with_value};

use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use clap::error::ContextKind;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::base::{Error, ErrorKind, Result, Setting, printable};
use crate::engine::{Budget, World};
use crate::transport::{Launch, Rank, allow_exit};

/// The parsed command line of a program.
pub trait Arguments: clap::Parser {
    fn messages(&self) -> &MessageFlags;

    /// How to write a setting that `subcommand` has no flag for. With `None`, remedies that need it are left out.
    fn flag_elsewhere(_subcommand: &str, _setting: Setting) -> Option<String> {
        None
    }
}

/// A running program.
pub struct Program {
    /// Only a command that runs a job joins the other ranks.
    world: Option<World>,
    screen: Screen,
    spelling: Spelling,
}

impl Program {
    /// Parses the command line, runs `body`, and prints its error, once for all ranks.
    ///
    /// This takes charge of the process: its logger, its panic hook, its limit on open files, and its exit when
    /// MPI hangs.
    pub fn main<A: Arguments>(body: impl FnOnce(A, &mut Self) -> Result<()>) -> ExitCode {
        let leads = Launch::detect().is_none_or(|launch| launch.rank == Rank::LEADER);
        allocator::REPORTS_OUTCOME.store(leads && is_supervised(), Relaxed);
        Budget::prepare_allocator();
        raise_file_limit();
        allow_exit();
        let (arguments, subcommand) = match parse::<A>() {
            Ok(parsed) => parsed,
            Err(error) => {
                if leads {
                    print_usage_error(&error);
                }
                // If hosts have different versions of the program, other ranks may have accepted the arguments.
                // They must not wait for this one.
                if error.use_stderr()
                    && let Ok(mut world) = World::join()
                {
                    world.give_up(usage_error(&error));
                }
                return conclude((leads && error.use_stderr()).then_some(ErrorKind::Usage), leads);
            }
        };
        let spelling = Spelling { program: A::command, subcommand, elsewhere: A::flag_elsewhere };
        // The world is dropped only after the error is printed, because a launcher kills all ranks when one exits.
        let mut program = Self { world: None, screen: Screen::new(arguments.messages(), is_supervised()), spelling };
        let outcome = Error::catching(|| body(arguments, &mut program));
        let outcome = outcome.map_err(|error| match &mut program.world {
            Some(world) => world.give_up(error),
            None => error,
        });
        program.screen.clear();
        // If the launcher does not give the number of ranks and MPI was not started, rank 0 may assume that it
        // is alone and see no error. Then the other ranks must report it.
        let may_be_unnoticed = program.world.is_none() && Launch::detect().is_some_and(|launch| launch.size.is_none());
        let is_reported_here = |error: &Error| match error.kind() {
            ErrorKind::ClosedPipe => false,
            // Every rank has these errors, so only rank 0 prints them and exits with a failure.
            ErrorKind::Usage | ErrorKind::Data | ErrorKind::Elsewhere => leads || may_be_unnoticed,
            ErrorKind::Host | ErrorKind::Interrupted | ErrorKind::Bug => true,
        };
        let failure = outcome.err().filter(is_reported_here);
        if let Some(error) = &failure {
            print_whole(format!("error: {}\n", printable(&program.spelling.describe(error))));
        }
        conclude(failure.map(|error| error.kind()), leads)
    }

    /// Joins the other ranks, if there are any, with progress on the screen and Ctrl-C handled.
    pub fn join(&mut self) -> Result<(&mut World, &Screen)> {
        let world = self.world.insert(World::join()?);
        world.stop_on_signals()?;
        self.screen.follow(world);
        if world.is_leader() && is_supervised() {
            std::thread::spawn(|| {
                loop {
                    print_whole("tallygram-alive\n".to_owned());
                    std::thread::sleep(Duration::from_millis(500));
                }
            });
        }
        Ok((world, &self.screen))
    }

    /// Puts errors into words with this command's flags.
    pub fn spelling(&self) -> &Spelling {
        &self.spelling
    }
}

/// The arguments of this process, and the name of its subcommand.
fn parse<A: Arguments>() -> Result<(A, Option<String>), clap::Error> {
    let mut command = A::command();
    let mut matches = command.try_get_matches_from_mut(std::env::args_os())?;
    let subcommand = matches.subcommand_name().map(str::to_owned);
    Ok((A::from_arg_matches_mut(&mut matches).map_err(|error| error.format(&mut command))?, subcommand))
}

/// clap's error in one line, for rank 0 to show if only this rank has it.
fn usage_error(error: &clap::Error) -> Error {
    let culprits = [ContextKind::InvalidSubcommand, ContextKind::InvalidArg, ContextKind::InvalidValue];
    let culprits = culprits.into_iter().filter_map(|kind| error.get(kind)).map(|culprit| format!(": {culprit}"));
    Error::usage(
        error.kind().as_str().unwrap_or("the arguments are not valid").to_owned() + &String::from_iter(culprits),
    )
}

/// Prints clap's error or help. An error may quote an argument, so control characters in it are escaped.
fn print_usage_error(error: &clap::Error) {
    let is_printable = |text: &str| printable(text) == text;
    if !error.use_stderr() || std::env::args_os().all(|argument| is_printable(&argument.to_string_lossy())) {
        let _ = error.print();
    } else {
        print_whole(error.to_string().lines().map(|line| printable(line) + "\n").collect());
    }
}

/// Lets the process open as many files as the system allows. A result that is being read keeps its files open.
fn raise_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// Writes a line in one piece, so that a launcher does not mix it with another rank's.
fn print_whole(line: String) {
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// Whether `run/cluster` started this launch. It needs heartbeats and the outcome from rank 0 on standard error,
/// because mpirun may hang, or exit with the wrong status, when a rank is lost.
fn is_supervised() -> bool {
    std::env::var_os("TALLYGRAM_SUPERVISED").is_some()
}

/// The exit status. Rank 0 also reports it to `run/cluster`, with whether another launch could succeed.
fn conclude(failure: Option<ErrorKind>, leads: bool) -> ExitCode {
    let status = match failure {
        None => 0,
        Some(ErrorKind::Usage) => 2,
        Some(_) => 1,
    };
    if leads && is_supervised() {
        let verdict = if failure == Some(ErrorKind::Interrupted) { "retry" } else { "final" };
        print_whole(format!("tallygram-outcome {status} {verdict}\n"));
    }
    ExitCode::from(status)
}
