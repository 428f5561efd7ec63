//! Messages between ranks: over MPI, or over channels in memory that can lose ranks on purpose.
//!
//! Nothing here blocks and nothing is collective, so the death of a rank cannot hang another.

#[cfg(feature = "mpi")]
mod deadline;
mod inherited;
mod launch;
pub mod memory;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(feature = "mpi")]
mod watchdog;

pub use launch::{Launch, mpi_version};

use serde::{Deserialize, Serialize};

/// The number of a process in its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank(pub usize);

impl Rank {
    /// The rank that hands out the work.
    pub const LEADER: Self = Self(0);
}

impl std::fmt::Display for Rank {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "rank {}", self.0)
    }
}

/// What comes from another rank.
pub enum Arrival {
    /// A whole message.
    Message(Vec<u8>),
    /// The news that nothing more can pass to or from it.
    Broken,
}

/// One rank's end of the network. Between two ranks, messages of any size arrive whole and in
/// order, until one of them dies.
pub trait Transport {
    /// This rank.
    fn rank(&self) -> Rank;

    /// How many ranks there are.
    fn size(&self) -> usize;

    /// The name of this rank's host.
    fn host(&self) -> String;

    /// Queues a message.
    fn send(&mut self, to: Rank, message: Vec<u8>);

    /// Moves messages along, and returns the next arrival if there is one.
    fn poll(&mut self) -> Option<(Rank, Arrival)>;

    /// Leaves a peer that may be dead alone, until something comes from it or this is undone.
    fn suspend(&mut self, peer: Rank, suspended: bool);

    /// Whether messages to or from peers that are not suspended are under way.
    fn is_busy(&self) -> bool;

    /// Leaves the network, together with the others if they are all `alive`. If that hangs, the
    /// process exits with `status`.
    fn close(self: Box<Self>, alive: bool, status: i32);
}

/// The name of this machine.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
