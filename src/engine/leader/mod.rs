//! What rank 0 does in a stage on top of its own work: it plans, hands out the work, and commits the result.

mod coordinator;
mod dispatcher;
mod empty_input;
mod passes;
mod queue;
mod ranks;
mod result_size;
#[cfg(test)]
mod simulation;
mod statuses;
mod thread;

pub use ranks::Ranks;
pub use thread::Leader;
