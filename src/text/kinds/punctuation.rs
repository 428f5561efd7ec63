//! Words, and each punctuation mark, symbol and emoji between them.

use super::chars::add_clusters;
use super::kind::{Coverage, Kind, PieceRanges, TokenFinder};
use super::words::Words;

pub const KIND: Kind = Kind {
    corrects: true,
    coverage: Coverage::WordsAndPunctuation,
    new_finder: |language| Box::new(Punctuation(Words::new(language))),
};

struct Punctuation(Words);

impl TokenFinder for Punctuation {
    fn split(&self, piece: &str, PieceRanges { words, tokens }: &mut PieceRanges) {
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
