//! A batch of tokens: word ids, with [`END`] after each *span*.
//!
//! A span is the unit of text that an n-gram must stay within: a clause, a sentence or a document, as [`Within`] says.
//! With sentences, `It left. It sank.` becomes `1 2 END 1 3 END`, and the vocabulary maps 1 to `It`, 2 to `left` and 3
//! to `sank`. (The real ids have gaps, because the tokenizer also stores pieces such as `left.` there.)

use super::capacity::BatchCapacity;
use super::options::{TextOptions, Within};
use super::special_tokens::{CLOSING_MARKER, OPENING_MARKER, SPACE_TOKEN};
use super::vocabulary::{END, Vocabulary, WordId};
use crate::base::{Error, Pages, Result, Setting, grouped, message};

/// The most words in a span, if the length of n-grams is not limited.
pub const MAX_SENTENCE_WORDS: usize = 2000;

/// Tokens that are ready to be counted.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The string of each token. It also holds strings that are not tokens.
    pub vocabulary: &'a Vocabulary,
    /// The tokens.
    pub tokens: &'a [WordId],
    /// How many of the tokens belong to this batch: n-grams that start in them are counted now. The remaining tokens
    /// are the last words of an unfinished span, and are repeated at the start of the next batch.
    pub own: usize,
}

impl Batch<'_> {
    /// Splits the batch at `position`, which must be the start of a span.
    pub fn split_at(self, position: usize) -> (Self, Self) {
        let (before, after) = self.tokens.split_at(position);
        (Self { tokens: before, own: position, ..self }, Self { tokens: after, own: self.own - position, ..self })
    }
}

/// One thing that a piece adds to a batch: the id of a token, or one of the two values below.
pub type Action = WordId;
/// Ends the clause, if another token of the same sentence follows.
pub const CLAUSE_END: Action = Action::MAX;
/// Adds the token `▁`, if it would be between two other tokens of the same span.
pub const SPACE: Action = Action::MAX - 1;

/// The batch that is being filled.
pub struct OpenBatch {
    pub vocabulary: Vocabulary,
    tokens: Pages<WordId>,
    markers: bool,
    within: Within,
    /// Whether splitting a piece takes any work, so that caching the result pays off.
    caches_pieces: bool,
    /// The longest n-gram that will be counted.
    longest: usize,
    capacity: BatchCapacity,
    /// The capacity, plus what was carried over from the previous batch.
    full_at: BatchCapacity,
    /// How many tokens the finished spans have.
    finished: usize,
    /// The positions of the first word of the open sentence and of the open span. If that word was in an earlier batch,
    /// the position is negative and wraps around. A wrapping subtraction still gives the right length.
    sentence_start: usize,
    span_start: usize,
    /// The `CLAUSE_END` or `SPACE` that waits for the next token.
    waiting: Option<Action>,
    pub sentences: u64,
    pub words: u64,
}

const OPENING: WordId = 1;
const CLOSING: WordId = 2;

impl OpenBatch {
    pub fn new(options: &TextOptions, longest: usize, capacity: BatchCapacity) -> Self {
        let mut batch = Self {
            vocabulary: Vocabulary::with_capacity(capacity.strings + BatchCapacity::SLACK),
            tokens: Pages::with_capacity(capacity.tokens + BatchCapacity::SLACK),
            markers: options.markers,
            within: options.within,
            caches_pieces: !(options.pretokenized && options.keeps_given_words()),
            longest,
            capacity,
            full_at: capacity,
            finished: 0,
            sentence_start: 0,
            span_start: 0,
            waiting: None,
            sentences: 0,
            words: 0,
        };
        batch.reset_vocabulary();
        batch.open_span();
        batch
    }

    /// Adds a token. The caller must know that no `CLAUSE_END` or `SPACE` is waiting.
    #[inline(always)]
    pub fn push(&mut self, id: WordId) {
        self.tokens.push(id);
    }

    /// Adds a token, or notes a `CLAUSE_END` or `SPACE` for the next token.
    #[inline]
    pub fn apply(&mut self, action: Action) -> Result<()> {
        if action >= SPACE {
            // The end of a clause replaces a space.
            self.waiting = self.waiting.max(Some(action));
            return Ok(());
        }
        match self.waiting.take() {
            Some(CLAUSE_END) if self.sentence_words() > 0 => self.end_clause()?,
            Some(SPACE) if self.sentence_words() > 0 || (!self.markers && self.span_tokens() > 0) => {
                let space = self.vocabulary.intern(SPACE_TOKEN.as_bytes().into());
                self.push(space);
            }
            _ => {}
        }
        self.push(action);
        Ok(())
    }

    pub fn finished(&self) -> usize {
        self.finished
    }

    /// Whether the batch has reached this many eighths of its capacity.
    #[inline(always)]
    pub fn has_reached(&self, eighths: usize) -> bool {
        self.tokens.len() * 8 >= self.full_at.tokens * eighths
            || self.vocabulary.ids() * 8 >= self.full_at.strings * eighths
            || self.vocabulary.long_words().len() * 8 >= self.full_at.long_bytes * eighths
    }

    #[inline(always)]
    fn sentence_words(&self) -> usize {
        self.tokens.len().wrapping_sub(self.sentence_start)
    }

