//! The commit: the one step in which a folder changes from the old result, or none, to the new one.
//!
//! A job puts its finished parts in a staging folder, `_staged-ID`, and leaves the old result alone. Then:
//!
//! 1. It puts a copy of the old manifest in the staging folder, and syncs that folder.
//! 2. It renames the new manifest over the old one. **This is the commit.** The manifest has the id, and readers
//!    look for each file in `_staged-ID` first, so the new result is complete from this moment.
//! 3. It moves the old parts out of the result folder, and the new parts in.
//!
//! After a crash before step 2, the folder holds the old result, and the same command resumes. After a later
//! crash it holds the new result, and the next job repeats step 3. If there is no old result, the parts are
//! moved in before step 2, so that they are all in place when the manifest appears.
//!
//! Only step 2 has to be atomic, and it replaces one small file. An object store can do that too.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::locked::LockedFolder;
use super::user_files;
use crate::base::{Error, Result};
use crate::store::backend::if_present;
use crate::store::stored::files::StoredFiles;
use crate::store::stored::layout::{JOURNAL, MANIFEST, REPLACED, is_part_name, staging_folder};
use crate::store::stored::manifest::{Manifest, Part};
use crate::store::stored::numbered;

/// The commit of one result.
pub struct Commit<'a> {
    folder: &'a LockedFolder,
    staging: PathBuf,
    drafts: PathBuf,
    manifest: &'a Manifest,
}

impl<'a> Commit<'a> {
    pub fn new(folder: &'a LockedFolder, manifest: &'a Manifest) -> Self {
        let staging = staging_folder(&folder.path, manifest.id.map_or(0, |id| id.0));
        Self { folder, staging, drafts: folder.drafts(), manifest }
    }

    /// Step 1. It changes nothing that a reader sees.
    pub fn prepare(&self, old: Option<&Manifest>) -> io::Result<()> {
        if let Some(old) = old {
            self.write_manifest(old, &self.staging.join(REPLACED))?;
        }
        self.write_manifest(self.manifest, &self.drafts.join(MANIFEST))?;
        self.folder.sync_names(&self.staging)?;
        self.folder.sync_names(&self.folder.path)
    }

    /// Step 2.
    pub fn switch(&self, has_old: bool) -> Result<()> {
        let LockedFolder { store, path, .. } = self.folder;
        let failure = |cause| self.folder.failure(&cause);
        if !has_old {
            self.move_in(self.manifest.parts.iter().flat_map(Part::files).map(|file| &file.name), failure)?;
        }
        store.rename(&self.drafts.join(MANIFEST), &path.join(MANIFEST)).map_err(failure)
    }

    /// Step 3. It can be repeated after a crash at any point.
    pub fn complete(&self) -> Result<()> {
        let (store, path) = (self.folder.store, &self.folder.path);
        let failure = |cause| Error::io("move the parts of the new result into place in", path, &cause);
        let old_manifest = self.staging.join(REPLACED);
        if let Some(bytes) = if_present(store.read(&old_manifest)).map_err(failure)? {
            let old = Manifest::parse(&bytes, &old_manifest)?;
            let names = self.old_names_in_place(&old).map_err(failure)?;
            let files = StoredFiles::new(store, path, None, numbered::extension_in(&old.options));
            for part in old.parts.iter().filter(|part| names.contains(&*part.file.name)) {
                user_files::check_part(store, &files, part)?;
            }
            self.move_old_parts_out(&old, &names).map_err(failure)?;
        }
        if let Some(names) = if_present(store.names(&self.staging)).map_err(failure)? {
            self.move_in(names.iter().filter(|name| is_part_name(&name.to_string_lossy())), failure)?;
            store.remove_tree(&self.staging).map_err(failure)?;
        }
        if_present(store.remove_file(&path.join(JOURNAL))).map(drop).map_err(failure)
    }

    fn write_manifest(&self, manifest: &Manifest, path: &Path) -> io::Result<()> {
        let mut file = self.folder.store.create_file(path, self.folder.durability)?;
        file.write_all(manifest.to_json().as_bytes())?;
        file.close()
    }

    /// The names of the old result's files, except those that a new file has already taken. A new file has taken its
    /// name if it is no longer in the staging folder.
    fn old_names_in_place<'b>(&self, old: &'b Manifest) -> io::Result<HashSet<&'b str>> {
        let mut names: HashSet<_> = old.parts.iter().flat_map(Part::files).map(|file| &*file.name).collect();
        for file in self.manifest.parts.iter().flat_map(Part::files) {
            if !self.folder.store.try_exists(&self.staging.join(&file.name))? {
                names.remove(&*file.name);
            }
        }
        Ok(names)
    }

    /// Moves the old parts to the folder of drafts, which is deleted later. Renaming takes no time, but deleting can
    /// take seconds.
    fn move_old_parts_out(&self, old: &Manifest, names: &HashSet<&str>) -> io::Result<()> {
        let LockedFolder { store, path, .. } = self.folder;
        // The commit must be on the disk before the old result is lost.
        self.folder.sync_names(path)?;
        // A part is moved before its indexes, because they are needed to check what files the part should hold.
        for file in old.parts.iter().flat_map(Part::files).rev().filter(|file| names.contains(&*file.name)) {
            if_present(store.rename(&path.join(&file.name), &self.drafts.join(&file.name)))?;
        }
        // If the folder of drafts is gone, the renames above did nothing, and another job owns the result folder.
        store.status(&self.drafts).map(drop)
    }

    /// Moves these files from the staging folder into the result folder.
    fn move_in(
        &self,
        names: impl Iterator<Item = impl AsRef<Path>>,
        failure: impl Fn(io::Error) -> Error,
    ) -> Result<()> {
        for name in names {
            let target = self.folder.path.join(&name);
            match self.folder.store.rename_to_new(&self.staging.join(&name), &target) {
                // The user may have saved a file here after a crash. Or another job has taken the folder over.
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                    self.folder.check_lock()?;
                    return Err(user_files::not_ours(&target));
                }
                outcome => outcome.map_err(&failure)?,
            }
        }
        self.folder.sync_names(&self.folder.path).map_err(failure)
    }
}
