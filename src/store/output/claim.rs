//! Decides what a job does about the things that its result folder already holds.

use std::path::Path;

use super::commit::Commit;
use super::folder::Folder;
use super::identity::Identity;
use super::journal::{Header, Journal};
use super::locked::LockedFolder;
use super::{resume, user_files};
use crate::base::{Error, Result, Setting, message};
use crate::store::backend::Durability;
use crate::store::select::store_to_read;
use crate::store::stored::checksum::Checksum;
use crate::store::stored::files::StoredFiles;
use crate::store::stored::layout::{JOURNAL, MANIFEST};
use crate::store::stored::manifest::Manifest;

/// What a job does if its folder already holds a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Fail. Also fail if the folder holds any other file.
    Refuse,
    /// Replace the result, and leave other files alone.
    Replace,
    /// Keep the result if the same job made it from the same files. Otherwise replace it.
    Reuse,
}

/// The outcome of [`Folder::claim`].
pub enum Claim {
    /// The job may write here.
    Open(Box<Folder>),
    /// An earlier launch of the same job has committed this result.
    Done(Box<Manifest>),
}

impl Folder {
    /// Locks the folder for the launch with this `token`. It completes a commit that was interrupted, and keeps the
    /// intact parts that an earlier launch of the same job has left.
    pub fn claim(
        path: &Path,
        identity: Identity,
        existing: Existing,
        token: u64,
        durability: Durability,
    ) -> Result<Claim> {
        let mut folder = LockedFolder::lock(path, token, durability)?;
        let has_manifest = folder.store.try_exists(&path.join(MANIFEST));
        let has_manifest = has_manifest.map_err(|cause| Error::io("read", path, &cause))?;
        let old = has_manifest.then(|| Manifest::read(path)).transpose()?;
        let mut unfinished = Journal::read(&folder)?;
        if let Some(old) = &old {
            // A journal with the id of the committed result is left over from the job that wrote that result.
            let was_interrupted = unfinished.take_if(|job| old.id == Some(Checksum(job.header.id))).is_some()
                || folder.files_of(old).is_staged();
            if was_interrupted {
                Commit::new(&folder, old).complete()?;
            }
            let is_same_job = old.job.is_some() && old.job == identity.fingerprint();
            if is_same_job && (was_interrupted || existing == Existing::Reuse) && old.verify(path).is_ok() {
                folder.sync_parts(&folder.files_of(old), &old.parts)?;
                folder.unlock_and_sync()?;
                return Ok(Claim::Done(Box::new(old.clone())));
            }
            if existing == Existing::Refuse {
                return Err(holds_a_result(path));
            }
            user_files::check_folder(folder.store, &folder.files_of(old), &old.parts)?;
        }
        let mut resumed = None;
        match unfinished {
            Some(earlier) => {
                if existing == Existing::Refuse {
                    resume::check_no_work_is_lost(path, &identity, &earlier)?;
                }
                resumed = resume::take_over(&folder, &identity, &earlier, old.is_some())?;
            }
            None if old.is_none() => check_unused_folder(&folder, existing)?,
            None => {}
        }
        let (id, parts) = resumed.map_or((token, Vec::new()), |resumed| (resumed.id, resumed.parts));
        Ok(Claim::Open(Box::new(Self::new(folder, Header { id, identity }, old, parts))))
    }

    /// Fails if there is a finished result at `path`.
    pub fn refuse_result(path: &Path) -> Result<()> {
        let is_unfinished = store_to_read(path)?.exists(&path.join(JOURNAL));
        if is_unfinished || Manifest::read(path).is_err() { Ok(()) } else { Err(holds_a_result(path)) }
    }

    /// Removes our own files from a result folder, and then the folder if it is empty.
    pub(super) fn remove_result(path: &Path) -> Result<()> {
        let no_job = Identity::new(&serde_json::Value::Null, 0, &[]);
        match Self::claim(path, no_job, Existing::Replace, 0, Durability::Unsynced)? {
            Claim::Open(folder) => folder.remove(),
            Claim::Done(_) => unreachable!("no result is from a job with no options"),
        }
    }
}

/// Checks a folder that holds neither a result nor an unfinished job, so that all files in it are the user's.
fn check_unused_folder(folder: &LockedFolder, existing: Existing) -> Result<()> {
    let files = StoredFiles::new(folder.store, &folder.path, None, "");
    match user_files::check_folder(folder.store, &files, &[])? {
        Some(name) if existing == Existing::Refuse => {
            Err(Error::data(format!("{} holds {name:?}, which tallygram did not write", folder.path.display()))
                .remedy("choose an empty folder")
                .remedy(message!["use ", Setting::Overwrite, " to write beside it"]))
        }
        _ => Ok(()),
    }
}

fn holds_a_result(path: &Path) -> Error {
    Error::data(format!("{} already holds a result", path.display()))
        .remedy(message!["use ", Setting::Overwrite, " to replace it"])
        .remedy("choose another folder")
}
