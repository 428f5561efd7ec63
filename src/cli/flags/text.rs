//! The flags that say how text is split. Most of them are defined on [`TextOptions`].

use std::path::PathBuf;

use crate::text::{WordList, read_abbreviations};
use crate::{Result, TextOptions};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Words and sentences")]
pub struct TextFlags {
    #[command(flatten)]
    options: TextOptions,
    /// The text is hard-wrapped: end sentences at blank lines, and not at each line end
    #[arg(long)]
    unwrap: bool,
    /// End a sentence at each line end. With neither flag, wrapping is detected for each document
    #[arg(long, conflicts_with = "unwrap")]
    no_unwrap: bool,
    /// A list of more abbreviations, whose full stop does not end a sentence
    #[arg(long, value_name = "FILE")]
    abbreviations: Option<PathBuf>,
    #[arg(long, value_name = "FILE", help = "Count each word that is not listed in this file as <unk>")]
    vocab: Option<PathBuf>,
}

impl TextFlags {
    /// The options, with the contents of the files that the flags name.
    pub fn options(self) -> Result<TextOptions> {
        let options = TextOptions {
            unwrap: (self.unwrap || self.no_unwrap).then_some(self.unwrap),
            abbreviations: self.abbreviations.as_deref().map(read_abbreviations).transpose()?.unwrap_or_default(),
            ..self.options
        };
        let vocab = self.vocab.as_deref().map(|path| WordList::read(path, &options)).transpose()?;
        Ok(TextOptions { vocab, ..options })
    }
}
