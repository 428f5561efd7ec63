//! Messages between ranks: over MPI, or over channels in memory with injected faults for tests.
//!
//! Between the start and the end, no call blocks and none is collective. So the death of a rank cannot hang another.

mod inherited;
mod launch;
pub mod memory;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(feature = "mpi")]
mod session;
#[cfg(feature = "mpi")]
mod watchdog;

pub use launch::{Launch, mpi_version};

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

static MAY_EXIT: AtomicBool = AtomicBool::new(false);

/// Allows the transport to end the process when an MPI call hangs. Only the code that owns `main` may call this,
/// before it joins the other ranks.
pub fn allow_exit() {
    MAY_EXIT.store(true, Relaxed);
}

#[cfg(feature = "mpi")]
fn may_exit() -> bool {
    MAY_EXIT.load(Relaxed)
}

/// The number of a process in its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank(pub usize);

impl Rank {
    /// The rank that assigns the work.
    pub const LEADER: Self = Self(0);
}

impl std::fmt::Display for Rank {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "rank {}", self.0)
    }
}

/// What `Transport::poll` reports about another rank.
pub enum Arrival {
    /// A whole message.
    Message(Vec<u8>),
    /// The connection to that rank has failed permanently.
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

    /// Makes progress on sending and receiving, and returns the next arrival if there is one.
    fn poll(&mut self) -> Option<(Rank, Arrival)>;

    /// Stops or resumes all traffic with a peer that may be dead. A message from that peer also resumes it.
    fn suspend(&mut self, peer: Rank, suspended: bool);

    /// Whether any message is still being sent or received. Suspended peers are ignored.
    fn is_busy(&self) -> bool;

    /// Leaves the network, together with the others if they are all `alive`. If that hangs in a program that
    /// has called `allow_exit`, the process exits with `status`.
    fn close(self: Box<Self>, alive: bool, status: i32);
}

/// The name of this machine.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
