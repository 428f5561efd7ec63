//! The arguments that say which files a job reads.

use std::path::PathBuf;

use crate::base::table_hash;

/// The files that a job reads.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None, next_help_heading = "Input"))]
pub struct Inputs {
    /// Files, folders (with their subfolders), or `-` for standard input.
    #[cfg_attr(feature = "cli", arg(value_name = "INPUT", help_heading = None))]
    #[cfg_attr(
        feature = "cli",
        arg(help = "Files, folders (with their subfolders), or - for standard input, which is also the default")
    )]
    pub paths: Vec<PathBuf>,
    /// A file that lists more files and folders to read, one on each line (- is standard input).
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub files_from: Option<PathBuf>,
    /// In folders, read only files whose name or path matches, such as '*.txt'.
    #[cfg_attr(feature = "cli", arg(long, value_name = "GLOB"))]
    pub include: Vec<String>,
    /// In folders, skip files and folders whose name or path matches.
    #[cfg_attr(feature = "cli", arg(long, value_name = "GLOB"))]
    pub exclude: Vec<String>,
}

impl Inputs {
    /// These files and folders, with no globs to filter them.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// A hash of these arguments, for ranks to compare.
    pub(crate) fn checksum(&self) -> u64 {
        table_hash(&(&self.paths, &self.files_from, &self.include, &self.exclude))
    }
}
