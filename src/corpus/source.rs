//! A task that is being read: its files, one after another, into chunks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::open::Reader;
use super::{Chunk, Corpus, Rest};
use crate::base::{ErrorKind, Result};
use crate::input::{Slice, Task};

/// If so many files in a row take this long to open, they are not in memory, and the next ones are
/// asked for early. One alone may only have met a busy processor.
const SLOW_FILES: usize = 3;
const FROM_DISK: Duration = Duration::from_micros(100);
const FILES_AHEAD: usize = 256;

/// An open task.
pub struct Source {
    slices: VecDeque<Slice>,
    /// How many of them the system has been told to read ahead.
    announced: usize,
    slow_files: usize,
    reader: Option<Reader>,
    /// The bytes read from the open slice, how many of them were reported, and how many it has.
    read: Arc<AtomicU64>,
    reported: u64,
    size: Option<u64>,
}

impl Source {
    /// A source that has read nothing yet.
    pub fn new(task: Task) -> Self {
        Self {
            slices: task.slices.into(),
            announced: 0,
            slow_files: 0,
            reader: None,
            read: Arc::default(),
            reported: 0,
            size: None,
        }
    }

    /// Fills the chunk anew. Returns what is left, and how many bytes of the task that took.
    pub fn read(&mut self, corpus: &Corpus, chunk: &mut Chunk) -> Result<(Rest, u64)> {
        chunk.clear();
        let mut bytes = 0;
        loop {
            let rest = match &mut self.reader {
                Some(reader) => reader.read(chunk, corpus.chunk_bytes)?,
                None => {
                    let Some(slice) = self.slices.pop_front() else { return Ok((Rest::Nothing, bytes)) };
                    let started = Instant::now();
                    self.open(&slice, corpus, chunk)?;
                    self.announced = self.announced.saturating_sub(1);
                    self.slow_files = if started.elapsed() > FROM_DISK { self.slow_files + 1 } else { 0 };
                    if self.slow_files >= SLOW_FILES {
                        self.announce_files();
                    }
                    continue;
                }
            };
            let read = self.read.load(Relaxed);
            let done = self.size.map_or(read, |size| if rest == Rest::Nothing { size } else { read.min(size) });
            bytes += done - std::mem::replace(&mut self.reported, done);
            if rest != Rest::Nothing {
                return Ok((rest, bytes));
            }
            self.reader = None;
            if chunk.is_full(corpus.chunk_bytes) && !self.slices.is_empty() {
                return Ok((Rest::Apart, bytes));
            }
        }
    }

    /// The system reads ahead within a file, but cannot guess the next one.
    fn announce_files(&mut self) {
        self.slices.iter().take(FILES_AHEAD).skip(self.announced).for_each(|slice| slice.file.announce());
        self.announced = self.slices.len().min(FILES_AHEAD);
    }

    fn open(&mut self, slice: &Slice, corpus: &Corpus, chunk: &mut Chunk) -> Result<()> {
        self.read.store(0, Relaxed);
        self.reported = 0;
        chunk.files += u64::from(slice.range.as_ref().is_none_or(|range| range.start == 0));
        self.size = slice.range.as_ref().map(|range| range.end - range.start).or(slice.file.size);
        let rehearsed = if corpus.skips() && slice.file.size.is_some() { corpus.rehearse(slice) } else { Ok(()) };
        self.reader = Some(match rehearsed.and_then(|()| corpus.open(slice, &self.read)) {
            Err(error) if corpus.skips() && error.kind() == ErrorKind::Data => {
                chunk.skipped.push(error);
                Reader::Empty
            }
            opened => opened?.0,
        });
        Ok(())
    }
}
