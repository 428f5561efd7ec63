//! Splits the text of a document into sentences and tokens.
//!
//! Unicode's rules for words and sentences are slow, so the tokenizer avoids applying them twice to the same string. It
//! first cuts the text into *pieces* at ASCII spaces and control characters, with vector instructions. For example,
//! `The ferry left. The ferry (old) sank.` has the pieces `The`, `ferry`, `left.`, `The`, `ferry`, `(old)` and `sank.`.
//! Only the first occurrence of a piece is split by the rules. The result is cached, so the second `ferry` costs one
//! lookup in a hash table. The sentence rules run only after a piece that has a terminator, such as a full stop.
//!
//! `tokenizer` has that loop and the cache. `splitter` handles a new piece in four steps: `normalize` corrects its
//! spelling, one of the `kinds` finds its tokens, `sentences` and `marks` find its boundaries, and `batch` stores the
//! result.

mod abbreviations;
mod batch;
mod capacity;
mod case;
mod citations;
mod elisions;
mod flags;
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
mod special_tokens;
mod splitter;
mod tokenizer;
mod unspaced;
mod vocabulary;
mod word_list;
mod word_list_file;
mod wrapping;

pub use abbreviations::read_abbreviations;
pub use batch::{Batch, MAX_SENTENCE_WORDS};
pub use capacity::BatchCapacity;
pub use joins::ends_in_soft_hyphen;
pub use kinds::Tokens;
pub use language::Language;
pub use layout::LineLayout;
pub use options::{TextOptions, Within};
pub use phrase::{Phrase, PhraseSplitter};
pub use special_tokens::{CLOSING_MARKER, OPENING_MARKER, UNKNOWN_WORD};
pub use tokenizer::{TextError, Tokenizer};
pub use vocabulary::{BulkLookup, END, Slot, Vocabulary, WordId};
pub use word_list::WordList;

#[cfg(test)]
mod tests;
