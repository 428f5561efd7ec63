//! The flags of every program on the engine.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::base::ByteSize;
use crate::engine::{Destination, Durability, Existing, Resources};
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

/// `--memory`, `--threads`, `--tmp` and `--patience`.
#[derive(Args)]
#[command(next_help_heading = "Resources", about = None, long_about = None)]
pub struct ResourceFlags {
    /// The budget of each process, such as 512M [default: the ranks on a host share half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<u64>,
    /// The threads of each process [default: the ranks on a host share its cores]
    #[arg(long, value_name = "T", value_parser = RangedU64ValueParser::<usize>::new().range(1..=4096))]
    threads: Option<usize>,
    /// The folder for spill files [default: $TMPDIR or /tmp, but /var/tmp if /tmp is in memory]
    #[arg(long, value_name = "DIR")]
    tmp: Option<PathBuf>,
    /// How long a rank may be silent before its work goes to others
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = patience)]
    patience: Duration,
}

fn memory(text: &str) -> Result<u64, String> {
    match text.parse()? {
        ByteSize(bytes @ 65_536..) => Ok(bytes.min(1 << 50)),
        _ => Err("that is less than 64K. Write a size with its unit, such as 512M or 4G".to_owned()),
    }
}

fn patience(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.5..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "write a number of seconds from 0.5 to 86400".to_owned())
}

impl From<ResourceFlags> for Resources {
    fn from(flags: ResourceFlags) -> Self {
        Self { memory: flags.memory, threads: flags.threads, tmp: flags.tmp, patience: flags.patience }
    }
}
