//! The flags that say how text is split.

use std::path::PathBuf;

use clap::Args;
use tallygram::text::read_abbreviations;
use tallygram::{Result, TextOptions};

#[derive(Args)]
#[command(next_help_heading = "Words and sentences")]
pub struct TextFlags {
    /// The text is one sentence a line, and words are what stands between spaces
    #[arg(long)]
    pretokenized: bool,
    /// Put words in lower case
    #[arg(long)]
    lowercase: bool,
    #[arg(long, help = "Put <s> and </s> around each sentence, as SRILM does")]
    markers: bool,
    /// End sentences at blank lines and not at each line end, for hard-wrapped prose
    #[arg(long, conflicts_with_all = ["doc_per_line", "pretokenized"])]
    unwrap: bool,
    /// End a sentence at each line end. Without either flag, wrapping is detected for each document
    #[arg(long, conflicts_with = "unwrap")]
    no_unwrap: bool,
    /// More abbreviations, after which a full stop ends no sentence
    #[arg(long, value_name = "FILE", conflicts_with = "pretokenized")]
    abbreviations: Option<PathBuf>,
}

impl TextFlags {
    pub fn options(&self) -> Result<TextOptions> {
        Ok(TextOptions {
            pretokenized: self.pretokenized,
            lowercase: self.lowercase,
            markers: self.markers,
            unwrap: (self.unwrap || self.no_unwrap).then_some(self.unwrap),
            abbreviations: self.abbreviations.as_deref().map(read_abbreviations).transpose()?.unwrap_or_default(),
            ..TextOptions::default()
        })
    }
}
