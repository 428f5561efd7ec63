//! A flow as a command-line program.

use std::fmt::Debug;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};

use super::flow::Flow;
use super::outcome::{Outcome, to_error};
use super::results::Stage;
use crate::engine::Resources;
use crate::program::{FolderFlags, MessageFlags, Program};

/// The arguments of a program that takes only its input.
#[derive(Args, Debug)]
#[command(about = None, long_about = None)]
pub struct Files {
    /// Files and folders
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
}

#[derive(Parser)]
#[command(max_term_width = 100)]
struct Arguments<A: Args> {
    #[command(flatten)]
    own: A,
    /// The result folder
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    output: PathBuf,
    #[command(flatten)]
    folder: FolderFlags,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    messages: MessageFlags,
}

impl<A: Args> crate::program::Arguments for Arguments<A> {
    fn messages(&self) -> &MessageFlags {
        &self.messages
    }
}

/// Runs a flow as a program, alone or under `mpirun`. The program takes its own arguments `A`,
/// `-o DIR`, and tallygram's flags for the folder, for resources and for messages.
pub fn main<A: Args + Debug>(body: impl FnOnce(&mut Flow<'_>, A) -> Outcome<Stage>) -> ExitCode {
    Program::main(|arguments: Arguments<A>, program| {
        // A program that was changed and built again must not resume from the results of the old build.
        let build = std::env::current_exe()
            .and_then(std::fs::read)
            .map(|bytes| String::from(crate::store::output::Checksum::of(&bytes)));
        let identity = format!("{:?}, build {}", arguments.own, build.unwrap_or_default());
        let destination = arguments.folder.destination(Some(arguments.output));
        let (world, screen) = program.join()?;
        world.set_durability(arguments.folder.durability());
        let leads = world.is_leader();
        let result = body(&mut Flow::new(world, &identity, destination.clone(), arguments.resources)?, arguments.own)
            .map_err(to_error)?;
        if leads {
            screen.show_notes(&result.manifest().input);
            screen.show_lost_ranks(result.manifest());
            screen.show_result(None, result.manifest(), &destination);
        }
        Ok(())
    })
}
