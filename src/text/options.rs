//! The options that say how text is split. A result's manifest stores them.
//!
//! With the feature `cli` these are also the flags of the command line, and the doc comments are their help texts.

use serde::{Deserialize, Serialize};

use super::kinds::{Coverage, Tokens};
use super::language::Language;
use super::word_list::WordList;
use crate::base::{Error, ErrorKind, Result, Setting, message};

/// The unit of text that an n-gram must stay within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Within {
    /// An n-gram does not cross a comma, colon, dash, bracket, quotation mark or sentence end
    Clause,
    /// An n-gram does not cross a sentence end
    #[default]
    Sentence,
    /// An n-gram may cross sentences and lines, but stays in one document
    Document,
}

/// How text is split. The default is English words within sentences, with their case unchanged.
// Results of format version 1 lack some of these fields. The `serde` defaults say how those were counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Words and sentences", about = None, long_about = None))]
pub struct TextOptions {
    /// The text is already tokenized: one sentence on each line, with spaces between the words
    #[cfg_attr(feature = "cli", arg(long))]
    pub pretokenized: bool,
    /// What is counted as one token
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND", value_enum, default_value_t))]
    #[serde(default = "tokens_of_version_1")]
    pub tokens: Tokens,
    /// The unit of text that an n-gram must stay within
    #[cfg_attr(feature = "cli", arg(long, value_name = "SPAN", value_enum, default_value_t))]
    #[serde(default)]
    pub within: Within,
    /// The language whose rules apply for lower case, abbreviations, ordinals, elisions and sentence marks
    #[cfg_attr(feature = "cli", arg(long, value_name = "TAG", default_value_t))]
    #[cfg_attr(feature = "cli", arg(value_parser = super::language::LanguageParser))]
    #[serde(default)]
    pub language: Language,
    /// Convert words to lower case
    #[cfg_attr(feature = "cli", arg(long))]
    pub lowercase: bool,
    /// Put `<s>` and `</s>` around each sentence, as SRILM does
    #[cfg_attr(feature = "cli", arg(long))]
    pub markers: bool,
    /// Whether the text is hard-wrapped. If so, a line end does not end a sentence, but a blank line does. With
    /// `None`, this is detected for each document.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub unwrap: Option<bool>,
    /// Abbreviations in addition to those of the language, each without its last full stop.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub abbreviations: Vec<String>,
    /// Every word that is not in this list is counted as `<unk>`.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(default)]
    pub vocab: Option<WordList>,
}

fn tokens_of_version_1() -> Tokens {
    Tokens::Unicode
}

impl TextOptions {
    /// Fails if two options contradict each other. Only new jobs are checked, and not stored results.
    pub(crate) fn validate(&self) -> Result<()> {
        let (other, reason) = match self {
            Self { pretokenized: false, .. } => return Ok(()),
            Self { tokens, .. } if tokens.kind().coverage != Coverage::Words => {
                (Setting::Tokens.set_to(name(tokens)), "the given words are not split again")
            }
            Self { unwrap: Some(true), .. } => (Setting::Unwrap.into(), "each line is one sentence"),
            Self { abbreviations, .. } if !abbreviations.is_empty() => {
                (Setting::Abbreviations.into(), "full stops do not end sentences")
            }
            _ => return Ok(()),
        };
        let problem = message![other, " cannot be used with ", Setting::Pretokenized, ", where ", reason];
        Err(Error::of(ErrorKind::Usage, problem).remedy("remove one of the two"))
    }

    /// Whether n-grams cross sentences, so that each document must reach one thread whole.
    pub fn spans_sentences(&self) -> bool {
        self.within == Within::Document
    }

    /// Whether the tokenizer decodes character references such as `&amp;` in running text.
    pub fn decodes_references(&self) -> bool {
        !self.pretokenized && self.tokens.kind().corrects
    }

    /// The settings that differ from the default, each with its value if it takes a name.
    pub fn settings(&self) -> Vec<(Setting, Option<String>)> {
        let own = self.effective();
        let settings = [
            (own.pretokenized, Setting::Pretokenized, None),
            (own.tokens != Tokens::default(), Setting::Tokens, Some(name(own.tokens))),
            (own.within != Within::default(), Setting::Within, Some(name(own.within))),
            (own.language != Language::default(), Setting::Language, Some(own.language.to_string())),
            (own.lowercase, Setting::Lowercase, None),
            (own.markers, Setting::Markers, None),
            (own.unwrap == Some(true), Setting::Unwrap, None),
            (own.unwrap == Some(false), Setting::NoUnwrap, None),
            (!own.abbreviations.is_empty(), Setting::Abbreviations, None),
            (own.vocab.is_some(), Setting::Vocab, None),
        ];
        settings.into_iter().filter_map(|(is_set, setting, value)| is_set.then_some((setting, value))).collect()
    }

    /// A setting in which `other` differs, so that counts made with the two cannot be added.
    pub fn differing_setting(&self, other: &Self) -> Option<Setting> {
        let Self { pretokenized, tokens, within, language, lowercase, markers, unwrap, abbreviations, vocab } =
            self.effective();
        let other = other.effective();
        let either_unwraps = [unwrap, other.unwrap].contains(&Some(true));
        let settings = [
            (pretokenized != other.pretokenized, Setting::Pretokenized),
            (tokens != other.tokens, Setting::Tokens),
            (within != other.within, Setting::Within),
            (lowercase != other.lowercase, Setting::Lowercase),
            (language != other.language, Setting::Language),
            (markers != other.markers, Setting::Markers),
            (unwrap != other.unwrap, if either_unwraps { Setting::Unwrap } else { Setting::NoUnwrap }),
            (abbreviations != other.abbreviations, Setting::Abbreviations),
            (vocab != other.vocab, Setting::Vocab),
        ];
        settings.into_iter().find_map(|(differs, setting)| differs.then_some(setting))
    }

    /// These options, with those that have no effect on pre-tokenized text reset to their defaults.
    fn effective(&self) -> Self {
        if !self.pretokenized {
            return self.clone();
        }
        let language = if self.lowercase && self.language.has_own_case() { self.language } else { Language::default() };
        Self { tokens: Tokens::default(), language, unwrap: None, abbreviations: Vec::new(), ..self.clone() }
    }

    /// Whether the spaces between words are tokens.
    pub(super) fn counts_spaces(&self) -> bool {
        !self.pretokenized && self.tokens.kind().coverage == Coverage::PartsOfWords
    }

    /// Whether every word of pre-tokenized text is counted unchanged, so that the tokenizer need not examine it.
    pub(super) fn keeps_given_words(&self) -> bool {
        let keeps_punctuation = self.pretokenized || self.tokens.kind().coverage == Coverage::WordsAndPunctuation;
        keeps_punctuation && !self.lowercase && !self.markers && self.vocab.is_none() && self.within != Within::Clause
    }
}

/// The name of a variant in every interface.
fn name(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
