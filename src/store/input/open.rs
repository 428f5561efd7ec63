//! A file to its bytes, decompressed.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::InputFile;
use super::compression::{Bytes, Compression, check_uncompressed};
use super::reader::{HEAD_BYTES, read_head};
use super::version::Version;
use crate::base::{Error, Result};
use crate::transport::Launch;

/// The head, and then the rest. A short head has met the end, which is not asked for again.
fn from_start(head: &[u8], rest: impl Read + Send + 'static) -> Bytes {
    let start = Cursor::new(head.to_vec());
    if head.len() < HEAD_BYTES { Box::new(start) } else { Box::new(start.chain(rest)) }
}

/// An open file whose errors name it. Reading it to its end fails if it has changed since it was opened.
pub struct Opened {
    /// The file itself, for those who read it by offset.
    pub file: Arc<File>,
    input: Arc<InputFile>,
    read: Arc<AtomicU64>,
    is_open_pipe: bool,
    /// The version that was opened, and how many of its bytes have not been read.
    version: Option<Version>,
    unread: u64,
}

impl Opened {
    /// Opens a file. The bytes that are read from it are added to `read`.
    pub fn new(input: &Arc<InputFile>, read: &Arc<AtomicU64>) -> Result<Self> {
        let file = match input.is_stdin() {
            true => io::stdin().as_fd().try_clone_to_owned().map(File::from),
            false => File::open(input.path()),
        };
        let file = file.map_err(|cause| Error::io("read", input.path(), &cause))?;
        let metadata = file.metadata();
        let version = metadata.as_ref().ok().and_then(Version::of);
        input.check(metadata)?;
        Ok(Self {
            file: Arc::new(file),
            input: Arc::clone(input),
            read: Arc::clone(read),
            is_open_pipe: input.size.is_none(),
            version,
            unread: version.map_or(0, |version| version.size),
        })
    }

    /// The start of the decompressed bytes, a reader of all of them, and whether they were compressed.
    pub fn decompress(mut self) -> Result<(Vec<u8>, Bytes, bool)> {
        let head = read_head(&mut self)?;
        let input = Arc::clone(&self.input);
        input.stream_start.as_ref().map(|start| start.get_or_init(|| head.clone()));
        let packed = from_start(&head, self);
        let Some(compression) = Compression::of(&head) else {
            check_uncompressed(&input, &head)?;
            return Ok((head, packed, false));
        };
        let mut unpacked = Unpacked { decoder: compression.decoder(packed)?, input };
        let head = read_head(&mut unpacked)?;
        let bytes = from_start(&head, unpacked);
        Ok((head, bytes, true))
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.file.read(buffer) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(Error::io("read", self.input.path(), &cause).into()),
                Ok(size) => {
                    let has_ended = size == 0 && !buffer.is_empty();
                    if let Some(version) = self.version.filter(|_| has_ended || size as u64 > self.unread) {
                        version.check(&self.input, self.file.metadata())?;
                    }
                    if has_ended && std::mem::take(&mut self.is_open_pipe) {
                        Launch::confirm_end_of_pipe();
                    }
                    self.unread = self.unread.saturating_sub(size as u64);
                    self.read.fetch_add(size as u64, Relaxed);
                    return Ok(size);
                }
            }
        }
    }
}

/// A decoder whose errors name the file.
struct Unpacked {
    decoder: Bytes,
    input: Arc<InputFile>,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|cause| {
            // The C libraries report a failed allocation as they do damage, which `--skip-bad` would skip.
            let is_out_of_memory = io::Error::last_os_error().kind() == io::ErrorKind::OutOfMemory;
            let damaged = |cause| {
                if is_out_of_memory {
                    return Error::out_of_memory().at(&self.input);
                }
                Error::data(format!(
                    "{}: the compressed file is cut off or damaged ({cause}). Fetch it again",
                    self.input
                ))
            };
            cause.downcast::<Error>().unwrap_or_else(damaged).into()
        })
    }
}
