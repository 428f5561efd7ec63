//! The main loop, which turns text into batches, and caches the result of splitting each piece.

use std::ops::Range;

use super::batch::{Action, Batch, OpenBatch, SPACE};
use super::capacity::BatchCapacity;
use super::layout::LineLayout;
use super::options::{TextOptions, Within};
use super::pieces::{STEP, blank_line_follows, is_line_end, is_separator, separators};
use super::sentences::LOOKAHEAD;
use super::splitter::{Ending, MARGIN, Splitter, WINDOW, confirms_plain_end, too_long_word};
use super::unspaced;
use super::vocabulary::{BulkLookup, END, WordId};
use crate::base::{Error, PaddedBytes, Pages, Result, Totals, narrow};
use crate::runs::trie::MAX_WORD_BYTES;

/// The cached result of splitting a piece: the id of its only token in the low 30 bits, and the flags below.
///
/// For example, `ferry` maps to its own id, `left.` to the id of `left` with `PLAIN_END`, and `well-known` to `LIST`
/// with the offset of the list `well`, `known`, `END`.
type CachedSplit = u32;
/// The piece has an [`Ending::Plain`].
const PLAIN_END: CachedSplit = 1 << 30;
/// The low bits are not an id but an offset in `lists`. The actions of the piece run from there to the next `END`.
const LIST: CachedSplit = 1 << 31;
/// The piece is new, or must be split again each time because the result depends on what follows it.
const UNKNOWN: CachedSplit = CachedSplit::MAX;

/// The pieces in this many times [`STEP`] bytes are looked up together.
const STEPS: usize = 24;
// This ensures that the loop never takes a piece whole that `Splitter::cut` would have cut. Otherwise the tokens of a
// long piece could depend on its offset in the text.
const _: () = assert!((STEPS + 1) * STEP <= WINDOW / 2);

/// A longer piece is rarely repeated, so it is not cached.
const LONGEST_CACHED: usize = 64;

/// An error, and where it is in the text that was last passed to the tokenizer.
#[derive(Debug)]
pub struct TextError {
    /// The byte offset, if the text is the cause of the error.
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
    /// Indexed by the id of the piece. Pieces are numbered in the batch's vocabulary, together with the words.
    cache: Pages<CachedSplit>,
    /// The same piece is split differently in running text and as a pre-tokenized word, so there is a cache for each.
    /// This is the one that the current `layout` does not use.
    other_cache: Pages<CachedSplit>,
    lists: Vec<Action>,
    /// The layout of the text that is being split.
    layout: LineLayout,
    /// The end of the previous text, which was held back because that text was not complete.
    pending: String,
    lookup: BulkLookup,
    /// [`TextOptions::counts_spaces`], computed once.
    counts_spaces: bool,
}

impl Tokenizer {
    /// A tokenizer whose batches hold every n-gram of up to `longest` words.
    pub fn new(options: &TextOptions, longest: usize, capacity: BatchCapacity) -> Self {
        Self {
            options: options.clone(),
            batch: OpenBatch::new(options, longest, capacity),
            splitter: Splitter::new(options),
            cache: Pages::with_capacity(capacity.strings + BatchCapacity::SLACK),
            other_cache: Pages::with_capacity(capacity.strings + BatchCapacity::SLACK),
            lists: Vec::new(),
            layout: LineLayout::Lines,
            pending: String::new(),
            lookup: BulkLookup::default(),
            counts_spaces: options.counts_spaces(),
        }
    }

    /// Adds the numbers of sentences and words since the last call to `totals`.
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

    /// Ends a document. Its last text must have been complete. This has an effect only if n-grams cross sentences.
    pub fn end_document(&mut self) {
        self.batch.end_document();
    }

