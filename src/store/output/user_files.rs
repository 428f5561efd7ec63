//! Finds the user's files in a result folder, before a job would overwrite or delete them.
//!
//! A file is ours only if the manifest or the journal lists it.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::base::{Error, Result};
use crate::store::backend::{ReadStore, WriteStore, if_present};
use crate::store::object::PathKind;
use crate::store::stored::files::StoredFiles;
use crate::store::stored::layout::{JOURNAL, LOCK, MANIFEST, is_drafts_folder, is_part_name, is_staging_folder};
use crate::store::stored::manifest::Part;

/// The names in a folder, sorted.
pub fn names(store: &dyn ReadStore, folder: &Path) -> Result<BTreeSet<OsString>> {
    store.names(folder).map(BTreeSet::from_iter).map_err(|cause| Error::io("read", folder, &cause))
}

/// Fails if the folder holds a file of the user's that a new result would overwrite, or that would look like one of
/// its parts. If the folder holds other files of the user's, returns the name of one.
///
/// The files of `parts` are ours. But if such a file is still in the staging folder, then a file of the same name in
/// the result folder is the user's.
pub fn check_folder(store: &dyn WriteStore, files: &StoredFiles, parts: &[Part]) -> Result<Option<OsString>> {
    let folder = files.folder();
    let mut others = names(store, folder)?;
    others.retain(|name| {
        !([LOCK, JOURNAL, MANIFEST, "lost+found"].iter().any(|known| name == known)
            || is_drafts_folder(name)
            || is_staging_folder(name))
    });
    for part in parts {
        let is_in_folder = |name: &str| files.path(name) == folder.join(name);
        for file in part.files().filter(|file| is_in_folder(&file.name)) {
            others.remove(OsStr::new(&file.name));
        }
        if is_in_folder(&part.file.name) {
            check_part(store, files, part)?;
        }
    }
    let Some(name) = others.iter().find(|name| is_part_name(&name.to_string_lossy())) else {
        return Ok(others.pop_first());
    };
    let problem = format!(
        "{} holds {name:?}, which is from another program or from a damaged result. A new result would overwrite it, or be mixed with it",
        folder.display()
    );
    Err(Error::data(problem).remedy("move it").remedy("choose another folder"))
}

/// Fails if the part is a folder that cannot be removed, or that holds a file that its job did not write.
pub fn check_part(store: &dyn WriteStore, files: &StoredFiles, part: &Part) -> Result<()> {
    let path = files.path(&part.file.name);
    if store.kind(&path) != Some(PathKind::Folder) {
        return Ok(());
    }
    let (mut others, unreadable) = (names(store, &path)?, |cause| Error::io("read", &path, &cause));
    store.check_movable(&path).map_err(|cause| Error::io("replace", &path, &cause))?;
    let Some(ours) = if_present(files.names_in(part)).map_err(unreadable)? else {
        let problem = "the list of this folder's files is missing, so tallygram cannot tell which of them it wrote";
        return Err(Error::data(problem).in_file(&path).remedy("delete the folder"));
    };
    for name in ours {
        others.remove(OsStr::new(&name.map_err(unreadable)?));
    }
    others.first().map_or(Ok(()), |name| Err(not_ours(&path.join(name))))
}

/// The error for a file of the user's that is in the way.
pub fn not_ours(path: &Path) -> Error {
    Error::data(format!("tallygram did not write {}", path.display())).remedy("move it").remedy("choose another folder")
}
