//! The flags of every program on the engine.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::engine::{Destination, Durability, Existing};
use crate::runs::MAX_PARTITIONS;

/// `--quiet` and `--verbose`.
#[derive(Args)]
#[command(next_help_heading = "Messages", about = None, long_about = None)]
pub struct MessageFlags {
    /// Print only errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Also print what each rank does
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

/// `--parts`, `--overwrite` and `--no-sync`.
#[derive(Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct FolderFlags {
    /// How many files (parts) the result is split into [default: from 1 to 256, by the size of the input]
    #[arg(long, value_name = "P", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_PARTITIONS as u64))]
    parts: Option<usize>,
    /// Replace the result in DIR, once the new one is complete. Other files there are kept
    #[arg(long)]
    overwrite: bool,
    /// Do not wait until the result is on the disk. A power failure may then lose both it and the result that it replaced
    #[arg(long)]
    no_sync: bool,
}

impl FolderFlags {
    /// Whether the job waits for the disk.
    pub fn durability(&self) -> Durability {
        if self.no_sync { Durability::Unsynced } else { Durability::Synced }
    }

    /// The given folder, or standard output if there is none or it is `-`.
    pub fn destination(&self, folder: Option<PathBuf>) -> Destination {
        let existing = if self.overwrite { Existing::Replace } else { Existing::Refuse };
        match folder.filter(|path| path.as_os_str() != "-") {
            Some(path) => Destination::Folder { path, existing, parts: self.parts },
            None => {
                if self.overwrite || self.parts.is_some() {
                    log::warn!("--parts and --overwrite do nothing without -o DIR");
                }
                Destination::Stdout
            }
        }
    }
}
