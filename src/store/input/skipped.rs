//! The rules for what is skipped in an input folder, and the record of it for the summary and the manifest.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use crate::base::{Totals, grouped};

/// A note lists at most this many names.
const MOST_NAMES: usize = 20;

/// Files and folders that describe a data set, and are not its text.
const METADATA: [&str; 17] = [
    "{README,Readme,ReadMe,readme}{,.md,.txt,.rst,.MD,.TXT,.??.md,.??-??.md}",
    // "License.txt" is more likely an article of that name.
    "{LICENSE,LICENCE,license,licence,COPYING,NOTICE}{,.md,.txt,.rst,.MD,.TXT}",
    "{LICENSE,LICENCE}-[A-Z]*",
    "{CITATION,CITATION.cff,CITATION.bib,citation.bib}",
    "{MD5,SHA1,SHA256,SHA512}SUMS{,.txt}",
    // Hugging Face's `datasets`. Its cache files are transformed copies of the data.
    "dataset_{info,infos,dict}.json",
    "state.json",
    "cache-????????????????{,_?????_of_?????}.arrow",
    // Spark, Hadoop and Parquet writers.
    "_SUCCESS",
    "_metadata",
    "_common_metadata",
    "_committed_[0-9]*",
    "_started_[0-9]*",
    "_temporary",
    // What macOS and Windows leave in folders.
    "__MACOSX",
    "Thumbs.db",
    "desktop.ini",
];

/// Why something in a folder is not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Hidden,
    Metadata,
    Result,
    /// A pipe, a socket or a device.
    Special,
    /// The file has been reached by another path.
    Duplicate,
}

impl SkipReason {
    /// The reason to skip anything of this name, if there is one.
    pub fn of_name(name: &OsStr) -> Option<Self> {
        let name = name.as_encoded_bytes();
        if name.starts_with(b".") {
            return Some(Self::Hidden);
        }
        // Globs are slow. A name can match only if its first byte occurs in the glob, which rules out most of them.
        let matches =
            |glob: &&str| glob.bytes().any(|byte| name.first() == Some(&byte)) && fast_glob::glob_match(glob, name);
        METADATA.iter().any(matches).then_some(Self::Metadata)
    }

    /// The name of its count in the manifest, the singular and plural nouns, and advice that ends its note.
    fn words(self) -> [&'static str; 4] {
        const ADVICE: &str = ". To read one, name it as an input";
        match self {
            Self::Hidden => ["skipped_hidden", "hidden file or folder", "hidden files or folders", ADVICE],
            Self::Metadata => ["skipped_metadata", "metadata file", "metadata files", ADVICE],
            Self::Result => ["skipped_results", "result of tallygram", "results of tallygram", ""],
            Self::Special => ["skipped_special", "pipe or device", "pipes or devices", ADVICE],
            Self::Duplicate => ["skipped_duplicates", "duplicate path", "duplicate paths", ""],
        }
    }
}

/// For each reason, how many files or folders were skipped, and the names of the first ones.
#[derive(Default)]
pub struct Skipped(BTreeMap<SkipReason, (u64, Vec<String>)>);

impl Skipped {
    pub fn add(&mut self, reason: SkipReason, path: &Path) {
        let (count, names) = self.0.entry(reason).or_default();
        *count += 1;
        if names.len() < MOST_NAMES {
            names.push(path.display().to_string());
        }
    }

    pub fn has(&self, reason: SkipReason) -> bool {
        self.0.contains_key(&reason)
    }

    /// A count and a note for each reason.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for (reason, (count, names)) in &self.0 {
            let [key, .., advice] = reason.words();
            totals.add(key, *count);
            totals.note(format!("in the input, skipped {}{advice}", describe(*reason, *count, names)));
        }
        totals
    }

    /// All that was skipped, in one sentence.
    pub fn summary(&self) -> String {
        let each = self.0.iter().map(|(reason, (count, names))| describe(*reason, *count, names));
        format!("skipped {}", Vec::from_iter(each).join("; "))
    }
}

/// For example, `2 metadata files: in/LICENSE, in/README.md`.
fn describe(reason: SkipReason, count: u64, names: &[String]) -> String {
    let [_, singular, plural, _] = reason.words();
    let noun = if count == 1 { singular } else { plural };
    let more = if count > names.len() as u64 { ", …" } else { "" };
    format!("{} {noun}: {}{more}", grouped(count), names.join(", "))
}
