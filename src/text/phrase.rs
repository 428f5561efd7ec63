//! Splits a phrase in a query in the same way as the text of the result was split.

use super::batch::Batch;
use super::capacity::BatchCapacity;
use super::layout::LineLayout;
use super::options::{TextOptions, Within};
use super::special_tokens::{CLOSING_MARKER, OPENING_MARKER, SPACE_TOKEN, UNKNOWN_WORD};
use super::tokenizer::Tokenizer;
use super::vocabulary::END;
use super::word_list::WordList;
use crate::base::Result;

const MEMORY: usize = 64 << 20;

/// A longer phrase always goes through the tokenizer, which checks the limits on size.
const LONGEST_PLAIN: usize = 2000;

/// The outcome of splitting a phrase.
#[derive(Debug, PartialEq, Eq)]
pub enum Phrase<'a> {
    /// Its words, with one space between them. It is empty if there are none.
    Ngram(&'a [u8]),
    /// It crosses a boundary that no n-gram of the result crosses, such as the end of a sentence.
    CrossesBoundary,
    /// It has this marker, and markers were not counted.
    UncountedMarker(&'static str),
}

/// Splits one phrase after another.
pub struct PhraseSplitter {
    options: TextOptions,
    layout: LineLayout,
    /// It adds no markers and replaces no unlisted words, because a phrase may itself contain `<s>` and `<unk>`.
    tokenizer: Tokenizer,
    /// The table of the fast path: the byte that each byte becomes, or 0 if a phrase with that byte needs the
    /// tokenizer.
    plain_bytes: [u8; 256],
    ngram: Vec<u8>,
    spare: Vec<u8>,
}

impl PhraseSplitter {
    /// A splitter for the result that was counted with `options`, from text with this layout.
    pub fn new(options: &TextOptions, layout: LineLayout) -> Self {
        // If n-grams cross sentences, markers must be inserted where the sentences of the phrase end. So the tokenizer
        // has to report those ends.
        let within = if options.spans_sentences() && options.markers { Within::Sentence } else { options.within };
        let bare = TextOptions { markers: false, vocab: None, within, ..options.clone() };
        Self {
            options: options.clone(),
            layout,
            tokenizer: Tokenizer::new(&bare, 1, BatchCapacity::new(MEMORY, 0)),
            plain_bytes: plain_bytes(options),
            ngram: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Splits `phrase`, and converts it to lower case if the result is. Fails if a word is beyond the limit on size.
    pub fn split(&mut self, phrase: &str) -> Result<Phrase<'_>> {
        if !self.copy_plain(phrase.as_bytes())
            && let Some(obstacle) = self.tokenize(phrase)?
        {
            return Ok(obstacle);
        }
        self.replace_unlisted();
        Ok(Phrase::Ngram(&self.ngram))
    }

    /// The fast path: copies a phrase of plain ASCII words with single spaces between them. Returns false for any other
    /// phrase.
    fn copy_plain(&mut self, phrase: &[u8]) -> bool {
        let (mut is_plain, mut previous) = (phrase.len() <= LONGEST_PLAIN, b' ');
        self.ngram.clear();
        self.ngram.extend(phrase.iter().map(|&byte| {
            let plain = self.plain_bytes[usize::from(byte)];
            is_plain &= (plain != 0) & ((byte != b' ') | (previous != b' '));
            previous = byte;
            plain
        }));
        is_plain && previous != b' '
    }

    /// Puts the words of `phrase` in `ngram`. Returns the reason if the result cannot have them.
    fn tokenize(&mut self, phrase: &str) -> Result<Option<Phrase<'static>>> {
        let Self { options, layout, tokenizer, ngram, .. } = self;
        let is_given = options.pretokenized || *layout == LineLayout::Tokenized;
        let with_stand_in =
            options.vocab.as_ref().filter(|_| !is_given).and_then(|listed| spell_unknown(phrase, listed));
        let (mut rest, mut spans, mut uncounted) = (with_stand_in.as_deref().unwrap_or(phrase), 0, None);
        ngram.clear();
        while !rest.is_empty() {
            // Markers are cut out first, because Unicode's rules would turn one into the word "s".
            let (at, marker) = find_marker(rest).filter(|_| !options.pretokenized).unwrap_or((rest.len(), ""));
            let mut span_has_ended = false;
            let mut take = |batch: Batch<'_>| {
                for &id in &batch.tokens[..batch.own] {
                    if std::mem::replace(&mut span_has_ended, id == END) {
                        ngram.extend([CLOSING_MARKER, " ", OPENING_MARKER, " "].into_iter().flat_map(str::bytes));
                    }
                    if id == END {
                        spans += 1;
                    } else {
                        ngram.extend_from_slice(batch.vocabulary.word(id).bytes());
                        ngram.push(b' ');
                    }
                }
                Ok(())
            };
            let fed = tokenizer.feed(&rest[..at], *layout, true, &mut take);
            tokenizer.end_document();
            tokenizer.drain(take)?;
            fed.map_err(|failure| failure.error)?;
            if !marker.is_empty() {
                ngram.extend(marker.bytes().chain(*b" "));
                uncounted = uncounted.or((!options.markers).then_some(marker));
            }
            rest = &rest[at + marker.len()..];
        }
        ngram.pop();
        let crosses = spans > 1 && !options.spans_sentences();
        Ok(uncounted.map(Phrase::UncountedMarker).or(crosses.then_some(Phrase::CrossesBoundary)))
    }

    /// Replaces each word of `ngram` that the result's vocabulary lacks by `<unk>`.
    fn replace_unlisted(&mut self) {
        let Self { options, ngram, spare, .. } = self;
        let Some(listed) = options.vocab.as_ref().filter(|_| !ngram.is_empty()) else { return };
        let is_added = |word: &[u8]| {
            (options.markers && [OPENING_MARKER, CLOSING_MARKER].iter().any(|marker| marker.as_bytes() == word))
                || (options.counts_spaces() && word == SPACE_TOKEN.as_bytes())
        };
        spare.clear();
        for word in ngram.split(|&byte| byte == b' ') {
            spare.extend_from_slice(if listed.contains(word) || is_added(word) {
                word
            } else {
                UNKNOWN_WORD.as_bytes()
            });
            spare.push(b' ');
        }
        spare.pop();
        std::mem::swap(ngram, spare);
    }
}

