//! Replaced by `InputReader`.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::compression::Bytes;
use super::{InputFile, InputReader};
use crate::base::Result;

/// Replaced by `InputReader`.
pub struct Opened {
    /// The file itself.
    pub file: Arc<File>,
    reader: InputReader,
}

impl Opened {
    /// Opens a file.
    pub fn new(input: &Arc<InputFile>, read: &Arc<AtomicU64>) -> Result<Self> {
        let reader = InputReader::open(input, read)?;
        let file = match input.is_stream() {
            true => io::stderr().as_fd().try_clone_to_owned().map(File::from),
            false => File::open(input.path()),
        };
        Ok(Self { file: Arc::new(file?), reader })
    }

    /// See `InputReader::decompress`.
    pub fn decompress(self) -> Result<(Vec<u8>, Bytes, bool)> {
        self.reader.decompress()
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.seek_to(self.file.stream_position()?);
        let size = self.reader.read(buffer)?;
        self.file.seek_relative(size as i64).map(|()| size)
    }
}
