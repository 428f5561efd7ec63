//! Converts words to lower case.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;

use super::normalize::NFC;
use super::options::TextOptions;

/// Gives each word the case in which it is counted.
pub struct Case {
    lowercase: bool,
    /// The language, if its lower case is not Unicode's default.
    tailoring: Option<LanguageIdentifier>,
    /// Whether `İ` becomes `i`. Unicode's default is `i` with a second, combining dot.
    plain_i: bool,
}

impl Case {
    pub fn new(options: &TextOptions) -> Self {
        Self {
            lowercase: options.lowercase,
            tailoring: options.language.has_own_case().then(|| options.language.locale()),
            plain_i: options.tokens.kind().corrects,
        }
    }

    /// Converts a word of pre-tokenized text. Nothing but its case changes.
    pub fn of_given_word<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if !self.lowercase || word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            return word.into();
        }
        match &self.tailoring {
            Some(locale) => CaseMapper::new().lowercase_to_string(word, locale),
            None => word.to_lowercase().into(),
        }
    }

    /// Converts a word of normalized text. The result is still in NFC.
    pub fn of_word<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let mut lower = match self.of_given_word(word) {
            Cow::Owned(lower) if !word.is_ascii() => lower,
            simple => return simple,
        };
        if self.plain_i && word.contains('İ') {
            lower = lower.replace("i\u{307}", "i");
        }
        if NFC.is_normalized(&lower) { lower.into() } else { NFC.normalize(&lower).into_owned().into() }
    }
}
