//! Classes of punctuation and symbols.

use icu_properties::props::{
    ExtendedPictographic, GeneralCategory, GeneralCategoryGroup, SentenceBreak, TerminalPunctuation,
};
use icu_properties::{CodePointMapData, CodePointMapDataBorrowed, CodePointSetData};

use super::segmenter::{CATEGORIES, is_letter_or_digit};

pub const SENTENCE_CLASSES: CodePointMapDataBorrowed<'static, SentenceBreak> = CodePointMapData::new();

/// Whether a sentence can end because of this character, by Unicode's rules.
#[inline]
pub fn is_unicode_terminator(c: char) -> bool {
    match c {
        '.' | '!' | '?' => true,
        '\0'..='\x7F' => false,
        _ => matches!(SENTENCE_CLASSES.get(c), SentenceBreak::ATerm | SentenceBreak::STerm | SentenceBreak::Sep),
    }
}

/// Whether this is a bracket or a quotation mark, of either direction.
pub fn is_enclosing(c: char) -> bool {
    SENTENCE_CLASSES.get(c) == SentenceBreak::Close
}

/// Whether this character comes before the text that it belongs to, such as `(`, `“` or `¿`.
pub fn is_opening(c: char) -> bool {
    matches!(c, '¿' | '¡')
        || matches!(CATEGORIES.get(c), GeneralCategory::OpenPunctuation | GeneralCategory::InitialPunctuation)
}

/// Whether `text` ends in a terminator, with any quotation marks, brackets or marks of emphasis after it.
pub fn ends_in_terminator(text: &str) -> bool {
    text.trim_end_matches(|c| is_enclosing(c) || c == '_' || c == '*').ends_with(is_unicode_terminator)
}

/// Whether this is a letter or digit, other than one of Chinese, Japanese or Korean. In those languages a letter can be
/// directly next to a link, a tag or a quotation mark without being part of it.
pub fn is_spaced_letter(c: char) -> bool {
    c < '\u{2E80}' && is_letter_or_digit(c)
}

pub fn is_combining(c: char) -> bool {
    !c.is_ascii() && GeneralCategoryGroup::Mark.contains(CATEGORIES.get(c))
}

/// Whether this character is not displayed: a control character, or a format character such as the zero-width space.
pub fn is_invisible(c: char) -> bool {
    matches!(CATEGORIES.get(c), GeneralCategory::Format | GeneralCategory::Control)
        || matches!(c, '\u{FE00}'..='\u{FE0F}')
}

pub fn is_pictograph(c: char) -> bool {
    // The first test avoids the table search for the letters of nearly all scripts.
    matches!(c, '\u{203C}'..='\u{303D}' | '㊗' | '㊙' | '\u{1F000}'..)
        && CodePointSetData::new::<ExtendedPictographic>().contains(c)
}

pub fn is_dash_or_hyphen(c: char) -> bool {
    CATEGORIES.get(c) == GeneralCategory::DashPunctuation
}

fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{58A}' | '\u{5BE}' | '\u{2010}' | '\u{2011}' | '\u{30A0}' | '\u{FE63}' | '\u{FF0D}')
}

pub fn is_apostrophe(c: char) -> bool {
    c == '\'' || c == '’'
}

/// Whether this is a comma, colon, semicolon, dash, bracket or quotation mark, in any script.
fn separates_clauses(c: char) -> bool {
    let is_pause = || CodePointSetData::new::<TerminalPunctuation>().contains(c) && !is_unicode_terminator(c);
    !is_hyphen(c) && (is_enclosing(c) || is_dash_or_hyphen(c) || c == '`' || c == '―' || is_pause())
}

/// Whether the character `c` at offset `at` of `piece` ends a clause. The character must not be part of a word.
pub fn is_clause_mark(piece: &str, at: usize, c: char) -> bool {
    let (before, after) = (&piece[..at], &piece[at + c.len_utf8()..]);
    if is_hyphen(c) {
        // A hyphen acts as a dash if it is doubled or stands alone, but not in `self-made`, `pre-` or `-5`.
        let is_apart = |side: Option<char>| side.is_none_or(char::is_whitespace);
        let is_alone = is_apart(before.chars().next_back()) && is_apart(after.chars().next());
        return is_alone || before.ends_with(is_hyphen) || after.starts_with(is_hyphen);
    }
    if is_apostrophe(c) {
        // It is not a quotation mark in `the dogs' bowls` or `1990's`.
        let is_possessive = before.ends_with('s') && !before.contains(['\'', '‘']);
        let is_inside = before.ends_with(is_letter_or_digit) && after.starts_with(is_letter_or_digit);
        return !is_possessive && !is_inside;
    }
    separates_clauses(c)
}

/// Whether a clause ends before a pre-tokenized word, and whether one ends after it.
pub fn clause_ends_around(word: &str) -> (bool, bool) {
    // The Penn Treebank's names for brackets.
    let is_bracket = matches!(word, "-LRB-" | "-RRB-" | "-LSB-" | "-RSB-" | "-LCB-" | "-RCB-");
    if is_bracket || word.chars().all(|c| separates_clauses(c) || is_hyphen(c)) {
        return (true, true);
    }
    // The apostrophes and angle brackets of `'s`, `l'` and `<unk>` do not end a clause.
    let is_mark = |c| separates_clauses(c) && !is_apostrophe(c);
    (word.starts_with(is_mark), word.ends_with(is_mark))
}
