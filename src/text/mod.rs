//! A document to sentences of words.
//!
//! Text is cut into *pieces* at ASCII spaces and control characters, with vector instructions.
//! Unicode's rules are asked about each distinct piece once in a batch, and about sentence ends
//! only after a piece that ends in a terminator.

mod abbreviations;
mod batch;
mod language;
mod layout;
mod options;
mod phrase;
mod pieces;
mod sentences;
mod splitter;
mod tokenizer;
mod vocabulary;
mod word_list;
mod words;

pub use abbreviations::read_abbreviations;
pub use batch::{Batch, Capacity, MAX_SENTENCE_WORDS};
pub use language::Language;
pub use layout::Layout;
pub use options::{TextOptions, Tokens, Within};
pub use phrase::{Phrase, PhraseSplitter};
pub use tokenizer::{Fault, Tokenizer};
pub use vocabulary::{END, Slot, Vocabulary, WordId};
pub use word_list::WordList;

/// The word before each sentence, under [`TextOptions::markers`].
pub const OPENING_MARKER: &str = "<s>";
/// The word after each sentence, under [`TextOptions::markers`].
pub const CLOSING_MARKER: &str = "</s>";

#[cfg(test)]
mod tests;
