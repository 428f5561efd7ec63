//! The kinds of token that `--tokens` chooses from, with a file for each.

mod addresses;
mod chars;
mod punctuation;
mod unicode;
mod words;

use std::ops::Range;

use super::{TextOptions, Tokens};

/// How a normalized piece is split. Both lists are byte ranges of the piece, in order.
#[derive(Default)]
pub struct Parts {
    /// Its words. Sentences and clauses end only between these, so they are the same for any kind of token.
    pub words: Vec<Range<usize>>,
    /// What is counted. An empty range is a space between words.
    pub tokens: Vec<Range<usize>>,
}

/// A kind of token.
pub trait TokenKind: Send {
    /// Adds the words and tokens of `piece` to `parts`, which is empty.
    fn split(&self, piece: &str, parts: &mut Parts);

    /// Where a very long piece that starts with `window` can be cut, so that each side can be split
    /// alone. `None` if the window lies inside one token.
    fn cut(&self, window: &str) -> Option<usize>;
}

/// The kind of token that `options` ask for.
pub fn chosen_by(options: &TextOptions) -> Box<dyn TokenKind> {
    let words = || words::Words::new(options.language);
    match options.tokens {
        Tokens::Words => Box::new(words()),
        Tokens::Unicode => Box::new(unicode::Unicode::new(options.language)),
        Tokens::Punctuation => Box::new(punctuation::Punctuation(words())),
        Tokens::Chars => Box::new(chars::Chars(words())),
    }
}
