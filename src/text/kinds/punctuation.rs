//! `--tokens punctuation`: words, and each punctuation mark, symbol and emoji between them.

use super::chars::add_clusters;
use super::words::Words;
use super::{Parts, TokenKind};

pub struct Punctuation(pub Words);

impl TokenKind for Punctuation {
    fn split(&self, piece: &str, Parts { words, tokens }: &mut Parts) {
        self.0.find(piece, words);
        let mut start = 0;
        for word in words.iter().cloned().chain(std::iter::once(piece.len()..piece.len())) {
            add_clusters(piece, start..word.start, tokens);
            start = word.end;
            tokens.push(word);
        }
        tokens.retain(|token| !token.is_empty());
    }

    fn cut(&self, window: &str) -> Option<usize> {
        self.0.cut(window)
    }
}
