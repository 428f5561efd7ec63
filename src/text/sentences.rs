//! Finds where sentences end: by Unicode's rules, except after abbreviations.
//!
//! A *terminator* is a character that can end a sentence, such as `.`, `!` or `。`.

use icu_properties::props::SentenceBreak;
use icu_segmenter::SentenceSegmenter;
use icu_segmenter::options::SentenceBreakOptions;

use super::abbreviations::{Abbreviations, FullStop};
use super::marks::{SENTENCE_CLASSES, is_dash_or_hyphen, is_enclosing, is_opening, is_unicode_terminator};
use super::options::TextOptions;

/// How many bytes after a terminator may decide whether it ends a sentence.
pub const LOOKAHEAD: usize = 256;

/// The shad and its variants, which Unicode's rules do not treat as terminators.
const TIBETAN_STOPS: std::ops::RangeInclusive<char> = '\u{F0D}'..='\u{F12}';

/// Decides what the terminators between two words mean.
pub struct Sentences {
    abbreviations: Abbreviations,
    segmenter: SentenceSegmenter,
    /// For each ASCII character, whether it is a terminator. ICU's tailoring for Greek adds `;`.
    ascii_terminators: [bool; 128],
    /// The language's own marks, which act as full stops.
    marks: Vec<char>,
    /// Whether the rules that go beyond Unicode's apply.
    corrects: bool,
    /// The language's settings `number-or-dash-starts` and `lower-case-starts`.
    number_or_dash_starts: bool,
    lower_case_starts: bool,
    window: String,
}

impl Sentences {
    pub fn new(options: &TextOptions) -> Self {
        let (locale, mut tailoring) = (options.language.locale(), SentenceBreakOptions::default());
        tailoring.content_locale = Some(&locale);
        let segmenter = SentenceSegmenter::try_new(tailoring).expect("the data is compiled in");
        let mut ascii_terminators = [false; _];
        for mark in (0..128).filter(u8::is_ascii_punctuation) {
            let example = format!("a{} B", char::from(mark));
            ascii_terminators[usize::from(mark)] = segmenter.as_borrowed().segment_str(&example).count() > 2;
        }
        Self {
            abbreviations: Abbreviations::new(options.language, &options.abbreviations),
            segmenter,
            ascii_terminators,
            marks: options.language.section("sentence-marks").flat_map(str::chars).collect(),
            corrects: options.tokens.kind().corrects,
            number_or_dash_starts: options.language.has_setting("number-or-dash-starts"),
            lower_case_starts: options.language.has_setting("lower-case-starts"),
            window: String::new(),
        }
    }

    /// Whether a sentence can end because of this character.
    #[inline]
    pub fn is_terminator(&self, c: char) -> bool {
        self.ascii_terminators.get(c as usize).copied().unwrap_or_else(|| is_unicode_terminator(self.stand_in(c)))
    }

    /// The character that Unicode's rules see in place of `c`.
    fn stand_in(&self, c: char) -> char {
        match c {
            _ if c.is_ascii_control() => ' ',
            _ if self.marks.contains(&c) => '.',
            _ if self.corrects && TIBETAN_STOPS.contains(&c) => '!',
            _ => c,
        }
    }

    /// Whether `word` is not an abbreviation, so that a full stop and a capital letter after it always end the
    /// sentence.
    pub fn is_plain(&self, word: &str) -> bool {
        self.abbreviations.stop_after(word) == FullStop::Ends
    }

    /// Whether a sentence ends in the gap between `word` and the next one. `after` is the text
    /// that follows `word`, and `gap` is how many of its bytes can hold the terminator.
    pub fn ends_between(&mut self, word: &str, after: &str, gap: usize) -> bool {
        let after = &after[..after.floor_char_boundary(gap + LOOKAHEAD)];
        let next = after[gap..].find(char::is_alphanumeric).map_or(after.len(), |at| gap + at);
        let (between, following) = after.split_at(next);
        // A shortcut for Chinese and Japanese, where sentence ends are frequent and this one is certain.
        if between == "。" && !following.is_empty() {
            return true;
        }
        (self.unicode_ends(word, after, gap) || self.language_ends(word, between, following))
            && !self.is_ruled_out(word, between, following)
    }

