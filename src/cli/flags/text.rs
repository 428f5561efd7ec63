//! The flags that say how text is split.

use std::path::PathBuf;

use crate::text::{Language, Tokens, Within, WordList, read_abbreviations};
use crate::{Error, Result, TextOptions};
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Words and sentences")]
pub struct TextFlags {
    /// The text is one sentence a line, and words are what stands between spaces
    #[arg(long)]
    pretokenized: bool,
    /// What is counted as one token
    #[arg(long, value_name = "KIND", value_enum, default_value_t)]
    tokens: Tokens,
    /// What an n-gram never leaves
    #[arg(long, value_name = "SPAN", value_enum, default_value_t)]
    within: Within,
    #[arg(long, value_name = "TAG", default_value_t, help = language_help())]
    language: Language,
    /// Put words in lower case
    #[arg(long)]
    lowercase: bool,
    #[arg(long, help = "Put <s> and </s> around each sentence, as SRILM does")]
    markers: bool,
    /// The text is hard-wrapped: end sentences at blank lines, and not at each line end
    #[arg(long, conflicts_with_all = ["doc_per_line", "pretokenized"])]
    unwrap: bool,
    /// End a sentence at each line end. With neither flag, wrapping is detected for each document
    #[arg(long, conflicts_with = "unwrap")]
    no_unwrap: bool,
    /// More abbreviations, after which a full stop ends no sentence
    #[arg(long, value_name = "FILE", conflicts_with = "pretokenized")]
    abbreviations: Option<PathBuf>,
    #[arg(long, value_name = "FILE", help = "Count each word that is not listed in this file as <unk>")]
    vocab: Option<PathBuf>,
}

fn language_help() -> String {
    let tags = Vec::from_iter(Language::all().map(String::from)).join(", ");
    format!("Use this language's lower case, abbreviations, ordinals, elisions and sentence marks: {tags}")
}

impl TextFlags {
    pub fn options(&self) -> Result<TextOptions> {
        if self.pretokenized && matches!(self.tokens, Tokens::Punctuation | Tokens::Chars) {
            return Err(Error::usage(
                "--pretokenized keeps the given words, so --tokens cannot split them. Drop one of the two flags",
            ));
        }
        let options = TextOptions {
            pretokenized: self.pretokenized,
            tokens: self.tokens,
            within: self.within,
            language: self.language,
            lowercase: self.lowercase,
            markers: self.markers,
            unwrap: (self.unwrap || self.no_unwrap).then_some(self.unwrap),
            abbreviations: self.abbreviations.as_deref().map(read_abbreviations).transpose()?.unwrap_or_default(),
            vocab: None,
        };
        let vocab = self.vocab.as_deref().map(|path| WordList::read(path, &options)).transpose()?;
        Ok(TextOptions { vocab, ..options })
    }
}
