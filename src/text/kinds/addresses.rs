//! Finds URLs and e-mail addresses in a piece.

use std::ops::Range;

use crate::text::marks::{is_combining, is_pictograph, is_spaced_letter};
use crate::text::segmenter::is_letter_or_digit;

/// With no scheme and no `www.`, a host name starts a URL only if it ends in one of these. So
/// `example.org/a` is a URL, and `Node.js/React` is not.
const COMMON_DOMAINS: [&str; 24] = [
    "com", "org", "net", "edu", "gov", "int", "info", "io", "co", "ly", "be", "me", "gl", "tv", "eu", "uk", "de", "fr",
    "nl", "ru", "kz", "br", "jp", "cn",
];

/// The first address that starts at or after `from`.
pub fn find_address(piece: &str, from: usize) -> Option<Range<usize>> {
    let text = &piece[from..];
    // Each address holds one of these bytes, and most pieces have them only at their end.
    let signs =
        text.bytes().enumerate().filter(|&(at, byte)| matches!(byte, b':' | b'@' | b'.') && at + 1 < text.len());
    let mut found = signs.filter_map(|(at, byte)| match byte {
        b':' => url_with_scheme(text, at),
        b'@' => email_address(text, at),
        _ => url_with_host(text, at),
    });
    found.next().map(|address| from + address.start..from + address.end)
}

/// `https://example.org/a?b=c`, where `colon` ends the scheme.
fn url_with_scheme(text: &str, colon: usize) -> Option<Range<usize>> {
    let rest = text[colon..].strip_prefix("://")?;
    let before = text[..colon].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+');
    let scheme = text[before.len()..colon].trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    // People often leave out the space before a link.
    let scheme =
        ["https", "http"].into_iter().find(|known| scheme.ends_with(known) && !scheme.contains('+')).unwrap_or(scheme);
    let length = url_length(rest);
    (!scheme.is_empty() && length > 0).then_some(colon - scheme.len()..colon + "://".len() + length)
}

/// `www.example.org` or `example.org/a`, where `dot` is the first full stop of the host name.
fn url_with_host(text: &str, dot: usize) -> Option<Range<usize>> {
    let in_label = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let label = text[text[..dot].trim_end_matches(in_label).len()..dot].trim_start_matches('-');
    let start = dot - label.len();
    let is_first =
        !text[..start].strip_suffix('.').unwrap_or(&text[..start]).ends_with(|c| c == '-' || is_spaced_letter(c));
    if label.is_empty() || !is_first || !text[dot + 1..].starts_with(is_letter_or_digit) {
        return None;
    }
    let rest = text[dot..].trim_start_matches(|c| in_label(c) || c == '.');
    let domain = text[..text.len() - rest.len()].rsplit('.').next()?;
    let is_url = label.eq_ignore_ascii_case("www") || (rest.starts_with('/') && COMMON_DOMAINS.contains(&domain));
    is_url.then(|| start..start + url_length(&text[start..]))
}

/// How many bytes of `text` belong to a URL. Punctuation at its end does not, and neither does a closing bracket that
/// it did not open.
fn url_length(text: &str) -> usize {
    let (mut open_brackets, mut previous) = (0_usize, '/');
    let is_outside = |c: char| {
        let follows_ascii = std::mem::replace(&mut previous, c).is_ascii_alphanumeric();
        match c {
            '(' | '[' => open_brackets += 1,
            ')' | ']' if open_brackets > 0 => open_brackets -= 1,
            ')' | ']' | '"' | '<' | '>' | '`' | '{' | '}' | '|' | '\\' => return true,
            '\0'..='\x7F' => {}
            // Chinese and Japanese put no space after a link.
            '\u{2E80}'..='\u{9FFF}' if follows_ascii => return true,
            _ => return !(is_letter_or_digit(c) || is_combining(c)) || is_pictograph(c),
        }
        false
    };
    let url = &text[..text.find(is_outside).unwrap_or(text.len())];
    url.trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*', '_', '(', '[']).len()
}

/// `first.last+tag@mail.example.org`, where `at` is the offset of the `@`.
fn email_address(text: &str, at: usize) -> Option<Range<usize>> {
    let before = text[..at].trim_end_matches(|c| is_spaced_letter(c) || "._%+-'".contains(c));
    let name = text[before.len()..at].rsplit("..").next()?.trim_start_matches(|c| !is_spaced_letter(c));
    let rest = &text[at + 1..];
    let host = &rest[..rest.find(|c| !is_spaced_letter(c) && c != '.' && c != '-').unwrap_or(rest.len())];
    let host = host.split("..").next()?.trim_end_matches(['.', '-']);
    let (first, domain) = host.rsplit_once('.')?;
    let is_address = !name.is_empty() && first.starts_with(is_spaced_letter) && domain.starts_with(char::is_alphabetic);
    // A name on a federated network has two signs: `@name@example.org`.
    let sign = usize::from(text[..at - name.len()].ends_with('@'));
    is_address.then(|| at - name.len() - sign..at + 1 + host.len())
}