    /// Whether the language's settings end a sentence where Unicode's rules do not. Those rules never end a sentence if
    /// the next letter is in lower case, as in `Sie zog um. 1965 kam sie zurück`, or before a dash.
    fn language_ends(&self, word: &str, between: &str, following: &str) -> bool {
        // A short word may be an abbreviation that is not listed.
        const SHORTEST_SURE_WORD: usize = 4;
        if !self.number_or_dash_starts && !self.lower_case_starts {
            return false;
        }
        let Some((before, after)) = between.split_once(|c| self.is_terminator(c)) else { return false };
        let is_spaced = after.contains(char::is_whitespace) && !after.contains([',', ';', ':', '.']);
        let is_sure = !before.is_empty() || (self.is_plain(word) && !word.contains('.'));
        let is_long = !before.is_empty() || word.chars().count() >= SHORTEST_SURE_WORD;
        match following.chars().next().filter(|_| is_spaced && is_sure) {
            Some(next) if next.is_numeric() => {
                self.number_or_dash_starts && (is_long || word.contains(char::is_alphabetic))
            }
            Some(next) if next.is_lowercase() => {
                let is_full_stop = between[before.len()..].starts_with('.');
                self.lower_case_starts
                    && is_long
                    && is_full_stop
                    && !after.trim_start().starts_with(is_dash_or_hyphen)
                    && after.starts_with(char::is_whitespace)
            }
            Some(_) => self.number_or_dash_starts && after.contains(is_dash_or_hyphen),
            None => false,
        }
    }

    /// How much of the `gap` between two sentences belongs to the first: `。」` of `。」「`.
    pub fn share_of_gap(&self, gap: &str) -> usize {
        let rest = gap.rsplit(|c| self.is_terminator(c)).next().unwrap_or_default();
        gap.len() - rest.trim_start_matches(|c: char| !is_opening(c) && !c.is_whitespace()).len()
    }

    /// Applies Unicode's rules. They look back one character, and ahead as far as the first letter, so only that much
    /// text is given to them.
    fn unicode_ends(&mut self, word: &str, after: &str, gap: usize) -> bool {
        let is_ignored = |c| matches!(SENTENCE_CLASSES.get(c), SentenceBreak::Extend | SentenceBreak::Format);
        let letter =
            after[gap..].find(char::is_alphabetic).map_or(after.len(), |at| after.ceil_char_boundary(gap + at + 1));
        let mut window = std::mem::take(&mut self.window);
        window.clear();
        window.push_str(&word[word.rfind(|c| !is_ignored(c)).unwrap_or(0)..]);
        let start = window.len();
        window.extend(after[..gap].chars().map(|c| self.stand_in(c)));
        let gap_end = window.len();
        window.extend(after[gap..letter].chars().map(|c| self.stand_in(c)));
        // The end must come before the next visible character, because a later terminator is examined separately. By
        // rule SB5, an invisible character belongs to the space before it.
        let spaces = window[gap_end..].find(|c: char| !(c.is_whitespace() || self.corrects && is_ignored(c)));
        let latest = spaces.map_or(window.len(), |at| gap_end + at);
        let end = self.segmenter.as_borrowed().segment_str(&window).find(|&end| end > start);
        self.window = window;
        end.is_some_and(|end| end <= latest)
    }

    fn is_ruled_out(&self, word: &str, between: &str, following: &str) -> bool {
        // A full stop at the start of a word, as in `.NET`.
        if word.is_empty() && between == "." {
            return true;
        }
        let mut terminators = between.chars().filter(|&c| self.is_terminator(c));
        if between.starts_with('.') && terminators.nth(1).is_none() {
            return match self.abbreviations.stop_after(word) {
                FullStop::Ends => false,
                FullStop::NeverEnds => true,
                FullStop::EndsBeforeOpener => !self.abbreviations.starts_with_opener(following),
                FullStop::EndsUnlessNumber => following.starts_with(char::is_numeric),
            };
        }
        following.starts_with(char::is_lowercase) && self.closes_speech(between)
    }

    /// Whether `between` ends a quotation with `!` or `?`, as in `"Stop!" he said`. With the
    /// corrections, `« Stop ! » dit-il`, `«Стой»! сказал он` and `Стой! — сказал он` count too.
    fn closes_speech(&self, between: &str) -> bool {
        let is_mark = |c: char| c != '.' && c.is_ascii() && self.is_terminator(c);
        let Some((before, rest)) = between.split_once(is_mark) else { return false };
        let rest = rest.trim_start_matches(is_mark);
        let is_apart = |c| c == '»' || c == '_' || (is_dash_or_hyphen(c) && c != '-');
        rest.starts_with(is_enclosing)
            || (self.corrects
                && (rest.trim_start().starts_with(is_apart) || before.ends_with(['"', '“', '”', '»', '«'])))
    }
}
