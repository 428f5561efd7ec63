//! `tallygram tokenize`

use crate::Result;
use clap::Args;

use super::flags::{InputFlags, TextFlags};
use super::summary::report_repairs;
use crate::program::Program;

/// Print the sentences and words that count would find, one sentence on each line
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Tokenize {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    text: TextFlags,
    /// Put a line with the document's name before each document, and a closing line after it
    #[arg(long, help_heading = "Output")]
    keep_docs: bool,
}

const EXAMPLES: &str = "\
Examples:
  echo 'Mr. Fox ran. He hid.' | tallygram tokenize
  tallygram tokenize articles/ --keep-docs > corpus.txt    input for count --pretokenized";

impl Tokenize {
    pub fn run(self, program: &mut Program) -> Result<()> {
        let (world, screen) = program.join()?;
        let (inputs, read) = self.input.split(1)?;
        report_repairs(screen, &crate::tokenize(world, inputs, &read, &self.text.options()?, self.keep_docs)?);
        Ok(())
    }
}
