//! Which full stops end no sentence, although Unicode's rules say that they do.

use std::path::Path;

use super::Vocabulary;
use crate::base::{Error, Result};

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

const LEADING: &str = "Mr Mrs Ms Messrs Mme Mlle MR MRS Prof Rev Hon Pres Gov Sen Sens Rep Reps Gen Lt Lieut Col Maj \
    Capt Cmdr Cdr Sgt Cpl Pvt Adm Brig Supt Insp Atty Msgr Fr Mt Ft Ste Rt e.g E.g i.e I.e cf Cf viz vs Vs v approx \
    ca esp incl Dr";

const TRAILING: &str = "lit St Jr Sr Esq Inc Corp Co Cos Ltd Bros Mfg Dept Univ Assn Ave Blvd Rd etc al ed eds Ed \
    trans est Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Ky \
    La Md Mass Mich Minn Miss Mo Mont Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis Wyo Ont ft lb lbs oz sq mi Ph.D \
    W.Va INC CORP CO LTD Wm Thos Chas Geo Jas";

const BEFORE_NUMBERS: &str = "No Nos no nos Nr Fig Figs fig figs Vol Vols vol vols pp Op op Ch ch Sec sec Art art Eq \
    eq Pt pt para fl Tel tel ext";

/// Words that are capitalised only at the start of a sentence.
const OPENERS: &str = "A About According After All Also Although Among An And Another Any As At Because Before Both \
    But By Currently Despite During Each Even Few Finally Following For From Further Furthermore He Her Here His How \
    However I If In Indeed Instead It Its Later Like Many Meanwhile Moreover Most Much My Neither Nevertheless No Nor \
    Not Now Of On Once One Only Other Others Our Over Several She Similarly Since So Some Still Such That The Their \
    Then There Therefore These They This Those Though Through Thus To Today Two Under Unlike Until We What When Where \
    Whether Which While Who Why With Yet You Your";

#[derive(Clone, Copy)]
enum Entry {
    Abbreviation(Stop),
    Opener,
}

/// The English abbreviations and the user's own.
pub struct Abbreviations {
    words: Vocabulary,
    /// For each word: what its full stop means, and whether it is an opener.
    entries: Vec<(Stop, bool)>,
}

impl Abbreviations {
    pub fn new(own: &[String]) -> Self {
        let mut table = Self { words: Vocabulary::with_capacity(1024), entries: Vec::new() };
        for (list, entry) in [
            (LEADING, Entry::Abbreviation(Stop::NeverEnds)),
            (TRAILING, Entry::Abbreviation(Stop::EndsBeforeOpener)),
            (BEFORE_NUMBERS, Entry::Abbreviation(Stop::EndsUnlessNumber)),
            (OPENERS, Entry::Opener),
        ] {
            list.split_whitespace().for_each(|word| table.add(word, entry));
        }
        for word in own {
            table.add(word, Entry::Abbreviation(Stop::NeverEnds));
            // As it is written at the start of a sentence.
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            table.add(&(first.to_uppercase() + rest), Entry::Abbreviation(Stop::NeverEnds));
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

/// Reads a list of abbreviations: any number on a line, with or without their last full stop.
/// A `#` starts a comment.
pub fn read_abbreviations(path: &Path) -> Result<Vec<String>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(at) = text.find(['\u{FFFD}', '\0']).filter(|_| malformed || text.contains('\0')) {
        let (path, line) = (path.display(), text[..at].matches('\n').count() + 1);
        return Err(Error::data(format!("{path}:{line}: this is not UTF-8. Save the file as UTF-8")));
    }
    let text = super::words::NFC.normalize(&text);
    let lines = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
    let words = lines
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || c == ','))
        .map(|word| word.trim_end_matches('.'));
    let words: std::collections::BTreeSet<_> = words.filter(|word| !word.is_empty()).collect();
    Ok(words.into_iter().map(str::to_owned).collect())
}
