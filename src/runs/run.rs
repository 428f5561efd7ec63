//! The bytes of a run, wherever they lie.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::backing::Backing;
use crate::base::{index, read_ahead};

/// A cheap handle on bytes in memory, in spill files or in both. Reading it uses it up, and the
/// memory or the file is freed when its last handle has gone.
#[derive(Clone, Default)]
pub struct Run {
    extents: VecDeque<(Arc<Backing>, Range<u64>)>,
    size: u64,
    longest_record: usize,
    counter: Option<Arc<AtomicU64>>,
}

impl Run {
    /// The number of bytes left.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// No record in the run is longer than this, so a reader needs no larger buffer.
    pub fn longest_record(&self) -> usize {
        self.longest_record
    }

    /// Adds the bytes that are read from this handle to `counter`.
    pub fn count_reads_in(&mut self, counter: &Arc<AtomicU64>) {
        self.counter = Some(Arc::clone(counter));
    }

    pub(super) fn set_longest_record(&mut self, bytes: usize) {
        self.longest_record = bytes;
    }

    pub(super) fn push(&mut self, backing: &Arc<Backing>, range: Range<u64>) {
        self.size += range.end - range.start;
        match self.extents.back_mut() {
            Some((last, before)) if Arc::ptr_eq(last, backing) && before.end == range.start => before.end = range.end,
            _ => self.extents.push_back((Arc::clone(backing), range)),
        }
    }

    /// Puts the bytes of `other` after this run's.
    pub fn append(&mut self, other: &Self) {
        self.longest_record = self.longest_record.max(other.longest_record);
        for (backing, range) in &other.extents {
            self.push(backing, range.clone());
        }
    }

    /// Copies the run to the end of `bytes`.
    pub fn append_to(&self, bytes: &mut Vec<u8>) -> crate::base::Result<()> {
        self.extents.iter().try_for_each(|(backing, range)| backing.append_to(bytes, range))
    }

    /// Says that the run will soon be read. A merge of many short runs would otherwise wait for the disk
    /// at each. The system follows a long one by itself.
    pub fn read_ahead(&self) {
        const START: u64 = 512 << 10;
        for (backing, range) in self.slice(0..START).extents {
            if let Backing::File { file, .. } = &*backing {
                read_ahead(file, range);
            }
        }
    }

    /// The bytes in `range`, or as many of them as there are.
    #[must_use]
    pub fn slice(&self, range: Range<u64>) -> Self {
        let mut slice = Self { longest_record: self.longest_record, ..Self::default() };
        let mut offset = 0;
        for (backing, extent) in &self.extents {
            let size = extent.end - extent.start;
            let [start, end] = [range.start, range.end].map(|at| extent.start + at.saturating_sub(offset).min(size));
            if start < end {
                slice.push(backing, start..end);
            }
            offset += size;
        }
        slice
    }
}

impl Read for Run {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some((backing, range)) = self.extents.front_mut() else {
            return Ok(0);
        };
        let size = buffer.len().min(index(range.end - range.start));
        backing.read_at(&mut buffer[..size], range.start)?;
        range.start += size as u64;
        self.size -= size as u64;
        if let Some(counter) = &self.counter {
            counter.fetch_add(size as u64, Relaxed);
        }
        if range.is_empty() {
            self.extents.pop_front();
        }
        Ok(size)
    }
}
