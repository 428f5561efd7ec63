//! What every command-line program on the engine shares: flags, messages, and the exit status.

mod allocator;
mod flags;
mod screen;

pub use allocator::Allocator;
pub use flags::{FolderFlags, MessageFlags, ResourceFlags};
pub use screen::{Screen, counted};

use std::io::Write;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::base::{Error, ErrorKind, Result, Setting, printable};
use crate::engine::{Budget, World};
use crate::transport::{Launch, Rank};

/// A running program's world, which it joins only if it needs one, and its screen.
pub struct Program {
    world: Option<World>,
    screen: Screen,
}

impl Program {
    /// Parses the command line, runs `body`, and prints its error, once for all ranks.
    pub fn main<A: clap::Parser + AsRef<MessageFlags>>(body: impl FnOnce(A, &mut Self) -> Result<()>) -> ExitCode {
        let leads = Launch::detect().is_none_or(|launch| launch.rank == Rank::LEADER);
        allocator::REPORTS_OUTCOME.store(leads && is_supervised(), Relaxed);
        Budget::prepare_allocator();
        raise_file_limit();
        let arguments = match A::try_parse() {
            Ok(arguments) => arguments,
            Err(error) => {
                if leads {
                    print_usage_error(&error);
                }
                // Rank 0 may have taken the arguments, if this host has another version.
                if error.use_stderr()
                    && let Ok(mut world) = World::join()
                {
                    world.give_up(Error::usage(
                        error.to_string().lines().next().unwrap_or("").trim_start_matches("error: "),
                    ));
                }
                return conclude((leads && error.use_stderr()).then_some(ErrorKind::Usage), leads);
            }
        };
        // The world is left only after the error is printed: a launcher kills all ranks when one exits.
        let mut program = Self { world: None, screen: Screen::new(arguments.as_ref()) };
        let outcome = Error::catching(|| body(arguments, &mut program));
        let outcome = outcome.map_err(|error| match &mut program.world {
            Some(world) => world.give_up(error),
            None => error,
        });
        program.screen.clear();
        // Without the size and without MPI, rank 0 may take itself to be alone, and so find nothing wrong.
        let is_cut_off = program.world.is_none() && Launch::detect().is_some_and(|launch| launch.size.is_none());
        let is_ours = |error: &Error| match error.kind() {
            ErrorKind::ClosedPipe => false,
            // What every rank finds wrong, rank 0 says. The others leave the status to it too.
            ErrorKind::Usage | ErrorKind::Data | ErrorKind::Elsewhere => leads || is_cut_off,
            ErrorKind::Host | ErrorKind::Interrupted | ErrorKind::Bug => true,
        };
        let failure = outcome.err().filter(is_ours).inspect(|error| {
            say(format!(
                "error: {}\n",
                printable(&error.describe(|setting, value| as_flag(&A::command(), setting, value)))
            ))
        });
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
                    say("tallygram-alive\n".to_owned());
                    std::thread::sleep(Duration::from_millis(500));
                }
            });
        }
        Ok((world, &self.screen))
    }
}

/// A setting as a flag of this program, if it has that flag.
fn as_flag(command: &clap::Command, setting: Setting, value: Option<&str>) -> Option<String> {
    let long = setting.name().replace('_', "-");
    let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(&long)) else {
        return command.get_subcommands().find_map(|command| as_flag(command, setting, value));
    };
    let name = flag.get_short().map_or(format!("--{long}"), |short| format!("-{short}"));
    Some(value.map_or(name.clone(), |value| format!("{name} {value}")))
}

/// Prints clap's error or help. An error may quote an argument, such as a file name that starts with a dash.
fn print_usage_error(error: &clap::Error) {
    let is_printable = |text: &str| printable(text) == text;
    if !error.use_stderr() || std::env::args_os().all(|argument| is_printable(&argument.to_string_lossy())) {
        let _ = error.print();
    } else {
        say(error.to_string().lines().map(|line| printable(line) + "\n").collect());
    }
}

/// Lets the process open as many files as the system allows. A result that is being read keeps its files open.
fn raise_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// Writes a line in one piece, so that a launcher does not mix it with another rank's.
fn say(line: String) {
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// `run/cluster` asks rank 0 for signs of life and for the outcome, because mpirun may hang when a
/// rank is lost, and its own status cannot be trusted.
fn is_supervised() -> bool {
    std::env::var_os("TALLYGRAM_SUPERVISED").is_some()
}

fn conclude(failure: Option<ErrorKind>, leads: bool) -> ExitCode {
    let status = match failure {
        None => 0,
        Some(ErrorKind::Usage) => 2,
        Some(_) => 1,
    };
    if leads && is_supervised() {
        let verdict = if failure == Some(ErrorKind::Interrupted) { "retry" } else { "final" };
        say(format!("tallygram-outcome {status} {verdict}\n"));
    }
    ExitCode::from(status)
}
