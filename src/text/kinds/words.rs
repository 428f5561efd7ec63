//! Words by Unicode's rules, with corrections for addresses, hashtags, underscores and emoji.
//!
//! Spelling has already been corrected by `normalize`.

use std::ops::Range;

use super::addresses::find_address;
use super::kind::{Coverage, Kind, PieceRanges, TokenFinder};
use crate::text::elisions::Elisions;
use crate::text::language::Language;
use crate::text::marks::{is_combining, is_invisible, is_pictograph, is_spaced_letter};
use crate::text::segmenter::Segmenter;

pub const KIND: Kind =
    Kind { corrects: true, coverage: Coverage::Words, new_finder: |language| Box::new(Words::new(language)) };

pub struct Words {
    segmenter: Segmenter,
    elisions: Elisions,
}

impl Words {
    pub fn new(language: Language) -> Self {
        Self { segmenter: Segmenter::new(), elisions: Elisions::of(language) }
    }

    /// Adds the words of `piece` to `words`.
    pub fn find(&self, piece: &str, words: &mut Vec<Range<usize>>) {
        let mut start = 0;
        while let Some(address) = find_address(piece, start) {
            self.find_between_emoji(piece, start..address.start, words);
            start = address.end;
            words.push(address);
        }
        self.find_between_emoji(piece, start..piece.len(), words);
    }

    /// Unicode's rules treat some emoji as letters (`ℹ️`) or digits (`1️⃣`), so only the text between emoji is given to
    /// them.
    fn find_between_emoji(&self, piece: &str, mut part: Range<usize>, words: &mut Vec<Range<usize>>) {
        while let Some(emoji) = find_emoji(&piece[part.clone()]) {
            self.find_plain(piece, part.start..part.start + emoji.start, words);
            part.start += emoji.end;
        }
        self.find_plain(piece, part, words);
    }

    fn find_plain(&self, piece: &str, part: Range<usize>, words: &mut Vec<Range<usize>>) {
        // Where the last word ended, if it was a `#tag` or a `@name`.
        let mut tag_end = None;
        self.segmenter.words(&piece[part.clone()], |word| {
            let word = part.start + word.start..part.start + word.end;
            if let Some(tag) = words.last_mut().filter(|_| tag_end == Some(word.start)) {
                // Join the words again that the dictionary finds in a tag such as `#東京タワー`.
                (tag.end, tag_end) = (word.end, Some(word.end));
            } else if has_sign(&piece[part.start..word.start], &piece[word.clone()]) {
                tag_end = Some(word.end);
                words.push(word.start - 1..trimmed(piece, word, is_invisible_edge).end);
            } else {
                let word = trimmed(piece, word, |c| c == '_' || is_invisible_edge(c));
                let signs = signs_after(&piece[word.clone()], &piece[word.end..part.end]);
                self.elisions.split(piece, word.start..word.end + signs, words);
            }
        });
    }
}

impl TokenFinder for Words {
    fn split(&self, piece: &str, found: &mut PieceRanges) {
        self.find(piece, &mut found.words);
        found.tokens.extend_from_slice(&found.words);
    }

    /// ASCII punctuation may be part of an address, a reference or a citation mark, so prefer to cut at other punctuation.
    fn cut(&self, window: &str) -> Option<usize> {
        self.segmenter.boundary(window, &[|c| !c.is_ascii(), |c| "\"<>".contains(c), |c| !"&#@[;".contains(c)])
    }
}

/// The first emoji of `text`, with the selectors, joiners and skin tones after it.
fn find_emoji(text: &str) -> Option<Range<usize>> {
    const KEYCAP: char = '\u{20E3}';
    let is_skin_tone = |c| matches!(c, '\u{1F3FB}'..='\u{1F3FF}');
    let mut start = text.find(|c| c >= '\u{203C}' && (c == KEYCAP || is_pictograph(c) || is_skin_tone(c)))?;
    let rest = text[text.ceil_char_boundary(start + 1)..].trim_start_matches(|c| is_combining(c) || is_invisible(c));
    if text[start..].starts_with(KEYCAP) {
        let before = text[..start].trim_end_matches('\u{FE0F}');
        start = before.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(before).len();
    }
    Some(start..text.len() - rest.len())
}

/// Zero-width joiners and non-joiners, and the selectors of emoji, mean nothing at the edge of a word.
fn is_invisible_edge(c: char) -> bool {
    matches!(c, '\u{200C}' | '\u{200D}' | '\u{FE0E}' | '\u{FE0F}')
}

fn trimmed(piece: &str, word: Range<usize>, is_edge: fn(char) -> bool) -> Range<usize> {
    let rest = piece[word.clone()].trim_start_matches(is_edge);
    let (start, mut kept) = (word.end - rest.len(), rest.trim_end_matches(is_edge).len());
    // In Indic scripts a joiner after a virama selects the form of the word's last letter.
    if rest[kept..].starts_with('\u{200D}') && rest[..kept].ends_with(is_combining) {
        kept += '\u{200D}'.len_utf8();
    }
    start..start + kept
}

/// Whether `word` is a `#tag` or a `@name`. `#1` and the `b` of `a@b` are not.
fn has_sign(before: &str, word: &str) -> bool {
    before.strip_suffix(['#', '@']).is_some_and(|rest| !rest.ends_with(is_spaced_letter))
        && word.contains(char::is_alphabetic)
}

/// The length of the signs that belong to a name such as `C++`, `g++` or `F#`.
fn signs_after(word: &str, after: &str) -> usize {
    if !matches!(word.as_bytes(), [b'A'..=b'Z' | b'c' | b'f' | b'g']) {
        return 0;
    }
    let is_last = |signs: &&str| {
        after
            .strip_prefix(signs)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic() || "+#".contains(c)))
    };
    ["++", "#"].into_iter().find(is_last).map_or(0, str::len)
}
