//! Recognizes the full stops that do not end a sentence, although Unicode's rules say that they do.
//!
//! An *opener* is a word that is capitalized only at the start of a sentence, such as `The` or `He`. It decides the
//! unclear cases: a sentence ends in `the U.S. The`, but not in `the U.S. Army`.

use std::path::Path;

use super::language::Language;
use super::list_file::read_list;
use super::vocabulary::Vocabulary;
use crate::base::Result;

/// What a full stop after a word means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FullStop {
    /// The word is not an abbreviation.
    Ends,
    /// The word is always followed by more of its sentence: `Mr.`, `e.g.`
    NeverEnds,
    /// The sentence ends only if an opener follows: `Corp.`, `U.S.`, `W.`
    EndsBeforeOpener,
    /// The word is an abbreviation only before a number: `No.`, `Fig.`
    EndsUnlessNumber,
}

#[derive(Clone, Copy)]
enum ListedAs {
    Abbreviation(FullStop),
    Opener,
}

/// The abbreviations of a language, and the user's own.
pub struct Abbreviations {
    words: Vocabulary,
    /// For each word: what its full stop means, and whether it is an opener.
    meanings: Vec<(FullStop, bool)>,
    /// Whether a number with a full stop is an ordinal, as in the German `am 4. Oktober`.
    has_ordinals: bool,
}

impl Abbreviations {
    pub fn new(language: Language, own: &[String]) -> Self {
        let has_ordinals = language.has_setting("ordinals");
        let mut table = Self { words: Vocabulary::with_capacity(1024), meanings: Vec::new(), has_ordinals };
        let capitalizes = language.has_setting("capitalize");
        // Where a word is in two lists, the later one wins.
        for (section, stop) in [
            ("before-numbers", FullStop::EndsUnlessNumber),
            ("abbreviations", FullStop::EndsBeforeOpener),
            ("titles", FullStop::NeverEnds),
        ] {
            for word in language.section(section) {
                table.add(word, ListedAs::Abbreviation(stop));
                if capitalizes {
                    table.add(&language.capitalize(word), ListedAs::Abbreviation(stop));
                }
            }
        }
        for word in language.section("openers") {
            table.add(&language.capitalize(word), ListedAs::Opener);
        }
        for word in own {
            table.add(word, ListedAs::Abbreviation(FullStop::NeverEnds));
            table.add(&language.capitalize(word), ListedAs::Abbreviation(FullStop::NeverEnds));
        }
        table
    }

    fn add(&mut self, word: &str, listed_as: ListedAs) {
        let id = self.words.intern(word.as_bytes().into()) as usize;
        self.meanings.resize(self.words.ids(), (FullStop::Ends, false));
        match listed_as {
            ListedAs::Abbreviation(stop) => self.meanings[id].0 = stop,
            ListedAs::Opener => self.meanings[id].1 = true,
        }
    }

    fn meaning(&self, word: &str) -> (FullStop, bool) {
        self.words.id_of(word.as_bytes()).map_or((FullStop::Ends, false), |id| self.meanings[id as usize])
    }

    /// What a full stop directly after `word` means.
    pub fn stop_after(&self, word: &str) -> FullStop {
        let is_letter = |part: &str| {
            let mut letters = part.chars();
            letters.next().is_some_and(|c| c.is_uppercase() || c.is_lowercase()) && letters.next().is_none()
        };
        match self.meaning(word).0 {
            FullStop::Ends if word.split('.').all(is_letter) => FullStop::EndsBeforeOpener,
            FullStop::Ends if self.has_ordinals && is_ordinal(word) => FullStop::EndsBeforeOpener,
            stop => stop,
        }
    }

    /// Whether `text` starts with an opener. In `A.` and `A-level`, the `A` is not one.
    pub fn starts_with_opener(&self, text: &str) -> bool {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        self.meaning(word).1 && !rest.starts_with(['.', '-', '&'])
    }
}

/// Whether `word` is a number that may be an ordinal: `4`, `125`, `XIV`, or the date `3.10`. A year is not.
fn is_ordinal(word: &str) -> bool {
    let is_number = |part: &str, digits| (1..=digits).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
    let is_roman = !word.is_empty() && word.bytes().all(|byte| b"IVX".contains(&byte));
    is_number(word, 3) || is_roman || word.split('.').all(|part| is_number(part, 2))
}

/// Reads a file of abbreviations. A line may have any number of them, with or without their last full stop. A `#`
/// starts a comment.
pub fn read_abbreviations(path: &Path) -> Result<Vec<String>> {
    let text = read_list(path)?;
    let text = super::normalize::NFC.normalize(&text);
    let lines = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
    let words = lines
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || c == ','))
        .map(|word| word.trim_end_matches('.'));
    let words: std::collections::BTreeSet<_> = words.filter(|word| !word.is_empty()).collect();
    Ok(words.into_iter().map(str::to_owned).collect())
}
