//! Extracts the text and the id from one JSON value while it is parsed, without building the value in memory.
//!
//! A path is not split at its dots first. Instead each key is matched against the start of the path, and the rest of
//! the path is followed inside the key's value. So `a.b` finds both `{"a": {"b": …}}` and `{"a.b": …}`.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::corpus::fields::BETWEEN_ITEMS;
use crate::corpus::options::ReadOptions;

/// What was found in a value.
#[derive(Default)]
pub struct Found {
    /// The text field exists, or the path to it ends early at a null or an empty list.
    pub text: bool,
    /// The id field, which may be null.
    pub id: Option<Option<String>>,
    /// An object has the text field twice, so it is not clear which one to count.
    pub twice: bool,
}

/// Puts the text of `record` in `text`. It is an error if the text field holds no text.
pub fn walk(record: &str, options: &ReadOptions, text: &mut Vec<u8>) -> serde_json::Result<Found> {
    text.clear();
    let is_bare_text = options.text_field.is_none() && record.trim_start().starts_with('"');
    let paths = match is_bare_text {
        true => Paths { text: Some(""), id: None },
        false => Paths { text: Some(options.text_field()), id: Some(options.id_field()) },
    };
    let mut parser = serde_json::Deserializer::from_str(record);
    let found = PathVisitor { paths, text, is_root: true }.deserialize(&mut parser)?;
    parser.end().map(|()| found)
}

/// The rest of each path, or `None` if the path does not lead through the current value. An empty path means that the
/// current value is the field.
#[derive(Clone, Copy)]
struct Paths<'a> {
    text: Option<&'a str>,
    id: Option<&'a str>,
}

impl<'a> Paths<'a> {
    /// The rest of the paths after `step`, which is a key or `[]`.
    fn after(self, step: &[u8]) -> Self {
        let after = |path: &'a str| {
            let rest = path.as_bytes().starts_with(step).then(|| path.get(step.len()..))??;
            if rest.is_empty() || rest.starts_with("[]") { Some(rest) } else { rest.strip_prefix('.') }
        };
        Self { text: self.text.and_then(after), id: self.id.and_then(after) }
    }
}

/// Reads a key, and returns the rest of the paths after it.
impl<'de, 'a> DeserializeSeed<'de> for Paths<'a> {
    type Value = Self;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<Self, D::Error> {
        key.deserialize_bytes(self)
    }
}

impl Visitor<'_> for Paths<'_> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<Self, E> {
        Ok(self.after(key))
    }
}

struct PathVisitor<'a> {
    paths: Paths<'a>,
    text: &'a mut Vec<u8>,
    is_root: bool,
}

impl PathVisitor<'_> {
    fn inner<'b>(&'b mut self, paths: Paths<'b>) -> PathVisitor<'b> {
        PathVisitor { paths, text: self.text, is_root: false }
    }
}

impl<'de> DeserializeSeed<'de> for PathVisitor<'_> {
    type Value = Found;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Found, D::Error> {
        match (self.paths.text, self.paths.id) {
            (None, None) => value.deserialize_ignored_any(IgnoredAny).map(|_| Found::default()),
            (None, Some("")) => {
                // A number is kept as it is written, because it may be too long for any integer type.
                let raw = <&RawValue as serde::Deserialize>::deserialize(value)?.get();
                let id = serde_json::from_str(raw).unwrap_or_else(|_| Some(raw.to_owned()));
                Ok(Found { id: Some(id), ..Found::default() })
            }
            (Some(""), _) => value.deserialize_option(self),
            _ => value.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for PathVisitor<'_> {
    type Value = Found;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Found, A::Error> {
        let mut all = Found::default();
        while let Some(paths) = fields.next_key_seed(self.paths)? {
            let found = fields.next_value_seed(self.inner(paths))?;
            all.twice |= found.twice || (all.text && found.text);
            (all.text, all.id) = (all.text || found.text, found.id.or(all.id));
        }
        Ok(all)
    }

    /// Some items may lack the field: in chat data, a tool call has no `content`. The first id names the document.
    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Found, A::Error> {
        let mut paths = self.paths.after(b"[]");
        // A list of strings can be named without its brackets.
        paths.text = paths.text.or(self.paths.text.filter(|path| path.is_empty()));
        let (mut all, mut is_empty) = (Found::default(), true);
        while let Some(found) = items.next_element_seed(self.inner(paths))? {
            let id = if matches!(all.id, Some(Some(_))) { all.id } else { found.id.or(all.id) };
            all = Found { text: all.text || found.text, id, twice: all.twice || found.twice };
            is_empty = false;
        }
        if is_empty { self.inner(paths).visit_unit() } else { Ok(all) }
    }

    /// The text is read as bytes, so that invalid UTF-8 is handled later, in the same way as in every other form.
    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<Found, D::Error> {
        value.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Found, E> {
        if !self.text.is_empty() {
            self.text.extend_from_slice(BETWEEN_ITEMS);
        }
        self.text.extend_from_slice(bytes);
        let id = (self.paths.id == Some("")).then(|| Some(String::from_utf8_lossy(bytes).into_owned()));
        Ok(Found { text: true, id, twice: false })
    }

    /// In chat data, `content` is a string in some messages and a list of parts in others. So where the path expects a
    /// list, a string is accepted as the text.
    fn visit_str<E: Error>(self, string: &str) -> Result<Found, E> {
        match self.paths.text.is_some_and(|path| path.starts_with("[]")) {
            true => self.visit_bytes(string.as_bytes()),
            false => Ok(Found::default()),
        }
    }

    fn visit_none<E: Error>(self) -> Result<Found, E> {
        self.visit_unit()
    }

    fn visit_unit<E>(self) -> Result<Found, E> {
        Ok(Found { text: self.paths.text.is_some() && !self.is_root, id: self.paths.id.map(|_| None), twice: false })
    }

    fn visit_bool<E>(self, _: bool) -> Result<Found, E> {
        Ok(Found::default())
    }

    fn visit_i64<E>(self, _: i64) -> Result<Found, E> {
        Ok(Found::default())
    }

    fn visit_u64<E>(self, _: u64) -> Result<Found, E> {
        Ok(Found::default())
    }

    fn visit_f64<E>(self, _: f64) -> Result<Found, E> {
        Ok(Found::default())
    }
}
