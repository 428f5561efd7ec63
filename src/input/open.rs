//! A file to its bytes, decompressed.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::InputFile;
use crate::base::{Error, Result};
use crate::transport::Launch;

/// How much of a file is looked at to tell what it is.
const HEAD_BYTES: usize = 4096;

type Bytes = Box<dyn Read + Send>;

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Compression {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            // "BZh" could start a text, so the magic of the first block or of the end is asked for too.
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] | [b'B', b'Z', b'h', _, 0x17, ..] => Some(Self::Bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            _ => None,
        }
    }

    fn decoder(self, packed: Bytes) -> io::Result<Bytes> {
        let packed = BufReader::with_capacity(128 << 10, packed);
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
        })
    }
}

/// Whether a file that starts with `head` is compressed.
pub fn is_compressed(head: &[u8]) -> bool {
    Compression::of(head).is_some()
}

/// Reads as much as is needed to tell what a file is.
pub fn read_head(bytes: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    bytes.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// The head, and then the rest. A short head has met the end, which is not asked for again.
fn from_start(head: &[u8], rest: impl Read + Send + 'static) -> Bytes {
    let start = Cursor::new(head.to_vec());
    if head.len() < HEAD_BYTES { Box::new(start) } else { Box::new(start.chain(rest)) }
}

/// An open file whose errors name it.
pub struct Opened {
    /// The file itself, for those who read it by offset.
    pub file: Arc<File>,
    input: Arc<InputFile>,
    read: Arc<AtomicU64>,
    is_open_pipe: bool,
}

impl Opened {
    /// Opens a file. The bytes that are read from it are added to `read`.
    pub fn new(input: &Arc<InputFile>, read: &Arc<AtomicU64>) -> Result<Self> {
        let file = match input.is_stdin() {
            true => io::stdin().as_fd().try_clone_to_owned().map(File::from),
            false => File::open(input.path()),
        };
        let file = file.map_err(|cause| Error::io("read", input.path(), &cause))?;
        input.check(file.metadata())?;
        Ok(Self {
            file: Arc::new(file),
            input: Arc::clone(input),
            read: Arc::clone(read),
            is_open_pipe: input.size.is_none(),
        })
    }

    /// The start of the decompressed bytes, a reader of all of them, and whether they were compressed.
    pub fn decompress(mut self) -> Result<(Vec<u8>, Bytes, bool)> {
        let head = read_head(&mut self)?;
        let input = Arc::clone(&self.input);
        let packed = from_start(&head, self);
        let Some(compression) = Compression::of(&head) else {
            if input.extension().1 {
                return Err(Error::data(format!(
                    "{input}: its name says that it is compressed, but it does not start as gzip, zstd, bzip2 or xz do. \
                     Fetch it again, or rename it if it is plain text"
                )));
            }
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
                Ok(0) if self.is_open_pipe && !buffer.is_empty() => {
                    self.is_open_pipe = false;
                    Launch::confirm_end_of_pipe();
                    return Ok(0);
                }
                Ok(size) => {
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
            let damaged = |cause| {
                Error::data(format!(
                    "{}: the compressed file is cut off or damaged ({cause}). Fetch it again",
                    self.input
                ))
            };
            cause.downcast::<Error>().unwrap_or_else(damaged).into()
        })
    }
}
