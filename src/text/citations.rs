//! Removes citation marks after the end of a sentence, as in Wikipedia: `It sank.[4][5] It was raised.`

use std::borrow::Cow;

use super::marks::ends_in_terminator;

/// The most bytes between the brackets.
const LONGEST: usize = 32;

const SPACES: [char; 2] = [' ', '\u{A0}'];

/// The length of the citation mark at the start of `text`, including a space before it.
pub fn citation_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(SPACES).unwrap_or(text).strip_prefix('[')?;
    let inside = &rest[..rest.bytes().take(LONGEST + 1).position(|byte| byte == b']')?];
    let are_numbers = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || SPACES.contains(&c) || ",-–".contains(c))
    };
    let is_citation = match inside.split_once(SPACES) {
        _ if are_numbers(inside) => true,
        Some(("note" | "Note" | "nb", number)) => are_numbers(number),
        Some(words) => words == ("citation", "needed"),
        None => matches!(inside.as_bytes(), [b'a'..=b'z']),
    };
    is_citation.then_some(text.len() - rest.len() + inside.len() + 1)
}

/// `text` without the citation marks that follow a terminator.
pub fn without_citations(text: &str) -> Cow<'_, str> {
    let (mut kept, mut copied) = (String::new(), 0);
    for bracket in memchr::memchr_iter(b'[', text.as_bytes()) {
        let Some(before) = text.get(copied..bracket) else { continue };
        let before = before.strip_suffix(SPACES).unwrap_or(before);
        let follows_citation = copied > 0 && before.is_empty();
        let Some(length) = citation_length(&text[bracket..]) else { continue };
        if follows_citation || ends_in_terminator(before) {
            kept.push_str(before);
            copied = bracket + length;
            // Without a space, `sank.[4]It` would become one word.
            if kept.ends_with('.') && text[copied..].starts_with(char::is_alphanumeric) {
                kept.push('\u{A0}');
            }
        }
    }
    if copied == 0 { text.into() } else { (kept + &text[copied..]).into() }
}
