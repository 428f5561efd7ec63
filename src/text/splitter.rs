//! Splits one piece into tokens, and finds the sentence and clause boundaries in it. This is the slow path, which is
//! correct for every piece. The tokenizer caches its results.

use std::borrow::Cow;
use std::ops::Range;

use super::batch::{Action, CLAUSE_END, OpenBatch, SPACE};
use super::case::Case;
use super::joins::{is_open_ended, joined_end};
use super::kinds::{Coverage, PieceRanges, TokenFinder};
use super::layout::LineLayout;
use super::marks::{clause_ends_around, is_clause_mark};
use super::normalize::{correct, normalize};
use super::options::{TextOptions, Within};
use super::pieces::{blank_line_follows, is_line_end, is_separator, piece_length};
use super::segmenter::{Segmenter, is_letter_or_digit};
use super::sentences::{LOOKAHEAD, Sentences};
use super::special_tokens::{CLOSING_MARKER, OPENING_MARKER, UNKNOWN_WORD};
use crate::base::{Error, ErrorKind, PaddedBytes, Result, Setting, message};
use crate::runs::trie::MAX_WORD_BYTES;

/// How much of a very long piece is split at a time.
pub const WINDOW: usize = 4096;

/// How much text must follow a piece before it can be split: the pieces that may be joined to it,
/// and then what decides a sentence end.
pub const MARGIN: usize = 3 * LOOKAHEAD;

/// Whether a piece ends its sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// It never does: `ferry,`.
    None,
    /// It does if a space and a capital letter follow, and no sentence ends inside it: `left.`
    Plain,
    /// The sentence rules must be applied each time: `U.S.`
    Depends,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Clause,
    Sentence,
}

pub struct Splitter {
    options: TextOptions,
    finder: Box<dyn TokenFinder>,
    corrects: bool,
    coverage: Coverage,
    case: Case,
    sentences: Sentences,
    ranges: PieceRanges,
    /// The boundaries in the piece, by their offsets.
    boundaries: Vec<(usize, Boundary)>,
    /// The piece and the text after it, as the sentence rules see them.
    context: String,
    /// What the last piece added to the batch, apart from sentence ends.
    pub actions: Vec<Action>,
}

pub fn too_long_word() -> Error {
    Error::data(format!("a word is longer than the limit of {} MiB", MAX_WORD_BYTES >> 20))
        .remedy("remove it from the input if it is data and not text")
}

impl Splitter {
    pub fn new(options: &TextOptions) -> Self {
        let kind = options.tokens.kind();
        Self {
            options: options.clone(),
            finder: (kind.new_finder)(options.language),
            corrects: kind.corrects,
            coverage: kind.coverage,
            case: Case::new(options),
            sentences: Sentences::new(options),
            ranges: PieceRanges::default(),
            boundaries: Vec::new(),
            context: String::new(),
            actions: Vec::new(),
        }
    }

    /// Adds a `piece` of `text` to the batch. Returns its ending, and the offset where it ends, which is past the
    /// `piece` if later pieces were joined to it.
    pub fn split(
        &mut self,
        text: &str,
        piece: Range<usize>,
        layout: LineLayout,
        batch: &mut OpenBatch,
    ) -> Result<(Ending, usize)> {
        self.actions.clear();
        if layout == LineLayout::Tokenized {
            self.add_given_word(&text[piece.start..], piece.len(), batch)?;
            return Ok((Ending::None, piece.end));
        }
        if let Some(ending) = self.split_simple(&text[piece.start..], piece.len(), layout, batch)? {
            return Ok((ending, piece.end));
        }
        let corrects = self.corrects;
        let end = if corrects { joined_end(text, piece.clone()) } else { piece.end };
        let depends = corrects && (end > piece.end || is_open_ended(&text[piece.clone()]));
        let normal = &*normalize(&text[piece.start..end], corrects);
        self.find_ranges(normal);
        let ending = self.find_boundaries(normal, &text[end..], layout);
        self.add_tokens(normal, batch)?;
        Ok((if depends { Ending::Depends } else { ending }, end))
    }

