//! Per-document inputs, whose models stay apart: part for part to a folder, or by name to a stream.

use super::inputs::{Merged, Source};
use crate::base::{Result, Totals};
use crate::counts::read::{Rows, Span, SpanRows};
use crate::counts::write::{ByName, DocumentSink, write_by_name, write_part};
use crate::engine::{Context, Job, Lease, Plan, Runs};
use crate::input::{InputFile, Task};
use crate::output::Written;
use crate::sorted::{Key, Partition, Spool};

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

impl Job for Documents {
    type Source = Task;
    type Mapper = (Spool, Totals);

    fn options(&self) -> serde_json::Value {
        self.merged.to_json()
    }

    fn plan(&self, _files: Vec<InputFile>, _parts: Option<usize>) -> Result<Plan> {
        Ok(Plan { tasks: self.merged.tasks(), partitions: (!self.to_folder).then_some(1) })
    }

    fn open(&self, task: Task, _context: &Context) -> Result<Task> {
        Ok(task)
    }

    fn mapper(&self, context: &Context) -> Self::Mapper {
        (Spool::new(context.space().clone()), Totals::default())
    }

    fn map(&self, (spool, seen): &mut Self::Mapper, task: Lease<'_, Task>, context: &Context) -> Result<()> {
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
            let mut by_name = ByName::new(context, spool);
            copy(span, number, &mut by_name)?;
            by_name.finish()?;
            seen.absorb(&totals);
        }
        context.progress(task.finish().slices[0].file.size.unwrap_or(0))
    }

    fn flush(&self, (_, seen): Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(seen)
    }

    fn reduce(&self, partition: Partition, runs: Runs<'_>, context: &Context) -> Result<Written> {
        write_part(&self.merged.options, partition, context.target(), |writer| write_by_name(runs, writer))
    }

    fn ways_to_shrink(&self) -> &'static str {
        self.merged.options.ways_to_shrink()
    }
}
