//! Lets the threads of a rank read one task together.

use super::chunk::{Chunk, Rest};
use super::document::DocumentSink;
use super::open::Corpus;
use super::progress;
use super::task_reader::TaskReader;
use crate::base::{Result, Totals};
use crate::engine::SourceGuard;

impl Corpus {
    /// Reads the next chunk of a task, and any chunks that must go to the same thread, and passes their documents
    /// to `sink`. The task is released before the last chunk is parsed, so that another thread can read meanwhile.
    /// Returns whether the task has ended.
    pub fn read_next(
        &self,
        mut task: SourceGuard<'_, impl AsMut<TaskReader>>,
        chunk: &mut Chunk,
        sink: &mut impl DocumentSink,
        totals: &mut Totals,
    ) -> Result<bool> {
        progress::reporting_to(task.context(), || {
            let mut parse = |chunk: &mut Chunk, totals: &mut Totals| {
                chunk.parse(&self.config, sink, totals).map_err(|failure| self.first_error(failure))
            };
            let rest = loop {
                let (rest, bytes) = (*task).as_mut().read(self, chunk)?;
                totals.add("bytes", bytes);
                match rest {
                    Rest::SameThread => parse(chunk, totals)?,
                    _ => break rest,
                }
            };
            match rest {
                Rest::Nothing => drop(task.finish()),
                _ => task.share(),
            }
            parse(chunk, totals)?;
            Ok(rest == Rest::Nothing)
        })
    }
}

impl AsMut<TaskReader> for TaskReader {
    fn as_mut(&mut self) -> &mut TaskReader {
        self
    }
}
