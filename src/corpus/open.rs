//! Finds the reader for a slice of a file, and where files can be cut.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use encoding_rs::UTF_8;

use super::decode::Decoded;
use super::form::Form;
use super::lines::{LineReader, Unit};
use super::origin::{KnownLines, Origin};
use super::parquet::ParquetReader;
use super::table::TableReader;
use super::{BadInput, Chunk, InputFormat, ReadOptions, Rest};
use crate::base::{Error, Result};
use crate::input::{InputFile, Opened, Slice, is_compressed, read_head};
use crate::text::{Layout, TextOptions};

/// It is the same on every budget, because blocks of per-document output follow the chunks.
const CHUNK_BYTES: usize = 256 << 10;

/// How one job reads its files.
pub struct Corpus {
    options: ReadOptions,
    unwrap: bool,
    whole_documents: bool,
    /// Every file is a table, and the text of a row is all its cells.
    whole_rows: bool,
    pub(super) chunk_bytes: usize,
    known_lines: Arc<KnownLines>,
}

pub(super) enum Reader {
    Lines(LineReader),
    Table(Box<TableReader>),
    Parquet(Box<ParquetReader>),
    Empty,
}

impl Reader {
    pub fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        match self {
            Self::Lines(reader) => reader.read(chunk, size),
            Self::Table(reader) => reader.read(chunk, size),
            Self::Parquet(reader) => reader.read(chunk, size),
            Self::Empty => Ok(Rest::Nothing),
        }
    }
}

impl Corpus {
    /// `text` decides the layout of each document. With `whole_documents`, each document goes to
    /// one thread.
    pub fn new(options: &ReadOptions, text: &TextOptions, whole_documents: bool) -> Result<Self> {
        let unwrap = text.fixed_layout() == Some(Layout::Wrapped);
        options.encoding()?;
        if options.delimiter.is_some_and(|delimiter| !delimiter.is_ascii() || "\"\n\r".contains(delimiter)) {
            return Err(Error::usage(
                "--delimiter takes one ASCII character, other than a quotation mark or a line end",
            ));
        }
        Ok(Self {
            options: options.clone(),
            unwrap,
            whole_documents,
            whole_rows: false,
            chunk_bytes: CHUNK_BYTES,
            known_lines: Arc::default(),
        })
    }

    /// A corpus of CSV and TSV files in which the text of a row is all its cells, each followed by
    /// [`CELL_END`](super::CELL_END).
    pub fn of_rows() -> Self {
        Self {
            whole_rows: true,
            ..Self::new(&ReadOptions::default(), &TextOptions::default(), false).expect("the defaults are valid")
        }
    }

    /// The header of a table.
    pub fn columns(&self, file: InputFile) -> Result<Vec<String>> {
        match self.open(&Slice { file, number: 0, range: None }, &Arc::default())?.0 {
            Reader::Table(table) => Ok(table.columns().to_vec()),
            _ => Ok(Vec::new()),
        }
    }

    fn form(&self, file: &InputFile, head: &[u8]) -> Result<Form> {
        let form = Form::of(file, head, &self.options)?;
        Ok(if self.whole_rows && form.format == InputFormat::Text {
            Form { format: InputFormat::Csv, ..form }
        } else {
            form
        })
    }

    /// The options.
    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    pub(super) fn skips(&self) -> bool {
        self.options.bad_input == BadInput::Skip
    }

    fn is_one_document(&self, format: InputFormat) -> bool {
        format == InputFormat::Text && !self.options.doc_per_line
    }

    fn unit(&self, format: InputFormat) -> Unit {
        match format {
            InputFormat::Wiki if self.whole_documents || self.skips() => Unit::WikiDocument,
            InputFormat::Text if self.options.doc_per_line => Unit::Line,
            InputFormat::Text if self.whole_documents => Unit::File,
            InputFormat::Text | InputFormat::Wiki if self.unwrap => Unit::Paragraph,
            _ => Unit::Line,
        }
    }