fn plain_bytes(options: &TextOptions) -> [u8; 256] {
    let mut plain = [0; _];
    if options.counts_spaces() {
        return plain;
    }
    let keeps_punctuation = options.pretokenized && options.within != Within::Clause;
    for byte in (b' '..=b'~').filter(|byte| keeps_punctuation || !byte.is_ascii_punctuation()) {
        plain[usize::from(byte)] = if options.lowercase { byte.to_ascii_lowercase() } else { byte };
    }
    if options.lowercase && options.language.has_own_case() {
        plain[usize::from(b'I')] = 0;
    }
    plain
}

/// The offset of the first marker in `text`, and which it is.
fn find_marker(text: &str) -> Option<(usize, &'static str)> {
    memchr::memchr_iter(b'<', text.as_bytes()).find_map(|at| {
        [OPENING_MARKER, CLOSING_MARKER]
            .into_iter()
            .find(|marker| text[at..].starts_with(marker))
            .map(|marker| (at, marker))
    })
}

/// Replaces each `<unk>` in `phrase` with a letter that is not in the list. The tokenizer would split `<unk>`, but it
/// keeps the letter as one token, which `replace_unlisted` then turns into `<unk>` again.
fn spell_unknown(phrase: &str, listed: &WordList) -> Option<String> {
    if !phrase.contains(UNKNOWN_WORD) {
        return None;
    }
    // These are the syllables of the Yi and Vai scripts, which have no case.
    let mut letters = ('\u{A000}'..='\u{A60B}').filter(|c| c.is_alphabetic()).map(String::from);
    let unlisted = letters.find(|letter| !listed.contains(letter.as_bytes()))?;
    Some(phrase.replace(UNKNOWN_WORD, &format!("\u{200B}{unlisted}\u{200B}")))
}
