//! One record of JSON, and how JSON is detected.

use std::collections::BTreeSet;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::json_path::{Found, walk};
use crate::base::Result;
use crate::corpus::document::Label;
use crate::corpus::fields::{Column, Holds, Role, child_path};
use crate::corpus::lines::{lines, unmarked};
use crate::corpus::parse::Parser;
use crate::corpus::problem::Problem;
use crate::corpus::{BadInput, InputFormat, ReadOptions};

/// Whether a text starts as JSON records do, and not just with a bracket, as `[Music]` does.
pub fn is_likely(start: &str) -> bool {
    let inside = start.trim_start_matches(|letter: char| letter == '[' || letter.is_whitespace());
    let after_name = inside.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
    let is_object = after_name.is_some_and(|(name, rest)| !name.contains('\n') && rest.trim_start().starts_with(':'));
    let is_valid = || serde_json::from_str::<IgnoredAny>(start).map_or_else(|cause| cause.is_eof(), |_| true);
    is_object || (start.starts_with('[') && inside.starts_with('"') && is_valid())
}

/// Whether JSON that begins with `start` has a record on each line.
pub fn kind(start: &str, is_named_lines: bool) -> InputFormat {
    let mut lines = start.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let (first, second) = (lines.next().unwrap_or(""), lines.next());
    let spans_lines = match first.as_bytes() {
        // Each line may be a list, such as the turns of a conversation.
        [b'[', .., b']'] if second.is_some_and(|line| line.starts_with('[')) => !is_named_lines,
        [b'[', ..] => !is_named_lines || second.is_some() || first.ends_with(']'),
        b"{" => true,
        [.., last] => !is_named_lines && second.is_some() && *last != b'}',
        [] => false,
    };
    if spans_lines { InputFormat::Json } else { InputFormat::Jsonl }
}

/// Hands on the records of a block of JSON Lines. `text` is room for the text of one.
pub fn parse_lines(parser: &mut Parser<'_>, first: u64, bytes: &[u8], text: &mut Vec<u8>) -> Result<()> {
    for ((range, _), line) in lines(bytes).zip(first..) {
        let record = unmarked(&bytes[range]);
        if !record.trim_ascii().is_empty() {
            parse_value(parser, line, None, record, text)?;
        }
    }
    Ok(())
}

/// Hands on one record, which starts on `line`. It has a `number` unless that is its line's.
pub fn parse_value(
    parser: &mut Parser<'_>,
    line: u64,
    number: Option<u64>,
    bytes: &[u8],
    text: &mut Vec<u8>,
) -> Result<()> {
    let Some(record) = parser.decode(line, bytes)? else { return Ok(()) };
    let options = &parser.corpus.options;
    let is_first = parser.origin.start == 0 && number.map_or(line == 0, |number| number == 1);
    match read(&record, options, parser.origin.format, is_first, text) {
        Ok(_) if options.bad_input != BadInput::Replace && simdutf8::basic::from_utf8(text).is_err() => {
            let cause = "the text has an escape such as \\ud83d for half a character, without the other half";
            let problem = Problem::new(cause, "Replace it with --lossy, or skip the record with --skip-bad");
            parser.bad_record(parser.origin.locate(line, problem))
        }
        Ok(id) => parser.record(line, Label::Record(id.as_deref(), number), text),
        Err((lines_down, problem)) => parser.bad_record(parser.origin.locate(line + lines_down, problem)),
    }
}

/// Puts the record's text in `text`, and returns its id if it has one. A problem comes with its
/// line in the record.
fn read(
    record: &str,
    options: &ReadOptions,
    format: InputFormat,
    is_first: bool,
    text: &mut Vec<u8>,
) -> Result<Option<String>, (u64, Problem)> {
    let walked = walk(record, options, text);
    if walked.is_err()
        && let Some(strict) = with_nulls_for_non_numbers(record)
    {
        return read(&strict, options, format, is_first, text);
    }
    let role = match walked {
        Ok(Found { twice: true, .. }) => {
            let cause = format!("the field {:?} is there twice", options.text_field());
            return Err((0, Problem::new(cause, "Correct the record, or skip it with --skip-bad")));
        }
        Ok(Found { text: false, .. }) => Role::Text,
        Ok(Found { id: None, .. }) if options.id_field.is_some() => Role::Id,
        Ok(Found { id, .. }) => return Ok(id.flatten()),
        Err(cause) => match serde_json::from_str::<IgnoredAny>(record) {
            Err(cause) => return Err(malformed(record, format, &cause)),
            Ok(_) if cause.is_syntax() => return Err(malformed(record, format, &cause)),
            Ok(_) => Role::Text,
        },
    };
    let mut columns = BTreeSet::new();
    // What Rust cannot hold as a value, such as half a character, still has its place in the record.
    let value = serde_json::from_str(record).or_else(|_| serde_json::from_str(&record.replace("\\u", "_u")));
    add_columns(&value.unwrap_or_default(), String::new(), &mut columns);
    // If the first record has its text in another field, skipping would probably leave nothing.
    let has_text = columns.iter().any(|column| column.holds == Holds::Text);
    let more_help = if is_first && has_text { "" } else { ". Or skip such records with --skip-bad" };
    Err((0, role.problem(options, &Vec::from_iter(columns), more_help)))
}

fn add_columns(value: &Value, path: String, columns: &mut BTreeSet<Column>) {
    let holds = match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| add_columns(value, child_path(&path, name), columns));
            Holds::Other
        }
        Value::Array(items) => return items.iter().for_each(|item| add_columns(item, format!("{path}[]"), columns)),
        Value::String(_) => Holds::Text,
        Value::Number(_) | Value::Bool(_) => Holds::Value,
        Value::Null => Holds::Other,
    };
    if !path.is_empty() {
        columns.insert(Column { path, holds });
    }
}

/// The record with `null` for each `NaN`, `Infinity` and `-Infinity`, which Python writes although
/// JSON has no such values. `None` if there are none.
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

fn malformed(record: &str, format: InputFormat, cause: &serde_json::Error) -> (u64, Problem) {
    let is_open = cause.is_eof() && record.trim_end().ends_with(['{', '[', ',']);
    let (form, remedy) = match format {
        InputFormat::Jsonl if is_open || record.contains("}{") => {
            ("JSON Lines", "Correct the line or, if the records are not one a line, pass --input-format json")
        }
        InputFormat::Jsonl => ("JSON Lines", "Correct the line, or skip it with --skip-bad"),
        _ => ("JSON", "Correct the record, or skip it with --skip-bad"),
    };
    let message = cause.to_string().replace(&format!(" at line {} column", cause.line()), " at column");
    (cause.line().saturating_sub(1) as u64, Problem::new(format!("this is not a {form} record ({message})"), remedy))
}
