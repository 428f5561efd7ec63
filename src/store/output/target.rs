//! Where one rank writes its parts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{Draft, Drafts, PartFile, PartFolder};
use super::stdout;
use crate::base::{Error, Result, StopFlag};
use crate::store::backend::Durability;
use crate::store::object::PathKind;
use crate::store::select::store_to_write;
use crate::store::stored::layout::{draft_path, drafts_folder};
use crate::store::stored::manifest::Part;

/// Where one rank writes its parts: in the result folder, or to standard output.
#[derive(Clone)]
pub struct Target {
    drafts: Arc<Drafts>,
    token: u64,
    rank: usize,
    durability: Durability,
}

impl Target {
    /// The target of `rank` in the launch with this token. With no `folder`, it is standard output. Writing fails
    /// once `stop` is set.
    pub fn new(folder: Option<PathBuf>, token: u64, rank: usize, durability: Durability, stop: StopFlag) -> Self {
        Self { drafts: Arc::new(Drafts::new(folder, stop)), token, rank, durability }
    }

    /// Fails unless this host sees the folder that rank 0 has claimed.
    pub fn check(&self) -> Result<()> {
        let Some(folder) = &self.drafts.folder else { return Ok(()) };
        let store = store_to_write(folder)?;
        store.refresh(folder);
        if store.kind(&drafts_folder(folder, self.token)) == Some(PathKind::Folder) {
            return Ok(());
        }
        Err(Error::data(format!("{} is not the folder that rank 0 writes to", folder.display()))
            .remedy("put the output on a file system that every host mounts at the same path"))
    }

    /// Whether parts go to a folder.
    pub fn is_folder(&self) -> bool {
        self.drafts.folder.is_some()
    }

    /// The bytes written so far.
    pub fn written(&self) -> u64 {
        self.drafts.bytes_written()
    }

    /// Starts the file `name`.
    pub fn file(&self, name: String) -> Result<PartFile> {
        match &self.drafts.folder {
            Some(folder) => self.file_in(folder, name),
            None => self.printed_file(name),
        }
    }

    fn file_in(&self, folder: &Path, name: String) -> Result<PartFile> {
        let (store, path) = (store_to_write(folder)?, draft_path(folder, self.token, self.rank, &name));
        let draft = Draft::new(&self.drafts, name, Some((store, path.clone())));
        let file = store.create_file(&path, self.durability).map_err(|cause| self.drafts.failure(cause))?;
        Ok(PartFile::new(draft, file, true))
    }

    fn printed_file(&self, name: String) -> Result<PartFile> {
        let (file, is_terminal) = stdout::open().map_err(stdout::failure)?;
        // A buffer would cut the lines at arbitrary bytes.
        Ok(PartFile::new(Draft::new(&self.drafts, name, None), file, !is_terminal))
    }

    /// Starts the part `name`, which is a folder of files. The target must not be standard output.
    pub fn folder(&self, name: String) -> Result<PartFolder> {
        let folder = self.drafts.folder.as_ref().expect("a folder of files is never printed");
        let (store, path) = (store_to_write(folder)?, draft_path(folder, self.token, self.rank, &name));
        let draft = Draft::new(&self.drafts, name, Some((store, path.clone())));
        let group = store.create_file_group(&path, self.durability).map_err(|cause| self.drafts.failure(cause))?;
        Ok(PartFolder::new(draft, group))
    }

    /// Waits until the files of a finished part are on the disk, and closes them. Only then can another host
    /// be sure to read them.
    pub fn close(&self, part: &Part) -> Result<()> {
        // The largest file is synced first. The file system's journal entry for it then also covers the others.
        part.files().rev().try_for_each(|file| self.drafts.close(&file.name))
    }
}
