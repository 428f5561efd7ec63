//! The record batches of Arrow IPC, from a stream or a file.
//!
//! The file format is the stream format between a magic number and a footer that lists the batches.
//! A file on disk is read by its footer. From a pipe or a decompressor, it is read as a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::values::damaged;
use crate::base::{Error, index};
use crate::corpus::decode::Bytes;
use crate::corpus::origin::Origin;
use crate::corpus::problem::Problem;
use crate::corpus::progress::Meter;

const FILE_MAGIC: &[u8] = b"ARROW1";
/// Each message starts with this, and then its length.
const MESSAGE_MARK: &[u8] = &[0xFF; 4];
/// A file ends with its footer, the footer's length and the magic number.
const TRAILER_BYTES: usize = 10;
/// At most so many bytes stand between the last batch and the footer. More are another file.
const MOST_PADDING: u64 = 128;

pub fn has_magic(head: &[u8]) -> bool {
    head.starts_with(b"ARROW1\0\0") || (head.starts_with(MESSAGE_MARK) && head.get(7) == Some(&0))
}

pub enum Batches {
    Stream { reader: StreamReader<Counted>, has_footer: bool },
    File(FileReader<ByOffset>),
}

/// The bytes of one stream.
pub struct Counted {
    /// What was read ahead to see how the stream starts.
    start: io::Cursor<Vec<u8>>,
    rest: BufReader<Bytes>,
    /// The library takes a stream that is cut inside the length of a message for one that has ended.
    count: usize,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.start).chain(&mut self.rest).read(buffer).inspect(|read| self.count += read)
    }
}

/// An uncompressed file on disk.
pub struct ByOffset {
    pub file: Arc<File>,
    pub origin: Arc<Origin>,
    pub meter: Arc<Meter>,
}

impl Read for ByOffset {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = (&*self.file).take(1 << 20).read(buffer).map_err(|cause| self.unreadable(&cause))?;
        self.meter.read.fetch_add(read as u64, Relaxed);
        self.meter.update()?;
        Ok(read)
    }
}

impl Seek for ByOffset {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

impl ByOffset {
    fn unreadable(&self, cause: &io::Error) -> Error {
        Error::io("read", self.origin.file.path(), cause)
    }

    /// The `size` bytes before `end`.
    fn before(&self, end: u64, size: usize) -> Result<Vec<u8>, Problem> {
        let start = end.checked_sub(size as u64).ok_or_else(|| no_footer(&self.origin))?;
        let mut bytes = vec![0; size];
        self.file.read_exact_at(&mut bytes, start).map_err(|cause| self.unreadable(&cause))?;
        Ok(bytes)
    }

    /// Fails unless the batches that the footer lists fill the file. The library would read the
    /// first of two joined files by the footer of the second.
    fn check_footer(&self) -> Result<(), Problem> {
        let size = self.origin.file.size.unwrap_or(0);
        let length = footer_length(&self.before(size, TRAILER_BYTES)?).ok_or_else(|| no_footer(&self.origin))?;
        let footer = self.before(size - TRAILER_BYTES as u64, index(length))?;
        let footer = arrow_ipc::root_as_footer(&footer).map_err(|_| no_footer(&self.origin))?;
        let blocks = footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten();
        let ends = blocks.map(|block| {
            let sizes = [block.offset(), block.metaDataLength().into(), block.bodyLength()];
            sizes.into_iter().fold(0, |end: u64, size| end.saturating_add(size.cast_unsigned()))
        });
        match ends.max().map(|end| (size - TRAILER_BYTES as u64 - length).checked_sub(end)) {
            None | Some(Some(..=MOST_PADDING)) => Ok(()),
            Some(Some(_)) => Err(joined(&self.origin)),
            Some(None) => Err(damaged(&self.origin, "a batch lies outside the file")),
        }
    }
}

impl Batches {
    /// `file` holds the same as `bytes`, if they can be read by offset.
    pub fn open(mut bytes: BufReader<Bytes>, file: Option<ByOffset>, origin: &Origin) -> Result<Self, Problem> {
        let mut word = Vec::new();
        bytes.by_ref().take(8).read_to_end(&mut word)?;
        if word.starts_with(b"FEA1") {
            let remedy = "Save it again with pyarrow.feather.write_feather, which writes version 2";
            return Err(Problem::new("this is Feather version 1, which is not Arrow IPC", remedy).at(&origin.file));
        }
        let has_footer = word.starts_with(FILE_MAGIC);
        if let Some(file) = file.filter(|_| has_footer) {
            file.check_footer()?;
            return FileReader::try_new(file, None).map(Self::File).map_err(|cause| problem(origin, cause));
        }
        // Zeros may follow the magic number, up to a multiple of eight bytes.
        while has_footer && (word.starts_with(FILE_MAGIC) || word == [0; 8]) {
            word.clear();
            bytes.by_ref().take(8).read_to_end(&mut word)?;
        }
        if has_footer && word.len() == 8 && !word.starts_with(MESSAGE_MARK) {
            let cause = "this Arrow file does not hold a stream (those of Polars do not), so it is read by offset";
            let remedy = "Name it as a file that is not compressed again, or write it with write_ipc_stream";
            return Err(Problem::new(cause, remedy).at(&origin.file));
        }
        let reader = StreamReader::try_new(Counted { start: io::Cursor::new(word), rest: bytes, count: 0 }, None);
        Ok(Self::Stream { reader: reader.map_err(|cause| problem(origin, cause))?, has_footer })
    }

