//! Finds the user's files in a result folder, before a job would overwrite or delete them.
//!
//! A file is ours only if the manifest or the journal lists it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use rustix::fs::{Access, access};

use super::Part;
use super::disk::if_present;
use super::layout::{JOURNAL, LOCK, MANIFEST, is_drafts_folder, is_part_name, is_staging_folder};
use super::stored::StoredFiles;
use crate::base::{Error, Result};

/// The names in a folder.
pub fn names(folder: &Path) -> Result<BTreeSet<OsString>> {
    let names = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    names.map_err(|cause| Error::io("read", folder, &cause))
}

/// Fails if the folder holds something that a new result would overwrite or be mixed with. `parts` are ours,
/// unless they are in the staging folder. Returns the name of any other file of the user's.
pub fn check_folder(files: &StoredFiles, parts: &[Part]) -> Result<Option<OsString>> {
    let folder = files.folder();
    let mut others = names(folder)?;
    others.retain(|name| {
        !([LOCK, JOURNAL, MANIFEST, "lost+found"].iter().any(|known| name == known)
            || is_drafts_folder(name)
            || is_staging_folder(name))
    });
    for part in parts {
        let is_in_folder = |name: &str| files.path(name) == folder.join(name);
        for file in part.files().filter(|file| is_in_folder(&file.name)) {
            others.remove(std::ffi::OsStr::new(&file.name));
        }
        if is_in_folder(&part.file.name) {
            check_part(files, part)?;
        }
    }
    match others.iter().find(|name| is_part_name(&name.to_string_lossy())) {
        Some(name) => Err(Error::data(format!(
            "{} holds {name:?}, which is not from tallygram or is from a damaged result, and which a new result would overwrite or be mixed with. Move it, or choose another folder",
            folder.display()
        ))),
        None => Ok(others.pop_first()),
    }
}

/// Fails if the part is a folder that cannot be removed, or that holds a file that its job did not write.
pub fn check_part(files: &StoredFiles, part: &Part) -> Result<()> {
    let path = files.path(&part.file.name);
    if !path.is_dir() {
        return Ok(());
    }
    let (mut others, unreadable) = (names(&path)?, |cause| Error::io("read", &path, &cause));
    // To move a folder, one must be allowed to write in it.
    access(&path, Access::WRITE_OK).map_err(|cause| Error::io("replace", &path, &cause.into()))?;
    let Some(ours) = if_present(files.names_in(part)).map_err(unreadable)? else {
        return Err(Error::data(format!(
            "the list of the files in {} is lost, so they cannot be told from your own. Delete that folder",
            path.display()
        )));
    };
    for name in ours {
        others.remove(std::ffi::OsStr::new(&name.map_err(unreadable)?));
    }
    others.first().map_or(Ok(()), |name| Err(not_ours(&path.join(name))))
}

/// The error for a file of the user's that is in the way.
pub fn not_ours(path: &Path) -> Error {
    Error::data(format!("tallygram did not write {}. Move it, or choose another folder", path.display()))
}
