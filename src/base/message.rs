//! Text for an error that names settings, which each interface spells in its own way.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Setting;

/// Builds a [`Message`] from texts, [`Setting`]s, and settings with values:
/// `message!["name the field with ", Setting::TextField.set_to("body")]`.
macro_rules! message {
    ($($piece:expr),+ $(,)?) => {
        $crate::base::Message::default()$(.then($piece))+
    };
}
pub(crate) use message;

/// A text in which settings are kept apart from the words around them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message(Vec<TextOrSetting>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum TextOrSetting {
    Text(String),
    Setting(Setting, Option<String>),
}

impl Message {
    /// This message, followed by `more`.
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// The text, unless `spell` does not know one of its settings.
    pub(super) fn spelled(&self, spell: impl Fn(Setting, Option<&str>) -> Option<String>) -> Option<String> {
        let spell_piece = |piece: &TextOrSetting| match piece {
            TextOrSetting::Text(text) => Some(text.clone()),
            TextOrSetting::Setting(setting, value) => spell(*setting, value.as_deref()),
        };
        self.0.iter().map(spell_piece).collect()
    }
}

/// Settings are given by their plain names, such as `text_field`.
impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            TextOrSetting::Text(text) => f.write_str(text),
            TextOrSetting::Setting(setting, None) => f.write_str(setting.name()),
            TextOrSetting::Setting(setting, Some(value)) => write!(f, "{} = {value}", setting.name()),
        })
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![TextOrSetting::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![TextOrSetting::Setting(setting, None)])
    }
}

impl Setting {
    /// The setting with a value, as a piece of a message.
    pub(crate) fn set_to(self, value: impl Display) -> Message {
        Message(vec![TextOrSetting::Setting(self, Some(value.to_string()))])
    }
}
