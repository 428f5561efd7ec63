//! Decides the [`LineLayout`] of each document.

use super::doc_tags;
use crate::text::{LineLayout, TextOptions};

/// The layout that the options give, or else how to detect it.
#[derive(Clone)]
pub struct Layouts {
    text: TextOptions,
    /// The layout of all documents, if the options decide it.
    pub fixed: Option<LineLayout>,
    /// How many bytes from the start of a document are used for detection.
    pub sample_bytes: usize,
}

impl Layouts {
    pub fn new(text: &TextOptions) -> Self {
        Self { text: text.clone(), fixed: text.fixed_layout(), sample_bytes: LineLayout::SAMPLE_BYTES }
    }

    /// The layout of a document. `start` is the whole document, or at least its sample. Bytes after the sample are
    /// ignored: how many of them a caller has depends on where the file was cut, and the layout must not.
    pub fn of(&self, start: &[u8]) -> LineLayout {
        self.fixed.unwrap_or_else(|| self.text.layout_of(&start[..start.len().min(self.sample_bytes)]))
    }

    /// The size of the sample of a `<doc>` document, which has extra room for the opening tag.
    pub fn tagged_sample_bytes(&self) -> usize {
        self.sample_bytes + self.sample_bytes / 8 + 128
    }

    /// Like [`Self::of`], for the `<doc>` document at the start of `bytes`.
    pub fn of_tagged(&self, bytes: &[u8]) -> LineLayout {
        let sample = &bytes[..bytes.len().min(self.tagged_sample_bytes())];
        self.fixed.unwrap_or_else(|| self.of(doc_tags::first_text(sample)))
    }

    /// Whether a document with this layout was detected as hard-wrapped, and not declared so by the options.
    pub fn is_detected_as_wrapped(&self, layout: LineLayout) -> bool {
        self.fixed.is_none() && layout == LineLayout::Wrapped
    }
}
