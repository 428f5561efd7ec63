//! The result folder: its lock, its parts, the commit, the manifest, and resume.
//!
//! `commit.rs` explains why a folder always holds a whole result, or none.

mod checksum;
mod commit;
mod disk;
mod files;
mod folder;
mod foreign;
mod journal;
mod layout;
mod lock;
mod manifest;
pub(crate) mod numbered;
mod snapshot;
mod stages;
mod stored;

pub use checksum::{Checksum, FileSum};
pub use disk::{Durability, free_space};
pub use files::{PartFile, PartFolder, Target};
pub use folder::{Claim, Existing, Folder, SUPERVISOR_LOG, is_result_folder};
pub use journal::{Identity, Written};
pub use layout::MANIFEST;
pub use manifest::{FORMAT_VERSION, Manifest, OrderStats, Part, RankReport, part_name};
pub use snapshot::Snapshot;
pub use stages::{remove_stage_results, stage_folder};
