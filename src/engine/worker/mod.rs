//! What every rank does in a stage, rank 0 too: it maps the tasks and reduces the partitions that it is given.

mod exchange;
mod thread;
mod thread_pool;
mod watchdog;

pub use thread::Worker;
