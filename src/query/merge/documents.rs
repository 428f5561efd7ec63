//! Per-document inputs, whose models stay apart: part for part to a folder, or by name to a stream.

use super::inputs::{Merged, Source};
use crate::base::{Message, Result, Totals};
use crate::engine::{Context, Operator, Plan, SourceGuard};
use crate::result::read::{Rows, Span, SpanRows};
use crate::result::statistics;
use crate::result::write::{ByName, DocumentSink, write_by_name, write_part};
use crate::runs::Run;
use crate::runs::trie::Key;
use crate::runs::{Partition, RunWriter};
use crate::store::input::{InputFile, Task};
use crate::store::output::Manifest;
use crate::store::output::Written;

pub struct Documents {
    pub merged: Merged,
    pub to_folder: bool,
}

/// Copies the models of the part with this number.
fn copy<S: DocumentSink>(span: &Span, number: usize, out: &mut S) -> Result<()> {
    let (mut documents, mut key) = (span.part.documents()?, Key::default());
    let (mut next, mut next_row) = (0, documents.first_row(0)?);
    let mut begin_up_to = |row: u64, key: &mut Key, out: &mut S| {
        while next_row <= row && next < documents.count() {
            key.restart(&[]);
            out.begin_document(documents.name(next)?, [number as u64, 0, next])?;
            next += 1;
            next_row = documents.first_row(next)?;
        }
        Ok(())
    };
    SpanRows::new(span, &[], None).for_each(|row| {
        begin_up_to(row.number, &mut key, out)?;
        key.set_text(row.ngram)?;
        key.send(row.tally, out)
    })?;
    begin_up_to(u64::MAX, &mut key, out)
}

impl Operator for Documents {
    type Source = Task;
    type Mapper = (RunWriter, Totals);

    fn options(&self) -> serde_json::Value {
        self.merged.to_json()
    }

    fn plan(&self, _files: Vec<InputFile>, _parts: Option<usize>) -> Result<Plan> {
        Ok(Plan { tasks: self.merged.tasks(), partitions: (!self.to_folder).then_some(1) })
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

    fn map(&self, (run_writer, seen): &mut Self::Mapper, task: SourceGuard<'_, Task>, context: &Context) -> Result<()> {
        let number = task.id.0;
        let Source::Span(span, ..) = &self.merged.sources[number] else {
            unreachable!("a counts file has no documents")
        };
        let totals = if number == 0 { self.merged.totals.clone() } else { Totals::default() };
        if self.to_folder {
            let written = write_part(&self.merged.options, Partition(number), context.target(), |writer| {
                copy(span, number, writer)
            })?;
            context.commit(Written { totals, ..written });
        } else {
            let mut by_name = ByName::new(context, run_writer);
            copy(span, number, &mut by_name)?;
            by_name.finish()?;
            seen.absorb(&totals);
        }
        context.progress(task.finish().slices[0].file.size.unwrap_or(0))
    }

    fn flush(&self, (_, seen): Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(seen)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        write_part(&self.merged.options, partition, context.target(), |writer| write_by_name(runs, context, writer))
    }

    fn ways_to_shrink(&self) -> Vec<Message> {
        self.merged.options.ways_to_shrink()
    }
}
