//! Finds the parts of an unfinished job that a new launch can keep.

use std::collections::BTreeMap;
use std::path::Path;

use super::identity::Identity;
use super::journal::{UnfinishedJob, Written};
use super::locked::LockedFolder;
use super::user_files;
use crate::base::{Error, Result, Setting, in_parallel, message};
use crate::store::stored::files::StoredFiles;
use crate::store::stored::layout::staging_folder;
use crate::store::stored::manifest::Part;

/// What a launch keeps from an earlier launch of the same job.
pub struct Resumed {
    /// The id of the result, which also names the staging folder that holds the parts.
    pub id: u64,
    /// The intact parts, in the order of their partitions.
    pub parts: Vec<Written>,
}

/// Fails if starting the job `identity` would delete parts from which the `earlier` job could still resume.
pub fn check_no_work_is_lost(path: &Path, identity: &Identity, earlier: &UnfinishedJob) -> Result<()> {
    let has_value = !earlier.parts.is_empty() && earlier.header.identity.can_be_resumed();
    let Some(difference) = identity.difference(&earlier.header.identity).filter(|_| has_value) else { return Ok(()) };
    Err(Error::data(format!("{} holds an unfinished job that this one cannot resume: {difference}", path.display()))
        .remedy(message!["use ", Setting::Overwrite, " to start again"])
        .remedy("choose another folder"))
}

/// Gathers the parts of the `earlier` job in its staging folder. If that is the same job as `identity`, returns
/// those that are intact. Otherwise they stay there until the new job begins, which removes them.
pub fn take_over(
    folder: &LockedFolder,
    identity: &Identity,
    earlier: &UnfinishedJob,
    has_old_result: bool,
) -> Result<Option<Resumed>> {
    let (id, earlier_identity) = (earlier.header.id, &earlier.header.identity);
    let staging = staging_folder(&folder.path, id);
    folder.store.create_folder_and_parents(&staging).map_err(|cause| folder.failure(&cause))?;
    let files = StoredFiles::new(folder.store, &folder.path, Some(id), earlier_identity.file_extension());
    if !has_old_result {
        // With no old result, a commit moves the parts into place before it writes the manifest. The job may have
        // been stopped between those two steps.
        let parts = Vec::from_iter(earlier.parts.iter().map(|written| written.part.clone()));
        user_files::check_folder(folder.store, &files, &parts)?;
        folder.move_parts(&parts, &staging)?;
    }
    if identity.difference(earlier_identity).is_some() {
        return Ok(None);
    }
    if !identity.is_input_untouched_since(earlier_identity) {
        log::info!("starting again: an input file has been copied, moved or touched, so its text may have changed");
        return Ok(None);
    }
    let is_intact = |part: &Part| {
        part.files()
            .all(|file| folder.store.exists(&staging.join(&file.name)) && files.is_intact(part, file).unwrap_or(false))
    };
    let intact = in_parallel(&earlier.parts, |written| Ok(is_intact(&written.part).then(|| written.clone())))?;
    let kept: BTreeMap<_, _> = intact.into_iter().flatten().map(|written| (written.partition, written)).collect();
    folder.sync_parts(&files, kept.values().map(|written| &written.part))?;
    Ok(Some(Resumed { id, parts: kept.into_values().collect() }))
}
