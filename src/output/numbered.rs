//! The names of the files in a part that is a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The name of the file with this number, for a document of any name.
pub fn file_name(number: u64, label: &str, extension: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let label: String = label.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    let label = label[..label.floor_char_boundary(160)].replace("..", "__");
    format!("{number:06}-{}.{extension}", label.trim_end_matches('.'))
}

/// The number in a name that [`file_name`] could have made.
pub fn number_of(name: &std::ffi::OsStr) -> Option<u64> {
    let (number, rest) = name.to_str()?.split_once('-')?;
    let is_lines = [".tsv", ".tsv.gz", ".tsv.zst"].iter().any(|extension| rest.ends_with(extension));
    number.parse().ok().filter(|_| number.len() >= 6 && is_lines)
}

/// The files that we wrote in a part that is a folder, in order.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files.extend(number_of(&entry.file_name()).map(|number| (number, entry.path())));
    }
    files.sort();
    Ok(files.into_iter().map(|(_, path)| path).collect())
}
