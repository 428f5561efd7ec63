//! The map-reduce engine. It moves tasks, runs and parts, and knows nothing of text or of a record's bytes.
//!
//! A [`Job`] is a sequence of stages. Each stage runs an [`Operator`] on all ranks of a [`World`]: it maps tasks
//! to sorted runs, exchanges those by partition, and reduces each partition to a part.
//!
//! During a stage, the calling thread of each rank is its `network` thread, which does all messaging. A `worker`
//! thread carries out commands, and feeds a pool of threads that compute. Rank 0 also has a `leader` thread, which
//! decides who does what, and owns the result folder.

mod budget;
mod cancel;
mod context;
mod input_log;
mod job;
mod leader;
mod machine;
mod network;
mod operator;
mod progress;
mod refusal;
mod resources;
mod scheduler;
mod setup;
mod sync_queue;
mod worker;
mod world;

pub use crate::store::output::{Durability, Existing};
pub use budget::Budget;
pub use cancel::CancelToken;
pub use context::Context;
pub use job::{Job, StageInput, StageOutput};
pub use operator::{Operator, Plan, ResultKind};
pub use progress::{Phase, Progress};
pub use resources::Resources;
pub use scheduler::SourceGuard;
pub use setup::{Destination, Setup};
pub use world::World;
