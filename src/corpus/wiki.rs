//! WikiExtractor's form, read line by line: `<doc id="…" url="…" title="…">`, text, `</doc>`.

use std::fmt::Write;
use std::ops::Range;

use memchr::memchr_iter;

use super::lines::lines;

/// The line after a document.
pub const CLOSING_LINE: &str = "</doc>";

/// Files that were joined with `cat` have byte order marks in the middle.
pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

const ENTITIES: [(char, &str); 4] = [('&', "&amp;"), ('"', "&quot;"), ('<', "&lt;"), ('>', "&gt;")];

pub fn opens_document(line: &[u8]) -> bool {
    // Files that were joined may have had no line end after their last closing line.
    let line = line.strip_prefix(CLOSING_LINE.as_bytes()).unwrap_or(line);
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).starts_with(b"<doc ")
}

/// Whether a file has text before its first opening line, which then is a document of its own.
pub fn starts_with_text(bytes: &[u8]) -> bool {
    let first_line = lines(bytes).map(|(line, _)| &bytes[line]).find(|line| !line.trim_ascii().is_empty());
    first_line.is_some_and(|line| !opens_document(line))
}

/// The lines of `bytes` that open or close a document, and whether each opens one.
pub fn tag_lines(bytes: &[u8], starts_line: bool) -> impl Iterator<Item = (Range<usize>, bool)> {
    memchr_iter(b'<', bytes).filter_map(move |at| {
        let before = bytes[..at].strip_suffix(BYTE_ORDER_MARK).unwrap_or(&bytes[..at]);
        if !before.last().map_or(starts_line, |byte| matches!(byte, b'\n' | b'\r')) {
            return None;
        }
        let line = &bytes[at..][lines(&bytes[at..]).next()?.0];
        let opens = opens_document(line);
        (opens || line.trim_ascii_end() == CLOSING_LINE.as_bytes()).then_some((before.len()..at + line.len(), opens))
    })
}

/// The `chosen` attribute of an opening line if it has that, or else its title, or else its id.
pub fn name(line: &str, chosen: Option<&str>) -> Option<String> {
    let from = |name: &str| Some(line.split_once(&format!(" {name}=\""))?.1);
    let attribute = |name: &str| Some(from(name)?.split_once('"')?.0);
    // Some versions leave the quotation marks in a title as they are, and it is the last attribute.
    let title = from("title").and_then(|rest| {
        let next_attribute = rest.find("=\"").and_then(|at| rest[..at].rfind("\" "));
        Some(&rest[..next_attribute.or(rest.rfind('"'))?])
    });
    chosen.filter(|&name| name != "title").and_then(attribute).or(title).or_else(|| attribute("id")).map(unescape)
}

fn unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some(at) = text.find('&') {
        plain.push_str(&text[..at]);
        text = &text[at..];
        let entity = text.find(';').map_or("", |end| &text[..=end]);
        let named = ENTITIES.iter().find(|known| known.1 == entity).map(|known| known.0);
        let numbered = || char::from_u32(entity.strip_prefix("&#")?.strip_suffix(';')?.parse().ok()?);
        let (character, size) = named.or_else(numbered).map_or(('&', 1), |character| (character, entity.len()));
        plain.push(character);
        text = &text[size..];
    }
    plain + text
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
