//! A thread's turn at reading a corpus.

use crate::base::{Result, Totals};
use crate::corpus::{Chunk, Corpus, Documents, Rest, Source};
use crate::counts::write::Turns;
use crate::engine::{Context, Lease};
use crate::input::Task;

/// A task that is being read, and the turns at its own part if it has one.
pub struct OpenTask {
    source: Source,
    pub turns: Option<Turns>,
}

impl OpenTask {
    pub fn new(task: Task, turns: Option<Turns>) -> Self {
        Self { source: Source::new(task), turns }
    }
}

#[derive(Default)]
pub struct Reader(Chunk);

impl Reader {
    /// Reads and parses a chunk, and those that are attached to it. Other threads can read on
    /// while the last is parsed. Returns whether the task has ended.
    pub fn read(
        &mut self,
        mut task: Lease<'_, OpenTask>,
        corpus: &Corpus,
        context: &Context,
        out: &mut impl Documents,
        totals: &mut Totals,
    ) -> Result<bool> {
        let rest = loop {
            let (rest, bytes) = task.source.read(corpus, &mut self.0)?;
            context.progress(bytes)?;
            totals.add("bytes", bytes);
            match rest {
                Rest::Attached => self.0.parse(corpus.options(), out, totals)?,
                _ => break rest,
            }
        };
        match rest {
            Rest::Nothing => drop(task.finish()),
            _ => task.share(),
        }
        self.0.parse(corpus.options(), out, totals)?;
        Ok(rest == Rest::Nothing)
    }
}
