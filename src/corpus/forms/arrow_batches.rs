//! The record batches of Arrow IPC, from a stream or a file.
//!
//! The file format is the stream format with a magic number before it, and a footer that lists the batches after it. A
//! file on disk is read through its footer. Bytes from a pipe or a decompressor are read as a stream.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::values::damaged;
use crate::base::{Error, Result, index};
use crate::corpus::bad_input::unwrap_own;
use crate::corpus::decode::Bytes;
use crate::corpus::origin::Origin;
use crate::corpus::progress::Meter;
use crate::store::{Object, ObjectReader};

const FILE_MAGIC: &[u8] = b"ARROW1";
/// Each message starts with this, and then its length.
const MESSAGE_MARK: &[u8] = &[0xFF; 4];
/// A file ends with its footer, the footer's length and the magic number.
const TRAILER_BYTES: usize = 10;
/// The most bytes between the last batch and the footer. If there are more, several files were concatenated.
const MAX_PADDING: u64 = 128;

pub fn has_magic(head: &[u8]) -> bool {
    head.starts_with(b"ARROW1\0\0") || (head.starts_with(MESSAGE_MARK) && head.get(7) == Some(&0))
}

pub enum RecordBatches {
    Stream { reader: StreamReader<Counted>, has_footer: bool },
    File(FileReader<ByOffset>),
}

/// The bytes of one stream.
pub struct Counted {
    /// What was read ahead to see how the stream starts.
    start: io::Cursor<Vec<u8>>,
    rest: BufReader<Bytes>,
    /// How many bytes were read. If a stream is cut off inside the length of a message, the library reports a normal
    /// end. A count that is not a multiple of four reveals that.
    count: usize,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.start).chain(&mut self.rest).read(buffer).inspect(|read| self.count += read)
    }
}

/// An uncompressed file on disk.
pub struct ByOffset {
    file: Object,
    reader: ObjectReader,
    origin: Arc<Origin>,
    meter: Arc<Meter>,
}

impl Read for ByOffset {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = (&mut self.reader).take(1 << 20).read(buffer).map_err(|cause| self.unreadable(&cause))?;
        self.meter.read.fetch_add(read as u64, Relaxed);
        self.meter.update()?;
        Ok(read)
    }
}

impl Seek for ByOffset {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}

impl ByOffset {
    pub fn new(file: Object, origin: &Arc<Origin>, meter: &Arc<Meter>) -> Self {
        Self { reader: file.reader_at(0), file, origin: Arc::clone(origin), meter: Arc::clone(meter) }
    }

    fn unreadable(&self, cause: &io::Error) -> Error {
        Error::io("read", self.origin.file.path(), cause)
    }

    /// The `size` bytes before `end`.
    fn before(&self, end: u64, size: usize) -> Result<Vec<u8>> {
        let start = end.checked_sub(size as u64).ok_or_else(|| no_footer(&self.origin))?;
        let mut bytes = vec![0; size];
        self.file.read_exact_at(&mut bytes, start).map_err(|cause| self.unreadable(&cause))?;
        Ok(bytes)
    }

    /// Fails unless the batches that the footer lists fill the file. If two files were concatenated, the library would
    /// use the footer of the second to read the first.
    fn check_footer(&self) -> Result<()> {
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
            None | Some(Some(..=MAX_PADDING)) => Ok(()),
            Some(Some(_)) => Err(joined(&self.origin)),
            Some(None) => Err(damaged(&self.origin, "a batch lies outside the file")),
        }
    }
}

impl RecordBatches {
    /// `file` gives access by offset to the same data as `bytes`, if that is possible.
    pub fn open(mut bytes: BufReader<Bytes>, file: Option<ByOffset>, origin: &Origin) -> Result<Self> {
        let mut word = Vec::new();
        bytes.by_ref().take(8).read_to_end(&mut word)?;
        if word.starts_with(b"FEA1") {
            return Err(Error::data("this is Feather version 1, which is not Arrow IPC")
                .remedy("save it again with pyarrow.feather.write_feather, which writes version 2")
                .in_file(origin.file.path()));
        }
        let has_footer = word.starts_with(FILE_MAGIC);
        if let Some(file) = file.filter(|_| has_footer) {
            file.check_footer()?;
            return FileReader::try_new(file, None).map(Self::File).map_err(|cause| read_error(origin, cause));
        }
        // Zeros may follow the magic number, up to a multiple of eight bytes.
        while has_footer && (word.starts_with(FILE_MAGIC) || word == [0; 8]) {
            word.clear();
            bytes.by_ref().take(8).read_to_end(&mut word)?;
        }
        if has_footer && word.len() == 8 && !word.starts_with(MESSAGE_MARK) {
            let problem =
                "this Arrow file does not hold a stream (files from Polars do not), so it must be read by offset";
            return Err(Error::data(problem)
                .remedy("give it as an uncompressed file, and not through a pipe")
                .remedy("write it with write_ipc_stream")
                .in_file(origin.file.path()));
        }
        let reader = StreamReader::try_new(Counted { start: io::Cursor::new(word), rest: bytes, count: 0 }, None);
        Ok(Self::Stream { reader: reader.map_err(|cause| read_error(origin, cause))?, has_footer })
    }

    pub fn schema(&self) -> SchemaRef {
        match self {
            Self::Stream { reader, .. } => reader.schema(),
            Self::File(reader) => reader.schema(),
        }
    }

    pub fn next(&mut self, origin: &Origin) -> Result<Option<RecordBatch>> {
        let batch = match self {
            Self::Stream { reader, .. } => reader.next(),
            Self::File(reader) => reader.next(),
        };
        batch.transpose().map_err(|cause| read_error(origin, cause))
    }

    /// Checks the bytes after the last batch. Returns the next stream, if several were concatenated.
    pub fn following(&mut self, origin: &Origin) -> Result<Option<Self>> {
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
                Some(..=MAX_PADDING) => Ok(None),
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

fn no_footer(origin: &Origin) -> Error {
    damaged(origin, "its footer is incomplete")
}

fn joined(origin: &Origin) -> Error {
    Error::data("several Arrow files are joined in this one")
        .remedy("give each file as a separate input")
        .in_file(origin.file.path())
}

fn read_error(origin: &Origin, cause: ArrowError) -> Error {
    if let ArrowError::ParseError(message) = &cause
        && message.contains("not supported")
    {
        return Error::data(format!("a column has a type that cannot be read ({message})"))
            .remedy("save the file again with only the columns of the text and the id (in Polars: frame.select(\"text\").write_ipc(…))")
            .in_file(origin.file.path());
    }
    let own = if let ArrowError::IoError(_, cause) = &cause { unwrap_own(cause) } else { None };
    own.unwrap_or_else(|| damaged(origin, cause))
}
