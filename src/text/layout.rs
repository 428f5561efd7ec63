//! What the line ends of a document mean.

use super::options::TextOptions;
use super::wrapping::is_wrapped;

/// What the line ends of a document mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineLayout {
    /// Each line end ends a sentence.
    Lines,
    /// The text is hard-wrapped: a sentence may continue after a line end, but not after a blank line.
    Wrapped,
    /// The input form gives the words and sentences: each line is a sentence, with spaces between its words. Words are
    /// not split again. A word with no letter or digit is counted only if punctuation is.
    Tokenized,
}

impl LineLayout {
    /// How many bytes from the start of a document decide its layout.
    pub const SAMPLE_BYTES: usize = 64 << 10;
}

impl TextOptions {
    /// The layout of all running text, if the options decide it.
    pub fn fixed_layout(&self) -> Option<LineLayout> {
        match self.unwrap {
            _ if self.pretokenized => Some(LineLayout::Lines),
            Some(true) => Some(LineLayout::Wrapped),
            Some(false) => Some(LineLayout::Lines),
            None => None,
        }
    }

    /// The layout of a document. `start` is all of it, or at least its first [`LineLayout::SAMPLE_BYTES`].
    pub fn layout_of(&self, start: &[u8]) -> LineLayout {
        let sample = &start[..start.len().min(LineLayout::SAMPLE_BYTES)];
        self.fixed_layout().unwrap_or_else(|| if is_wrapped(sample) { LineLayout::Wrapped } else { LineLayout::Lines })
    }
}
