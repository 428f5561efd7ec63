//! A batch of tokens: word ids, with [`END`] after each *span*.
//!
//! A span is what an n-gram never leaves. `--within` makes it a clause, a sentence or a document.

use super::{CLOSING_MARKER, END, OPENING_MARKER, SPACE_TOKEN, TextOptions, Vocabulary, Within, WordId};
use crate::base::{Error, Pages, Result, grouped};

/// The most words in a span, where the orders have no bound.
pub const MAX_SENTENCE_WORDS: usize = 2000;

/// Tokens that are ready to be counted.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The words, among other strings.
    pub vocabulary: &'a Vocabulary,
    /// The tokens.
    pub tokens: &'a [WordId],
    /// How many of the tokens belong to this batch. The others are the last words of an unfinished
    /// span, and will be the first of the next batch.
    pub own: usize,
}

impl Batch<'_> {
    /// The tokens before `position`, which is the start of a span, and the rest.
    pub fn split_at(self, position: usize) -> (Self, Self) {
        let (before, after) = self.tokens.split_at(position);
        (Self { tokens: before, own: position, ..self }, Self { tokens: after, own: self.own - position, ..self })
    }
}

/// What fills a batch.
#[derive(Clone, Copy, Debug)]
pub struct BatchCapacity {
    /// The number of tokens.
    pub tokens: usize,
    /// The number of distinct strings.
    pub strings: usize,
    long_bytes: usize,
}

impl BatchCapacity {
    /// Room for what a batch takes in before it notices that it is full: the words of a few thousand
    /// bytes, and of one long word.
    pub const SLACK: usize = 8192;

    /// Larger batches make fewer runs to merge, but their words fall out of the processor's cache.
    pub const MOST_TOKENS: usize = 7_000_000;
    /// The kernel numbers words with 20 bits.
    pub const MOST_STRINGS: usize = 1_000_000;

    /// The same batch, for a job that reads its tokens in any order, and so needs them in the cache.
    #[must_use]
    pub fn within_cache(self) -> Self {
        Self { tokens: self.tokens.min(1_400_000), ..self }
    }

    /// The batch that can be split and counted in `memory` bytes, and is no larger than
    /// `input_bytes` of text can fill.
    pub fn new(memory: usize, input_bytes: usize) -> Self {
        // What a token and a string cost, here and in the kernel.
        const TOKEN_BYTES: usize = 29;
        const STRING_BYTES: usize = 116;
        let tokens =
            (memory / 5 * 3 / TOKEN_BYTES).min(input_bytes.saturating_add(1 << 16)).clamp(256, Self::MOST_TOKENS);
        let strings = (memory / 3 / STRING_BYTES).clamp(256, tokens).min(Self::MOST_STRINGS);
        Self { tokens, strings, long_bytes: (memory / 20).max(4096) }
    }
}

/// One step of adding a piece to a batch: the id of a token, or one of the two values below.
pub type Step = WordId;
/// A clause ends, if a token of the same sentence follows.
pub const CLAUSE_END: Step = Step::MAX;
/// The token `▁` stands here, if it is between two others of the same span.
pub const SPACE: Step = Step::MAX - 1;

/// The batch that is being filled.
pub struct OpenBatch {
    pub vocabulary: Vocabulary,
    tokens: Pages<WordId>,
    markers: bool,
    within: Within,
    /// Whether a piece takes any work to split, so that it pays to remember it.
    remembers: bool,
    /// The longest n-gram that will be counted.
    longest: usize,
    capacity: BatchCapacity,
    /// The capacity, on top of what came over from the batch before.
    full_at: BatchCapacity,
    /// How many tokens the finished spans have.
    finished: usize,
    /// Where the words of the open sentence start, and those of the open span. Each wraps below
    /// zero if that was in an earlier batch.
    sentence_start: usize,
    span_start: usize,
    /// The `CLAUSE_END` or `SPACE` that waits for the next token.
    waiting: Option<Step>,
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
            remembers: !(options.pretokenized && options.keeps_given_words()),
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
        batch.forget();
        batch.open_span();
        batch
    }

    /// Adds a token, where no `CLAUSE_END` or `SPACE` can be waiting.
    #[inline(always)]
    pub fn push(&mut self, id: WordId) {
        self.tokens.push(id);
    }

    /// Takes any step.
    #[inline]
    pub fn take(&mut self, step: Step) -> Result<()> {
        if step >= SPACE {
            // The end of a clause replaces a space.
            self.waiting = self.waiting.max(Some(step));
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
        self.push(step);
        Ok(())
    }

    pub fn finished(&self) -> usize {
        self.finished
    }

    /// Whether the batch has reached `share` eighths of its capacity.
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
        // The `END` is no word of the sentence.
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

    /// Ends the open span, if it is a document. Its last sentence has ended.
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
        // The markers after a document's last word do not count, as those of a sentence do not.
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
            Within::Clause => ("clause", "break the line"),
            Within::Sentence => ("sentence", "break the line"),
            Within::Document => ("document", "drop --within document"),
        };
        Error::data(format!(
            "a {span} has more than {limit} words, and its full model would grow with the cube of that. \
             Bound the orders (such as -n 1-5, and at most {limit}), or {remedy}"
        ))
    }

    /// Whether the next batch starts a vocabulary of its own, which is small and so stays in the
    /// cache. Otherwise it need not split the common pieces again.
    pub fn forgets(&self) -> bool {
        !self.remembers
            || self.vocabulary.ids() * 2 >= self.capacity.strings
            || self.vocabulary.long_words().len() * 2 >= self.capacity.long_bytes
    }

    /// Calls `take` with the batch, and starts the next with the words that both need.
    pub fn drain(&mut self, take: impl FnOnce(Batch<'_>) -> Result<()>) -> Result<()> {
        let (sentence_words, span_tokens) = (self.sentence_words(), self.span_tokens());
        let used = self.tokens.len() - self.unused_marker();
        let own = used - (used - self.finished).min(self.longest - 1);
        take(Batch { vocabulary: &self.vocabulary, tokens: &self.tokens[..used], own })?;
        let carried: Vec<_> = self.tokens[own..].iter().map(|&id| self.vocabulary.word(id).bytes().to_vec()).collect();
        let forgets = self.forgets();
        if forgets {
            self.forget();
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
        if forgets {
            self.full_at.strings = self.capacity.strings + self.vocabulary.ids();
            self.full_at.long_bytes = self.capacity.long_bytes + self.vocabulary.long_words().len();
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.vocabulary.clear();
        if self.markers {
            for marker in [OPENING_MARKER, CLOSING_MARKER] {
                self.vocabulary.intern(marker.as_bytes().into());
            }
        }
    }
}
