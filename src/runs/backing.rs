//! What holds the bytes of runs: a buffer, or a spill file.
//!
//! A spill file has no name, so the system removes it however the process ends.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::base::{Error, Result, Setting, index, message};

/// The folder in which a rank's runs go when its memory is full.
pub struct SpillFolder {
    folder: PathBuf,
    spilled: AtomicU64,
}

impl SpillFolder {
    pub fn new(folder: PathBuf) -> Arc<Self> {
        Arc::new(Self { folder, spilled: AtomicU64::new(0) })
    }

    /// The spill folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How many bytes have been spilled.
    pub fn spilled(&self) -> u64 {
        self.spilled.load(Relaxed)
    }

    pub(super) fn note_spilled(&self, bytes: usize) {
        self.spilled.fetch_add(bytes as u64, Relaxed);
    }

    /// Creates a spill file.
    pub fn create_file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.folder).map_err(|cause| self.failure(&cause))
    }

    pub(super) fn failure(&self, cause: &io::Error) -> Error {
        Error::io("use spill files in", &self.folder, cause)
            .remedy(message!["choose another folder with ", Setting::Tmp])
    }
}

/// Memory that is taken from an allowance, and goes back when this is dropped.
pub(super) struct Reservation {
    pub free: Arc<AtomicUsize>,
    pub bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.free.fetch_add(self.bytes, Relaxed);
    }
}

pub(super) enum Backing {
    Memory { bytes: Box<dyn std::ops::Deref<Target = [u8]> + Send + Sync>, _reservation: Reservation },
    File { file: File, spill: Arc<SpillFolder> },
}

impl Backing {
    pub(super) fn append_to(&self, out: &mut Vec<u8>, range: &std::ops::Range<u64>) -> Result<()> {
        let (start, size) = (out.len(), index(range.end - range.start));
        if let Self::Memory { bytes, .. } = self {
            out.extend_from_slice(&bytes[index(range.start)..][..size]);
            return Ok(());
        }
        out.resize(start + size, 0);
        self.read_at(&mut out[start..], range.start)
    }

    pub(super) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        match self {
            Self::Memory { bytes, .. } => {
                buffer.copy_from_slice(&bytes[index(offset)..][..buffer.len()]);
                Ok(())
            }
            Self::File { file, spill } => file.read_exact_at(buffer, offset).map_err(|cause| spill.failure(&cause)),
        }
    }
}
