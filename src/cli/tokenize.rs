//! `tallygram tokenize`

use crate::Result;
use clap::Args;

use super::flags::{InputFlags, TextFlags};
use crate::program::Program;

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
        screen.repairs(&crate::tokenize(world, inputs, &read, &self.text.options()?, self.keep_docs)?);
        Ok(())
    }
}
