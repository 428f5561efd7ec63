//! Users' text, made safe to show on a terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// `text` with each control character written as an escape: `\x1b` for ESC,
/// `\u{9b}` for a C1 control, and `\u{202e}` for a mark that reverses the text after it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_control) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            _ if !is_control(character) => shown.push(character),
            '\t' | '\n' | '\r' => shown.extend(character.escape_default()),
            ..'\u{80}' => write!(shown, "\\x{:02x}", u32::from(character)).expect("writing to a string cannot fail"),
            _ => shown.extend(character.escape_unicode()),
        }
    }
    shown.into()
}
