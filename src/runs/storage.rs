//! Writes runs to memory while the budget lasts, and then to spill files.

use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::backing::{Backing, Reservation, SpillFolder};
use super::run::Run;
use crate::base::{Pages, Result, StopFlag, index};

const LARGEST_PAGE: usize = 2 << 20;

/// Room for runs: an allowance of memory, and then spill files. Clones share the allowance.
#[derive(Clone)]
pub struct RunStorage {
    spill: Arc<SpillFolder>,
    free: Arc<AtomicUsize>,
    stop: StopFlag,
}

impl RunStorage {
    /// An allowance of `memory` bytes. Writing fails once `stop` is set.
    pub fn new(spill: &Arc<SpillFolder>, memory: usize, stop: StopFlag) -> Self {
        Self { spill: Arc::clone(spill), free: Arc::new(AtomicUsize::new(memory)), stop }
    }

    /// How much of the allowance is left.
    pub fn free(&self) -> usize {
        self.free.load(Relaxed)
    }

    fn reserve(&self, bytes: usize) -> Option<Reservation> {
        self.free.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(bytes)).ok()?;
        Some(Reservation { free: Arc::clone(&self.free), bytes })
    }
}

/// Turns the bytes written to it into runs. All that one writer spills goes into one file.
pub struct RunWriter {
    storage: RunStorage,
    run: Run,
    page: Option<(Pages<u8>, Reservation)>,
    file: Option<Arc<Backing>>,
    file_size: u64,
}

impl RunWriter {
    /// A writer that draws on `storage`.
    pub fn new(storage: RunStorage) -> Self {
        Self { storage, run: Run::default(), page: None, file: None, file_size: 0 }
    }

    /// Takes all that was written since the last call, in which no record is longer than `longest_record`.
    pub fn take(&mut self, longest_record: usize) -> Run {
        self.close_page();
        self.run.set_longest_record(longest_record);
        std::mem::take(&mut self.run)
    }

    /// Writes `bytes`, with no copy if they may stay in memory.
    pub fn adopt(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.close_page();
        match self.storage.reserve(bytes.capacity()) {
            Some(reservation) => self.keep(Box::new(bytes), reservation),
            None => self.spill(&bytes)?,
        }
        Ok(())
    }

    fn keep(&mut self, bytes: Box<dyn std::ops::Deref<Target = [u8]> + Send + Sync>, reservation: Reservation) {
        let size = bytes.len() as u64;
        self.run.push(&Arc::new(Backing::Memory { bytes, _reservation: reservation }), 0..size);
    }

    fn close_page(&mut self) {
        if let Some((page, reservation)) = self.page.take() {
            self.keep(Box::new(page), reservation);
        }
    }

    fn spill(&mut self, bytes: &[u8]) -> Result<()> {
        let spill = &self.storage.spill;
        let backing = match &mut self.file {
            Some(backing) => backing,
            none => none.insert(Arc::new(Backing::File { file: spill.create_file()?, spill: Arc::clone(spill) })),
        };
        let Backing::File { file, .. } = &**backing else { unreachable!("a writer's file is a file") };
        file.write_all_at(bytes, self.file_size).map_err(|cause| spill.failure(&cause))?;
        let end = self.file_size + bytes.len() as u64;
        self.run.push(backing, self.file_size..end);
        self.file_size = end;
        spill.note_spilled(bytes.len());
        Ok(())
    }
}

impl Write for RunWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.storage.stop.check()?;
        if self.page.is_none() && !bytes.is_empty() {
            // Pages grow with the run, so that a small run wastes little.
            let size = (index(self.run.size()) * 4).max(bytes.len()).next_multiple_of(4096).min(LARGEST_PAGE);
            self.page = self.storage.reserve(size).map(|reservation| (Pages::with_capacity(size), reservation));
        }
        let Some((page, reservation)) = &mut self.page else {
            self.spill(bytes)?;
            return Ok(bytes.len());
        };
        let size = bytes.len().min(reservation.bytes - page.len());
        page.extend_from_slice(&bytes[..size]);
        if page.len() == reservation.bytes {
            self.close_page();
        }
        Ok(size)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
