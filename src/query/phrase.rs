//! Turns a phrase into the n-gram to search for, or into the reason why a result cannot answer it.

use std::fmt::{self, Display};

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::Counts;
use crate::corpus::TOKENIZED_DOCUMENTS;
use crate::result::read::order_of;
use crate::result::{CountOptions, Orders};
use crate::runs::trie::{MAX_DEPTH, MAX_WORD_BYTES};
use crate::text::{CLOSING_MARKER, Layout, OPENING_MARKER, Phrase, PhraseSplitter, UNKNOWN_WORD};

/// Why a result cannot say how often a phrase occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unanswerable {
    /// It has no words. It is empty, or only punctuation that was not counted.
    NoWords,
    /// It has this many words, and n-grams of that order were not counted.
    UncountedOrder(usize),
    /// It crosses a boundary that no n-gram of the result crosses, such as the end of a sentence.
    CrossesBoundary,
    /// It has a `*` that the result does not hold as text, and that may be meant as a wildcard.
    Wildcard,
    /// It has `<s>` or `</s>`, and markers were not counted.
    UncountedMarker,
    /// It has a word that the result's vocabulary does not list, and that was counted as `<unk>`.
    UnlistedWord,
    /// The result is partly from running text and partly from given words, which would split it differently.
    Ambiguous,
    /// It has a longer word, or more words, than any result can hold.
    TooLong,
}

/// The cause, and the remedy if there is one.
impl Display for Unanswerable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWords => f.write_str("it has no words"),
            Self::UncountedOrder(order) => {
                write!(f, "it is of order {order}, which was not counted. Count again with an -n that includes it")
            }
            Self::CrossesBoundary => f.write_str(
                "it crosses the end of a sentence or clause, and no n-gram of this result does. Look up each side, or count with --within document",
            ),
            Self::Wildcard => f.write_str(
                "it has a *, which is not a wildcard, and the result does not hold it as text. Remove it, or use --prefix to list what follows some words",
            ),
            Self::UncountedMarker => f.write_str("it has <s> or </s>, which were not counted. Count with --markers"),
            Self::UnlistedWord => write!(
                f,
                "it has a word that --vocab did not list. Write {UNKNOWN_WORD} for all such words together, or count without --vocab"
            ),
            Self::Ambiguous => f.write_str(
                "the result is partly from CoNLL-U or vertical files, whose words keep their punctuation, and partly from other text. Write it without punctuation, or count the two kinds apart",
            ),
            Self::TooLong => write!(
                f,
                "it is beyond the limits of {} MiB for a word and {MAX_DEPTH} words for an n-gram",
                MAX_WORD_BYTES >> 20
            ),
        }
    }
}

/// Why a phrase that a result does not hold may still not have the count 0.
///
/// In pre-tokenized text, `*` and `<s>` can be ordinary words. If the result holds `2 * 3`, that is the answer.
/// But if the text had no `*` at all, then `of * the` was meant as a pattern, and 0 would mislead.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    pub why: Unanswerable,
    /// There is no doubt if the result holds this word.
    pub unless_counted: Option<&'static str>,
}

impl Doubt {
    /// The doubt about a phrase that could be split.
    pub fn about(phrase: &str, options: &CountOptions) -> Option<Self> {
        memchr2(b'*', b'<', phrase.as_bytes())?;
        let words = || phrase.split_ascii_whitespace();
        let (why, unless_counted) = if words().any(|word| word.len() > 1 && word.ends_with('*')) {
            (Unanswerable::Wildcard, None)
        } else if words().any(|word| word == "*") {
            (Unanswerable::Wildcard, Some("*"))
        } else if !options.text.markers && words().any(|word| [OPENING_MARKER, CLOSING_MARKER].contains(&word)) {
            (Unanswerable::UncountedMarker, Some(OPENING_MARKER))
        } else {
            return None;
        };
        Some(Self { why, unless_counted })
    }
}

/// Splits and cases phrases as a result's text was.
pub(super) struct Phrases<'a> {
    options: &'a CountOptions,
    /// The numbers of words that a phrase may have.
    orders: Orders,
    /// The layouts that the result's documents had. A second one means that some had given words, and some not.
    layouts: Vec<Layout>,
    /// One for each layout. There are none before the first phrase and after an error, which may leave words
    /// behind in a splitter.
    splitters: Vec<PhraseSplitter>,
}

impl<'a> Phrases<'a> {
    pub fn new(counts: &'a Counts, orders: Orders) -> Self {
        let (options, input) = (counts.options(), &counts.manifest().input);
        let running = options.text.fixed_layout().unwrap_or(Layout::Lines);
        let layouts = match input.get(TOKENIZED_DOCUMENTS) {
            0 => vec![running],
            tokenized if tokenized == input.get("documents") => vec![Layout::Tokenized],
            _ => vec![running, Layout::Tokenized],
        };
        Self { options, orders, layouts, splitters: Vec::new() }
    }

    /// Gives `take` the n-gram of `phrase`: its words, with one space between them.
    pub fn with_ngram<T>(&mut self, phrase: &str, take: impl FnOnce(&[u8]) -> T) -> Result<T, Unanswerable> {
        if self.splitters.is_empty() {
            self.splitters.extend(self.layouts.iter().map(|&layout| PhraseSplitter::new(&self.options.text, layout)));
        }
        let (splitter, others) = self.splitters.split_first_mut().expect("there is a layout");
        let split = splitter.split(phrase).and_then(|split| {
            let other = others.first_mut().map(|other| other.split(phrase)).transpose()?;
            Ok(other.is_none_or(|other| other == split).then_some(split))
        });
        let ngram = match split {
            Ok(None) => return Err(Unanswerable::Ambiguous),
            Ok(Some(Phrase::Ngram(ngram))) => ngram,
            Ok(Some(Phrase::CrossesBoundary)) => return Err(Unanswerable::CrossesBoundary),
            Ok(Some(Phrase::UncountedMarker(_))) => return Err(Unanswerable::UncountedMarker),
            Err(_) => {
                self.splitters.clear();
                return Err(Unanswerable::TooLong);
            }
        };
        match order_of(ngram) {
            _ if adds_unknown_word(phrase, ngram) => Err(Unanswerable::UnlistedWord),
            _ if drops_asterisk(phrase, ngram) => Err(Unanswerable::Wildcard),
            _ if ngram.is_empty() => Err(Unanswerable::NoWords),
            order if !self.orders.contains(order) => Err(Unanswerable::UncountedOrder(order)),
            order if order > MAX_DEPTH => Err(Unanswerable::TooLong),
            _ => Ok(take(ngram)),
        }
    }
}

/// Whether splitting dropped a `*`, so that `of * the` would get the count of `of the`. A `*` that is
/// kept, as in pre-tokenized text, is an ordinary character.
fn drops_asterisk(phrase: &str, ngram: &[u8]) -> bool {
    let asterisks = |text: &[u8]| memchr_iter(b'*', text).count();
    phrase.contains('*') && asterisks(ngram) < asterisks(phrase.as_bytes())
}

/// Whether splitting replaced a word with `<unk>`, so that it would get the count of all unlisted words.
fn adds_unknown_word(phrase: &str, ngram: &[u8]) -> bool {
    let unknown_words = |text: &[u8]| memmem::find_iter(text, UNKNOWN_WORD).count();
    memchr(b'<', ngram).is_some() && unknown_words(ngram) > unknown_words(phrase.to_lowercase().as_bytes())
}
