//! Decides what the line ends of each document mean.

use super::lines::Unit;
use crate::text::{LineLayout, TextOptions};

/// The layout that the options give, or else the way to detect it.
#[derive(Clone)]
pub struct Layouts {
    text: TextOptions,
    pub fixed: Option<LineLayout>,
    /// How many bytes from the start of a document decide.
    pub sample_bytes: usize,
}

impl Layouts {
    pub fn new(text: &TextOptions) -> Self {
        Self { text: text.clone(), fixed: text.fixed_layout(), sample_bytes: LineLayout::SAMPLE_BYTES }
    }

    /// The layout of a document that starts with `start`, which is all of it or at least the sample.
    /// Bytes after the sample have no effect, because how many there are depends on the cuts.
    pub fn of(&self, start: &[u8]) -> LineLayout {
        self.fixed.unwrap_or_else(|| self.text.layout_of(&start[..start.len().min(self.sample_bytes)]))
    }

    /// Whether a document with this layout was detected as hard-wrapped.
    pub fn is_detected_as_wrapped(&self, layout: LineLayout) -> bool {
        self.fixed.is_none() && layout == LineLayout::Wrapped
    }
}

/// The smallest part of a document that no sentence leaves.
pub fn unit_of(layout: LineLayout) -> Unit {
    if layout == LineLayout::Wrapped { Unit::Paragraph } else { Unit::TextLine }
}
