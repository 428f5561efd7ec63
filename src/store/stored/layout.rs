//! The names in a result folder.
//!
//! ```text
//! _manifest.json       describes the result, and exists only when it is complete
//! part-00000.tsv       a part
//! _part-00000.index    one of its indexes
//!
//! _lock                exists while a job runs
//! _tmp-TOKEN/          the drafts: the files that the ranks of one launch are writing
//! _staged-ID/          the finished parts that wait for the commit
//! _unfinished.jsonl    the journal, which lists those parts for a resume
//! ```

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The manifest's file name.
pub const MANIFEST: &str = "_manifest.json";
pub const JOURNAL: &str = "_unfinished.jsonl";
pub const LOCK: &str = "_lock";
/// In the staging folder: a copy of the manifest of the result that is being replaced.
pub const REPLACED: &str = "_replaced.json";

const DRAFTS: &str = "_tmp-";
const STAGED: &str = "_staged-";
/// The extension of a folder of drafts that is being removed.
pub const CLOSED: &str = "closed";

/// The folder for the unfinished files of the launch with this token.
pub fn drafts_folder(folder: &Path, token: u64) -> PathBuf {
    folder.join(format!("{DRAFTS}{token:016x}"))
}

/// Where `rank` writes the file `name`.
pub fn draft_path(folder: &Path, token: u64, rank: usize, name: &str) -> PathBuf {
    drafts_folder(folder, token).join(format!("{rank}-{name}"))
}

/// The folder in which the finished parts of the result with this id wait for the commit.
pub fn staging_folder(folder: &Path, id: u64) -> PathBuf {
    folder.join(format!("{STAGED}{id:016x}"))
}

pub fn is_drafts_folder(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| has_id(name.strip_suffix(&format!(".{CLOSED}")).unwrap_or(name), DRAFTS))
}

pub fn is_staging_folder(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| has_id(name, STAGED))
}

fn has_id(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|id| id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Whether a part or an index could have this name.
pub fn is_part_name(name: &str) -> bool {
    name.trim_start_matches('_').starts_with("part-") && !name.contains('/')
}
