//! The memory, threads and spill folder of each rank.

use std::path::PathBuf;
use std::time::Duration;

use super::machine;
use crate::base::{Result, refuse_url};

const LEAST_MEMORY: u64 = 64 << 10;
const MOST_THREADS: usize = 4096;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(10);
const MOST_PATIENCE: Duration = Duration::from_secs(86_400);

/// What each rank may use.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Resources", about = None, long_about = None))]
pub struct Resources {
    /// The memory budget of each process. By default, the ranks on a host share half of the free memory
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", value_parser = parse::memory))]
    pub memory: Option<u64>,
    /// The threads of each process. By default, the ranks on a host share its cores
    #[cfg_attr(feature = "cli", arg(long, value_name = "T", value_parser = parse::threads()))]
    pub threads: Option<usize>,
    /// The folder for spill files. The default is $TMPDIR or /tmp, but /var/tmp if /tmp is in memory
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub tmp: Option<PathBuf>,
    /// How long a rank may be silent before its work goes to others
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "SECONDS", default_value = parse::DEFAULT_SECONDS.as_str(), value_parser = parse::patience)
    )]
    pub patience: Duration,
}

impl Default for Resources {
    fn default() -> Self {
        Self { memory: None, threads: None, tmp: None, patience: DEFAULT_PATIENCE }
    }
}

impl Resources {
    /// The folder for spill files.
    pub fn spill_folder(&self) -> PathBuf {
        self.tmp.clone().unwrap_or_else(machine::spill_folder)
    }

    /// These resources, with values that no job could work with brought within the limits.
    pub(super) fn checked(&self) -> Result<Self> {
        self.tmp.as_deref().map_or(Ok(()), refuse_url)?;
        Ok(Self {
            memory: self.memory.map(|bytes| bytes.clamp(LEAST_MEMORY, 1 << 50)),
            threads: self.threads.map(|threads| threads.min(MOST_THREADS)),
            tmp: self.tmp.clone(),
            patience: self.patience.clamp(Duration::from_millis(1), MOST_PATIENCE),
        })
    }
}

#[cfg(feature = "cli")]
mod parse {
    use std::sync::LazyLock;

    use clap::builder::RangedU64ValueParser;

    use super::{DEFAULT_PATIENCE, Duration, LEAST_MEMORY, MOST_PATIENCE, MOST_THREADS};
    use crate::base::ByteSize;

    pub static DEFAULT_SECONDS: LazyLock<String> = LazyLock::new(|| DEFAULT_PATIENCE.as_secs().to_string());

    pub fn memory(text: &str) -> Result<u64, String> {
        match text.parse()? {
            ByteSize(bytes @ LEAST_MEMORY..) => Ok(bytes),
            _ => Err("that is less than 64K. Write a size with its unit, such as 512M or 4G".to_owned()),
        }
    }

    pub fn threads() -> RangedU64ValueParser<usize> {
        RangedU64ValueParser::new().range(1..=MOST_THREADS as u64)
    }

    /// A real network can delay a message for longer than the library's own minimum.
    pub fn patience(text: &str) -> Result<Duration, String> {
        let most = MOST_PATIENCE.as_secs_f64();
        let seconds = text.parse().ok().filter(|seconds| (0.5..=most).contains(seconds));
        seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("write a number of seconds from 0.5 to {most}"))
    }
}
