//! Writes a result folder.
//!
//! 1. Rank 0 locks the folder (`locked.rs`), decides what to do about what it holds (`claim.rs`), and keeps the
//!    parts that an earlier launch of the same job has finished (`resume.rs`).
//! 2. Each rank writes its parts as drafts (`target.rs`, `draft.rs`).
//! 3. Rank 0 accepts each finished part (`folder.rs`): it moves the part to the staging folder, and adds it to the
//!    journal (`journal.rs`).
//! 4. Rank 0 commits. `commit.rs` explains why the folder always holds either a whole result or none.

mod claim;
mod commit;
mod draft;
mod folder;
mod identity;
mod journal;
mod locked;
mod resume;
mod stages;
mod stdout;
mod target;
#[cfg(test)]
mod tests;
mod user_files;

pub use claim::{Claim, Existing};
pub use draft::{PartFile, PartFolder};
pub use folder::{Folder, SUPERVISOR_LOG};
pub use identity::Identity;
pub use journal::Written;
pub use stages::{StagesLock, stage_folder};
pub use target::Target;

pub use super::backend::Durability;
pub use super::paths::free_space;
pub use super::stored::checksum::{Checksum, FileSum};
pub use super::stored::layout::MANIFEST;
pub use super::stored::manifest::{
    FORMAT_VERSION, Manifest, OrderStats, Part, RankReport, is_result_folder, part_name,
};
pub(crate) use super::stored::numbered;
pub use super::stored::snapshot::Snapshot;
