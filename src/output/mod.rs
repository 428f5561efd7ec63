//! The result folder: its lock, parts that appear whole or not at all, the manifest, and resume.

mod checksum;
mod drain;
mod files;
mod folder;
mod journal;
mod lock;
mod manifest;
pub(crate) mod numbered;
mod reserve;
mod snapshot;

pub use checksum::{Checksum, FileSum};
pub use files::{PartFile, PartFolder, Target};
pub use folder::{Folder, is_result_folder};
pub use journal::{Identity, Written};
pub use manifest::{FORMAT_VERSION, MANIFEST, Manifest, OrderStats, Part, RankReport, part_name};
pub use snapshot::Snapshot;

use std::path::Path;

/// The bytes that can still be written in `folder`, if the system says.
pub fn free_space(folder: &Path) -> Option<u64> {
    let stats = rustix::fs::statvfs(folder).ok().filter(|stats| stats.f_blocks > 0)?;
    Some(stats.f_bavail.saturating_mul(stats.f_frsize))
}
