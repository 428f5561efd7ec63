//! Where sentences end: Unicode's rules, less the ends that abbreviations rule out.

use icu_properties::props::SentenceBreak;
use icu_properties::{CodePointMapData, CodePointMapDataBorrowed};
use icu_segmenter::options::SentenceBreakInvariantOptions;
use icu_segmenter::{SentenceSegmenter, SentenceSegmenterBorrowed};

use super::abbreviations::{Abbreviations, Stop};

/// How many bytes after a terminator may decide whether it ends a sentence.
pub const LOOKAHEAD: usize = 256;

const CLASSES: CodePointMapDataBorrowed<'static, SentenceBreak> = CodePointMapData::new();

/// Whether a sentence can end because of this character.
#[inline]
pub fn is_terminator(c: char) -> bool {
    match c {
        '.' | '!' | '?' => true,
        '\0'..='\x7F' => false,
        _ => matches!(CLASSES.get(c), SentenceBreak::ATerm | SentenceBreak::STerm | SentenceBreak::Sep),
    }
}

/// Decides what the terminators between two words mean.
pub struct Sentences {
    abbreviations: Abbreviations,
    segmenter: SentenceSegmenterBorrowed<'static>,
    window: String,
}

impl Sentences {
    pub fn new(abbreviations: &[String]) -> Self {
        Self {
            abbreviations: Abbreviations::new(abbreviations),
            segmenter: SentenceSegmenter::new(SentenceBreakInvariantOptions::default()),
            window: String::new(),
        }
    }

    /// Whether `word` and a full stop end a sentence before every capital letter.
    pub fn is_plain(&self, word: &str) -> bool {
        self.abbreviations.stop_after(word) == Stop::Ends
    }

    /// Whether a sentence ends in the gap between `word` and the next one. `after` is the text
    /// that follows `word`, and `gap` is how many of its bytes can hold the terminator.
    pub fn ends_between(&mut self, word: &str, after: &str, gap: usize) -> bool {
        let after = &after[..after.floor_char_boundary(gap + LOOKAHEAD)];
        let next = after[gap..].find(char::is_alphanumeric).map_or(after.len(), |at| gap + at);
        let (between, following) = after.split_at(next);
        // Chinese and Japanese have a sentence end every few words, and this one is beyond doubt.
        if between == "。" && !following.is_empty() {
            return true;
        }
        self.unicode_ends(word, after, gap) && !self.is_ruled_out(word, between, following)
    }

    /// The rules look back one character, and ahead as far as the first letter.
    fn unicode_ends(&mut self, word: &str, after: &str, gap: usize) -> bool {
        let letter =
            after[gap..].find(char::is_alphabetic).map_or(after.len(), |at| after.ceil_char_boundary(gap + at + 1));
        let last = word.rfind(|c| !matches!(CLASSES.get(c), SentenceBreak::Extend | SentenceBreak::Format));
        self.window.clear();
        self.window.push_str(&word[last.unwrap_or(0)..]);
        let start = self.window.len();
        self.window.extend(after[..letter].chars().map(|c| if c.is_ascii_control() { ' ' } else { c }));
        // A terminator that stands after more spaces is asked about in its own turn.
        let spaces = self.window[start + gap..].find(|c: char| !c.is_whitespace());
        let latest = spaces.map_or(self.window.len(), |at| start + gap + at);
        self.segmenter.segment_str(&self.window).find(|&end| end > start).is_some_and(|end| end <= latest)
    }

    fn is_ruled_out(&self, word: &str, between: &str, following: &str) -> bool {
        // The .NET framework.
        if word.is_empty() && between == "." {
            return true;
        }
        let mut terminators = between.chars().filter(|&c| is_terminator(c));
        if between.starts_with('.') && terminators.nth(1).is_none() {
            return match self.abbreviations.stop_after(word) {
                Stop::Ends => false,
                Stop::NeverEnds => true,
                Stop::EndsBeforeOpener => !self.abbreviations.starts_with_opener(following),
                Stop::EndsUnlessNumber => following.starts_with(char::is_numeric),
            };
        }
        // "Stop!" he said.
        let closed = between.split_once(['!', '?']).is_some_and(|(_, rest)| {
            rest.trim_start_matches(['!', '?']).starts_with(|c| CLASSES.get(c) == SentenceBreak::Close)
        });
        closed && following.starts_with(char::is_lowercase)
    }
}
