//! The options that say how text is split. A result's manifest keeps them.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Language, WordList};
use crate::base::Setting;

/// What is counted as one token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Tokens {
    /// Words by Unicode's rules, with corrections for URLs, character references and typography
    #[default]
    Words,
    /// Words by Unicode's rules alone
    Unicode,
    /// Words, and also each punctuation mark, symbol and emoji
    Punctuation,
    /// Characters (grapheme clusters), with ▁ for the space between words
    Chars,
}

/// The stretch of text that an n-gram never leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Within {
    /// An n-gram crosses no comma, colon, dash, bracket, quotation mark or sentence end
    Clause,
    /// An n-gram crosses no sentence end
    #[default]
    Sentence,
    /// An n-gram crosses sentences and lines, but never leaves its document
    Document,
}

/// How text is split. The default is English words within sentences, with case kept.
///
/// Results of format version 1 lack some of these fields. The `serde` defaults say how they were counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextOptions {
    /// The text is one sentence a line, and words are what stands between ASCII spaces.
    pub pretokenized: bool,
    /// What a token of running text is.
    #[serde(default = "tokens_of_version_1")]
    pub tokens: Tokens,
    /// What an n-gram never leaves.
    #[serde(default)]
    pub within: Within,
    /// Whose lower case, abbreviations, ordinals, elisions and sentence marks apply.
    #[serde(default)]
    pub language: Language,
    /// Words are put in lower case.
    pub lowercase: bool,
    /// Each sentence stands between `<s>` and `</s>`.
    pub markers: bool,
    /// Whether the text is hard-wrapped, so that only a blank line, and not each line end, ends a
    /// sentence. With `None`, that is detected for each document.
    pub unwrap: Option<bool>,
    /// Abbreviations beyond those of the language, each without its last full stop.
    pub abbreviations: Vec<String>,
    /// Every word that is not in this list becomes `<unk>`.
    #[serde(default)]
    pub vocab: Option<WordList>,
}

fn tokens_of_version_1() -> Tokens {
    Tokens::Unicode
}

impl TextOptions {
    /// Whether n-grams cross sentences, so that each document must reach one thread whole.
    pub fn spans_sentences(&self) -> bool {
        self.within == Within::Document
    }

    /// Whether the tokenizer decodes character references such as `&amp;` in running text.
    pub fn decodes_references(&self) -> bool {
        !self.pretokenized && self.tokens != Tokens::Unicode
    }

    /// The settings that differ from the default, each with its value if that is a word.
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

    /// The flags that give these options. The files of `--abbreviations` and `--vocab` are not named.
    pub fn flags(&self) -> Vec<String> {
        let own = self.effective();
        let flags = [
            (own.pretokenized, "--pretokenized".to_owned()),
            (own.tokens != Tokens::default(), format!("--tokens {}", name(own.tokens))),
            (own.within != Within::default(), format!("--within {}", name(own.within))),
            (own.language != Language::default(), format!("--language {}", own.language)),
            (own.lowercase, "--lowercase".to_owned()),
            (own.markers, "--markers".to_owned()),
            (own.unwrap == Some(true), "--unwrap".to_owned()),
            (own.unwrap == Some(false), "--no-unwrap".to_owned()),
            (!own.abbreviations.is_empty(), "--abbreviations".to_owned()),
            (own.vocab.is_some(), "--vocab".to_owned()),
        ];
        flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect()
    }

    /// A flag in which `other` differs, so that counts made with the two cannot be added.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let Self { pretokenized, tokens, within, language, lowercase, markers, unwrap, abbreviations, vocab } =
            self.effective();
        let other = other.effective();
        let unwrap_flag = if [unwrap, other.unwrap].contains(&Some(true)) { "--unwrap" } else { "--no-unwrap" };
        let flags = [
            (pretokenized != other.pretokenized, "--pretokenized"),
            (tokens != other.tokens, "--tokens"),
            (within != other.within, "--within"),
            (lowercase != other.lowercase, "--lowercase"),
            (language != other.language, "--language"),
            (markers != other.markers, "--markers"),
            (unwrap != other.unwrap, unwrap_flag),
            (abbreviations != other.abbreviations, "--abbreviations"),
            (vocab != other.vocab, "--vocab"),
        ];
        flags.into_iter().find_map(|(differs, flag)| differs.then_some(flag))
    }

    /// These options, with the default for each that has no effect on pre-tokenized text.
    fn effective(&self) -> Self {
        if !self.pretokenized {
            return self.clone();
        }
        let language = if self.lowercase && self.language.has_own_case() { self.language } else { Language::default() };
        Self { tokens: Tokens::default(), language, unwrap: None, abbreviations: Vec::new(), ..self.clone() }
    }

    /// Whether each given word is counted just as it stands, so that nothing need look at it.
    pub(super) fn keeps_given_words(&self) -> bool {
        let keeps_punctuation = self.pretokenized || self.tokens == Tokens::Punctuation;
        keeps_punctuation && !self.lowercase && !self.markers && self.vocab.is_none() && self.within != Within::Clause
    }
}

/// The name of a variant in every interface.
fn name(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
