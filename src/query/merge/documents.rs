//! Merges per-document results. Nothing is added up, because documents stay separate.
//!
//! In a folder, each input part becomes one output part. Printed output is sorted by the documents' names.

use super::inputs::{MergeInputs, MergeSource};
use crate::base::{Result, Totals};
use crate::engine::{Context, Operator, Plan, ResultKind, SourceGuard};
use crate::result::read::{RangeRows, RowRange, Rows};
use crate::result::write::{ByName, PerDocSink, write_by_name, write_part};
use crate::runs::trie::KeyBuffer;
use crate::runs::{Partition, Run, RunWriter};
use crate::store::input::{InputFile, Task};
use crate::store::output::Written;

pub struct CopyDocuments {
    pub inputs: MergeInputs,
    pub to_folder: bool,
}

/// Copies the documents of the part with this number, including those that have no rows.
fn copy<S: PerDocSink>(range: &RowRange, number: usize, out: &mut S) -> Result<()> {
    let (mut documents, mut key) = (range.part.documents()?, KeyBuffer::default());
    let (mut next, mut next_row) = (0, documents.first_row(0)?);
    let mut begin_up_to = |row: u64, key: &mut KeyBuffer, out: &mut S| {
        while next_row <= row && next < documents.count() {
            key.restart(&[]);
            out.begin_document(documents.name(next)?, [number as u64, 0, next])?;
            next += 1;
            next_row = documents.first_row(next)?;
        }
        Ok(())
    };
    RangeRows::new(range, &[], None).for_each(|row| {
        begin_up_to(row.number, &mut key, out)?;
        key.set_text(row.ngram)?;
        key.send(row.tally, out)
    })?;
    begin_up_to(u64::MAX, &mut key, out)
}

impl Operator for CopyDocuments {
    type Source = Task;
    type Mapper = (RunWriter, Totals);

    fn options(&self) -> serde_json::Value {
        self.inputs.to_json()
    }

    fn result_kind(&self) -> &dyn ResultKind {
        &self.inputs.options
    }

    fn plan(&self, _files: Vec<InputFile>, _parts: Option<usize>) -> Result<Plan> {
        Ok(Plan { tasks: self.inputs.tasks(), partitions: (!self.to_folder).then_some(1) })
    }

    fn open(&self, task: Task, _context: &Context) -> Result<Task> {
        Ok(task)
    }

    fn mapper(&self, context: &Context) -> Self::Mapper {
        (RunWriter::new(context.storage().clone()), Totals::default())
    }

    fn map(&self, (run_writer, seen): &mut Self::Mapper, task: SourceGuard<'_, Task>, context: &Context) -> Result<()> {
        let number = task.id.0;
        let MergeSource::Part(range, ..) = &self.inputs.sources[number] else {
            unreachable!("a counts file has no documents")
        };
        let totals = if number == 0 { self.inputs.totals.clone() } else { Totals::default() };
        if self.to_folder {
            let written = write_part(&self.inputs.options, Partition(number), context.target(), |writer| {
                copy(range, number, writer)
            })?;
            context.commit(Written { totals, ..written });
        } else {
            let mut by_name = ByName::new(context, run_writer);
            copy(range, number, &mut by_name)?;
            by_name.finish()?;
            seen.absorb(&totals);
        }
        context.progress(task.finish().slices[0].file.size.unwrap_or(0))
    }

    fn flush(&self, (_, seen): Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(seen)
    }

    fn reduce(&self, partition: Partition, runs: Vec<Run>, context: &Context) -> Result<Written> {
        write_part(&self.inputs.options, partition, context.target(), |writer| write_by_name(runs, context, writer))
    }
}
