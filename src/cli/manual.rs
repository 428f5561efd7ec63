//! `tallygram completions` and `tallygram man`, which are generated from the definition of the flags.

use std::io::Write;
use std::path::PathBuf;

use crate::{Error, Result};
use clap::{Arg, Args, Command, ValueHint};
use clap_mangen::roff::{Roff, roman};

/// Print a script that completes tallygram's arguments in a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  tallygram completions bash > ~/.local/share/bash-completion/completions/tallygram
  tallygram completions fish > ~/.config/fish/completions/tallygram.fish
  tallygram completions zsh > ~/.zfunc/_tallygram")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, command: Command) -> Result<()> {
        // Without a hint, a shell offers file names for numbers too.
        let hinted = |flag: Arg| match flag.get_action().takes_values() && flag.get_value_hint() == ValueHint::Unknown {
            true => flag.value_hint(ValueHint::Other),
            false => flag,
        };
        let mut command = command.mut_subcommands(|subcommand| subcommand.mut_args(hinted));
        // clap_complete panics if it cannot write, as on a closed pipe, so it writes to a buffer.
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}

/// Write the man pages into a folder
#[derive(Args)]
#[command(after_help = "\
Example:
  tallygram man ~/.local/share/man/man1 && man tallygram-count")]
pub struct Man {
    /// The folder, which is created if it does not exist
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Man {
    pub fn run(self, command: Command) -> Result<()> {
        let mut command = command.disable_help_subcommand(true);
        command.build();
        let mut commands = command.get_subcommands().chain([&command]);
        let written =
            std::fs::create_dir_all(&self.folder).and_then(|()| commands.try_for_each(|command| self.write(command)));
        written.map_err(|cause| Error::io("write in", &self.folder, &cause))
    }

    /// Writes one page. The examples are added here, because clap_mangen would join their lines into a paragraph.
    fn write(&self, command: &Command) -> std::io::Result<()> {
        let page = clap_mangen::Man::new(command.clone().after_help(None));
        let (mut text, mut examples) = (Vec::new(), Roff::new());
        examples.control("SH", ["EXAMPLES"]).control("nf", []);
        for line in command.get_after_help().map(ToString::to_string).unwrap_or_default().lines().skip(1) {
            examples.text([roman(line.trim_start())]);
        }
        page.render(&mut text)?;
        examples.control("fi", []).to_writer(&mut text)?;
        std::fs::write(self.folder.join(page.get_filename()), text)
    }
}
