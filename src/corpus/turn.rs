//! A thread's turn at a source that it shares with others.

use super::{Chunk, Corpus, DocumentSink, Rest, TaskReader, progress};
use crate::base::{Result, Totals};
use crate::engine::SourceGuard;
use crate::store::input::{InputFile, Slice, Task, TaskId};

impl Corpus {
    /// Hands all documents of a file to `out`, on this thread and outside any job. Returns what was read.
    pub fn read_file(&self, file: InputFile, out: &mut impl DocumentSink) -> Result<Totals> {
        let mut source = TaskReader::new(Task { id: TaskId(0), slices: vec![Slice { file, number: 0, range: None }] });
        let (mut chunk, mut totals) = (Chunk::default(), Totals::default());
        loop {
            let (rest, bytes) = source.read(self, &mut chunk)?;
            totals.add("bytes", bytes);
            chunk.parse(self, out, &mut totals)?;
            if rest == Rest::Nothing {
                return Ok(totals);
            }
        }
    }

    /// Reads and parses a chunk, and those that are attached to it. Other threads can read on
    /// while the last is parsed. Returns whether the source has ended.
    pub fn read_next(
        &self,
        mut lease: SourceGuard<'_, impl AsMut<TaskReader>>,
        chunk: &mut Chunk,
        out: &mut impl DocumentSink,
        totals: &mut Totals,
    ) -> Result<bool> {
        progress::reporting_to(lease.context(), || {
            let mut parse = |chunk: &mut Chunk, totals: &mut Totals| {
                chunk
                    .parse_blocks(self, out, totals)
                    .map_err(|(origin, error)| self.first_error(origin.as_deref(), error))
            };
            let rest = loop {
                let (rest, bytes) = (*lease).as_mut().read(self, chunk)?;
                totals.add("bytes", bytes);
                match rest {
                    Rest::Attached => parse(chunk, totals)?,
                    _ => break rest,
                }
            };
            match rest {
                Rest::Nothing => drop(lease.finish()),
                _ => lease.share(),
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