    pub fn schema(&self) -> SchemaRef {
        match self {
            Self::Stream { reader, .. } => reader.schema(),
            Self::File(reader) => reader.schema(),
        }
    }

    pub fn next(&mut self, origin: &Origin) -> Result<Option<RecordBatch>, Problem> {
        let batch = match self {
            Self::Stream { reader, .. } => reader.next(),
            Self::File(reader) => reader.next(),
        };
        batch.transpose().map_err(|cause| problem(origin, cause))
    }

    /// Checks what follows the last batch. That may be another stream, as in files that were joined.
    pub fn following(&mut self, origin: &Origin) -> Result<Option<Self>, Problem> {
        let Self::Stream { reader, has_footer } = self else { return Ok(None) };
        let Counted { rest, count, .. } = reader.get_mut();
        if !count.is_multiple_of(4) {
            return Err(damaged(origin, "it ends inside a message"));
        }
        if *has_footer {
            let (mut end, mut size) = (Vec::new(), 0);
            while let buffer @ [_, ..] = rest.fill_buf()? {
                let read = buffer.len();
                end.drain(..end.len().saturating_sub(TRAILER_BYTES));
                end.extend_from_slice(buffer);
                rest.consume(read);
                size += read as u64;
            }
            return match footer_length(&end).and_then(|length| size.checked_sub(length + TRAILER_BYTES as u64)) {
                Some(..=MOST_PADDING) => Ok(None),
                Some(_) => Err(joined(origin)),
                None => Err(no_footer(origin)),
            };
        }
        if rest.fill_buf()?.is_empty() {
            return Ok(None);
        }
        Self::open(std::mem::replace(rest, BufReader::new(Box::new(io::empty()))), None, origin).map(Some)
    }
}

/// The length of the footer in a file with this `end`.
fn footer_length(end: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*end.strip_suffix(FILE_MAGIC)?.last_chunk()?).into())
}

fn no_footer(origin: &Origin) -> Problem {
    damaged(origin, "its footer is not whole")
}

fn joined(origin: &Origin) -> Problem {
    Problem::new("several Arrow files are joined here", "Name each file as an input").at(&origin.file)
}

fn problem(origin: &Origin, cause: ArrowError) -> Problem {
    if let ArrowError::ParseError(message) = &cause
        && message.contains("not supported")
    {
        let remedy = "Save the file again with only the columns of the text and the id. In Polars: frame.select(\"text\").write_ipc(…)";
        return Problem::new(format!("a column has a type that cannot be read ({message})"), remedy).at(&origin.file);
    }
    let passed = if let ArrowError::IoError(_, cause) = &cause { Problem::inside(cause) } else { None };
    passed.unwrap_or_else(|| damaged(origin, cause))
}
