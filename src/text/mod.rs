//! A document to sentences of words.
//!
//! Text is cut into *pieces* at ASCII spaces and control characters, with vector instructions.
//! Unicode's rules are asked about each distinct piece once in a batch, and about sentence ends
//! only after a piece that ends in a terminator.

mod abbreviations;
mod batch;
mod layout;
mod phrase;
mod pieces;
mod sentences;
mod splitter;
mod tokenizer;
mod vocabulary;
mod words;

pub use abbreviations::read_abbreviations;
pub use batch::{Batch, Capacity, MAX_SENTENCE_WORDS};
pub use layout::Layout;
pub use phrase::{Phrase, PhraseSplitter};
pub use tokenizer::{Fault, Tokenizer};
pub use vocabulary::{END, Slot, Vocabulary, WordId};

use serde::{Deserialize, Serialize};

/// The word before each sentence, under [`TextOptions::markers`].
pub const OPENING_MARKER: &str = "<s>";
/// The word after each sentence, under [`TextOptions::markers`].
pub const CLOSING_MARKER: &str = "</s>";

/// How text is split. The default is Unicode's rules, with case kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextOptions {
    /// The text is one sentence a line, and words are what stands between ASCII spaces.
    pub pretokenized: bool,
    /// Words are put in lower case.
    pub lowercase: bool,
    /// Each sentence stands between `<s>` and `</s>`.
    pub markers: bool,
    /// Only a blank line, and not each line end, ends a sentence.
    pub unwrap: bool,
    /// Abbreviations beyond the English ones, each without its last full stop.
    pub abbreviations: Vec<String>,
}

impl TextOptions {
    /// The flags that give these options.
    pub fn flags(&self) -> Vec<String> {
        let switches = [
            (self.pretokenized, "--pretokenized"),
            (self.lowercase, "--lowercase"),
            (self.markers, "--markers"),
            (self.unwrap, "--unwrap"),
            (!self.abbreviations.is_empty(), "--abbreviations"),
        ];
        switches.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned()).collect()
    }

    /// A flag in which `other` differs, so that counts made with the two cannot be added.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let Self { pretokenized, lowercase, markers, unwrap, abbreviations } = self;
        let flags = [
            (*pretokenized != other.pretokenized, "--pretokenized"),
            (*lowercase != other.lowercase, "--lowercase"),
            (*markers != other.markers, "--markers"),
            (*unwrap != other.unwrap, "--unwrap"),
            (*abbreviations != other.abbreviations, "--abbreviations"),
        ];
        flags.into_iter().find_map(|(differs, flag)| differs.then_some(flag))
    }

    fn takes_pieces_as_they_are(&self) -> bool {
        self.pretokenized && !self.lowercase && !self.markers
    }
}

#[cfg(test)]
mod tests;
