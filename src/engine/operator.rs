//! The code of a stage.

use super::context::Context;
use super::scheduler::SourceGuard;
use crate::base::{Message, Result, Totals};
use crate::runs::{Partition, Run};
use crate::store::input::{InputFile, Task, Tasks};
use crate::store::output::{Manifest, Written};

/// What one stage computes. Every rank has its own copy, made from the same options.
///
/// The operator chooses the partition of each key, and the [`RunFormat`](crate::runs::RunFormat), which says how
/// equal keys combine. A value that all ranks need, such as a filter, is a field of the operator.
///
/// A task may be read more than once, by any rank, and must give the same records each time.
pub trait Operator: Send + Sync + 'static {
    /// A task that is open. Several threads can read from it, one at a time, so one task can keep them all busy.
    type Source: Send;
    /// The state of one thread in the map phase, such as its batch.
    type Mapper;

    /// All options that affect the bytes of the parts. They go into the manifest.
    fn options(&self) -> serde_json::Value;

    /// Cuts the input into tasks, on rank 0. `parts` is how many parts there must be, unless the operator may choose.
    fn plan(&self, files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan>;

    /// Opens a task.
    fn open(&self, task: Task, context: &Context) -> Result<Self::Source>;

    /// Makes a thread's mapper.
    fn mapper(&self, context: &Context) -> Self::Mapper;

    /// Reads some of the source, releases it, and maps what was read. Records go to [`Context::add_segment`].
    fn map(&self, mapper: &mut Self::Mapper, source: SourceGuard<'_, Self::Source>, context: &Context) -> Result<()>;

    /// Adds all records that the mapper still holds to a segment, and returns its counters.
    fn flush(&self, _mapper: Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(Totals::default())
    }

    /// Merges the runs of one partition, from all ranks, and writes its part. A stage with no exchange needs none.
    fn reduce(&self, _partition: Partition, _runs: Vec<Run>, _context: &Context) -> Result<Written> {
        unreachable!("an operator that plans partitions must reduce them")
    }

    /// What kind of result the parts make.
    fn result_kind(&self) -> &dyn ResultKind {
        &()
    }

    /// A low estimate of the size of the result, if that follows from `earlier`, which it is to replace.
    fn least_size(&self, _earlier: &Manifest, _tasks: &Tasks) -> Option<u64> {
        None
    }
}

/// What the engine asks about a result, whose content it does not know.
pub trait ResultKind {
    /// Adds the [statistics](Written::statistics) of one part to the manifest.
    fn add_statistics(&self, _statistics: &str, _manifest: &mut Manifest) {}

    /// Whether the input of this result was empty. Such a result never replaces another one. Fails if the
    /// result is not worth keeping at all.
    fn input_was_empty(&self, _result: &Manifest) -> Result<bool> {
        Ok(false)
    }

    /// The remedies for a result that will not fit on its disk.
    fn ways_to_shrink(&self) -> Vec<Message> {
        Vec::new()
    }
}

impl ResultKind for () {}

/// The work of a stage.
pub struct Plan {
    pub tasks: Tasks,
    /// The number of partitions. With `None` there is no exchange: each task writes the part with its own number,
    /// and hands it to [`Context::commit`].
    pub partitions: Option<usize>,
}

impl Plan {
    pub(super) fn has_exchange(&self) -> bool {
        self.partitions.is_some()
    }

    pub(super) fn parts(&self) -> usize {
        self.partitions.unwrap_or(self.tasks.ids().len())
    }
}