    /// Splits `text`, and calls `full` with each batch that becomes full. If `complete` is false, the text may end
    /// anywhere. The next call then continues the same sentence, and must have the same layout.
    pub fn feed(
        &mut self,
        text: &str,
        layout: LineLayout,
        complete: bool,
        mut full: impl FnMut(Batch<'_>) -> Result<()>,
    ) -> Result<(), TextError> {
        let layout = if self.options.pretokenized { LineLayout::Tokenized } else { layout };
        if (layout == LineLayout::Tokenized) != (self.layout == LineLayout::Tokenized) {
            std::mem::swap(&mut self.cache, &mut self.other_cache);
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
        let joins_lines = layout == LineLayout::Wrapped && self.options.tokens.kind().corrects;
        let breaks = if joins_lines { unspaced::breaks_to_drop(text) } else { Vec::new() };
        let text = if breaks.is_empty() { text } else { &unspaced::without(text, &breaks) };
        let offset_in_fed_text = |at| unspaced::original_offset(at, &breaks).saturating_sub(before);
        let (mut at, mut lookup) = (0, std::mem::take(&mut self.lookup));
        loop {
            let scanned = match layout == LineLayout::Tokenized && self.options.keeps_given_words() {
                true => self.scan::<true>(text, &mut at, complete, &mut lookup),
                false => self.scan::<false>(text, &mut at, complete, &mut lookup),
            };
            let done = scanned.and_then(|done| self.batch.check_length().map(|()| done));
            if done.map_err(|error| TextError { offset: Some(offset_in_fed_text(at)), error })? {
                break;
            }
            self.drain(&mut full)?;
        }
        (self.pending, self.lookup) = (text[at..].to_owned(), lookup);
        Ok(())
    }

    /// Calls `take` with the batch so far, and starts the next.
    pub fn drain(&mut self, take: impl FnOnce(Batch<'_>) -> Result<()>) -> Result<()> {
        if self.batch.resets_vocabulary() {
            self.cache.set_len(0);
            self.other_cache.set_len(0);
            self.lists.clear();
        }
        self.batch.drain(take)
    }

    /// Adds the pieces from `start` on to the batch, and advances `start`. Returns false if the batch became full
    /// before the end.
    ///
    /// With `UNCHANGED`, every piece is its own token, so the cache is not consulted.
    fn scan<const UNCHANGED: bool>(
        &mut self,
        text: &str,
        start: &mut usize,
        complete: bool,
        lookup: &mut BulkLookup,
    ) -> Result<bool> {
        let bytes = text.as_bytes();
        let stop = if complete { bytes.len() } else { bytes.len().saturating_sub(STEP + MARGIN) };
        let mut step = *start;
        'steps: while step < stop {
            if self.batch.has_reached(8) {
                return Ok(false);
            }
            // `start..step` has been searched and has no separator, so it is the beginning of one long piece.
            if step - *start >= WINDOW / 2 && self.layout != LineLayout::Tokenized {
                let Some(size) = self.splitter.cut(&text[*start..], complete) else { return Ok(true) };
                *start = self.piece::<false>(text, *start..*start + size)?;
                step = *start;
                continue;
            }
            if step - *start > MAX_WORD_BYTES {
                return Err(too_long_word());
            }
            lookup.ends.clear();
            for _ in (step..stop).step_by(STEP).take(STEPS) {
                let mut found = separators(&bytes[step..]);
                lookup.ends.extend((0..found.count_ones()).map(|_| {
                    let at = step + found.trailing_zeros() as usize;
                    found &= found - 1;
                    at
                }));
                step += STEP;
            }
            self.batch.vocabulary.look_up_all(bytes, *start, lookup);
            for (&at, &id) in lookup.ends.iter().zip(&lookup.ids) {
                let end = match id {
                    // Two separators in a row.
                    END if at == *start => at,
                    END => self.piece::<UNCHANGED>(text, *start..at)?,
                    _ => self.known_piece::<UNCHANGED>(id, text, *start..at)?,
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

    /// Adds a piece that the bulk lookup did not find. Like the next two methods, it returns where the piece ends.
    #[inline(never)]
    fn piece<const UNCHANGED: bool>(&mut self, text: &str, piece: Range<usize>) -> Result<usize> {
        if piece.len() > LONGEST_CACHED {
            let (_, end) = self.splitter.split(text, piece, self.layout, &mut self.batch)?;
            return self.add_space(text, end);
        }
        let id = self.batch.vocabulary.intern(PaddedBytes::within(&text.as_bytes()[piece.start..], piece.len()));
        self.known_piece::<UNCHANGED>(id, text, piece)
    }

    /// Adds a piece that has an id. The common case is a cached piece that is one word.
    #[inline(always)]
    fn known_piece<const UNCHANGED: bool>(&mut self, id: WordId, text: &str, piece: Range<usize>) -> Result<usize> {
        match if UNCHANGED { id } else { self.cache.get(id as usize).copied().unwrap_or(UNKNOWN) } {
            word if UNCHANGED || word < PLAIN_END => {
                self.batch.push(word);
                Ok(piece.end)
            }
            cached => self.other_piece(id, cached, text, piece),
        }
    }

    /// Adds a piece that is not cached, has several tokens, or may end its sentence.
    #[inline(never)]
    fn other_piece(&mut self, id: WordId, cached: CachedSplit, text: &str, piece: Range<usize>) -> Result<usize> {
        let ends = cached & PLAIN_END != 0;
        if cached == UNKNOWN || (ends && !confirms_plain_end(&text.as_bytes()[piece.end..], self.layout)) {
            let (ending, end) = self.splitter.split(text, piece, self.layout, &mut self.batch)?;
            if cached == UNKNOWN && ending != Ending::Depends {
                self.add_to_cache(id, ending);
            }
            return self.add_space(text, end);
        }
        let value = cached & (PLAIN_END - 1);
        if cached & LIST == 0 {
            self.batch.push(value);
        } else {
            let mut actions = self.lists[value as usize..].iter().take_while(|&&action| action != END);
            actions.try_for_each(|&action| self.batch.apply(action))?;
        }
        if ends {
            self.batch.end_sentence()?;
        }
        self.add_space(text, piece.end)
    }

    /// Notes the space after a piece, if spaces are tokens. There is none where a long piece was cut.
    #[inline(always)]
    fn add_space(&mut self, text: &str, end: usize) -> Result<usize> {
        if self.counts_spaces && text.as_bytes().get(end).is_none_or(|&byte| is_separator(byte)) {
            self.batch.apply(SPACE)?;
        }
        Ok(end)
    }

    fn add_to_cache(&mut self, id: WordId, ending: Ending) {
        // A single id is added by `push`, which ignores a waiting space or clause end. If one can be waiting, use a
        // list even for one token.
        let may_wait = self.counts_spaces || self.options.within == Within::Clause;
        let words = match self.splitter.actions[..] {
            [word] if !may_wait => word,
            ref actions => {
                let start: CachedSplit = narrow(self.lists.len());
                self.lists.extend(actions.iter().chain(&[END]));
                start | LIST
            }
        };
        while self.cache.len() <= id as usize {
            self.cache.push(UNKNOWN);
        }
        self.cache[id as usize] = words | if ending == Ending::Plain { PLAIN_END } else { 0 };
    }
}
