//! Helpers for files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Removes a folder if it exists.
pub fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
            Err(cause).with_context(|| format!("cannot remove {}", folder.display()))
        }
        _ => Ok(()),
    }
}

/// All files below a folder, sorted by name. If `path` is a file, just that file.
pub fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries.collect::<Result<Vec<_>, _>>()?.into_iter();
    Ok(entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect())
}

/// Creates a file or a folder with `make`, unless it exists.
///
/// It is written under a temporary name and then renamed, so an interrupted attempt is never mistaken for a
/// complete one.
pub fn create_once(path: PathBuf, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    if !path.exists() {
        let draft = path.with_added_extension("draft");
        if draft.is_dir() {
            remove(&draft)?;
        }
        fs::create_dir_all(path.parent().expect("it is in the work folder"))?;
        make(&draft).with_context(|| format!("cannot make {}", path.display()))?;
        fs::rename(draft, &path)?;
        // Write the data to the disk now, so that background writing does not slow down the timed runs.
        rustix::fs::sync();
    }
    Ok(path)
}
