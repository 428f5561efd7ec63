//! The result folder as rank 0 uses it while a job runs: it begins, accepts parts, and commits.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::commit::Commit;
use super::journal::{Header, Journal, Written};
use super::locked::LockedFolder;
use super::user_files;
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::runs::Partition;
use crate::store::backend::if_present;
use crate::store::stored::checksum::{Checksum, FileSum};
use crate::store::stored::layout::{JOURNAL, MANIFEST, draft_path, is_staging_folder, staging_folder};
use crate::store::stored::manifest::{Manifest, Part};

/// The log target of the line that tells `run/cluster` the id of the result that a launch is writing.
pub const SUPERVISOR_LOG: &str = "supervisor";

/// A result folder that this process has claimed. If it is dropped before the commit, it keeps the parts that a
/// resume can use, and removes everything else that the job has written.
pub struct Folder {
    header: Header,
    /// The result that the commit will replace.
    old: Option<Manifest>,
    parts: Vec<Written>,
    journal: Option<Journal>,
    /// The staging folder and the journal belong to this job, and the commit has not begun.
    is_writing: bool,
    locked: LockedFolder,
}

impl Folder {
    /// `parts` are those that have been kept from an earlier launch.
    pub(super) fn new(locked: LockedFolder, header: Header, old: Option<Manifest>, parts: Vec<Written>) -> Self {
        Self { header, old, parts, journal: None, is_writing: false, locked }
    }

    /// Removes what other unfinished jobs have left, and starts the journal.
    pub fn begin(&mut self) -> Result<()> {
        self.check_lock()?;
        let (folder, staging) = (&self.locked, self.staging());
        for name in folder.names()?.iter().filter(|name| is_staging_folder(name)) {
            if Some(&**name) != staging.file_name() {
                folder.store.remove_garbage(&folder.path.join(name));
            }
        }
        folder.store.create_folder_and_parents(&staging).map_err(|cause| folder.failure(&cause))?;
        let mut not_kept = user_files::names(folder.store, &staging)?;
        for file in self.parts.iter().flat_map(|written| written.part.files()) {
            not_kept.remove(OsStr::new(&file.name));
        }
        not_kept.iter().for_each(|name| folder.store.remove_garbage(&staging.join(name)));
        self.is_writing = true;
        log::trace!(target: SUPERVISOR_LOG, "tallygram-result {}", String::from(self.id()));
        let journal = Journal::create(folder, &self.header, &self.parts);
        self.journal = Some(journal.map_err(|cause| folder.failure(&cause))?);
        Ok(())
    }

    /// Moves a part that `rank` has written from the drafts to the staging folder, and adds it to the journal.
    pub fn accept(&mut self, rank: usize, written: &Written) -> Result<()> {
        written.part.files().try_for_each(|file| self.accept_file(rank, file))?;
        let added = self.journal.as_mut().expect("the job has begun").add(written);
        added.map_err(|cause| self.locked.failure(&cause))?;
        self.parts.push(written.clone());
        Ok(())
    }

    /// Fails unless this host can open the file, and sees all of it.
    fn accept_file(&self, rank: usize, file: &FileSum) -> Result<()> {
        let folder = &self.locked;
        let failure = |cause: io::Error| folder.failure(&cause);
        let draft = draft_path(&folder.path, folder.token, rank, &file.name);
        let found = folder.store.fresh_status(&draft).map_err(failure)?.file_version();
        if let Some(found) = found.filter(|found| found.size != file.bytes) {
            self.check_lock()?;
            let problem = format!("rank 0 does not see {} as rank {rank} wrote it", file.name);
            return Err(Error::new(ErrorKind::Host, problem)
                .mismatch(format_args!("{} bytes", file.bytes), found.size)
                .in_file(&folder.path)
                .remedy("check the file system"));
        }
        folder.store.rename(&draft, &self.staging().join(&file.name)).map_err(failure)
    }

    /// Commits the result, whose parts have all been accepted. `manifest` must have the folder's [id](Self::id).
    pub fn finish(mut self, manifest: &Manifest) -> Result<()> {
        self.check_lock()?;
        let folder = &self.locked;
        // The user may have saved a file here while the job ran.
        let old_parts = self.old.as_ref().map_or(&[][..], |old| &old.parts);
        user_files::check_folder(folder.store, &folder.files_of(self.old.as_ref().unwrap_or(manifest)), old_parts)?;
        let commit = Commit::new(folder, manifest);
        let journal = self.journal.take().expect("the job has begun");
        journal.close().and_then(|()| commit.prepare(self.old.as_ref())).map_err(|cause| folder.failure(&cause))?;
        // From here on the staging folder may be part of the result, even if a step reports an error. So the drop
        // must no longer remove it.
        self.is_writing = false;
        commit.switch(self.old.is_some())?;
        commit.complete()?;
        self.locked.unlock_and_sync()
    }

    /// Removes the old result, and writes no new one. The folder is removed too, unless it holds the user's files.
    pub(super) fn remove(mut self) -> Result<()> {
        self.locked.remove_when_empty();
        let parts = self.old.take().map_or(Vec::new(), |old| old.parts);
        // The journal lists the parts, so that after a crash they are still known to be ours without the manifest.
        let listed = |part: &Part| Written {
            partition: Partition(0),
            part: part.clone(),
            statistics: String::new(),
            totals: Totals::default(),
        };
        self.parts = parts.iter().map(listed).collect();
        self.begin()?;
        let folder = &self.locked;
        if_present(folder.store.remove_file(&folder.path.join(MANIFEST))).map_err(|cause| folder.failure(&cause))?;
        folder.move_parts(&parts, &self.staging())?;
        self.discard_parts();
        Ok(())
    }

    /// Fails if another job has taken the folder over, because this one seemed dead.
    pub fn check_lock(&self) -> Result<()> {
        self.locked.check_lock()
    }

    /// Makes the drop remove the parts that have been accepted, so that no later launch resumes from them.
    pub fn discard_parts(&mut self) {
        self.parts.clear();
    }

    fn staging(&self) -> PathBuf {
        staging_folder(self.path(), self.header.id)
    }

    /// The id of the new result.
    pub fn id(&self) -> Checksum {
        Checksum(self.header.id)
    }

    /// The result that the new one will replace.
    pub fn old_result(&self) -> Option<&Manifest> {
        self.old.as_ref()
    }

    /// The free space for new parts, in bytes. If the store does not know, it is very large.
    pub fn room(&self) -> u64 {
        self.locked.store.free_space(self.path()).unwrap_or(u64::MAX / 2)
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        &self.locked.path
    }

    /// The finished parts.
    pub fn parts(&self) -> &[Written] {
        &self.parts
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if !self.is_writing || self.check_lock().is_err() {
            return;
        }
        let path = self.locked.path.display();
        if self.old.is_some() {
            log::info!("{path} still holds the earlier result");
        }
        if self.header.identity.can_be_resumed() && !self.parts.is_empty() {
            log::info!(
                "the finished parts ({}) are kept in {path}, and the same command resumes from them",
                self.parts.len()
            );
        } else {
            self.journal = None;
            self.locked.store.remove_garbage(&self.staging());
            self.locked.store.remove_garbage(&self.path().join(JOURNAL));
        }
    }
}
