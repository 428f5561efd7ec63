//! Tells whether a launcher such as `mpirun` started this process.

use std::time::Duration;

use super::{Rank, Transport};
use crate::base::{Error, Result};

/// For each launcher, the variables that hold the number of ranks and this rank.
const LAUNCHERS: [(&str, &str); 3] = [
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
];

/// A launch on several ranks, as the environment describes it.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// How many ranks were started.
    pub size: usize,
    /// This one.
    pub rank: Rank,
}

impl Launch {
    /// The launch, unless this process is alone.
    pub fn detect() -> Option<Self> {
        Self::of_any_size().filter(|launch| launch.size > 1)
    }

    fn of_any_size() -> Option<Self> {
        let number = |name| std::env::var(name).ok()?.parse().ok();
        LAUNCHERS
            .iter()
            .find_map(|(size, rank)| Some(Self { size: number(size)?, rank: Rank(number(rank).unwrap_or(0)) }))
    }

    /// Waits until the end of a pipe can be believed. Ctrl-C ends a pipe at once, and a launcher passes
    /// it on to its ranks only a second later.
    pub fn confirm_end_of_pipe() {
        if Self::of_any_size().is_some() {
            std::thread::sleep(Duration::from_millis(1500));
        }
    }

    /// Joins the other ranks.
    #[cfg(feature = "mpi")]
    pub fn join(self) -> Result<Box<dyn Transport>> {
        let transport = Box::new(super::mpi::Mpi::start()?);
        if transport.size() == self.size {
            return Ok(transport);
        }
        let (size, mpi) = (transport.size(), mpi_version().unwrap_or_default());
        transport.close(true, 1);
        Err(Error::data(format!(
            "{} ranks were launched, but MPI sees {size}: this tallygram was built for {mpi}, and the launcher is another MPI's. \
             Use that MPI's mpirun, or build for this one: cargo clean -p mpi-sys --release && cargo build --release --features mpi",
            self.size
        )))
    }

    /// Joins the other ranks.
    #[cfg(not(feature = "mpi"))]
    pub fn join(self) -> Result<Box<dyn Transport>> {
        Err(Error::data(format!(
            "{} ranks were launched, but this tallygram was built without MPI. \
             Launch with run/cluster, or build it with: cargo build --release --features mpi",
            self.size
        )))
    }
}

/// The name and version of the MPI library, if the program was built with one.
pub fn mpi_version() -> Option<String> {
    #[cfg(feature = "mpi")]
    let full = mpi::environment::library_version().ok();
    #[cfg(not(feature = "mpi"))]
    let full: Option<String> = None;
    Some(full?.split([',', '\n', '\0']).next()?.split_whitespace().collect::<Vec<_>>().join(" "))
}
