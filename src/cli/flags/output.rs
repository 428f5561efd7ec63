//! The flags that say what is written, and where.

use std::io::IsTerminal;
use std::path::PathBuf;

use crate::program::FolderFlags;
use crate::transport::Launch;
use crate::{CountOptions, Destination, Durability, Error, Format, Result};
use clap::{Args, ValueEnum};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The result folder [default: print all n-grams in sorted order, or only the most frequent on a terminal]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The file format of the result
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Leave out n-grams that occur fewer than K times
    #[arg(long, value_name = "K", default_value_t = CountOptions::default().min_count)]
    pub min_count: u64,
    #[command(flatten)]
    folder: FolderFlags,
}

impl OutputFlags {
    pub fn durability(&self) -> Durability {
        self.folder.durability()
    }

    /// Whether all lines would go to a terminal, although the user has not asked for that with `-o -`.
    pub fn wants_preview(&self) -> bool {
        // Open MPI connects each rank to a pseudo-terminal, even if mpirun's own output is redirected.
        self.output.is_none()
            && self.format == Format::Tsv
            && std::io::stdout().is_terminal()
            && !Launch::is_under_launcher()
    }

    pub fn destination(&self) -> Result<Destination> {
        let (destination, format) = (self.folder.destination(self.output.clone()), self.format.name());
        let Some(folder) = destination.path() else {
            let is_binary_on_terminal =
                matches!(self.format, Format::TsvGz | Format::TsvZst) && std::io::stdout().is_terminal();
            let refusal = || Error::usage(format!("a terminal cannot show {format}. Send it to a file, or add -o DIR"));
            return if is_binary_on_terminal { Err(refusal()) } else { Ok(destination) };
        };
        let is_named = |name: &&str| *name != format && folder.to_string_lossy().ends_with(&format!(".{name}"));
        if let Some(named) = Format::value_variants().iter().map(|format| format.name()).find(is_named) {
            log::warn!("{} will be a folder of {format}. For {named}, add --format {named}", folder.display());
        }
        Ok(destination)
    }
}
