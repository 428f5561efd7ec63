//! The map-reduce engine, which knows nothing of text. Every rank calls [`World::run`].
//!
//! On each rank the calling thread is the *link*, which does all the messaging and never computes.
//! A *worker* thread takes orders and exchanges runs, and a *crew* of threads computes. Rank 0 also
//! has a *leader* thread, which does the I/O for the *coordinator*, the state machine that decides.

mod budget;
mod checks;
mod context;
mod coordinator;
mod crew;
mod exchange;
mod forecast;
mod leader;
mod link;
mod machine;
mod message;
mod operator;
mod queue;
mod signals;
mod worker;
mod world;

pub use crate::store::output::{Durability, Existing};
pub use budget::{Budget, Resources};
pub use context::Context;
pub use crew::SourceGuard;
pub use forecast::{Phase, Progress};
pub use operator::{Destination, Operator, Plan, Setup};
pub use world::World;
