//! The loop that turns text into batches, and remembers what each piece means.

use std::ops::Range;

use super::batch::{OpenBatch, SPACE, Step};
use super::pieces::{STEP, blank_line_follows, is_line_end, is_separator, separators};
use super::sentences::LOOKAHEAD;
use super::splitter::{Ending, MARGIN, Splitter, WINDOW, confirms_plain_end, too_long_word};
use super::unspaced;
use super::vocabulary::Glance;
use super::{Batch, BatchCapacity, END, LineLayout, TextOptions, Tokens, Within, WordId};
use crate::base::{Error, Pages, Result, Totals, narrow};
use crate::runs::trie::{MAX_WORD_BYTES, Word};

/// What a piece stands for: the id of its one word, and these flags.
type Meaning = u32;
/// The piece has an [`Ending::Plain`].
const PLAIN_END: Meaning = 1 << 30;
/// In place of an id is where the piece's steps stand in `lists`, up to an `END`.
const LIST: Meaning = 1 << 31;
/// The piece is new, or is split afresh each time because what follows it matters.
const UNKNOWN: Meaning = Meaning::MAX;

/// The pieces of so many steps are looked up together.
const STEPS: usize = 24;
// A piece that is taken whole is then one that `Splitter::cut` would not cut, wherever the steps fall.
const _: () = assert!((STEPS + 1) * STEP <= WINDOW / 2);

/// A longer piece seldom comes again, so its meaning is not remembered.
const LONGEST_REMEMBERED: usize = 64;

/// An error, and its place in the text that was fed last.
#[derive(Debug)]
pub struct TextError {
    /// The offset of the place, if the text is at fault.
    pub offset: Option<usize>,
    /// What is wrong.
    pub error: Error,
}

impl From<Error> for TextError {
    fn from(error: Error) -> Self {
        Self { offset: None, error }
    }
}

/// Splits text, a batch at a time, within a fixed amount of memory.
pub struct Tokenizer {
    options: TextOptions,
    batch: OpenBatch,
    splitter: Splitter,
    /// By the id of the piece, which shares the batch's vocabulary with the words.
    meanings: Pages<Meaning>,
    /// A piece means one thing in running text, and another as a given word. These are the meanings
    /// that do not suit `layout`.
    other_meanings: Pages<Meaning>,
    lists: Vec<Step>,
    /// The layout of the text that is being split.
    layout: LineLayout,
    /// The end of the last text, where that was not complete.
    pending: String,
    glance: Glance,
}

impl Tokenizer {
    /// A tokenizer whose batches hold every n-gram of up to `longest` words.
    pub fn new(options: &TextOptions, longest: usize, capacity: BatchCapacity) -> Self {
        Self {
            options: options.clone(),
            batch: OpenBatch::new(options, longest, capacity),
            splitter: Splitter::new(options),
            meanings: Pages::with_capacity(capacity.strings + BatchCapacity::SLACK),
            other_meanings: Pages::with_capacity(capacity.strings + BatchCapacity::SLACK),
            lists: Vec::new(),
            layout: LineLayout::Lines,
            pending: String::new(),
            glance: Glance::default(),
        }
    }

    /// Adds the sentences and words that have been seen since the last call.
    pub fn add_totals(&mut self, totals: &mut Totals) {
        totals.add("sentences", std::mem::take(&mut self.batch.sentences));
        totals.add("words", std::mem::take(&mut self.batch.words));
    }

    /// How many tokens the finished clauses, sentences or documents of the batch have.
    pub fn position(&self) -> usize {
        self.batch.finished()
    }

    /// Whether the batch is so full that another document might not fit.
    pub fn is_nearly_full(&self) -> bool {
        self.batch.has_reached(7)
    }

    /// Ends a document, whose last text was complete. It matters only where n-grams cross sentences.
    pub fn end_document(&mut self) {
        self.batch.end_document();
    }

