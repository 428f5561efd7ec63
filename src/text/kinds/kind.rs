//! What a kind of token provides.

use std::ops::Range;

use crate::text::language::Language;

/// One kind of token: an entry of the table in [`Tokens::kind`](super::Tokens::kind).
pub struct Kind {
    /// Whether spelling is corrected before the text is split (see `normalize`), and whether the sentence rules that
    /// go beyond Unicode's apply.
    pub corrects: bool,
    pub coverage: Coverage,
    pub new_finder: fn(Language) -> Box<dyn TokenFinder>,
}

/// Which parts of the text become tokens. This decides which shortcuts the tokenizer may take, and what happens to
/// the words of a form that gives its own, such as CoNLL-U.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Only words. A run of ASCII letters and digits between spaces must be exactly one token.
    Words,
    /// Words as above, and the punctuation between them.
    WordsAndPunctuation,
    /// Parts of words, and the spaces between words. Every word goes through the finder.
    PartsOfWords,
}

/// Finds the tokens in a piece of text.
pub trait TokenFinder: Send {
    /// Adds the words and tokens of the normalized `piece` to `found`, which is empty.
    fn split(&self, piece: &str, found: &mut PieceRanges);

    /// Where a very long piece that starts with `window` can be cut, so that splitting each side alone gives the
    /// same tokens. `None` if the whole window is inside one token.
    fn cut(&self, window: &str) -> Option<usize>;
}

/// The result of splitting a piece. Both lists hold byte ranges of the piece, in order.
#[derive(Default)]
pub struct PieceRanges {
    /// Its words. Sentences and clauses end only between words, so they end at the same places for every kind.
    pub words: Vec<Range<usize>>,
    /// What is counted. An empty range stands for a space between words.
    pub tokens: Vec<Range<usize>>,
}
