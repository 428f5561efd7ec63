//! Corpus-wide inputs to a folder. A part whose partition lies within one of the sum's goes straight
//! into that merge. All else is dealt out to the partitions first.

use super::inputs::{Merged, Source};
use crate::base::{Message, Result, Totals};
use crate::engine::{Context, Operator, Plan, SourceGuard};
use crate::result::read::{Row, Rows, SpanRows};
use crate::result::statistics;
use crate::result::write::{ByPartition, merge_partition_with, write_part};
use crate::runs::Run;
use crate::runs::{Partition, RunWriter};
use crate::store::input::{InputFile, Task};
use crate::store::output::Manifest;
use crate::store::output::Written;

pub struct Sum(pub Merged);

/// The one partition, of `partitions`, that holds all of a source.
fn home(source: &Source, partitions: usize) -> Option<Partition> {
    match *source {
        Source::Span(_, partition, of) if of.is_multiple_of(partitions) => {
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

    fn plan(&self, _files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        let suits = |source: &Source| match source {
            Source::Span(.., partitions) => *partitions,
            // Counts take about ten times the room of their text.
            Source::File(file) => Partition::count_for(file.size.map(|size| size * file.expansion() / 10)),
        };
        Ok(Plan { tasks: self.0.tasks(), partitions: parts.or(self.0.sources.iter().map(suits).max()) })
    }

    fn add_statistics(&self, statistics: &str, manifest: &mut Manifest) {
        statistics::add_to_manifest(statistics, manifest);
    }

    fn input_was_empty(&self, result: &Manifest) -> Result<bool> {
        statistics::input_was_empty(result)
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
        if home(source, context.partitions()).is_none() {
            let mut dealer = ByPartition::new(context, run_writer);
            let deal = |row: Row<'_>| dealer.add(row.ngram, row.tally);
            match source {
                Source::Span(span, ..) => SpanRows::new(span, &[], None).for_each(deal)?,
                Source::File(file) => self.0.foreign(file).for_each(deal)?,
            }
            dealer.finish()?;
        }
        task.finish();
        Ok(())
    }

    fn flush(&self, (_, totals): Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(totals)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        let partitions = context.partitions();
        let whole = self.0.sources.iter().filter(|source| home(source, partitions) == Some(partition));
        let streams = whole.map(|source| self.0.stream(source, &[], None)).collect();
        write_part(&self.0.options, partition, context.target(), |writer| {
            merge_partition_with(runs, streams, context, writer)
        })
    }

    fn ways_to_shrink(&self) -> Vec<Message> {
        self.0.options.ways_to_shrink()
    }
}
