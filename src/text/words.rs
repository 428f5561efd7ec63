//! The words of one piece, by Unicode's rules.

use std::borrow::Cow;
use std::ops::Range;

use icu_normalizer::{ComposingNormalizer, ComposingNormalizerBorrowed};
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, WordBreak};
use icu_properties::{CodePointMapData, CodePointMapDataBorrowed};
use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

pub const NFC: ComposingNormalizerBorrowed<'static> = ComposingNormalizer::new_nfc();

const CATEGORIES: CodePointMapDataBorrowed<'static, GeneralCategory> = CodePointMapData::new();
const CLASSES: CodePointMapDataBorrowed<'static, WordBreak> = CodePointMapData::new();

/// No-break spaces that Unicode's rules would keep inside a word.
const JOINING_SPACES: [char; 2] = ['\u{202F}', '\u{FEFF}'];

/// Text in NFC, in which every no-break space separates words.
pub fn normalize(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    match NFC.normalize(text) {
        text if text.contains(JOINING_SPACES) => text.replace(JOINING_SPACES, "\u{A0}").into(),
        text => text,
    }
}

/// A word in Unicode's lower case, and in NFC if `compose` is set.
pub fn lowercase(word: &str, compose: bool) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return word.into();
    }
    let lower = word.to_lowercase();
    match compose && !NFC.is_normalized(&lower) {
        true => NFC.normalize(&lower).into_owned().into(),
        false => lower.into(),
    }
}

pub fn is_letter_or_digit(c: char) -> bool {
    const GROUP: GeneralCategoryGroup = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { GROUP.contains(CATEGORIES.get(c)) }
}

/// Splits normalized text into words.
pub struct Words(WordSegmenterBorrowed<'static>);

impl Words {
    pub fn new() -> Self {
        Self(WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()))
    }

    /// Fills `words` with the segments of `text` that hold a letter or a digit.
    pub fn split(&self, text: &str, words: &mut Vec<Range<usize>>) {
        words.clear();
        // The segmenter is slow, so a path or a line of code is first cut where it would always cut.
        let (ascii, mut start) = (if text.is_ascii() { text.as_bytes() } else { &[] }, 0);
        for end in (0..ascii.len()).filter(|&at| role(ascii[at]) == Role::StandsAlone).chain([text.len()]) {
            let (part, shift) = (&text[start..end], |word: Range<usize>| start + word.start..start + word.end);
            match lone_word(part) {
                Some(word) => words.push(shift(word)),
                None if part.is_empty() => {}
                None => words.extend(
                    self.segments(part).filter(|word| part[word.clone()].contains(is_letter_or_digit)).map(shift),
                ),
            }
            start = end + 1;
        }
    }

    /// All segments of `text`, punctuation too.
    pub fn segments(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.0.segment_str(text).skip(1).map(move |end| std::mem::replace(&mut start, end)..end)
    }
}

/// What a byte of ASCII is to the words beside it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It joins all of its kind: a letter, a digit or `_`.
    Joins,
    /// It is a segment of its own, whatever ASCII stands beside it.
    StandsAlone,
    Depends,
}

const ROLES: [Role; 256] = {
    let (mut roles, mut byte) = ([Role::Depends; _], 0_u8);
    while byte.is_ascii() {
        roles[byte as usize] = match byte {
            b'\'' | b'.' | b',' | b':' | b';' => Role::Depends,
            _ if byte.is_ascii_alphanumeric() || byte == b'_' => Role::Joins,
            _ if byte.is_ascii_punctuation() => Role::StandsAlone,
            _ => Role::Depends,
        };
        byte += 1;
    }
    roles
};

fn role(byte: u8) -> Role {
    ROLES[usize::from(byte)]
}

/// Most pieces are letters and digits between punctuation, and need no segmenter.
fn lone_word(text: &str) -> Option<Range<usize>> {
    let punctuation = |c: char| c.is_ascii_punctuation() && c != '_' && c != '\'';
    let rest = text.trim_start_matches(punctuation);
    let word = rest.trim_end_matches(punctuation);
    // Past the alphabets of Europe and Asia's south and west come scripts that have dictionaries.
    let joins = |c: char| match u8::try_from(c) {
        Ok(byte @ ..0x80) => role(byte) == Role::Joins,
        _ => c < '\u{E00}' && matches!(CLASSES.get(c), WordBreak::ALetter | WordBreak::Extend),
    };
    let (start, ascii) = (text.len() - rest.len(), word.bytes().take_while(|&byte| role(byte) == Role::Joins).count());
    let is_word = word.trim_start_matches('_').starts_with(is_letter_or_digit) && word[ascii..].chars().all(joins);
    is_word.then_some(start..start + word.len())
}
