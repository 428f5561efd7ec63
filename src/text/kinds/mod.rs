//! The kinds of token, with a file for each.
//!
//! To add a kind, write a file here that implements [`TokenFinder`] and defines its [`Kind`]. Then add a variant to
//! [`Tokens`], and one line to [`Tokens::kind`].

mod addresses;
mod chars;
mod kind;
mod punctuation;
mod unicode;
mod words;

use serde::{Deserialize, Serialize};

pub use kind::{Coverage, Kind, PieceRanges, TokenFinder};

/// What is counted as one token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Tokens {
    /// Words by Unicode's rules, with corrections for URLs, character references and typography
    #[default]
    Words,
    /// Words by Unicode's rules alone
    Unicode,
    /// Words, and also each punctuation mark, symbol and emoji
    Punctuation,
    /// Characters (grapheme clusters), with ▁ for the space between words
    Chars,
}

impl Tokens {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Words => words::KIND,
            Self::Unicode => unicode::KIND,
            Self::Punctuation => punctuation::KIND,
            Self::Chars => chars::KIND,
        }
    }
}