    /// Splits `text`, and calls `full` with each batch that it fills. Unless the text is `complete`
    /// it may stop anywhere, and the next call goes on with the same sentence, in the same layout.
    pub fn feed(
        &mut self,
        text: &str,
        layout: LineLayout,
        complete: bool,
        mut full: impl FnMut(Batch<'_>) -> Result<()>,
    ) -> Result<(), TextError> {
        let layout = if self.options.pretokenized { LineLayout::Tokenized } else { layout };
        if (layout == LineLayout::Tokenized) != (self.layout == LineLayout::Tokenized) {
            std::mem::swap(&mut self.meanings, &mut self.other_meanings);
        }
        self.layout = layout;
        let mut joined = std::mem::take(&mut self.pending);
        let before = joined.len();
        let text = if before == 0 {
            text
        } else {
            joined.push_str(text);
            &joined
        };
        let joins_lines = layout == LineLayout::Wrapped && self.options.tokens != Tokens::Unicode;
        let breaks = if joins_lines { unspaced::breaks_to_drop(text) } else { Vec::new() };
        let text = if breaks.is_empty() { text } else { &unspaced::without(text, &breaks) };
        let offset_in_fed_text = |at| unspaced::original_offset(at, &breaks).saturating_sub(before);
        let (mut at, mut glance) = (0, std::mem::take(&mut self.glance));
        loop {
            let scanned = match layout == LineLayout::Tokenized && self.options.keeps_given_words() {
                true => self.scan::<true>(text, &mut at, complete, &mut glance),
                false => self.scan::<false>(text, &mut at, complete, &mut glance),
            };
            let done = scanned.and_then(|done| self.batch.check_length().map(|()| done));
            if done.map_err(|error| TextError { offset: Some(offset_in_fed_text(at)), error })? {
                break;
            }
            self.drain(&mut full)?;
        }
        (self.pending, self.glance) = (text[at..].to_owned(), glance);
        Ok(())
    }

    /// Calls `take` with the batch so far, and starts the next.
    pub fn drain(&mut self, take: impl FnOnce(Batch<'_>) -> Result<()>) -> Result<()> {
        if self.batch.forgets() {
            self.meanings.set_len(0);
            self.other_meanings.set_len(0);
            self.lists.clear();
        }
        self.batch.drain(take)
    }

    /// Takes in pieces from `start`, which it moves on. Returns false if the batch filled first.
    fn scan<const AS_THEY_ARE: bool>(
        &mut self,
        text: &str,
        start: &mut usize,
        complete: bool,
        glance: &mut Glance,
    ) -> Result<bool> {
        let bytes = text.as_bytes();
        let stop = if complete { bytes.len() } else { bytes.len().saturating_sub(STEP + MARGIN) };
        let mut step = *start;
        'steps: while step < stop {
            if self.batch.has_reached(8) {
                return Ok(false);
            }
            if step - *start >= WINDOW / 2 && self.layout != LineLayout::Tokenized {
                let Some(size) = self.splitter.cut(&text[*start..], complete) else { return Ok(true) };
                *start = self.piece::<false>(text, *start..*start + size)?;
                step = *start;
                continue;
            }
            if step - *start > MAX_WORD_BYTES {
                return Err(too_long_word());
            }
            glance.ends.clear();
            for _ in (step..stop).step_by(STEP).take(STEPS) {
                let mut found = separators(&bytes[step..]);
                glance.ends.extend((0..found.count_ones()).map(|_| {
                    let at = step + found.trailing_zeros() as usize;
                    found &= found - 1;
                    at
                }));
                step += STEP;
            }
            self.batch.vocabulary.glance(bytes, *start, glance);
            for (&at, &id) in glance.ends.iter().zip(&glance.ids) {
                let end = match id {
                    END if at == *start => at,
                    END => self.piece::<AS_THEY_ARE>(text, *start..at)?,
                    _ => self.known_piece::<AS_THEY_ARE>(id, text, *start..at)?,
                };
                if end != at {
                    // Later pieces were joined to this one, so the search starts again after them.
                    (*start, step) = (end, end);
                    continue 'steps;
                }
                if is_line_end(bytes[at]) && self.line_ends_sentence(&bytes[at..]) {
                    self.batch.end_sentence()?;
                }
                *start = at + 1;
            }
        }
        if complete {
            if *start < bytes.len() {
                self.piece::<false>(text, *start..bytes.len())?;
            }
            self.batch.end_sentence()?;
            *start = bytes.len();
        }
        Ok(true)
    }

    #[inline(always)]
    fn line_ends_sentence(&self, from_line_end: &[u8]) -> bool {
        self.layout != LineLayout::Wrapped || blank_line_follows(&from_line_end[..from_line_end.len().min(LOOKAHEAD)])
    }

    /// Adds a piece that the quick lookup did not find. Like the next two methods, it returns where the piece ends.
    #[inline(never)]
    fn piece<const AS_THEY_ARE: bool>(&mut self, text: &str, piece: Range<usize>) -> Result<usize> {
        if piece.len() > LONGEST_REMEMBERED {
            let (_, end) = self.splitter.split(text, piece, self.layout, &mut self.batch)?;
            return self.add_space(text, end);
        }
        let id = self.batch.vocabulary.intern(Word::within(&text.as_bytes()[piece.start..], piece.len()));
        self.known_piece::<AS_THEY_ARE>(id, text, piece)
    }

    #[inline(always)]
    fn known_piece<const AS_THEY_ARE: bool>(&mut self, id: WordId, text: &str, piece: Range<usize>) -> Result<usize> {
        match if AS_THEY_ARE { id } else { self.meanings.get(id as usize).copied().unwrap_or(UNKNOWN) } {
            word if AS_THEY_ARE || word < PLAIN_END => {
                self.batch.push(word);
                Ok(piece.end)
            }
            meaning => self.other_piece(id, meaning, text, piece),
        }
    }

    #[inline(never)]
    fn other_piece(&mut self, id: WordId, meaning: Meaning, text: &str, piece: Range<usize>) -> Result<usize> {
        let ends = meaning & PLAIN_END != 0;
        if meaning == UNKNOWN || (ends && !confirms_plain_end(&text.as_bytes()[piece.end..], self.layout)) {
            let (ending, end) = self.splitter.split(text, piece, self.layout, &mut self.batch)?;
            if meaning == UNKNOWN && ending != Ending::Depends {
                self.remember(id, ending);
            }
            return self.add_space(text, end);
        }
        let value = meaning & (PLAIN_END - 1);
        if meaning & LIST == 0 {
            self.batch.push(value);
        } else {
            let mut steps = self.lists[value as usize..].iter().take_while(|&&step| step != END);
            steps.try_for_each(|&step| self.batch.take(step))?;
        }
        if ends {
            self.batch.end_sentence()?;
        }
        self.add_space(text, piece.end)
    }

    /// Notes the space after a piece, if spaces are tokens. There is none where a long piece was cut.
    #[inline(always)]
    fn add_space(&mut self, text: &str, end: usize) -> Result<usize> {
        let counts_spaces = self.options.tokens == Tokens::Chars && !self.options.pretokenized;
        if counts_spaces && text.as_bytes().get(end).is_none_or(|&byte| is_separator(byte)) {
            self.batch.take(SPACE)?;
        }
        Ok(end)
    }

    fn remember(&mut self, id: WordId, ending: Ending) {
        // A lone word is pushed with no look at what waits before it.
        let may_wait = self.options.tokens == Tokens::Chars || self.options.within == Within::Clause;
        let words = match self.splitter.steps[..] {
            [word] if !may_wait => word,
            ref steps => {
                let start: Meaning = narrow(self.lists.len());
                self.lists.extend(steps.iter().chain(&[END]));
                start | LIST
            }
        };
        while self.meanings.len() <= id as usize {
            self.meanings.push(UNKNOWN);
        }
        self.meanings[id as usize] = words | if ending == Ending::Plain { PLAIN_END } else { 0 };
    }
}