    /// A shortcut for most pieces of ordinary text, such as `ferry,` or `(well-known).`: ASCII words with punctuation
    /// that no special rule applies to. The piece is the first `size` bytes of `text`. Returns `None` if the piece is
    /// not that simple.
    fn split_simple(
        &mut self,
        text: &str,
        size: usize,
        layout: LineLayout,
        batch: &mut OpenBatch,
    ) -> Result<Option<Ending>> {
        let (piece, following) = text.as_bytes().split_at(size);
        let body = if matches!(piece, [.., b',' | b':' | b'.']) { &piece[..size - 1] } else { piece };
        let is_gap = |byte: &u8| matches!(byte, b'-' | b'(' | b')' | b'"' | b'/');
        if self.coverage != Coverage::Words
            || self.options.within == Within::Clause
            || !body.iter().all(|byte| byte.is_ascii_alphanumeric() || is_gap(byte))
        {
            return Ok(None);
        }
        let ends = piece.ends_with(b".");
        if ends {
            let word_end = body.iter().rposition(|byte| !is_gap(byte)).map_or(0, |at| at + 1);
            let word_start = body[..word_end].iter().rposition(is_gap).map_or(0, |at| at + 1);
            if !confirms_plain_end(following, layout)
                || !self.is_plain(&text[word_start..word_end], &text[word_end..size])
            {
                return Ok(None);
            }
        }
        let mut start = 0;
        for word in body.split(is_gap) {
            if !word.is_empty() {
                self.add(&self.case.of_word(&text[start..start + word.len()]), &text[start..], batch)?;
            }
            start += word.len() + 1;
        }
        if ends {
            batch.end_sentence()?;
        }
        Ok(Some(if ends { Ending::Plain } else { Ending::None }))
    }

    fn find_ranges(&mut self, piece: &str) {
        self.ranges.words.clear();
        self.ranges.tokens.clear();
        self.finder.split(piece, &mut self.ranges);
    }

    /// Looks for the ends of sentences and clauses in the gaps before, between and after the words.
    fn find_boundaries(&mut self, piece: &str, following: &str, layout: LineLayout) -> Ending {
        self.boundaries.clear();
        self.context.clear();
        let mut ending = Ending::None;
        let mut word = 0..0;
        for next in self.ranges.words.iter().cloned().map(Some).chain([None]) {
            let gap_end = next.as_ref().map_or(piece.len(), |next| next.start);
            let (before, gap) = (&piece[word.clone()], &piece[word.end..gap_end]);
            if self.options.within == Within::Clause {
                let marks = gap
                    .char_indices()
                    .filter(|&(at, c)| is_clause_mark(piece, word.end + at, c) && !self.sentences.is_terminator(c));
                // Put a boundary on both sides of the mark. If marks are tokens, no n-gram then has both it and a word.
                let sides = marks.flat_map(|(at, c)| [at, at + c.len_utf8()]);
                self.boundaries.extend(sides.map(|at| (word.end + at, Boundary::Clause)));
            }
            if gap.contains(|c| self.sentences.is_terminator(c)) {
                if self.context.is_empty() {
                    self.context.extend([piece, &visible(following, layout, self.corrects)]);
                }
                let ends = self.sentences.ends_between(before, &self.context[word.end..], gap.len());
                if ends {
                    let share = if next.is_some() { self.sentences.share_of_gap(gap) } else { gap.len() };
                    self.boundaries.push((word.end + share, Boundary::Sentence));
                }
                // The rules look no further than the next letter. If that is in the same piece, as in `notes.txt`, the
                // answer does not depend on what follows, and can be cached.
                if ends || !piece[gap_end..].contains(char::is_alphabetic) {
                    let plain = ending == Ending::None && next.is_none() && self.is_plain(before, gap);
                    ending = if plain { Ending::Plain } else { Ending::Depends };
                }
            }
            word = next.unwrap_or_default();
        }
        self.boundaries.sort_unstable();
        ending
    }

    fn is_plain(&self, word: &str, gap: &str) -> bool {
        gap.trim_matches(['"', '\'', ')', ']']) == "." && !word.is_empty() && self.sentences.is_plain(word)
    }

