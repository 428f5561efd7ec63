//! The messages between ranks, and the thread that carries them.

mod failure_detector;
mod hello;
mod outbox;
mod protocol;
mod thread;

pub use hello::Hello;
pub use outbox::{LeaderEvent, Outbox, WorkerEvent};
pub use protocol::{Command, Data, Fetch, Packet, Report, Start, Status, Work};
pub use thread::Network;

/// How a stage ended for one rank.
pub struct StageEnd<T> {
    pub outcome: crate::base::Result<T>,
    /// Whether all ranks still answer.
    pub all_alive: bool,
}
