//! Text options as the command line spells them, for callers of the library that show or run commands.

use super::options::TextOptions;
use crate::base::Setting;

impl TextOptions {
    /// [`Self::settings`] as flags of the command line. The files of abbreviations and words are not named.
    pub fn flags(&self) -> Vec<String> {
        let spell = |(setting, value): (Setting, Option<String>)| match value {
            Some(value) => format!("{} {value}", flag(setting)),
            None => flag(setting).to_owned(),
        };
        self.settings().into_iter().map(spell).collect()
    }

    /// [`Self::differing_setting`] as a flag of the command line.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        self.differing_setting(other).map(flag)
    }
}

fn flag(setting: Setting) -> &'static str {
    match setting {
        Setting::Pretokenized => "--pretokenized",
        Setting::Tokens => "--tokens",
        Setting::Within => "--within",
        Setting::Language => "--language",
        Setting::Lowercase => "--lowercase",
        Setting::Markers => "--markers",
        Setting::Unwrap => "--unwrap",
        Setting::NoUnwrap => "--no-unwrap",
        Setting::Abbreviations => "--abbreviations",
        Setting::Vocab => "--vocab",
        _ => unreachable!("{setting:?} is not a text option"),
    }
}
