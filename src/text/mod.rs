//! A document to sentences of words.
//!
//! Text is cut into *pieces* at ASCII spaces and control characters, with vector instructions.
//! Unicode's rules are asked about each distinct piece once in a batch, and about sentence ends
//! only after a piece that ends in a terminator.
//!
//! `tokenizer.rs` is that loop. `splitter.rs` takes a new piece through four steps: `normalize.rs`
//! spells it, one of the `kinds` finds its tokens, `sentences.rs` and `marks.rs` find its boundaries,
//! and `batch.rs` stores the result.

mod abbreviations;
mod batch;
mod case;
mod citations;
mod elisions;
mod joins;
mod kinds;
mod language;
mod layout;
mod list_file;
mod marks;
mod normalize;
mod options;
mod phrase;
mod pieces;
mod segmenter;
mod sentences;
mod splitter;
mod tokenizer;
mod unspaced;
mod vocabulary;
mod word_list;
mod wrapping;

pub use abbreviations::read_abbreviations;
pub use batch::{Batch, BatchCapacity, MAX_SENTENCE_WORDS};
pub use joins::ends_in_soft_hyphen;
pub use language::Language;
pub use layout::LineLayout;
pub use options::{TextOptions, Tokens, Within};
pub use phrase::{Phrase, PhraseSplitter};
pub use tokenizer::{TextError, Tokenizer};
pub use vocabulary::{END, Slot, Vocabulary, WordId};
pub use word_list::WordList;

/// The word before each sentence, under [`TextOptions::markers`].
pub const OPENING_MARKER: &str = "<s>";
/// The word after each sentence, under [`TextOptions::markers`].
pub const CLOSING_MARKER: &str = "</s>";
/// The token for a word that [`TextOptions::vocab`] does not list.
pub const UNKNOWN_WORD: &str = "<unk>";
/// The token for the space between words, under [`Tokens::Chars`].
pub const SPACE_TOKEN: &str = "▁";

#[cfg(test)]
mod tests;

// Old names, until their users have moved.
pub use {BatchCapacity as Capacity, LineLayout as Layout, TextError as Fault};
