//! Which full stops end no sentence, although Unicode's rules say that they do.

use std::path::Path;

use super::list_file::read_list;
use super::{Language, Vocabulary};
use crate::base::Result;

/// What a full stop after a word means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The word is no abbreviation.
    Ends,
    /// The word stands before something: `Mr.`, `e.g.`
    NeverEnds,
    /// The word may be the last of a sentence, and is if an opener follows: `Corp.`, `U.S.`, `W.`
    EndsBeforeOpener,
    /// The word is an abbreviation only before a number: `No.`, `Fig.`
    EndsUnlessNumber,
}

#[derive(Clone, Copy)]
enum Entry {
    Abbreviation(Stop),
    Opener,
}

/// The abbreviations of a language, and the user's own.
pub struct Abbreviations {
    words: Vocabulary,
    /// For each word: what its full stop means, and whether it is an opener.
    entries: Vec<(Stop, bool)>,
    /// Whether a number with a full stop is an ordinal, as in the German `am 4. Oktober`.
    has_ordinals: bool,
}

impl Abbreviations {
    pub fn new(language: Language, own: &[String]) -> Self {
        let has_ordinals = language.has_setting("ordinals");
        let mut table = Self { words: Vocabulary::with_capacity(1024), entries: Vec::new(), has_ordinals };
        let capitalizes = language.has_setting("capitalize");
        // Where a word is in two lists, the later one wins.
        for (section, stop) in [
            ("before-numbers", Stop::EndsUnlessNumber),
            ("abbreviations", Stop::EndsBeforeOpener),
            ("titles", Stop::NeverEnds),
        ] {
            for word in language.section(section) {
                table.add(word, Entry::Abbreviation(stop));
                if capitalizes {
                    table.add(&language.capitalize(word), Entry::Abbreviation(stop));
                }
            }
        }
        for word in language.section("openers") {
            table.add(&language.capitalize(word), Entry::Opener);
        }
        for word in own {
            table.add(word, Entry::Abbreviation(Stop::NeverEnds));
            table.add(&language.capitalize(word), Entry::Abbreviation(Stop::NeverEnds));
        }
        table
    }

    fn add(&mut self, word: &str, entry: Entry) {
        let id = self.words.intern(word.as_bytes().into()) as usize;
        self.entries.resize(self.words.ids(), (Stop::Ends, false));
        match entry {
            Entry::Abbreviation(stop) => self.entries[id].0 = stop,
            Entry::Opener => self.entries[id].1 = true,
        }
    }

    fn entry(&self, word: &str) -> (Stop, bool) {
        self.words.id_of(word.as_bytes()).map_or((Stop::Ends, false), |id| self.entries[id as usize])
    }

    /// What a full stop straight after `word` means.
    pub fn stop_after(&self, word: &str) -> Stop {
        let is_letter = |part: &str| {
            let mut letters = part.chars();
            letters.next().is_some_and(|c| c.is_uppercase() || c.is_lowercase()) && letters.next().is_none()
        };
        match self.entry(word).0 {
            Stop::Ends if word.split('.').all(is_letter) => Stop::EndsBeforeOpener,
            Stop::Ends if self.has_ordinals && is_ordinal(word) => Stop::EndsBeforeOpener,
            stop => stop,
        }
    }

    /// Whether `text` starts with a word that shows a new sentence. `A.` is an initial, not that.
    pub fn starts_with_opener(&self, text: &str) -> bool {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        self.entry(word).1 && !rest.starts_with(['.', '-', '&'])
    }
}

/// Whether `word` is a number that may be an ordinal: `4`, `125`, `XIV`, or the date `3.10`. A year is none.
fn is_ordinal(word: &str) -> bool {
    let is_number = |part: &str, digits| (1..=digits).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
    let is_roman = !word.is_empty() && word.bytes().all(|byte| b"IVX".contains(&byte));
    is_number(word, 3) || is_roman || word.split('.').all(|part| is_number(part, 2))
}

/// Reads a list of abbreviations: any number on a line, with or without their last full stop.
/// A `#` starts a comment.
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
