//! `--tokens unicode`: words by Unicode's rules, with no corrections.

use super::{Parts, TokenKind};
use crate::text::Language;
use crate::text::elisions::Elisions;
use crate::text::segmenter::Segmenter;

pub struct Unicode {
    segmenter: Segmenter,
    elisions: Elisions,
}

impl Unicode {
    pub fn new(language: Language) -> Self {
        Self { segmenter: Segmenter::new(), elisions: Elisions::of(language) }
    }
}

impl TokenKind for Unicode {
    fn split(&self, piece: &str, parts: &mut Parts) {
        self.segmenter.words(piece, |word| self.elisions.split(piece, word, &mut parts.words));
        parts.tokens.extend_from_slice(&parts.words);
    }

    fn cut(&self, window: &str) -> Option<usize> {
        self.segmenter.boundary(window, &[|_| true])
    }
}
