//! The languages whose rules are built in.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const TAGS: &[&str] = &["en"];

/// A language whose rules are built in. The default is English.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Language(usize);

impl Language {
    /// Whether its lower case differs from Unicode's default.
    pub(super) fn has_own_case(self) -> bool {
        TAGS[self.0] == "tr"
    }
}

impl FromStr for Language {
    type Err = String;

    fn from_str(tag: &str) -> Result<Self, String> {
        TAGS.iter().position(|&known| known == tag).map(Self).ok_or_else(|| format!("unknown language {tag}"))
    }
}

impl Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(TAGS[self.0])
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.to_string()
    }
}

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(tag: String) -> Result<Self, String> {
        tag.parse()
    }
}
