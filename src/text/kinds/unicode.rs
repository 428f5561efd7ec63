//! Words by Unicode's rules, with no corrections.

use super::kind::{Coverage, Kind, PieceRanges, TokenFinder};
use crate::text::elisions::Elisions;
use crate::text::language::Language;
use crate::text::segmenter::Segmenter;

pub const KIND: Kind =
    Kind { corrects: false, coverage: Coverage::Words, new_finder: |language| Box::new(Unicode::new(language)) };

struct Unicode {
    segmenter: Segmenter,
    elisions: Elisions,
}

impl Unicode {
    fn new(language: Language) -> Self {
        Self { segmenter: Segmenter::new(), elisions: Elisions::of(language) }
    }
}

impl TokenFinder for Unicode {
    fn split(&self, piece: &str, found: &mut PieceRanges) {
        self.segmenter.words(piece, |word| self.elisions.split(piece, word, &mut found.words));
        found.tokens.extend_from_slice(&found.words);
    }

    fn cut(&self, window: &str) -> Option<usize> {
        self.segmenter.boundary(window, &[|_| true])
    }
}
