//! JSON Lines, the parsing of one JSON record, and the detection of JSON.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::json_path::{Found, walk};
use crate::base::{Error, Result, Setting, message};
use crate::corpus::bad_input::skip;
use crate::corpus::chunk::Reader;
use crate::corpus::document::Label;
use crate::corpus::fields::{Column, FieldRole, FieldType, child_path};
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::line_reader::{LargeUnit, LineRules};
use crate::corpus::lines::{lines, without_byte_order_mark};
use crate::corpus::options::{BadInput, InputFormat, ReadOptions};
use crate::corpus::parser::{Lines, Parser};
use crate::corpus::properties::{Fields, Framing, Properties};
use crate::corpus::unit::Unit;
use crate::text::LineLayout;

pub static JSON_LINES: Form = Form {
    properties: properties(InputFormat::Jsonl, &["jsonl", "ndjson", "jl"], Framing::Lines),
    signature: Signature::None,
    open,
};

pub const fn properties(format: InputFormat, extensions: &'static [&'static str], framing: Framing) -> Properties {
    Properties {
        settings: &[Setting::TextField, Setting::IdField],
        framing,
        fields: Fields::InEachRecord,
        keeps_line_ends: false,
        ..Properties::of(format, extensions)
    }
}

fn open(file: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let (layout, parse) = (Some(LineLayout::Lines), Arc::new(parse_lines));
    file.into_line_reader(LineRules { unit: Unit::Line, large: LargeUnit::Hold, layout, parse })
}

/// Whether a text starts like JSON records. Starting with a bracket is not enough, because `[Music]` does too.
pub fn is_likely(start: &str) -> bool {
    let inside = start.trim_start_matches(|letter: char| letter == '[' || letter.is_whitespace());
    let after_name = inside.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
    let is_object = after_name.is_some_and(|(name, rest)| !name.contains('\n') && rest.trim_start().starts_with(':'));
    let is_valid = || serde_json::from_str::<IgnoredAny>(start).map_or_else(|cause| cause.is_eof(), |_| true);
    is_object || (start.starts_with('[') && inside.starts_with('"') && is_valid())
}

/// Decides whether JSON that begins with `start` has one record on each line. `is_named_lines` says that its extension
/// is one of JSON Lines.
pub fn kind(start: &str, is_named_lines: bool) -> InputFormat {
    let mut lines = start.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let (first, second) = (lines.next().unwrap_or(""), lines.next());
    let spans_lines = match first.as_bytes() {
        // Each line may be a list, such as the messages of a conversation.
        [b'[', .., b']'] if second.is_some_and(|line| line.starts_with('[')) => !is_named_lines,
        [b'[', ..] => !is_named_lines || second.is_some() || first.ends_with(']'),
        b"{" => true,
        [.., last] => !is_named_lines && second.is_some() && *last != b'}',
        [] => false,
    };
    if spans_lines { InputFormat::Json } else { InputFormat::Jsonl }
}

fn parse_lines(parser: &mut Parser<'_>, Lines { bytes, first, scratch, .. }: Lines<'_>) -> Result<()> {
    for ((range, _), line) in lines(bytes).zip(first..) {
        let record = without_byte_order_mark(&bytes[range]);
        if !record.trim_ascii().is_empty() {
            parse_value(parser, line, None, record, scratch)?;
        }
    }
    Ok(())
}

/// Passes on the document in the record that starts on `line`. If `number` is `None`, the record is numbered by its
/// line. `text` is a scratch buffer.
pub fn parse_value(
    parser: &mut Parser<'_>,
    line: u64,
    number: Option<u64>,
    bytes: &[u8],
    text: &mut Vec<u8>,
) -> Result<()> {
    let Some(record) = parser.decode(line, bytes)? else { return Ok(()) };
    let options = &parser.config.options;
    let is_first = parser.origin.start == 0 && number.map_or(line == 0, |number| number == 1);
    match read(&record, options, parser.origin.form.format, is_first, text) {
        Ok(_) if options.bad_input != BadInput::Replace && simdutf8::basic::from_utf8(text).is_err() => {
            let error =
                Error::data("the text has an escape such as \\ud83d for half a character, without the other half")
                    .remedy("remove the escape")
                    .remedy(message!["replace it with ", Setting::Lossy])
                    .remedy(skip("the record"));
            parser.bad_record(parser.origin.locate(line, error))
        }
        Ok(id) => parser.record(line, Label::Record(id.as_deref(), number), text),
        Err((lines_down, error)) => parser.bad_record(parser.origin.locate(line + lines_down, error)),
    }
}

