//! `tallygram tokenize`

use clap::Args;
use tallygram::Result;

use super::flags::{InputFlags, TextFlags};
use tallygram::program::Program;

/// Print the sentences as count sees them, one a line
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Tokenize {
    /// Put a line with the document's name before each document, and a closing line after it
    #[arg(long)]
    keep_docs: bool,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    input: InputFlags,
}

const EXAMPLES: &str = "\
Examples:
  echo 'Mr. Fox ran. He hid.' | tallygram tokenize
  tallygram tokenize articles/ --keep-docs > corpus.txt    input for count --pretokenized";

impl Tokenize {
    pub fn run(self, program: &mut Program) -> Result<()> {
        let (world, screen) = program.join()?;
        let (inputs, read) = self.input.split(1)?;
        screen.repairs(&tallygram::tokenize(world, inputs, &read, &self.text.options()?, self.keep_docs)?);
        Ok(())
    }
}
