//! What a caller is told while a job runs.

/// What a stage is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Reading and mapping the input.
    Reading,
    /// Merging runs, and writing parts.
    Writing,
}

/// How far a job is. See [`World::on_progress`](crate::World::on_progress).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The stage of the job, from 1.
    pub stage: usize,
    /// The pass over the stage's input, from 1. There are several if its runs do not all fit on the disk at once.
    pub pass: usize,
    /// The phase of that pass.
    pub phase: Phase,
    /// The bytes done in this phase: of the input when reading, and of runs when writing.
    pub done: u64,
    /// The bytes of the whole phase, unless they come from a stream.
    pub total: Option<u64>,
    /// Whether the job is printing its result. A progress bar on the same terminal would garble that.
    pub prints: bool,
}

pub(super) type Observer = Box<dyn FnMut(&Progress) + Send>;