    /// Adds the tokens of `piece`, with the boundaries between them.
    fn add_tokens(&mut self, piece: &str, batch: &mut OpenBatch) -> Result<()> {
        let mut passed = 0;
        for number in 0..=self.ranges.tokens.len() {
            let token = self.ranges.tokens.get(number).cloned();
            let start = token.as_ref().map_or(piece.len(), |token| token.start);
            while let Some(&(_, boundary)) = self.boundaries.get(passed).filter(|&&(at, _)| at <= start) {
                match boundary {
                    Boundary::Clause => self.apply(CLAUSE_END, batch)?,
                    Boundary::Sentence => batch.end_sentence()?,
                }
                passed += 1;
            }
            match token {
                Some(token) if token.is_empty() => self.apply(SPACE, batch)?,
                Some(token) => self.add_token(&piece[start..], token.len(), batch)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Adds the token that is the first `size` bytes of `text`.
    fn add_token(&mut self, text: &str, size: usize, batch: &mut OpenBatch) -> Result<()> {
        let mut token = self.case.of_word(&text[..size]);
        // Normalization straightens an apostrophe only between two letters, so that of `l’ eau` is still curly.
        if let Some(elided) = token.strip_suffix('’').filter(|elided| elided.ends_with(char::is_alphabetic))
            && self.corrects
        {
            token = format!("{elided}'").into();
        }
        self.add(&token, text, batch)
    }

    /// Adds a word that the input gives, which is the first `size` bytes of `text`. Pre-tokenized text is counted
    /// unchanged. For a form such as CoNLL-U, the kind of token decides what happens to punctuation.
    fn add_given_word(&mut self, text: &str, size: usize, batch: &mut OpenBatch) -> Result<()> {
        let (given, word) = (&text[..size], self.case.of_given_word(&text[..size]));
        if self.options.markers && [OPENING_MARKER, CLOSING_MARKER].contains(&&*word) {
            let problem =
                message![format!("the text holds the marker {given}, which "), Setting::Markers, " also adds"];
            return Err(Error::of(ErrorKind::Data, problem)
                .remedy(message!["count without ", Setting::Markers])
                .remedy("remove the markers from the text"));
        }
        let (before, after) =
            if self.options.within == Within::Clause { clause_ends_around(given) } else { (false, false) };
        if before {
            self.apply(CLAUSE_END, batch)?;
        }
        match self.coverage {
            _ if self.options.pretokenized => self.add(&word, text, batch)?,
            Coverage::Words if !given.contains(is_letter_or_digit) => {}
            Coverage::Words | Coverage::WordsAndPunctuation => self.add(&word, text, batch)?,
            Coverage::PartsOfWords => {
                self.find_ranges(given);
                self.boundaries.clear();
                self.add_tokens(given, batch)?;
            }
        }
        if after { self.apply(CLAUSE_END, batch) } else { Ok(()) }
    }

    /// Adds `token`, or `<unk>` if it is not listed. A borrowed token must be the start of `text`. The bytes after it
    /// then allow a short token to be read with one fixed-size load.
    #[expect(clippy::ptr_arg, reason = "it matters whether the token is borrowed")]
    fn add(&mut self, token: &Cow<'_, str>, text: &str, batch: &mut OpenBatch) -> Result<()> {
        if token.len() > MAX_WORD_BYTES {
            return Err(too_long_word());
        }
        let word = match token {
            _ if self.options.vocab.as_ref().is_some_and(|listed| !listed.contains(token.as_bytes())) => {
                UNKNOWN_WORD.as_bytes().into()
            }
            Cow::Borrowed(_) => PaddedBytes::within(text.as_bytes(), token.len()),
            Cow::Owned(changed) => changed.as_bytes().into(),
        };
        let id = batch.vocabulary.intern(word);
        self.apply(id, batch)
    }

    fn apply(&mut self, action: Action, batch: &mut OpenBatch) -> Result<()> {
        self.actions.push(action);
        batch.apply(action)
    }

    /// The length of the first piece of `text`. If the piece is very long, the length of a prefix that can be split on
    /// its own. Returns `None` if the text is not `complete` and more of it is needed.
    pub fn cut(&self, text: &str, complete: bool) -> Option<usize> {
        let mut size = WINDOW;
        loop {
            if !complete && text.len() < size + MARGIN {
                return None;
            }
            let mut window = &text[..text.floor_char_boundary(size)];
            // The window has grown because of one long word. Cut it shortly after that word, so that the prefix does
            // not hold more words than a batch has spare room for.
            if size > WINDOW
                && let Some(long) = Segmenter::new().segments(window).find(|segment| segment.end >= size / 2)
            {
                window = &window[..window.floor_char_boundary(long.end + WINDOW)];
            }
            if let Some(end) = window.bytes().position(is_separator) {
                return Some(end);
            }
            let whole = (window.len() == text.len()).then_some(text.len());
            if let Some(cut) = whole.or_else(|| self.finder.cut(window)) {
                return Some(cut);
            }
            if size > MAX_WORD_BYTES {
                return Some(window.len());
            }
            size *= 2;
        }
    }
}

/// The part of `following` that can affect a sentence end before it, corrected in the same way as its tokens will be.
fn visible(following: &str, layout: LineLayout, corrects: bool) -> Cow<'_, str> {
    let near = &following[..following.floor_char_boundary(LOOKAHEAD)];
    let bytes = near.as_bytes();
    let ends = |&at: &usize| layout != LineLayout::Wrapped || blank_line_follows(&bytes[at..]);
    let near = &near[..memchr::memchr2_iter(b'\n', b'\r', bytes).find(ends).unwrap_or(near.len())];
    if !corrects {
        return near.into();
    }
    // Nothing after the piece with the first letter matters, unless that letter is part of a reference.
    let end = near.find(char::is_alphabetic).map_or(near.len(), |at| at + piece_length(&near[at..]));
    let needed = if near[..end].contains('&') { near } else { &near[..end] };
    match needed.bytes().all(|byte| byte.is_ascii() && byte != b'&') {
        true => needed.into(),
        false => correct(needed),
    }
}

/// Whether `following` makes a piece with an [`Ending::Plain`] the last of its sentence.
#[inline(always)]
pub fn confirms_plain_end(following: &[u8], layout: LineLayout) -> bool {
    match following {
        [b' ' | b'\n', next, ..] if next.is_ascii_uppercase() => true,
        [next, ..] => is_line_end(*next) && layout != LineLayout::Wrapped,
        [] => false,
    }
}
