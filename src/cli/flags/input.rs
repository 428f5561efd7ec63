//! The flags that say what is read. Most of them are defined on the library's own types.

use std::io::IsTerminal;

use crate::{BadInput, Error, Inputs, ReadOptions, Result};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    options: ReadOptions,
    /// Replace bytes that cannot be decoded with U+FFFD, and print a warning
    #[arg(long, conflicts_with = "skip_bad")]
    lossy: bool,
    /// Skip each bad file or record completely, and print a warning
    #[arg(long)]
    skip_bad: bool,
}

impl InputFlags {
    /// The files to read, which are standard input if none were named, and how to read them.
    pub fn split(self, ranks: usize) -> Result<(Inputs, ReadOptions)> {
        let Self { mut inputs, options, lossy, skip_bad } = self;
        if inputs.paths.is_empty() && inputs.files_from.is_none() {
            // Under a launcher, standard input is a pipe even if the user is at a terminal.
            if ranks > 1 || std::io::stdin().is_terminal() {
                return Err(Error::usage("there is no input")
                    .remedy("name files or folders")
                    .remedy("give - to read standard input"));
            }
            inputs.paths.push("-".into());
        }
        let bad_input = match (lossy, skip_bad) {
            (true, _) => BadInput::Replace,
            (_, true) => BadInput::Skip,
            _ => BadInput::Stop,
        };
        Ok((inputs, ReadOptions { bad_input, ..options }))
    }
}
