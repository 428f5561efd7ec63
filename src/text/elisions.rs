//! Splits an elided word from the next, as in the French `l'eau`.

use std::ops::Range;

use super::language::Language;
use super::marks::is_apostrophe;

/// The words that a language elides, in lower case and without their apostrophe.
pub struct Elisions(Vec<&'static str>);

impl Elisions {
    pub fn of(language: Language) -> Self {
        Self(language.section("elisions").collect())
    }

    /// Adds `word` to `words`. Elided words at its start are added separately, each with its apostrophe.
    #[inline]
    pub fn split(&self, piece: &str, mut word: Range<usize>, words: &mut Vec<Range<usize>>) {
        while !self.0.is_empty()
            && !word.is_empty()
            && let Some(end) = self.elided_end(piece, &word)
        {
            words.push(word.start..end);
            word.start = end;
        }
        if !word.is_empty() {
            words.push(word);
        }
    }

    /// The end of the apostrophe after an elided word. It lies outside `word` in `l'«eau»` and `l' eau`.
    fn elided_end(&self, piece: &str, word: &Range<usize>) -> Option<usize> {
        let length = piece[word.clone()].find(is_apostrophe).unwrap_or(word.len());
        let (elided, rest) = piece[word.start..].split_at(length);
        let apostrophe = rest.chars().next().filter(|&c| is_apostrophe(c))?;
        let is_quoted = length == word.len()
            && piece[..word.start]
                .strip_suffix(['\'', '‘'])
                .is_some_and(|before| !before.ends_with(char::is_alphabetic));
        let is_listed = self.0.iter().any(|listed| listed.chars().eq(elided.chars().flat_map(char::to_lowercase)));
        (is_listed && !is_quoted).then_some(word.start + length + apostrophe.len_utf8())
    }
}
