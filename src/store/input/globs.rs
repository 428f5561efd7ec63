//! The globs that include or exclude files in an input folder.

use std::ffi::OsStr;
use std::path::Path;

use crate::base::{Error, Result};

pub struct Globs(Vec<String>);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let glob = |pattern: &String| match fast_glob::validate(pattern) {
            // The library would read a leading `!` as a negation.
            Ok(()) if pattern.starts_with('!') => Ok(format!("\\{}", pattern.trim_end_matches('/'))),
            Ok(()) => Ok(pattern.trim_start_matches("./").trim_end_matches('/').to_owned()),
            Err(cause) => Err(Error::usage(format!("{pattern} is not a glob: {cause}"))),
        };
        patterns.iter().map(glob).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a glob has exactly this name as one of its folders, as `.cache/*.txt` does for `.cache`.
    pub fn names_folder(&self, name: &OsStr) -> bool {
        self.0.iter().any(|glob| glob.split('/').rev().skip(1).any(|folder| name == folder))
    }

    /// Whether a glob matches the whole path, the file name, or the part below the input folder, which starts at
    /// the offset `name_start`.
    pub fn matches(&self, path: &Path, name_start: usize) -> bool {
        self.0.iter().any(|glob| {
            let whole = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes();
            let (below, name) =
                (&path.as_os_str().as_encoded_bytes()[name_start..], path.file_name().unwrap_or_default());
            [whole, below, name.as_encoded_bytes()].iter().any(|text| fast_glob::glob_match(glob, text))
        })
    }
}