    #[inline(always)]
    fn span_tokens(&self) -> usize {
        self.tokens.len().wrapping_sub(self.span_start)
    }

    /// 1 if the last token is a `<s>` that no word has followed yet, and else 0.
    fn unused_marker(&self) -> usize {
        usize::from(self.markers && self.sentence_words() == 0)
    }

    #[inline(always)]
    fn open_sentence(&mut self) {
        if self.markers {
            self.push(OPENING);
        }
        self.sentence_start = self.tokens.len();
    }

    #[inline(always)]
    fn open_span(&mut self) {
        self.finished = self.tokens.len();
        self.open_sentence();
        self.span_start = self.tokens.len();
    }

    fn end_clause(&mut self) -> Result<()> {
        self.check_length()?;
        self.push(END);
        // The `END` is not a word of the sentence.
        self.sentence_start = self.sentence_start.wrapping_add(1);
        (self.finished, self.span_start) = (self.tokens.len(), self.tokens.len());
        Ok(())
    }

    /// Ends the open sentence, if it has any words.
    #[inline]
    pub fn end_sentence(&mut self) -> Result<()> {
        let words = self.sentence_words();
        if words == 0 {
            return Ok(());
        }
        self.check_length()?;
        self.sentences += 1;
        self.words += words as u64;
        if self.markers {
            self.push(CLOSING);
        }
        if self.within == Within::Document {
            self.open_sentence();
        } else {
            self.push(END);
            self.open_span();
        }
        Ok(())
    }

    /// Ends the open span, if spans are documents. The last sentence must have been ended.
    pub fn end_document(&mut self) {
        self.waiting = None;
        if self.within == Within::Document && self.span_tokens() > 0 {
            self.tokens.set_len(self.tokens.len() - self.unused_marker());
            self.push(END);
            self.open_span();
        }
    }

    #[inline]
    pub fn check_length(&self) -> Result<()> {
        // In a document, `</s>` and the next `<s>` have already been added after the last word. They do not count
        // towards the limit, just as the markers of a single sentence do not.
        if self.span_tokens().min(self.longest) <= MAX_SENTENCE_WORDS
            || self.span_tokens() - 2 * self.unused_marker() <= MAX_SENTENCE_WORDS
        {
            return Ok(());
        }
        Err(self.too_long_span())
    }

    #[cold]
    fn too_long_span(&self) -> Error {
        let limit = grouped(MAX_SENTENCE_WORDS as u64);
        let (span, remedy) = match self.within {
            Within::Clause => ("clause", "split the line".into()),
            Within::Sentence => ("sentence", "split the line".into()),
            Within::Document => ("document", message!["count without ", Setting::Within.set_to("document")]),
        };
        Error::data(format!(
            "a {span} has more than {limit} words, and the size of all its n-grams grows with the cube of its length"
        ))
        .remedy(message![format!("limit the orders to at most {limit}, as in "), Setting::Orders.set_to("1-5")])
        .remedy(remedy)
    }

    /// Whether the next batch starts with an empty vocabulary. A small vocabulary stays in the processor's cache, but
    /// keeping the old one saves splitting the common pieces again. So it is kept until it is half full.
    pub fn resets_vocabulary(&self) -> bool {
        !self.caches_pieces
            || self.vocabulary.ids() * 2 >= self.capacity.strings
            || self.vocabulary.long_words().len() * 2 >= self.capacity.long_bytes
    }

    /// Calls `take` with the batch, and starts the next one. If a span is unfinished, its last `longest - 1` tokens are
    /// carried over, because n-grams that start in them may end in the next batch.
    pub fn drain(&mut self, take: impl FnOnce(Batch<'_>) -> Result<()>) -> Result<()> {
        let (sentence_words, span_tokens) = (self.sentence_words(), self.span_tokens());
        let used = self.tokens.len() - self.unused_marker();
        let own = used - (used - self.finished).min(self.longest - 1);
        take(Batch { vocabulary: &self.vocabulary, tokens: &self.tokens[..used], own })?;
        let carried: Vec<_> = self.tokens[own..].iter().map(|&id| self.vocabulary.word(id).bytes().to_vec()).collect();
        let resets = self.resets_vocabulary();
        if resets {
            self.reset_vocabulary();
        }
        self.tokens.set_len(0);
        for word in carried {
            let id = self.vocabulary.intern(word[..].into());
            self.push(id);
        }
        self.finished = 0;
        self.sentence_start = self.tokens.len().wrapping_sub(sentence_words);
        self.span_start = self.tokens.len().wrapping_sub(span_tokens);
        self.full_at.tokens = self.capacity.tokens + self.tokens.len();
        if resets {
            self.full_at.strings = self.capacity.strings + self.vocabulary.ids();
            self.full_at.long_bytes = self.capacity.long_bytes + self.vocabulary.long_words().len();
        }
        Ok(())
    }

    fn reset_vocabulary(&mut self) {
        self.vocabulary.clear();
        if self.markers {
            for marker in [OPENING_MARKER, CLOSING_MARKER] {
                self.vocabulary.intern(marker.as_bytes().into());
            }
        }
    }
}
