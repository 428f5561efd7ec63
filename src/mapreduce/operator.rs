//! A step as the operator of a stage.

use std::marker::PhantomData;
use std::sync::Arc;

use super::batch::{Combine, PairBatch};
use super::datum::Datum;
use super::emitter::Emitter;
use super::reduce::Reduce;
use crate::base::{Result, Totals};
use crate::engine::{Context, Operator, Plan, ResultKind, SourceGuard};
use crate::runs::{Partition, Run};
use crate::store::input::{InputFile, Task, Tasks};
use crate::store::output::{Manifest, Written};

/// The counter of the bytes of input.
const BYTES_READ: &str = "bytes read";

/// Reads one kind of input, and calls a step's `map` on it.
pub trait MapInput<K, V>: Send + Sync + 'static {
    type Source: Send;
    /// What one thread reuses from read to read.
    type Buffer: Default;

    fn tasks(&self, files: Vec<InputFile>) -> Tasks;

    fn open(&self, task: Task) -> Self::Source;

    /// Maps some of the source, and returns how many bytes that was.
    fn map(
        &self,
        source: SourceGuard<'_, Self::Source>,
        buffer: &mut Self::Buffer,
        out: Emitter<'_, K, V>,
    ) -> Result<u64>;
}

pub struct StepOperator<K, V, M> {
    pub input: M,
    pub combine: Option<Arc<Combine<V>>>,
    pub reduce: Reduce<K, V>,
    pub options: serde_json::Value,
}

impl<K: Datum, V: Datum, M: MapInput<K, V>> Operator for StepOperator<K, V, M> {
    type Source = M::Source;
    type Mapper = (M::Buffer, PairBatch<V>, Totals);

    fn options(&self) -> serde_json::Value {
        self.options.clone()
    }

    fn plan(&self, files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        let tasks = self.input.tasks(files);
        Ok(Plan { partitions: parts.or(Some(Partition::count_for(tasks.total_weight()))), tasks })
    }

    fn open(&self, task: Task, _context: &Context) -> Result<M::Source> {
        Ok(self.input.open(task))
    }

    fn mapper(&self, context: &Context) -> Self::Mapper {
        (M::Buffer::default(), PairBatch::new(self.combine.clone(), context), Totals::default())
    }

    fn map(&self, mapper: &mut Self::Mapper, source: SourceGuard<'_, M::Source>, context: &Context) -> Result<()> {
        let (buffer, batch, counters) = mapper;
        let bytes = self.input.map(source, buffer, Emitter { batch, counters, context, key: PhantomData })?;
        counters.add(BYTES_READ, bytes);
        Ok(())
    }

    fn flush(&self, (_, mut batch, counters): Self::Mapper, context: &Context) -> Result<Totals> {
        batch.flush(context).map(|()| counters)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        self.reduce.write_part(partition, runs, context)
    }

    fn result_kind(&self) -> &dyn ResultKind {
        &StepResult
    }
}

struct StepResult;

impl ResultKind for StepResult {
    fn input_was_empty(&self, result: &Manifest) -> Result<bool> {
        Ok(result.input.get(BYTES_READ) == 0)
    }
}
