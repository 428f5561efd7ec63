//! The words of one piece, by Unicode's rules.

use std::ops::Range;

use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, WordBreak};
use icu_properties::{CodePointMapData, CodePointMapDataBorrowed};
use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

pub const CATEGORIES: CodePointMapDataBorrowed<'static, GeneralCategory> = CodePointMapData::new();
const CLASSES: CodePointMapDataBorrowed<'static, WordBreak> = CodePointMapData::new();

pub fn is_letter_or_digit(c: char) -> bool {
    const GROUP: GeneralCategoryGroup = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { GROUP.contains(CATEGORIES.get(c)) }
}

/// Splits normalized text into words.
pub struct Segmenter(WordSegmenterBorrowed<'static>);

impl Segmenter {
    pub fn new() -> Self {
        Self(WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()))
    }

    /// Calls `found` with each segment of `text` that holds a letter or a digit.
    pub fn words(&self, text: &str, mut found: impl FnMut(Range<usize>)) {
        // ICU's segmenter is slow. So ASCII text, such as a path or a line of code, is first cut at the bytes where the
        // segmenter would always cut. Most of the resulting parts are single words, and do not need it.
        let (ascii, mut start) = (if text.is_ascii() { text.as_bytes() } else { &[] }, 0);
        for end in (0..ascii.len()).filter(|&at| role(ascii[at]) == ByteRole::StandsAlone).chain([text.len()]) {
            let (part, shift) = (&text[start..end], |word: Range<usize>| start + word.start..start + word.end);
            match lone_word(part) {
                Some(word) => found(shift(word)),
                None if part.is_empty() => {}
                None => self
                    .segments(part)
                    .filter(|word| part[word.clone()].contains(is_letter_or_digit))
                    .for_each(|word| found(shift(word))),
            }
            start = end + 1;
        }
    }

    /// A word boundary in `window` that does not depend on the text after the window. If possible it is after
    /// punctuation and before a word, so that a dictionary sees whole phrases. `choices` are tests for the punctuation
    /// to look for, with the best first.
    pub fn boundary(&self, window: &str, choices: &[fn(char) -> bool]) -> Option<usize> {
        let segments: Vec<_> = self.segments(window).collect();
        let is_word = |segment: &Range<usize>| window[segment.clone()].contains(is_letter_or_digit);
        let after = |is_choice: &fn(char) -> bool| {
            let mut pairs = segments.windows(2);
            pairs.rfind(|pair| !is_word(&pair[0]) && is_word(&pair[1]) && window[pair[0].clone()].ends_with(is_choice))
        };
        let after_punctuation = choices.iter().find_map(after).map(|pair| pair[1].start);
        after_punctuation.or_else(|| (segments.len() > 2).then(|| segments[segments.len() / 2].start))
    }

    /// All segments of `text`, punctuation too.
    pub fn segments(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.0.segment_str(text).skip(1).map(move |end| std::mem::replace(&mut start, end)..end)
    }
}

/// How an ASCII byte affects the words next to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteRole {
    /// A letter, a digit or `_`. A run of these is one segment.
    Joins,
    /// It is always a segment of its own, if its neighbours are ASCII.
    StandsAlone,
    /// Its neighbours decide, as for the `.` in `3.14`.
    Depends,
}

const ROLES: [ByteRole; 256] = {
    let (mut roles, mut byte) = ([ByteRole::Depends; _], 0_u8);
    while byte.is_ascii() {
        roles[byte as usize] = match byte {
            b'\'' | b'.' | b',' | b':' | b';' => ByteRole::Depends,
            _ if byte.is_ascii_alphanumeric() || byte == b'_' => ByteRole::Joins,
            _ if byte.is_ascii_punctuation() => ByteRole::StandsAlone,
            _ => ByteRole::Depends,
        };
        byte += 1;
    }
    roles
};

fn role(byte: u8) -> ByteRole {
    ROLES[usize::from(byte)]
}

/// The range of the word, if `text` is one simple word with only punctuation around it. That is true of most pieces.
fn lone_word(text: &str) -> Option<Range<usize>> {
    let punctuation = |c: char| c.is_ascii_punctuation() && c != '_' && c != '\'';
    let rest = text.trim_start_matches(punctuation);
    let word = rest.trim_end_matches(punctuation);
    // From U+0E00 (Thai) on, there are scripts that need a dictionary.
    let joins = |c: char| match u8::try_from(c) {
        Ok(byte @ ..0x80) => role(byte) == ByteRole::Joins,
        _ => c < '\u{E00}' && matches!(CLASSES.get(c), WordBreak::ALetter | WordBreak::Extend),
    };
    let (start, ascii) =
        (text.len() - rest.len(), word.bytes().take_while(|&byte| role(byte) == ByteRole::Joins).count());
    let is_word = word.trim_start_matches('_').starts_with(is_letter_or_digit) && word[ascii..].chars().all(joins);
    is_word.then_some(start..start + word.len())
}
