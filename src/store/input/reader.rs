//! Reads the bytes of an input file.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::changes::check_version;
use super::compression::{Bytes, InputCompression, check_uncompressed};
use super::file::InputFile;
use crate::base::{Error, Result};
use crate::store::object::Object;
use crate::store::paths;
use crate::transport::Launch;

/// The size of a file's head: the first bytes, from which its compression and its format are detected.
pub const HEAD_BYTES: usize = 4096;

/// Reads the first [`HEAD_BYTES`] bytes, or all of them if there are fewer.
pub fn read_head(bytes: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    bytes.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// Puts a head back in front of the rest. After a short head the end has been reached, and `rest` is not read
/// again: a terminal would wait for a second end of input.
fn with_head(head: &[u8], rest: impl Read + Send + 'static) -> Bytes {
    let start = Cursor::new(head.to_vec());
    if head.len() < HEAD_BYTES { Box::new(start) } else { Box::new(start.chain(rest)) }
}

/// Reads an input file in sequence, as it is stored. Its errors name the file. When it reaches the end, it fails if
/// the file has changed since it was opened.
pub struct InputReader {
    input: Arc<InputFile>,
    object: Object,
    offset: u64,
    bytes_read: Arc<AtomicU64>,
    /// This is a stream, and its end has not been reached yet.
    is_open_stream: bool,
}

impl InputReader {
    /// Opens a file. The number of bytes that are read from it is added to `bytes_read`.
    pub fn open(input: &Arc<InputFile>, bytes_read: &Arc<AtomicU64>) -> Result<Self> {
        let object = paths::open(input.path())?;
        input.check_size(object.size())?;
        Ok(Self {
            input: Arc::clone(input),
            object,
            offset: 0,
            bytes_read: Arc::clone(bytes_read),
            is_open_stream: input.is_stream(),
        })
    }

    /// The open file, for formats that are read by offset.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// Makes the next read start at `offset`. The input must not be a stream.
    pub fn seek_to(&mut self, offset: u64) {
        self.offset = offset;
    }

    /// Returns the head of the decompressed bytes, a reader of all of them, and whether they were compressed.
    pub fn decompress(mut self) -> Result<(Vec<u8>, Bytes, bool)> {
        let head = read_head(&mut self)?;
        let input = Arc::clone(&self.input);
        input.record_stream_start(&head);
        let stored = with_head(&head, self);
        let Some(compression) = InputCompression::of(&head) else {
            check_uncompressed(&input, &head)?;
            return Ok((head, stored, false));
        };
        let mut decompressed = Decompressed { decoder: compression.decoder(stored)?, input };
        let head = read_head(&mut decompressed)?;
        let bytes = with_head(&head, decompressed);
        Ok((head, bytes, true))
    }
}

impl Read for InputReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size =
            self.object.read_at(buffer, self.offset).map_err(|cause| Error::io("read", self.input.path(), &cause))?;
        self.offset += size as u64;
        let has_ended = size == 0 && !buffer.is_empty();
        // A file that keeps growing might never end, so reading past its old size also leads to a check.
        if (has_ended || self.offset > self.object.size())
            && let Some(opened) = self.object.status_when_opened().file_version()
        {
            check_version(&self.input, &opened, self.object.current_status())?;
        }
        if has_ended && std::mem::take(&mut self.is_open_stream) {
            Launch::confirm_end_of_pipe();
        }
        self.bytes_read.fetch_add(size as u64, Relaxed);
        Ok(size)
    }
}

/// A decoder whose errors name the file.
struct Decompressed {
    decoder: Bytes,
    input: Arc<InputFile>,
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|cause| {
            // The C libraries report a failed allocation in the same way as damage. The two must be kept apart,
            // because a job may be set to skip damaged files.
            let is_out_of_memory = io::Error::last_os_error().kind() == io::ErrorKind::OutOfMemory;
            let from_decoder = |cause| match is_out_of_memory {
                true => Error::out_of_memory(),
                false => Error::data(format!("the compressed file is cut off or damaged ({cause})"))
                    .remedy("download or copy it again"),
            };
            cause.downcast::<Error>().unwrap_or_else(|cause| from_decoder(cause).in_file(self.input.path())).into()
        })
    }
}

/// The text of a small file, which may be compressed. It must be UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let (_, mut reader, _) = InputReader::open(&InputFile::at(path)?.into(), &Arc::default())?.decompress()?;
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::data(format!("{} is not UTF-8", path.display())).remedy("convert it with iconv")),
    }
}
