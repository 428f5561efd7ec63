//! What a walk through a folder does not read, and the record of that for the summary and the manifest.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use crate::base::{Totals, grouped};

/// So many names of each kind are listed.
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
pub enum Reason {
    Hidden,
    Metadata,
    Result,
    /// A pipe, a socket or a device.
    Special,
    /// The file has been reached by another path.
    Duplicate,
}

impl Reason {
    /// The reason that a name alone gives, if any.
    pub fn of_name(name: &OsStr) -> Option<Self> {
        let name = name.as_encoded_bytes();
        if name.starts_with(b".") {
            return Some(Self::Hidden);
        }
        // Comparing one byte first spares nearly all names nearly all of the globs.
        let matches =
            |glob: &&str| glob.bytes().any(|byte| name.first() == Some(&byte)) && fast_glob::glob_match(glob, name);
        METADATA.iter().any(matches).then_some(Self::Metadata)
    }

    /// The name of its count in the manifest, the words for one and for several, and a remedy.
    fn words(self) -> [&'static str; 4] {
        const INCLUDE: &str = ". To read one, name it as an input, or match its files with --include";
        match self {
            Self::Hidden => ["skipped_hidden", "hidden file or folder", "hidden files or folders", INCLUDE],
            Self::Metadata => ["skipped_metadata", "metadata file", "metadata files", INCLUDE],
            Self::Result => ["skipped_results", "result of tallygram", "results of tallygram", ""],
            Self::Special => ["skipped_special", "pipe or device", "pipes or devices", ". To read one, name it"],
            Self::Duplicate => ["skipped_duplicates", "second path to a file", "further paths to files", ""],
        }
    }
}

/// For each reason, how much was skipped, and the first names.
#[derive(Default)]
pub struct Skipped(BTreeMap<Reason, (u64, Vec<String>)>);

impl Skipped {
    pub fn add(&mut self, reason: Reason, path: &Path) {
        let (count, names) = self.0.entry(reason).or_default();
        *count += 1;
        if names.len() < MOST_NAMES {
            names.push(path.display().to_string());
        }
    }

    pub fn has(&self, reason: Reason) -> bool {
        self.0.contains_key(&reason)
    }

    /// A count and a note for each reason.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for (reason, (count, names)) in &self.0 {
            let [key, one, several, remedy] = reason.words();
            let (noun, more) =
                (if *count == 1 { one } else { several }, if *count > names.len() as u64 { ", …" } else { "" });
            totals.add(key, *count);
            totals.note(format!(
                "in the input, skipped {} {noun}: {}{more}{remedy}",
                grouped(*count),
                names.join(", ")
            ));
        }
        totals
    }
}
