//! A piece to its words and sentence ends, the slow way that is right for every piece.

use std::borrow::Cow;
use std::ops::Range;

use super::batch::OpenBatch;
use super::pieces::{blank_line_follows, is_line_end, is_separator};
use super::sentences::{LOOKAHEAD, Sentences, is_terminator};
use super::words::{self, Words, is_letter_or_digit};
use super::{TextOptions, WordId};
use crate::base::{Error, Result};
use crate::sorted::{MAX_WORD_BYTES, Word};

/// How much of a very long piece is split at a time.
pub const WINDOW: usize = 4096;

/// How a piece bears on its sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// It ends no sentence, wherever it stands.
    None,
    /// It ends its sentence before a space and a capital letter, and ends none before that.
    Plain,
    /// It depends on what follows.
    Depends,
}

pub struct Splitter {
    options: TextOptions,
    words: Words,
    sentences: Sentences,
    ranges: Vec<Range<usize>>,
    context: String,
    /// The words of the last piece.
    pub ids: Vec<WordId>,
}

pub fn too_long_word() -> Error {
    Error::data(format!(
        "a word is longer than the limit of {} MiB. If this is data and not text, remove it from the input",
        MAX_WORD_BYTES >> 20
    ))
}

impl Splitter {
    pub fn new(options: &TextOptions) -> Self {
        Self {
            options: options.clone(),
            words: Words::new(),
            sentences: Sentences::new(&options.abbreviations),
            ranges: Vec::new(),
            context: String::new(),
            ids: Vec::new(),
        }
    }

    /// Adds `piece` to the batch. `following` is the text after it.
    pub fn split(&mut self, piece: &str, following: &str, batch: &mut OpenBatch) -> Result<Ending> {
        self.ids.clear();
        if self.options.pretokenized {
            self.add_word(piece, piece.len(), batch)?;
            return Ok(Ending::None);
        }
        let piece = &*words::normalize(piece);
        self.words.split(piece, &mut self.ranges);
        self.context.clear();
        let mut ending = Ending::None;
        let mut word = 0..0;
        for number in 0..=self.ranges.len() {
            let next = self.ranges.get(number).cloned();
            let gap = &piece[word.end..next.as_ref().map_or(piece.len(), |next| next.start)];
            if gap.contains(is_terminator) {
                let before = &piece[word.clone()];
                if self.context.is_empty() {
                    self.context.extend([piece, self.visible(following)]);
                }
                let ends = self.sentences.ends_between(before, &self.context[word.end..], gap.len());
                if ends {
                    batch.end_sentence()?;
                }
                // The rules look no further than the next letter, so in a file's name the piece alone decides.
                if ends || !piece[word.end + gap.len()..].contains(char::is_alphabetic) {
                    let plain = ending == Ending::None && next.is_none() && self.is_plain(before, gap);
                    ending = if plain { Ending::Plain } else { Ending::Depends };
                }
            }
            if let Some(next) = next {
                self.add_word(&piece[next.start..], next.len(), batch)?;
                word = next;
            }
        }
        Ok(ending)
    }

    fn is_plain(&self, word: &str, gap: &str) -> bool {
        gap.trim_matches(['"', '\'', ')', ']']) == "." && !word.is_empty() && self.sentences.is_plain(word)
    }

    /// As much of `following` as can bear on a sentence end before it.
    fn visible<'a>(&self, following: &'a str) -> &'a str {
        let near = &following[..following.floor_char_boundary(LOOKAHEAD)];
        let bytes = near.as_bytes();
        let ends = |&at: &usize| !(self.options.unwrap == Some(true)) || blank_line_follows(&bytes[at..]);
        &near[..memchr::memchr2_iter(b'\n', b'\r', bytes).find(ends).unwrap_or(near.len())]
    }

    /// Adds the word that is the first `size` bytes of `text`.
    fn add_word(&mut self, text: &str, size: usize, batch: &mut OpenBatch) -> Result<()> {
        let lower = self.options.lowercase.then(|| words::lowercase(&text[..size], !self.options.pretokenized));
        let word = match &lower {
            Some(Cow::Owned(lower)) => lower.as_bytes().into(),
            _ => Word::within(text.as_bytes(), size),
        };
        if word.size() > MAX_WORD_BYTES {
            return Err(too_long_word());
        }
        let id = batch.vocabulary.intern(word);
        if batch.is_marker(id) {
            let word = &text[..size];
            return Err(Error::data(format!(
                "the text holds the marker {word}, which --markers adds too. Drop --markers, or take the markers out of the text"
            )));
        }
        batch.push(id);
        self.ids.push(id);
        Ok(())
    }

    /// The length of the first piece of `text` or, if that is very long, of a start of it that can
    /// be split alone. `None` if that takes more text, which is not `complete`.
    pub fn cut(&self, text: &str, complete: bool) -> Option<usize> {
        let mut size = WINDOW;
        loop {
            if !complete && text.len() < size + 2 * LOOKAHEAD {
                return None;
            }
            let mut window = &text[..text.floor_char_boundary(size)];
            // Only a long word widens the window, which must not then hold many others.
            if size > WINDOW
                && let Some(long) = self.words.segments(window).find(|segment| segment.end >= size / 2)
            {
                window = &window[..window.floor_char_boundary(long.end + WINDOW)];
            }
            if let Some(end) = window.bytes().position(is_separator) {
                return Some(end);
            }
            let whole = (window.len() == text.len()).then_some(text.len());
            if let Some(cut) = whole.or_else(|| self.word_boundary(window)) {
                return Some(cut);
            }
            if size > MAX_WORD_BYTES {
                return Some(window.len());
            }
            size *= 2;
        }
    }

    /// A boundary in `window` that the text after it cannot move.
    fn word_boundary(&self, window: &str) -> Option<usize> {
        let segments: Vec<_> = self.words.segments(window).collect();
        let is_word = |segment: &Range<usize>| window[segment.clone()].contains(is_letter_or_digit);
        // After punctuation if possible, so that a dictionary sees whole phrases.
        let after_punctuation = segments.windows(2).rfind(|pair| !is_word(&pair[0]) && is_word(&pair[1]));
        after_punctuation
            .map(|pair| pair[1].start)
            .or_else(|| (segments.len() > 2).then(|| segments[segments.len() / 2].start))
    }
}

/// Whether `following` makes a piece with an [`Ending::Plain`] the last of its sentence.
#[inline(always)]
pub fn confirms_plain_end(following: &[u8], unwrap: bool) -> bool {
    match following {
        [b' ', next, ..] if next.is_ascii_uppercase() => true,
        [next, ..] => is_line_end(*next) && !unwrap,
        [] => false,
    }
}
