//! Characters. Each token is a grapheme cluster, which is what a reader sees as one character.

use std::ops::Range;

use icu_segmenter::GraphemeClusterSegmenter;

use super::kind::{Coverage, Kind, PieceRanges, TokenFinder};
use super::words::Words;
use crate::text::marks::is_invisible;

pub const KIND: Kind = Kind {
    corrects: true,
    coverage: Coverage::PartsOfWords,
    new_finder: |language| Box::new(Chars(Words::new(language))),
};

struct Chars(Words);

impl TokenFinder for Chars {
    fn split(&self, piece: &str, found: &mut PieceRanges) {
        self.0.find(piece, &mut found.words);
        add_clusters(piece, 0..piece.len(), &mut found.tokens);
    }

    /// A long word, such as a DNA sequence, can be cut between any two clusters.
    fn cut(&self, window: &str) -> Option<usize> {
        let ends = GraphemeClusterSegmenter::new().segment_str(window);
        self.0.cut(window).or_else(|| ends.filter(|end| (1..window.len()).contains(end)).last())
    }
}

/// Adds the visible grapheme clusters in a `part` of `piece`, and an empty range for each space.
pub fn add_clusters(piece: &str, part: Range<usize>, tokens: &mut Vec<Range<usize>>) {
    let (text, mut start) = (&piece[part.clone()], part.start);
    if text.is_ascii() {
        return tokens.extend(part.map(|at| at..at + 1));
    }
    for end in GraphemeClusterSegmenter::new().segment_str(text).skip(1).map(|end| part.start + end) {
        // An accent after a space forms a cluster with it.
        let visible = piece[start..end].trim_start_matches(char::is_whitespace);
        if visible.len() < end - start {
            tokens.push(start..start);
        }
        if !visible.chars().all(is_invisible) {
            tokens.push(end - visible.len()..end);
        }
        start = end;
    }
}
