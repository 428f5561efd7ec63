//! Normalizes the spelling of a piece before it is split, so that variants of a word are counted together.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizer, ComposingNormalizerBorrowed};

use super::citations::without_citations;
use super::marks::{is_combining, is_spaced_letter};
use super::segmenter::is_letter_or_digit;

pub const NFC: ComposingNormalizerBorrowed<'static> = ComposingNormalizer::new_nfc();

pub const SOFT_HYPHEN: char = '\u{AD}';

/// No-break spaces that Unicode's rules would keep inside a word.
const JOINING_SPACES: [char; 2] = ['\u{202F}', '\u{FEFF}'];

/// The longest character reference of HTML is `&CounterClockwiseContourIntegral;`.
const LONGEST_REFERENCE: usize = 33;

/// `piece` in NFC and, if `corrects` is set, passed through [`correct`]. No-break spaces are unified, so that they all
/// separate words.
pub fn normalize(piece: &str, corrects: bool) -> Cow<'_, str> {
    let text = if corrects { correct(piece) } else { piece.into() };
    let text = then(text, |text| if text.is_ascii() { text.into() } else { NFC.normalize(text) });
    then(text, |text| match !text.is_ascii() && text.contains(JOINING_SPACES) {
        true => text.replace(JOINING_SPACES, "\u{A0}").into(),
        false => text.into(),
    })
}

/// Decodes character references, unifies typographic variants, and removes citation marks.
pub fn correct(text: &str) -> Cow<'_, str> {
    // Every character that needs a correction starts with one of these bytes in UTF-8.
    if !text.bytes().any(|byte| matches!(byte, 0..=b' ' | b'&' | b'[' | 0x7F | 0xC2 | 0xC4 | 0xD8 | 0xE2 | 0xEF)) {
        return text.into();
    }
    then(then(then(decode_references(text), respell), straighten_apostrophes), without_citations)
}

/// Applies `step`, and avoids a copy if it changes nothing.
fn then<'a>(text: Cow<'a, str>, step: impl Fn(&str) -> Cow<'_, str>) -> Cow<'a, str> {
    match step(&text) {
        Cow::Owned(changed) => changed.into(),
        Cow::Borrowed(_) => text,
    }
}

/// Decodes each character reference once. It must end in `;`, so that `?a=1&copy=2` stays as it is.
fn decode_references(text: &str) -> Cow<'_, str> {
    let (mut decoded, mut copied) = (String::new(), 0);
    for start in memchr::memchr_iter(b'&', text.as_bytes()) {
        let rest = &text.as_bytes()[start + 1..];
        let name = rest.iter().take(LONGEST_REFERENCE).take_while(|&&b| b.is_ascii_alphanumeric() || b == b'#').count();
        let Some(reference) = text.get(start..start + name + 2).filter(|found| found.ends_with(';')) else { continue };
        if reference.starts_with("&#") || htmlize::ENTITIES.contains_key(reference.as_bytes()) {
            decoded.extend([&text[copied..start], &htmlize::unescape(reference)]);
            copied = start + reference.len();
        }
    }
    if copied == 0 { text.into() } else { (decoded + &text[copied..]).into() }
}

/// What a character is replaced by, if anything.
fn replacement(c: char) -> Option<&'static str> {
    Some(match c {
        // ASCII spaces get into a piece from references and from joining two pieces. A no-break space also separates
        // words, but does not end the piece.
        '\0'..=' ' | '\x7F' => "\u{A0}",
        '!'..='~' => return None,
        // The soft hyphen, direction marks, word joiners and the byte order mark.
        SOFT_HYPHEN | '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => "",
        '\u{2060}'..='\u{2064}' | '\u{FEFF}' => "",
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        'ﬃ' => "ffi",
        'ﬄ' => "ffl",
        'ﬅ' | 'ﬆ' => "st",
        'Ĳ' => "IJ",
        'ĳ' => "ij",
        _ => return None,
    })
}

fn respell(text: &str) -> Cow<'_, str> {
    let Some(first) = text.find(|c| replacement(c).is_some()) else { return text.into() };
    let (mut respelled, mut rest) = (text[..first].to_owned(), &text[first..]);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match replacement(c) {
            Some(other) => respelled.push_str(other),
            None => respelled.push(c),
        }
        if c == SOFT_HYPHEN {
            rest = &rest[line_break_length(rest).unwrap_or(0)..];
        }
    }
    respelled.into()
}

/// If `text` starts with a single line end and a word follows it, returns the length of that line end with the spaces
/// around it.
pub fn line_break_length(text: &str) -> Option<usize> {
    // A reader that cuts a file at a line end looks back only a few bytes for the soft hyphen.
    const MAX_TRAILING_SPACES: usize = 8;
    let rest = &text[text.bytes().take(MAX_TRAILING_SPACES).take_while(|byte| b" \t".contains(byte)).count()..];
    let rest = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\n', '\r']))?.trim_start_matches([' ', '\t']);
    rest.starts_with(|c| is_letter_or_digit(c) || c == '&').then_some(text.len() - rest.len())
}

/// Turns `’` between letters into `'`. Elsewhere it is a quotation mark.
fn straighten_apostrophes(text: &str) -> Cow<'_, str> {
    let (mut straight, mut copied) = (String::new(), 0);
    for (at, curly) in text.match_indices('’') {
        let (before, after) = (&text[..at], &text[at + curly.len()..]);
        let is_letter = |c: char| is_spaced_letter(c) || is_combining(c);
        if before.ends_with(is_letter) && after.starts_with(is_letter) {
            straight.extend([&text[copied..at], "'"]);
            copied = at + curly.len();
        }
    }
    if copied == 0 { text.into() } else { (straight + &text[copied..]).into() }
}