    /// Whether several ranks can each read a range of the file.
    pub fn can_be_cut(&self, file: &InputFile) -> bool {
        let Ok(head) = File::open(file.path()).and_then(|mut file| read_head(&mut file)) else { return false };
        let form = self.form(file, &head).ok().filter(|form| form.encoding == UTF_8);
        !is_compressed(&head)
            && form.is_some_and(|Form { format, .. }| match format {
                InputFormat::Csv | InputFormat::Tsv => false,
                InputFormat::Parquet => !self.skips(),
                _ => !(self.is_one_document(format) && (self.whole_documents || self.skips())),
            })
    }

    pub(super) fn open(&self, slice: &Slice, read: &Arc<AtomicU64>) -> Result<(Reader, InputFormat, bool)> {
        let input = Arc::new(slice.file.clone());
        let unreadable = |cause| Error::io("read", input.path(), &cause);
        let opened = Opened::new(&input, read)?;
        let file = Arc::clone(&opened.file);
        let (head, mut bytes, compressed) = opened.decompress()?;
        let Form { format, encoding, mark } = self.form(&input, &head).map_err(|error| error.at(&input))?;
        let origin = |start| {
            let (file, known_lines) = (Arc::clone(&input), Arc::clone(&self.known_lines));
            Arc::new(Origin {
                file,
                number: slice.number,
                format,
                start,
                unwrap: self.unwrap,
                columns: OnceLock::new(),
                known_lines,
                lines_before: OnceLock::new(),
            })
        };
        if format == InputFormat::Parquet {
            if compressed || input.size.is_none() {
                return Err(Error::data(format!(
                    "{input}: Parquet is read by offset, so it must be a file, and not compressed again. Save it as one"
                )));
            }
            let reader = ParquetReader::new(
                file.try_clone().map_err(unreadable)?,
                slice.range.clone(),
                origin(0),
                &self.options,
            )?;
            return Ok((Reader::Parquet(Box::new(reader)), format, compressed));
        }
        let mut start = 0;
        if let (Some(range), Some(size)) = (&slice.range, input.size) {
            let range = self.unit(format).align(&file, size, range).map_err(unreadable)?;
            let mut opened = Opened::new(&input, read)?;
            Seek::seek(&mut opened.file, SeekFrom::Start(range.start)).map_err(unreadable)?;
            (start, bytes) = (range.start, Box::new(opened.take(range.end - range.start)));
        }
        if start == 0 {
            bytes.read_exact(&mut [0; 3][..mark])?;
        }
        if encoding != UTF_8 {
            bytes = Box::new(Decoded::new(bytes, encoding));
        }
        let reader = if matches!(format, InputFormat::Csv | InputFormat::Tsv) {
            TableReader::new(bytes, origin(0), &self.options, self.whole_rows)?
                .map_or(Reader::Empty, |reader| Reader::Table(Box::new(reader)))
        } else {
            let whole_units = format == InputFormat::Jsonl || (self.skips() && !self.is_one_document(format));
            Reader::Lines(LineReader::new(bytes, origin(start), self.unit(format), whole_units))
        };
        Ok((reader, format, compressed))
    }

    /// Reads a file through, to find what would spoil it as a whole before any of it is counted.
    pub(super) fn rehearse(&self, slice: &Slice) -> Result<()> {
        let (mut reader, format, compressed) = self.open(slice, &Arc::default())?;
        if compressed
            || self.is_one_document(format)
            || matches!(format, InputFormat::Parquet | InputFormat::Csv | InputFormat::Tsv)
        {
            let mut chunk = Chunk::default();
            let mut rest = Rest::Apart;
            while rest != Rest::Nothing {
                chunk.clear();
                rest = reader.read(&mut chunk, self.chunk_bytes)?;
                chunk.check_text_files(&self.options)?;
            }
        }
        Ok(())
    }
}
