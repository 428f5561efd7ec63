//! One record of JSON Lines.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::ReadOptions;
use super::options::missing_field;
use crate::base::{Error, Result};

/// Puts the record's text in `text`, and returns its id if it has one.
pub fn parse(line: &[u8], options: &ReadOptions, text: &mut Vec<u8>) -> Result<Option<String>> {
    text.clear();
    let mut parser = serde_json::Deserializer::from_slice(line);
    let parsed = parser.deserialize_map(Record { options, text }).and_then(|found| parser.end().map(|()| found));
    let missing = |name: &str, flag: &str, more_help: &str| {
        let record: Map<String, Value> = serde_json::from_str(&String::from_utf8_lossy(line)).unwrap_or_default();
        missing_field(name, flag, &record.into_iter().map(|(name, _)| name).collect::<Vec<_>>(), more_help)
    };
    match parsed.map_err(|cause| malformed(line, &cause))? {
        (false, _) => {
            Err(missing(options.text_field(), "--text-field", ", or count the file as prose with --input-format text"))
        }
        (true, None) if options.id_field.is_some() => Err(missing(options.id_field(), "--id-field", "")),
        (true, id) => Ok(id.flatten()),
    }
}

fn malformed(line: &[u8], cause: &serde_json::Error) -> Error {
    let remedy = match line.trim_ascii() {
        b"{" => "For records that are spread over lines, convert the file with: jq -c .",
        line if memchr::memmem::find(line, b": NaN").is_some() => "JSON has no NaN: write null in its place",
        _ => "Mend the line, or leave it out with --skip-bad",
    };
    let cause = cause.to_string().replace(" at line 1 column", " at column");
    Error::data(format!("this is not a JSON Lines record ({cause}). {remedy}"))
}

struct Record<'a> {
    options: &'a ReadOptions,
    text: &'a mut Vec<u8>,
}

impl<'de> Visitor<'de> for Record<'_> {
    /// Whether the text field was there, and the id field, which may be null.
    type Value = (bool, Option<Option<String>>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let (text_field, id_field) = (self.options.text_field(), self.options.id_field());
        let (mut has_text, mut id) = (false, None);
        while let Some(name) = fields.next_key::<serde_bytes::ByteBuf>()? {
            if **name == *text_field.as_bytes() {
                if std::mem::replace(&mut has_text, true) {
                    return Err(de::Error::custom(format_args!("the field {text_field:?} is there twice")));
                }
                fields.next_value_seed(Text(self.text))?;
                if id_field == text_field {
                    id = Some(Some(String::from_utf8_lossy(self.text).into_owned()));
                }
            } else if **name == *id_field.as_bytes() {
                let raw = fields.next_value::<&RawValue>()?.get();
                id = Some(serde_json::from_str(raw).unwrap_or_else(|_| Some(raw.to_owned())));
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok((has_text, id))
    }
}

/// Takes a string as bytes, so that what does not decode is treated as in every other form.
struct Text<'a>(&'a mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for Text<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Text<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or null as the text")
    }

    fn visit_none<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<(), E> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}
