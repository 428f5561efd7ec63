//! The intermediate results of a job of several stages.
//!
//! For the result `DIR`, they are the result folders `DIR.steps/0001`, `DIR.steps/0002` and so on. They stay until
//! the last stage has been committed, so that a job that was stopped can resume from them.

use std::path::{Path, PathBuf};

use super::folder::Folder;
use crate::base::{Error, Result};
use crate::store::backend::if_present;
use crate::store::paths::check_supported;
use crate::store::select::store_to_write;
use crate::store::stored::manifest::is_result_folder;

fn stages_folder(result: &Path) -> Result<PathBuf> {
    check_supported(result)?;
    // As an absolute path without a final slash, even `.` and `out/` have a name to add the extension to.
    Ok(std::path::absolute(result)?.components().collect::<PathBuf>().with_added_extension("steps"))
}

/// The folder for the result of the stage with this number, from 1, in a job that writes the folder `result`.
pub fn stage_folder(result: &Path, number: usize) -> Result<PathBuf> {
    Ok(stages_folder(result)?.join(format!("{number:04}")))
}

/// Removes all intermediate results of the job that wrote `result`, if there are any. Files that the user has put
/// among them stay, and so do the folders that hold such files.
pub fn remove_stage_results(result: &Path) -> Result<()> {
    let (store, folder) = (store_to_write(result)?, stages_folder(result)?);
    let names = if_present(store.names(&folder)).map_err(|cause| Error::io("read", &folder, &cause))?;
    let Some(names) = names else { return Ok(()) };
    for stage in names.iter().map(|name| folder.join(name)).filter(|path| is_result_folder(path)) {
        Folder::remove_result(&stage)?;
    }
    let _ = store.remove_empty_folder(&folder);
    Ok(())
}
