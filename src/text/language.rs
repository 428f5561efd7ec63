//! The languages whose rules are built in. Each is a file in `languages/`. The README there describes the format.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, Setting, message};

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/src/text/languages");

/// A language whose rules are built in. It is parsed from a tag such as `de` or `pt-BR`. The default is English.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
pub struct Language {
    tag: &'static str,
    rules: &'static str,
}

impl Language {
    /// All languages, in the order of their tags.
    pub fn all() -> impl Iterator<Item = Self> {
        FILES.files().filter_map(|file| {
            Some(Self { tag: file.path().to_str()?.strip_suffix(".txt")?, rules: file.contents_utf8()? })
        })
    }

    /// The words of one section of the language's file.
    pub(super) fn section(self, name: &str) -> impl Iterator<Item = &'static str> {
        let header = format!("[{name}]");
        let lines = self.rules.lines().skip_while(move |line| *line != header).skip(1);
        let own = lines.take_while(|line| !line.starts_with('['));
        own.filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
    }

    pub(super) fn has_setting(self, name: &str) -> bool {
        self.section("settings").any(|setting| setting == name)
    }

    /// The language as ICU names it.
    pub(super) fn locale(self) -> LanguageIdentifier {
        self.tag.parse().expect("each file is named by a language tag")
    }

    /// Whether its lower case differs from Unicode's default. All such differences concern the letter I.
    pub(super) fn has_own_case(self) -> bool {
        CaseMapper::new().lowercase_to_string("IÌ", &self.locale()) != "iì"
    }

    /// `word` as it is written at the start of a sentence.
    pub(super) fn capitalize(self, word: &str) -> Cow<'_, str> {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        match first {
            "i" => format!("{}{rest}", CaseMapper::new().uppercase_to_string(first, &self.locale())).into(),
            _ if first.starts_with(char::is_uppercase) => word.into(),
            _ => (first.to_uppercase() + rest).into(),
        }
    }
}

impl Default for Language {
    fn default() -> Self {
        "en".parse().expect("English is built in")
    }
}

impl FromStr for Language {
    type Err = Error;

    /// A region, a script or an encoding after the language is ignored: `de-CH`, `de_DE.UTF-8`.
    fn from_str(tag: &str) -> Result<Self> {
        let language = tag.split(['-', '_', '.']).next().unwrap_or(tag);
        Self::all().find(|known| known.tag.eq_ignore_ascii_case(language)).ok_or_else(|| {
            let known = Vec::from_iter(Self::all().map(|known| known.tag)).join(", ");
            let own_list = "keep the default language and list the abbreviations of yours with ";
            Error::usage(format!("there are no rules for the language {tag:?}"))
                .remedy(format!("choose one of {known}"))
                .remedy(message![own_list, Setting::Abbreviations])
        })
    }
}

/// Parses a language on the command line, and lists the known ones for the help and for shell completion.
#[cfg(feature = "cli")]
#[derive(Clone)]
pub(super) struct LanguageParser;

#[cfg(feature = "cli")]
impl clap::builder::TypedValueParser for LanguageParser {
    type Value = Language;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Language, clap::Error> {
        let as_flags = |error: Error| error.describe(|setting, _| Some(format!("--{}", setting.name())));
        (move |tag: &str| tag.parse().map_err(as_flags)).parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = clap::builder::PossibleValue> + '_>> {
        Some(Box::new(Language::all().map(|language| language.tag.into())))
    }
}

impl Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tag)
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tag)
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.to_string()
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