/// Puts the record's text in `text`, and returns its id if it has one. An error comes with its line in the record,
/// counted from 0.
fn read(
    record: &str,
    options: &ReadOptions,
    format: InputFormat,
    is_first: bool,
    text: &mut Vec<u8>,
) -> Result<Option<String>, (u64, Error)> {
    let walked = walk(record, options, text);
    if walked.is_err()
        && let Some(strict) = with_nulls_for_non_numbers(record)
    {
        return read(&strict, options, format, is_first, text);
    }
    let role = match walked {
        Ok(Found { twice: true, .. }) => {
            let error = Error::data(format!("the record has the field {:?} twice", options.text_field()));
            return Err((0, error.remedy("correct the record").remedy(skip("it"))));
        }
        Ok(Found { text: false, .. }) => FieldRole::Text,
        Ok(Found { id: None, .. }) if options.id_field.is_some() => FieldRole::Id,
        Ok(Found { id, .. }) => return Ok(id.flatten()),
        Err(cause) => match serde_json::from_str::<IgnoredAny>(record) {
            Err(cause) => return Err(malformed(record, format, &cause)),
            Ok(_) if cause.is_syntax() => return Err(malformed(record, format, &cause)),
            Ok(_) => FieldRole::Text,
        },
    };
    let mut columns = BTreeSet::new();
    // A string with half a character does not parse as a `Value`. Only the field names are needed here, so try again
    // with the escapes disabled.
    let value = serde_json::from_str(record).or_else(|_| serde_json::from_str(&record.replace("\\u", "_u")));
    add_columns(&value.unwrap_or_default(), String::new(), &mut columns);
    // If the very first record has its text in another field, probably all do. Skipping them would leave nothing, so do
    // not suggest it.
    let has_text = columns.iter().any(|column| column.field_type == FieldType::Text);
    let error = role.error(options, &Vec::from_iter(columns));
    Err((0, if is_first && has_text { error } else { error.remedy(skip("such records")) }))
}

fn add_columns(value: &Value, path: String, columns: &mut BTreeSet<Column>) {
    let field_type = match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| add_columns(value, child_path(&path, name), columns));
            FieldType::Other
        }
        Value::Array(items) => return items.iter().for_each(|item| add_columns(item, format!("{path}[]"), columns)),
        Value::String(_) => FieldType::Text,
        Value::Number(_) | Value::Bool(_) => FieldType::Value,
        Value::Null => FieldType::Other,
    };
    if !path.is_empty() {
        columns.insert(Column { path, field_type });
    }
}

/// Replaces each `NaN`, `Infinity` and `-Infinity` outside strings with `null`. Python writes these, although JSON does
/// not allow them. Returns `None` if there are none.
fn with_nulls_for_non_numbers(record: &str) -> Option<String> {
    let (bytes, mut strict, mut copied, mut at) = (record.as_bytes(), String::new(), 0, 0);
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'N', b'I', rest)) {
        at += found;
        if bytes[at] == b'"' {
            at += 1;
            while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
                at += found;
                if bytes[at] == b'"' {
                    break;
                }
                at += 2;
            }
        } else if let Some(word) = ["NaN", "Infinity"].iter().find(|word| record[at..].starts_with(**word)) {
            let before = &record[copied..at];
            strict.extend([before.strip_suffix('-').unwrap_or(before), "null"]);
            copied = at + word.len();
        }
        at += 1;
    }
    (copied > 0).then(|| strict + &record[copied..])
}

fn malformed(record: &str, format: InputFormat, cause: &serde_json::Error) -> (u64, Error) {
    let is_open = cause.is_eof() && record.trim_end().ends_with(['{', '[', ',']);
    let detail = cause.to_string().replace(&format!(" at line {} column", cause.line()), " at column");
    let (form, unit) = if format == InputFormat::Jsonl { ("JSON Lines", "line") } else { ("JSON", "record") };
    let error = Error::data(format!("this is not a {form} record ({detail})")).remedy(format!("correct the {unit}"));
    let error = match format == InputFormat::Jsonl && (is_open || record.contains("}{")) {
        true => error.remedy(message![
            "use ",
            Setting::InputFormat.set_to("json"),
            " if the records are not one on each line"
        ]),
        false => error.remedy(skip("it")),
    };
    (cause.line().saturating_sub(1) as u64, error)
}
