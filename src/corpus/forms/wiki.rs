//! WikiExtractor's form: `<doc id="…" url="…" title="…">`, text, `</doc>`. It is not XML.
//!
//! An opening tag stands at the start of a line, or right after a closing tag. A closing tag stands
//! at the end of a line, or right before an opening tag. Everything else is text.

use std::fmt::Write;
use std::ops::Range;

use memchr::{memchr_iter, memchr3_iter};

use super::references;
use crate::base::Result;
use crate::corpus::chunk::Edges;
use crate::corpus::document::Label;
use crate::corpus::layout::Layouts;
use crate::corpus::lines::{BYTE_ORDER_MARK, count_line_ends, unmarked};
use crate::corpus::parse::Parser;
use crate::text::LineLayout;

/// The line after a document.
pub const CLOSING_LINE: &str = "</doc>";

const ENTITIES: [(char, &str); 4] = [('&', "&amp;"), ('"', "&quot;"), ('<', "&lt;"), ('>', "&gt;")];

/// How many spaces may stand before an opening tag.
const MOST_INDENT: usize = 8;

fn blanks<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> usize {
    bytes.into_iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// Whether `bytes` start with an opening tag.
pub fn opens_document(bytes: &[u8]) -> bool {
    let bytes = unmarked(bytes);
    let tag = &bytes[blanks(bytes.iter().take(MOST_INDENT))..];
    tag.starts_with(b"<doc ") || tag.starts_with(b"<doc>")
}

/// If `bytes[at]` is the `<` of an opening tag, where its document starts: before any indent and
/// byte order mark. `starts_line` says whether a line starts with `bytes`.
pub fn opening_at(bytes: &[u8], at: usize, starts_line: bool) -> Option<usize> {
    if !opens_document(&bytes[at..]) {
        return None;
    }
    let before = &bytes[..at - blanks(bytes[..at].iter().rev().take(MOST_INDENT))];
    let before = before.strip_suffix(BYTE_ORDER_MARK).unwrap_or(before);
    let after_line = before.last().map_or(starts_line, |byte| matches!(byte, b'\n' | b'\r'));
    (after_line || before.ends_with(CLOSING_LINE.as_bytes())).then_some(before.len())
}

/// The length of the opening tag at the start of `bytes`. A title may hold a `>`, so the tag ends
/// at the first `">`, and only without one at the first `>`, or else with its line.
fn opening_size(bytes: &[u8]) -> usize {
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
fn openings(bytes: &[u8], starts_line: bool) -> impl Iterator<Item = usize> {
    memchr_iter(b'<', bytes).filter_map(move |at| opening_at(bytes, at, starts_line))
}

/// The closing tags in `bytes`, which hold no opening tag.
fn closings(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr_iter(b'<', bytes).filter_map(|at| {
        let rest = bytes[at..].strip_prefix(CLOSING_LINE.as_bytes())?;
        let before = bytes[..at].strip_suffix(BYTE_ORDER_MARK).unwrap_or(&bytes[..at]);
        matches!(rest.get(blanks(rest)), None | Some(b'\n' | b'\r')).then_some(before.len()..at + CLOSING_LINE.len())
    })
}

/// How many bytes from the start of a document decide its layout: the sample, and room for the tag.
pub fn window(layouts: &Layouts) -> usize {
    layouts.sample_bytes + layouts.sample_bytes / 8 + 128
}

/// The layout of the document that `bytes` start with. They hold all of it, or at least its [`window`].
pub fn layout(bytes: &[u8], layouts: &Layouts) -> LineLayout {
    if let Some(layout) = layouts.fixed {
        return layout;
    }
    let bytes = &bytes[..bytes.len().min(window(layouts))];
    let bytes = &bytes[..openings(bytes, false).next().unwrap_or(bytes.len())];
    let text = &bytes[if opens_document(bytes) { opening_size(bytes) } else { 0 }..];
    let text = text.strip_prefix(b"\r").unwrap_or(text);
    let text = text.strip_prefix(b"\n").unwrap_or(text);
    layouts.of(&text[..closings(text).next().map_or(text.len(), |tag| tag.start)])
}

/// Hands on the documents of a block. A document is all that stands between one opening tag and
/// the next, less closing tags. Text before a file's first tag is a document too.
pub fn parse(parser: &mut Parser<'_>, mut line: u64, bytes: &[u8], edges: Edges) -> Result<()> {
    let mut starts = openings(bytes, edges.starts_line).peekable();
    let (mut start, mut opens, mut known) = (0, starts.next_if_eq(&0).is_some(), edges.layout);
    for end in starts.chain([bytes.len()]) {
        let document = &bytes[start..end];
        let layout = known.take().unwrap_or_else(|| layout(document, &parser.corpus.layouts));
        if let Some(text) = parser.decode(line, document)? {
            let mut at = 0;
            if opens {
                at = opening_size(text.as_bytes());
                let chosen = parser.corpus.options.id_field.as_deref();
                parser.begin(line, Label::OpeningLine(&text[..at], chosen), layout)?;
            } else if edges.starts_file && !text.trim_ascii().is_empty() {
                parser.begin(line, Label::File, layout)?;
            }
            let body = at;
            for tag in closings(&text.as_bytes()[body..]) {
                parser.text(line, &text, at..body + tag.start, layout, true)?;
                at = body + tag.end;
            }
            parser.text(line, &text, at..text.len(), layout, edges.complete || end < bytes.len())?;
        }
        line += count_line_ends(document);
        (start, opens) = (end, true);
    }
    Ok(())
}

/// The value of an attribute of `tag`, in either kind of quotation marks or in none.
pub fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let value = tag.split_once(&format!(" {name}="))?.1;
    match value.chars().next()? {
        quote @ ('"' | '\'') => Some(value[1..].split_once(quote)?.0),
        _ => value.split([' ', '>']).next(),
    }
}

/// The `chosen` attribute of an opening tag if it has that, or else its title, or else its id.
pub fn name(line: &str, chosen: Option<&str>) -> Option<String> {
    let attribute = |name: &str| attribute(line, name);
    // Some versions leave the quotation marks in a title as they are, and it is the last attribute.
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

/// The line before a document, from which `count` reads the same name again.
pub fn opening_line(name: &str) -> String {
    let mut line = String::from("<doc title=\"");
    for character in name.chars() {
        match ENTITIES.iter().find(|known| known.0 == character) {
            Some((_, entity)) => line.push_str(entity),
            None if character.is_control() => write!(line, "&#{};", u32::from(character)).expect("a string takes all"),
            None => line.push(character),
        }
    }
    line + "\">"
}
