//! Turns a phrase into the n-gram to search for, or into the reason why a result cannot answer it.

use std::fmt::{self, Display};

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::Counts;
use crate::base::{Error, Setting, message};
use crate::corpus::TOKENIZED_DOCUMENTS;
use crate::result::read::order_of;
use crate::result::{CountOptions, Orders};
use crate::runs::trie::{MAX_DEPTH, MAX_WORD_BYTES};
use crate::text::{CLOSING_MARKER, LineLayout, OPENING_MARKER, Phrase, PhraseSplitter, UNKNOWN_WORD};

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
    /// The result is partly from running text and partly from pre-tokenized text, which would split it differently.
    Ambiguous,
    /// It has a longer word, or more words, than any result can hold.
    TooLong,
}

impl Unanswerable {
    /// The cause and its remedies, as an error that each interface can put into its own words.
    pub(crate) fn to_error(self) -> Error {
        match self {
            Self::NoWords => Error::data("it has no words"),
            Self::UncountedOrder(order) => Error::data(format!("it is of order {order}, which was not counted"))
                .remedy(message!["count again, and include that order in ", Setting::Orders]),
            Self::CrossesBoundary => {
                Error::data("it crosses the end of a sentence or clause, and no n-gram of this result does")
                    .remedy("look up each side")
                    .remedy(message!["count again with ", Setting::Within.set_to("document")])
            }
            Self::Wildcard => Error::data("it has a *, which is not a wildcard, and is not a word of this result")
                .remedy("remove it")
                .remedy(message!["use ", Setting::Prefix, " to list the n-grams that start with some words"]),
            Self::UncountedMarker => Error::data("it has <s> or </s>, which were not counted")
                .remedy(message!["count again with ", Setting::Markers]),
            Self::UnlistedWord => Error::data("it has a word that the result's vocabulary does not list")
                .remedy(format!("write {UNKNOWN_WORD} for all such words together"))
                .remedy(message!["count again without ", Setting::Vocab]),
            Self::Ambiguous => Error::data(
                "the result is partly from CoNLL-U or vertical files, whose words keep their punctuation, and partly from other text",
            )
            .remedy("write the phrase without punctuation")
            .remedy("count the two kinds of input separately"),
            Self::TooLong => Error::data(format!(
                "it is beyond the limits of {} MiB for a word and {MAX_DEPTH} words for an n-gram",
                MAX_WORD_BYTES >> 20
            )),
        }
    }
}

/// The cause, and the remedy if there is one.
impl Display for Unanswerable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_error().fmt(f)
    }
}

/// A word that the user may have meant as syntax. If a phrase with one is not found, the answer may not be 0.
///
/// In pre-tokenized text, `*` and `<s>` can be ordinary words. If the result holds `2 * 3`, that is the answer.
/// But if the text had no `*` at all, then `of * the` was meant as a pattern, and 0 would mislead.
#[derive(Clone, Copy)]
pub(super) struct SpecialWord {
    pub why: Unanswerable,
    /// If the result holds this word, the special word is ordinary text, and the answer is 0.
    pub unless_counted: Option<&'static str>,
}

impl SpecialWord {
    /// The special word in a phrase, if it has one.
    pub fn find(phrase: &str, options: &CountOptions) -> Option<Self> {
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
    /// The layouts that the result's documents had. There are two if only some documents were pre-tokenized.
    layouts: Vec<LineLayout>,
    /// One for each layout. There are none before the first phrase and after an error, which may leave words
    /// behind in a splitter.
    splitters: Vec<PhraseSplitter>,
}

impl<'a> Phrases<'a> {
    pub fn new(counts: &'a Counts, orders: Orders) -> Self {
        let (options, input) = (counts.options(), &counts.manifest().input);
        let running = options.text.fixed_layout().unwrap_or(LineLayout::Lines);
        let layouts = match input.get(TOKENIZED_DOCUMENTS) {
            0 => vec![running],
            tokenized if tokenized == input.get("documents") => vec![LineLayout::Tokenized],
            _ => vec![running, LineLayout::Tokenized],
        };
        Self { options, orders, layouts, splitters: Vec::new() }
    }

    /// Calls `take` with the n-gram of `phrase`: its words, with one space between them.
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
