//! The tags that WikiExtractor puts around a document: `<doc id="…" url="…" title="…">` and `</doc>`.
//!
//! These files are not XML, because the text between the tags is not escaped. So a tag counts only in certain
//! positions. An opening tag must be at the start of a line, or directly after a closing tag. A closing tag must be at
//! the end of a line, or directly before an opening tag. Everything else is text.

use std::fmt::Write;
use std::ops::Range;

use memchr::{memchr_iter, memchr3_iter};

use super::lines::{BYTE_ORDER_MARK, without_byte_order_mark};
use super::references;

/// The line after a document.
pub const CLOSING_LINE: &str = "</doc>";

const ENTITIES: [(char, &str); 4] = [('&', "&amp;"), ('"', "&quot;"), ('<', "&lt;"), ('>', "&gt;")];

/// The most spaces or tabs before an opening tag.
const MAX_INDENT: usize = 8;

fn blanks<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> usize {
    bytes.into_iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// Whether `bytes` start with an opening tag.
pub fn opens_document(bytes: &[u8]) -> bool {
    let bytes = without_byte_order_mark(bytes);
    let tag = &bytes[blanks(bytes.iter().take(MAX_INDENT))..];
    tag.starts_with(b"<doc ") || tag.starts_with(b"<doc>")
}

/// If `bytes[at]` is the `<` of an opening tag, returns where its document starts, which is before any indent and byte
/// order mark. `starts_line` says whether `bytes` begin at the start of a line.
pub fn opening_at(bytes: &[u8], at: usize, starts_line: bool) -> Option<usize> {
    if !opens_document(&bytes[at..]) {
        return None;
    }
    let before = &bytes[..at - blanks(bytes[..at].iter().rev().take(MAX_INDENT))];
    let before = before.strip_suffix(BYTE_ORDER_MARK).unwrap_or(before);
    let after_line = before.last().map_or(starts_line, |byte| matches!(byte, b'\n' | b'\r'));
    (after_line || before.ends_with(CLOSING_LINE.as_bytes())).then_some(before.len())
}

/// The length of the opening tag at the start of `bytes`. A title may contain a `>`, so the tag ends at the first `">`.
/// If the line has none, the tag ends at the first `>`, or else at the end of the line.
pub fn opening_size(bytes: &[u8]) -> usize {
    let mut first = None;
    for at in memchr3_iter(b'>', b'\n', b'\r', bytes) {
        let before = bytes[..at].trim_ascii_end();
        if bytes[at] != b'>' || before.ends_with(b"</doc") {
            return first.unwrap_or(at + usize::from(bytes[at] == b'>'));
        }
        let is_bare = first.is_none() && !before.contains(&b'"');
        if is_bare || (before.ends_with(b"\"") && !before.ends_with(b"=\"")) {
            return at + 1;
        }
        first.get_or_insert(at + 1);
    }
    first.unwrap_or(bytes.len())
}

/// Where documents start in `bytes`.
pub fn openings(bytes: &[u8], starts_line: bool) -> impl Iterator<Item = usize> {
    memchr_iter(b'<', bytes).filter_map(move |at| opening_at(bytes, at, starts_line))
}

/// The closing tags in `bytes`, which must not contain an opening tag other than at their start.
pub fn closings(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr_iter(b'<', bytes).filter_map(|at| {
        let rest = bytes[at..].strip_prefix(CLOSING_LINE.as_bytes())?;
        let before = bytes[..at].strip_suffix(BYTE_ORDER_MARK).unwrap_or(&bytes[..at]);
        matches!(rest.get(blanks(rest)), None | Some(b'\n' | b'\r')).then_some(before.len()..at + CLOSING_LINE.len())
    })
}

/// The text of the document at the start of `bytes`, without its tags.
pub fn first_text(bytes: &[u8]) -> &[u8] {
    let bytes = &bytes[..openings(bytes, false).next().unwrap_or(bytes.len())];
    let text = &bytes[if opens_document(bytes) { opening_size(bytes) } else { 0 }..];
    let text = text.strip_prefix(b"\r").unwrap_or(text);
    let text = text.strip_prefix(b"\n").unwrap_or(text);
    &text[..closings(text).next().map_or(text.len(), |tag| tag.start)]
}

/// The value of an attribute of `tag`. It may be in single quotes, double quotes or none.
pub fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let value = tag.split_once(&format!(" {name}="))?.1;
    match value.chars().next()? {
        quote @ ('"' | '\'') => Some(value[1..].split_once(quote)?.0),
        _ => value.split([' ', '>']).next(),
    }
}

/// The name of a document: the `chosen` attribute of its opening tag, or else its title, or else its id.
pub fn name(line: &str, chosen: Option<&str>) -> Option<String> {
    let attribute = |name: &str| attribute(line, name);
    // Some versions of WikiExtractor do not escape quotation marks in the title, which is the last attribute.
    let title = line.split_once(" title=\"").and_then(|(_, rest)| {
        let next_attribute = rest.find("=\"").and_then(|at| rest[..at].rfind("\" "));
        Some(&rest[..next_attribute.or(rest.rfind('"'))?])
    });
    let chosen = chosen.filter(|&name| name != "title").and_then(attribute);
    chosen
        .or(title)
        .or_else(|| attribute("title"))
        .or_else(|| attribute("id"))
        .map(|name| references::decode(name).into_owned())
}

/// The opening tag for a document with this name. Reading the tag gives the same name again.
pub fn opening_line(name: &str) -> String {
    let mut line = String::from("<doc title=\"");
    for character in name.chars() {
        match ENTITIES.iter().find(|known| known.0 == character) {
            Some((_, entity)) => line.push_str(entity),
            None if character.is_control() => {
                write!(line, "&#{};", u32::from(character)).expect("writing to a string cannot fail")
            }
            None => line.push(character),
        }
    }
    line + "\">"
}
