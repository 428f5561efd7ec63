//! The commit: the one step in which a folder changes from the old result, or none, to the new one.
//!
//! A job puts its finished parts in a staging folder, `_staged-ID`, and leaves the old result alone. Then:
//!
//! 1. It syncs the staging folder, which also gets a copy of the old manifest.
//! 2. It renames the new manifest over the old one. **This is the commit.** The manifest has the id, and readers
//!    look for each file in `_staged-ID` first, so the new result is whole from this moment.
//! 3. It moves the old parts out of the result folder, and the new parts in.
//!
//! After a crash before step 2, the folder holds the old result, and the same command resumes. After a later
//! one it holds the new result, and the next job repeats step 3. Where there is no old result, the parts are
//! moved in before step 2, so that they are all in place when the manifest appears.
//!
//! Only step 2 has to be atomic, and it replaces one small file. An object store can do that too.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::disk::if_present;
use super::layout::{JOURNAL, MANIFEST, REPLACED, drafts_folder, is_part_name, staging_folder};
use super::stored::StoredFiles;
use super::{Durability, Manifest, Part, foreign};
use crate::base::{Error, Result};

/// The folders that the commit of one result uses.
pub struct Commit<'a> {
    folder: &'a Path,
    staging: PathBuf,
    drafts: PathBuf,
    manifest: &'a Manifest,
    durability: Durability,
}

impl<'a> Commit<'a> {
    /// The commit of `manifest`, by the launch with this token.
    pub fn new(folder: &'a Path, token: u64, manifest: &'a Manifest, durability: Durability) -> Self {
        let staging = staging_folder(folder, manifest.id.map_or(0, |id| id.0));
        Self { folder, staging, drafts: drafts_folder(folder, token), manifest, durability }
    }

    /// Step 1. It changes nothing that a reader sees.
    pub fn prepare(&self, old: Option<&Manifest>) -> io::Result<()> {
        if let Some(old) = old {
            self.durability.write(&self.staging.join(REPLACED), &old.to_json())?;
        }
        self.durability.write(&self.drafts.join(MANIFEST), &self.manifest.to_json())?;
        self.durability.sync_names(&self.staging)?;
        self.durability.sync_names(self.folder)
    }

    /// Step 2.
    pub fn switch(&self, has_old: bool) -> io::Result<()> {
        if !has_old {
            self.move_in(self.manifest.parts.iter().flat_map(Part::files).map(|file| &file.name))?;
        }
        fs::rename(self.drafts.join(MANIFEST), self.folder.join(MANIFEST))
    }

    /// Step 3. It can be repeated after a crash at any point.
    pub fn complete(&self) -> Result<()> {
        let failure = |cause| Error::io("move the parts of the new result into place in", self.folder, &cause);
        let old_manifest = self.staging.join(REPLACED);
        if let Some(bytes) = if_present(fs::read(&old_manifest)).map_err(failure)? {
            let old = Manifest::parse(&bytes, &old_manifest)?;
            let names = self.old_names_in_place(&old).map_err(failure)?;
            let files = StoredFiles::new(self.folder, None, &old.options);
            for part in old.parts.iter().filter(|part| names.contains(&*part.file.name)) {
                foreign::check_part(&files, part)?;
            }
            self.move_old_parts_out(&old, &names).map_err(failure)?;
        }
        let finish = || {
            if let Some(entries) = if_present(fs::read_dir(&self.staging))? {
                let names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
                self.move_in(names.iter().filter(|name| is_part_name(&name.to_string_lossy())))?;
                fs::remove_dir_all(&self.staging)?;
            }
            if_present(fs::remove_file(self.folder.join(JOURNAL)))
        };
        finish().map(drop).map_err(failure)
    }

    /// The names of the old files, but for those that a new file has already taken.
    fn old_names_in_place<'b>(&self, old: &'b Manifest) -> io::Result<HashSet<&'b str>> {
        let mut names: HashSet<_> = old.parts.iter().flat_map(Part::files).map(|file| &*file.name).collect();
        for file in self.manifest.parts.iter().flat_map(Part::files) {
            if !self.staging.join(&file.name).try_exists()? {
                names.remove(&*file.name);
            }
        }
        Ok(names)
    }

    /// Moves the old parts among the drafts, which are deleted later: renaming takes no time, and deleting can
    /// take seconds.
    fn move_old_parts_out(&self, old: &Manifest, names: &HashSet<&str>) -> io::Result<()> {
        // The commit must be on the disk before the old result is lost.
        self.durability.sync_names(self.folder)?;
        // A part goes before its indexes, which say what files it should hold.
        for file in old.parts.iter().flat_map(Part::files).rev().filter(|file| names.contains(&*file.name)) {
            if_present(fs::rename(self.folder.join(&file.name), self.drafts.join(&file.name)))?;
        }
        // If the drafts were gone, the renames above did nothing: another job owns the folder.
        self.drafts.metadata().map(drop)
    }

    /// Moves these files from the staging folder into the result folder.
    fn move_in(&self, mut names: impl Iterator<Item = impl AsRef<Path>>) -> io::Result<()> {
        names.try_for_each(|name| match self.folder.join(&name) {
            // The user may have saved a file here after a crash.
            target if target.symlink_metadata().is_ok() => Err(foreign::not_ours(&target).into()),
            target => fs::rename(self.staging.join(&name), target),
        })?;
        self.durability.sync_names(self.folder)
    }
}
