//! Writes the sum of corpus-wide inputs to a folder.
//!
//! An input part whose keys all belong to one partition of the sum is read directly by that partition's reducer.
//! The rows of all other inputs are first distributed to the partitions, in the map phase.

use super::inputs::{MergeInputs, MergeSource};
use crate::base::{Result, Totals};
use crate::engine::{Context, Operator, Plan, ResultKind, SourceGuard};
use crate::result::read::{RangeRows, Row, Rows};
use crate::result::write::{ByPartition, merge_partition_with, write_part};
use crate::runs::{Partition, Run, RunWriter};
use crate::store::input::{InputFile, Task};
use crate::store::output::Written;

pub struct Sum(pub MergeInputs);

/// The partition, among `partitions`, that has all keys of a source, if there is one. Partitions nest: for example,
/// partitions 6 and 7 of 8 are both inside partition 3 of 4.
fn enclosing_partition(source: &MergeSource, partitions: usize) -> Option<Partition> {
    match *source {
        MergeSource::Part(_, partition, of) if of.is_multiple_of(partitions) => {
            Some(Partition(partition.0 / (of / partitions)))
        }
        _ => None,
    }
}

impl Operator for Sum {
    type Source = Task;
    type Mapper = (RunWriter, Totals);

    fn options(&self) -> serde_json::Value {
        self.0.to_json()
    }

    fn result_kind(&self) -> &dyn ResultKind {
        &self.0.options
    }

    fn plan(&self, _files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        let suitable = |source: &MergeSource| match source {
            MergeSource::Part(.., partitions) => *partitions,
            // Counts take about ten times the space of their text.
            MergeSource::File(file) => Partition::count_for(file.size.map(|size| size * file.expansion() / 10)),
        };
        Ok(Plan { tasks: self.0.tasks(), partitions: parts.or(self.0.sources.iter().map(suitable).max()) })
    }

    fn open(&self, task: Task, _context: &Context) -> Result<Task> {
        Ok(task)
    }

    fn mapper(&self, context: &Context) -> Self::Mapper {
        (RunWriter::new(context.storage().clone()), Totals::default())
    }

    fn map(
        &self,
        (run_writer, totals): &mut Self::Mapper,
        task: SourceGuard<'_, Task>,
        context: &Context,
    ) -> Result<()> {
        let source = &self.0.sources[task.id.0];
        if task.id.0 == 0 {
            totals.absorb(&self.0.totals);
        }
        context.progress(task.slices[0].file.size.unwrap_or(0))?;
        if enclosing_partition(source, context.partitions()).is_none() {
            let mut by_partition = ByPartition::new(context, run_writer);
            let add = |row: Row<'_>| by_partition.add(row.ngram, row.tally);
            match source {
                MergeSource::Part(range, ..) => RangeRows::new(range, &[], None).for_each(add)?,
                MergeSource::File(file) => self.0.foreign(file).for_each(add)?,
            }
            by_partition.finish()?;
        }
        task.finish();
        Ok(())
    }

    fn flush(&self, (_, totals): Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(totals)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        let partitions = context.partitions();
        let whole = self.0.sources.iter().filter(|source| enclosing_partition(source, partitions) == Some(partition));
        let streams = whole.map(|source| self.0.stream(source, &[], None)).collect();
        write_part(&self.0.options, partition, context.target(), |writer| {
            merge_partition_with(runs, streams, context, writer)
        })
    }
}
