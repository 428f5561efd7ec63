//! Reads the files of one task, one after another, into chunks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::bad_input::{is_in_data, note_skipped};
use super::chunk::{Chunk, Empty, Reader, Rest};
use super::document::DocumentSink;
use super::open::Corpus;
use super::progress::Meter;
use super::properties::Fields;
use crate::base::{Result, Totals};
use crate::store::input::{InputFile, Slice, Task, TaskId};

/// A file that takes longer than this to open is probably not in the page cache.
const SLOW_OPEN: Duration = Duration::from_micros(100);
/// Prefetching starts after this many slow files in a row. A single one may be slow because the processor is busy.
const SLOW_FILES: usize = 3;
/// How many of the next files are prefetched.
const FILES_AHEAD: usize = 256;

/// A task that is being read.
pub struct TaskReader {
    /// The slices that are not open yet.
    slices: VecDeque<Slice>,
    /// How many of them have been prefetched.
    prefetched: usize,
    slow_files: usize,
    open: Option<(Box<dyn Reader>, Arc<Meter>)>,
    /// How many bytes of the open slice are in earlier chunks.
    taken: u64,
    /// The next chunk is the first of the whole input.
    starts_input: bool,
    /// A chunk for checking a file before it is counted.
    scratch: Option<Chunk>,
}

impl TaskReader {
    /// A reader at the start of `task`.
    pub fn new(task: Task) -> Self {
        let starts_input = task.id == TaskId(0);
        Self {
            slices: task.slices.into(),
            prefetched: 0,
            slow_files: 0,
            open: None,
            taken: 0,
            starts_input,
            scratch: None,
        }
    }

    /// Clears the chunk and fills it. Returns what is left, and how many bytes of the task were consumed.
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
                break Rest::AnyThread;
            }
        };
        // A wrong text field fails in every record. So that the error names the same record on every run, no other
        // thread may read until the first chunk of such records has been parsed.
        let must_parse_first = std::mem::take(&mut self.starts_input)
            && chunk.fragments.iter().any(|fragment| fragment.origin.form.fields == Fields::InEachRecord);
        Ok((if must_parse_first && rest == Rest::AnyThread { Rest::SameThread } else { rest }, bytes))
    }

    /// The operating system reads ahead within a file, but it cannot know which file comes next.
    fn prefetch_files(&mut self) {
        self.slices.iter().take(FILES_AHEAD).skip(self.prefetched).for_each(|slice| slice.file.prefetch());
        self.prefetched = self.slices.len().min(FILES_AHEAD);
    }

    fn open_next(&mut self, slice: &Slice, corpus: &Corpus, chunk: &mut Chunk) -> Result<()> {
        let started = Instant::now();
        chunk.files += usize::from(slice.range.as_ref().is_none_or(|range| range.start == 0));
        let meter = Meter::new(slice.range.as_ref().map(|range| range.end - range.start).or(slice.file.size));
        let reader = match self.open_checked(slice, corpus, &meter) {
            Err(error) if corpus.config.options.skips() && is_in_data(&error) => {
                note_skipped(error, "skipped_files", &mut chunk.totals);
                Box::new(Empty)
            }
            opened => opened?,
        };
        (self.open, self.taken) = (Some((reader, meter)), 0);
        self.prefetched = self.prefetched.saturating_sub(1);
        self.slow_files = if started.elapsed() > SLOW_OPEN { self.slow_files + 1 } else { 0 };
        if self.slow_files >= SLOW_FILES {
            self.prefetch_files();
        }
        Ok(())
    }

    /// Opens a slice. Counts cannot be taken back, so a file that might have to be skipped as a whole is first
    /// read to its end, to find any damage before any of it is counted.
    fn open_checked(&mut self, slice: &Slice, corpus: &Corpus, meter: &Arc<Meter>) -> Result<Box<dyn Reader>> {
        let options = &corpus.config.options;
        let reader_of = |file| corpus.reader(file, slice.number, slice.range.clone(), meter);
        let mut file = corpus.detect(&slice.file, meter)?;
        if slice.file.size.is_none() {
            corpus.check_options_of_stream(file.properties())?;
        } else if options.skips() && (file.is_compressed || file.properties().can_fail_whole(options)) {
            meter.expect_two_reads();
            let (mut reader, chunk) = (reader_of(file)?, self.scratch.get_or_insert_default());
            let mut rest = Rest::AnyThread;
            while rest != Rest::Nothing {
                chunk.clear();
                rest = reader.read(chunk, corpus.chunk_bytes)?;
                meter.update()?;
                chunk.check_text_files(options)?;
            }
            file = corpus.detect(&slice.file, meter)?;
        }
        reader_of(file)
    }
}

impl Corpus {
    /// Passes all documents of a file to `sink`, on this thread and outside any job. Returns the totals of the file.
    pub fn read_file(&self, file: InputFile, sink: &mut impl DocumentSink) -> Result<Totals> {
        let mut task = TaskReader::new(Task { id: TaskId(0), slices: vec![Slice { file, number: 0, range: None }] });
        let (mut chunk, mut totals) = (Chunk::default(), Totals::default());
        loop {
            let (rest, bytes) = task.read(self, &mut chunk)?;
            totals.add("bytes", bytes);
            chunk.parse(&self.config, sink, &mut totals)?;
            if rest == Rest::Nothing {
                return Ok(totals);
            }
        }
    }
}
