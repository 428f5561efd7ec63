//! A task that is being read: its files, one after another, into chunks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chunk::{Empty, Reader};
use super::problem::Problem;
use super::progress::Meter;
use super::{Chunk, Corpus, Rest};
use crate::base::Result;
use crate::store::input::{Slice, Task, TaskId};

/// If so many files in a row take this long to open, they are not in memory, and the next ones are
/// asked for early. One alone may only have met a busy processor.
const SLOW_FILES: usize = 3;
const FROM_DISK: Duration = Duration::from_micros(100);
const FILES_AHEAD: usize = 256;

/// An open task.
pub struct TaskReader {
    slices: VecDeque<Slice>,
    /// How many of them the system has been told to read ahead.
    announced: usize,
    slow_files: usize,
    open: Option<(Box<dyn Reader>, Arc<Meter>)>,
    /// How many bytes of the open slice earlier chunks took.
    taken: u64,
    /// The next chunk is the first of the whole input.
    starts_input: bool,
    /// Room for checking a file before it is counted.
    scratch: Option<Chunk>,
}

impl TaskReader {
    /// A source that has read nothing yet.
    pub fn new(task: Task) -> Self {
        let starts_input = task.id == TaskId(0);
        Self {
            slices: task.slices.into(),
            announced: 0,
            slow_files: 0,
            open: None,
            taken: 0,
            starts_input,
            scratch: None,
        }
    }

    /// Fills the chunk anew. Returns what is left, and how many bytes of the task that took.
    pub(super) fn read(&mut self, corpus: &Corpus, chunk: &mut Chunk) -> Result<(Rest, u64)> {
        chunk.clear();
        let mut bytes = 0;
        let rest = loop {
            let Some((reader, meter)) = &mut self.open else {
                let Some(slice) = self.slices.pop_front() else { break Rest::Nothing };
                self.open_next(&slice, corpus, chunk)?;
                continue;
            };
            let rest = reader.read(chunk, corpus.chunk_bytes)?;
            if rest == Rest::Nothing { meter.finish() } else { meter.update() }?;
            bytes += meter.reported() - std::mem::replace(&mut self.taken, meter.reported());
            if rest != Rest::Nothing {
                break rest;
            }
            self.open = None;
            if chunk.is_full(corpus.chunk_bytes) && !self.slices.is_empty() {
                break Rest::Apart;
            }
        };
        // A wrong --text-field fails in every record. No other thread reads on until the first
        // records have passed, so that the error is the same on every run.
        let is_trial =
            std::mem::take(&mut self.starts_input) && chunk.blocks.iter().any(|block| block.origin.format.is_json());
        Ok((if is_trial && rest == Rest::Apart { Rest::Attached } else { rest }, bytes))
    }

    /// The system reads ahead within a file, but cannot guess the next one.
    fn announce_files(&mut self) {
        self.slices.iter().take(FILES_AHEAD).skip(self.announced).for_each(|slice| slice.file.announce());
        self.announced = self.slices.len().min(FILES_AHEAD);
    }

    fn open_next(&mut self, slice: &Slice, corpus: &Corpus, chunk: &mut Chunk) -> Result<()> {
        let started = Instant::now();
        chunk.files += usize::from(slice.range.as_ref().is_none_or(|range| range.start == 0));
        let meter = Meter::new(slice.range.as_ref().map(|range| range.end - range.start).or(slice.file.size));
        let reader = match self.open_checked(slice, corpus, &meter) {
            Err(problem) if corpus.options.skips() && problem.is_in_data() => {
                problem.note_skipped("skipped_files", &mut chunk.totals);
                Box::new(Empty)
            }
            opened => opened?,
        };
        (self.open, self.taken) = (Some((reader, meter)), 0);
        self.announced = self.announced.saturating_sub(1);
        self.slow_files = if started.elapsed() > FROM_DISK { self.slow_files + 1 } else { 0 };
        if self.slow_files >= SLOW_FILES {
            self.announce_files();
        }
        Ok(())
    }

    /// Opens a slice. If it might have to be skipped whole, it is first read through, to find that
    /// out before any of it is counted.
    fn open_checked(&mut self, slice: &Slice, corpus: &Corpus, meter: &Arc<Meter>) -> Result<Box<dyn Reader>, Problem> {
        let mut file = corpus.detect(&slice.file, meter)?;
        if slice.file.size.is_none() {
            corpus.check_options_of_stream(file.form.format)?;
        } else if corpus.options.skips() && (file.compressed || corpus.can_fail_whole(file.form.format)) {
            meter.expect_two_reads();
            let (mut reader, chunk) = (corpus.reader(file, slice, meter)?, self.scratch.get_or_insert_default());
            let mut rest = Rest::Apart;
            while rest != Rest::Nothing {
                chunk.clear();
                rest = reader.read(chunk, corpus.chunk_bytes)?;
                meter.update()?;
                chunk.check_text_files(&corpus.options)?;
            }
            file = corpus.detect(&slice.file, meter)?;
        }
        corpus.reader(file, slice, meter)
    }
}
