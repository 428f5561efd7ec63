//! Detects whether a launcher such as `mpirun` started this process, and joins the other ranks.

use std::sync::LazyLock;
use std::time::Duration;

use super::{Rank, Transport, inherited};
use crate::base::{Error, Result};

/// The environment variables in which a launcher gives a process its rank, and the number of ranks.
#[derive(Clone, Copy, Debug)]
struct Launcher {
    rank: &'static str,
    size: Option<&'static str>,
}

const SLURM: Launcher = Launcher { rank: "SLURM_PROCID", size: Some("SLURM_STEP_NUM_TASKS") };
const PMIX: Launcher = Launcher { rank: "PMIX_RANK", size: None };

/// The first launcher whose variables are set is used. Slurm is last, because the
/// others may run inside a Slurm job, and then pass its variables on.
const LAUNCHERS: [Launcher; 8] = [
    Launcher { rank: "OMPI_COMM_WORLD_RANK", size: Some("OMPI_COMM_WORLD_SIZE") },
    Launcher { rank: "MV2_COMM_WORLD_RANK", size: Some("MV2_COMM_WORLD_SIZE") },
    // MPICH's mpirun with -pmi-port, and then the same without it.
    Launcher { rank: "PMI_ID", size: None },
    Launcher { rank: "PMI_RANK", size: Some("PMI_SIZE") },
    PMIX,
    // Cray's mpiexec and aprun.
    Launcher { rank: "PALS_RANKID", size: None },
    Launcher { rank: "ALPS_APP_PE", size: None },
    SLURM,
];

/// The number of ranks on this host, which some launchers give although they do not give the total.
const LOCAL_SIZES: [&str; 3] = ["MPI_LOCALNRANKS", "PMI_LOCAL_SIZE", "PALS_LOCAL_SIZE"];

fn number(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.parse().ok()
}

impl Launcher {
    fn launch(self) -> Option<Launch> {
        let rank = Rank(number(self.rank)?);
        let is_slurm_pmix =
            self.rank == PMIX.rank && std::env::var("PMIX_NAMESPACE").is_ok_and(|name| name.starts_with("slurm."));
        let size = if is_slurm_pmix { SLURM.size } else { self.size }.and_then(number);
        // A batch script has Slurm's rank variable too, but is not a task of a job step.
        if self.rank == SLURM.rank && size.is_none() {
            return None;
        }
        // MPICH's mpirun may run in a shell of a Slurm step, and both may set the same PMI_RANK. Only mpirun
        // sets MPI_LOCALRANKID, so that variable shows that this process did not just inherit the shell's values.
        let variables: Vec<_> = [self.rank].into_iter().chain(self.size).chain(["MPI_LOCALRANKID"]).collect();
        (!inherited::is_only_inherited(&variables)).then_some(Launch { size, rank, launcher: self })
    }
}

/// A launch that may have several ranks, as the environment describes it.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// How many ranks were started, if the launcher says so. If not, only MPI knows.
    pub size: Option<usize>,
    /// The rank of this process.
    pub rank: Rank,
    #[cfg_attr(not(feature = "mpi"), allow(dead_code, reason = "only MPI depends on it"))]
    launcher: Launcher,
}

static LAUNCH: LazyLock<Option<Launch>> = LazyLock::new(|| LAUNCHERS.into_iter().find_map(Launcher::launch));

impl Launch {
    /// The launch, unless this process is known to be alone.
    pub fn detect() -> Option<Self> {
        LAUNCH.filter(|launch| launch.size.is_none_or(|size| size > 1))
    }

    /// Whether a launcher started this process, even as its only rank.
    pub fn is_under_launcher() -> bool {
        LAUNCH.is_some()
    }

    /// Whether the environment proves that there are other ranks.
    pub fn has_several_ranks(self) -> bool {
        self.fewest_ranks() > 1
    }

    fn fewest_ranks(self) -> usize {
        self.size.unwrap_or_else(|| LOCAL_SIZES.into_iter().filter_map(number).fold(self.rank.0 + 1, usize::max))
    }

    /// Under a launcher, waits 1.5 s after a pipe has ended, in case the cause was Ctrl-C.
    ///
    /// Ctrl-C closes the pipe at once, but the launcher forwards the signal to its ranks about a second later.
    /// Without the wait, the job could commit the counts of a truncated input in that second. The wait only
    /// delays: the signal then stops the job or the process, as it would at any other time.
    pub fn confirm_end_of_pipe() {
        if Self::is_under_launcher() {
            std::thread::sleep(Duration::from_millis(1500));
        }
    }

    /// Joins the other ranks. If that starts MPI, any later call in this process is an error.
    pub fn join(self) -> Result<Box<dyn Transport>> {
        #[cfg(feature = "mpi")]
        if self.can_start_mpi() {
            let transport = Box::new(self.start_mpi()?);
            if self.size.map_or(transport.size() >= self.fewest_ranks(), |size| transport.size() == size) {
                return Ok(transport);
            }
            transport.close(true, 1);
        }
        if self.has_several_ranks() {
            return Err(self.cannot_connect());
        }
        Ok(Box::new(super::memory::network(1).remove(0)))
    }

    /// Under a PMIx launcher, an MPICH that was not configured for PMIx aborts in its start-up. Its version
    /// text has the flags that it was configured with.
    #[cfg(feature = "mpi")]
    fn can_start_mpi(self) -> bool {
        let library = mpi::environment::library_version().unwrap_or_default();
        self.launcher.rank != PMIX.rank || !library.starts_with("MPICH") || library.contains("pmix")
    }

    /// Starts MPI, and waits a limited time for the other ranks to do the same.
    #[cfg(feature = "mpi")]
    fn start_mpi(self) -> Result<super::mpi::Mpi> {
        let seconds = number("TALLYGRAM_STARTUP").filter(|&seconds| seconds > 0).unwrap_or(120);
        let set = LAUNCHERS.iter().filter(|launcher| number(launcher.rank).is_some());
        let unset: String = set.map(|launcher| format!("-u {} ", launcher.rank)).collect();
        let too_late = format!(
            "MPI did not start within {seconds} s on {}. Every rank of a launch must run the same command. \
             To wait longer, set TALLYGRAM_STARTUP to more seconds. To run alone, use: env {unset}COMMAND",
            self.rank
        );
        super::mpi::Mpi::new(super::session::Session::start(seconds, too_late)?)
    }

    /// The error for ranks that cannot reach each other.
    fn cannot_connect(self) -> Error {
        const BUILD: &str = "cargo build --release --features mpi";
        let bound = if self.size.is_some() { "" } else { "at least " };
        let launched = format!("{bound}{} ranks were launched, but this tallygram was built", self.fewest_ranks());
        match mpi_version() {
            Some(mpi) => Error::data(format!("{launched} for {mpi}, and the launcher is another MPI's"))
                .remedy(format!("use the mpirun of {mpi}"))
                .remedy(format!("build for the launcher's MPI: cargo clean -p mpi-sys --release && {BUILD}")),
            None => Error::data(format!("{launched} without MPI"))
                .remedy("launch with run/cluster")
                .remedy(format!("build it with: {BUILD}")),
        }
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
