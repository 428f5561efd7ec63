//! A column of CSV or TSV.
//!
//! The parser takes any bytes, so a stray quotation mark would make it swallow rows in silence.
//! Each field that starts with one is therefore checked to be properly quoted.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use csv_core::ReadFieldResult;

use super::chunk::{Block, Chunk, Shape};
use super::lines::{count_line_ends, lines};
use super::origin::{MAX_RECORD_BYTES, Origin};
use super::wiki::BYTE_ORDER_MARK;
use super::{InputFormat, ReadOptions, Rest};
use crate::base::{Error, Result};

/// What follows each cell, where the text of a row is all its cells.
pub const CELL_END: char = '\0';

pub struct TableReader {
    bytes: BufReader<Box<dyn Read + Send>>,
    parser: csv_core::Reader,
    origin: Arc<Origin>,
    quoting: bool,
    /// The places of the text, unless that is the whole row, and of the id.
    text: Option<usize>,
    id: Option<usize>,
    /// The last row: the bytes of its fields, where each is, and its bytes in the file.
    cells: Vec<u8>,
    fields: Vec<Range<usize>>,
    raw: Vec<u8>,
    /// The lines before the next row, and the rows before it.
    lines: u64,
    rows: u64,
}

struct Row {
    line: u64,
    well_quoted: bool,
}

impl TableReader {
    /// Reads the header. A file that has none has no reader.
    pub fn new(
        bytes: Box<dyn Read + Send>,
        origin: Arc<Origin>,
        options: &ReadOptions,
        whole_rows: bool,
    ) -> Result<Option<Self>> {
        let delimiter = options.delimiter.unwrap_or(if origin.format == InputFormat::Tsv { '\t' } else { ',' });
        let delimiter = u8::try_from(delimiter).expect("the delimiter was checked");
        let mut reader = Self {
            bytes: BufReader::with_capacity(64 << 10, bytes),
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter).quoting(!options.no_quoting).build(),
            origin,
            quoting: !options.no_quoting,
            text: None,
            id: None,
            cells: vec![0; 4096],
            fields: Vec::new(),
            raw: Vec::new(),
            lines: 0,
            rows: 0,
        };
        let Some(header) = reader.next_row()? else { return Ok(None) };
        let names: Vec<_> = reader
            .fields
            .iter()
            .map(|field| String::from_utf8_lossy(&reader.cells[field.clone()]).into_owned())
            .collect();
        if names[0].starts_with("sep=") {
            let problem =
                "this line is Excel's note of the delimiter, and not a header. Remove it, and pass --delimiter";
            return Err(reader.origin.locate(header.line, Error::data(problem)));
        }
        let likely = [(';', "';'"), ('\t', "tab"), (',', ","), ('|', "'|'")]
            .into_iter()
            .find(|(other, _)| names[0].contains(*other));
        if let (Some((other, flag)), 1, None) = (likely, names.len(), super::find_column(&names, options.text_field()))
        {
            let problem = format!("the columns seem to be separated by {other:?}. Pass --delimiter {flag}");
            return Err(reader.origin.locate(header.line, Error::data(problem)));
        }
        if let Some(twice) = names.iter().enumerate().find(|&(at, name)| whole_rows && names[..at].contains(name)) {
            return Err(reader
                .origin
                .locate(header.line, Error::data(format!("two columns are named {:?}. Rename one", twice.1))));
        }
        let more_help = ". The first row must be the header";
        if !whole_rows {
            let (text, id) =
                options.find_fields(&names, more_help).map_err(|error| reader.origin.locate(header.line, error))?;
            (reader.text, reader.id) = (Some(text), id);
        }
        reader.origin.columns.get_or_init(|| names);
        Ok(Some(reader))
    }

    pub fn columns(&self) -> &[String] {
        self.origin.columns.get().expect("the header was read")
    }

    fn add_cell(&self, column: usize, chunk: &mut Chunk) -> Range<usize> {
        chunk.add(self.fields.get(column).map_or(&[], |field| &self.cells[field.clone()]))
    }

    fn add_row(&self, chunk: &mut Chunk) -> Range<usize> {
        let start = chunk.bytes.len();
        for column in 0..self.fields.len() {
            self.add_cell(column, chunk);
            chunk.add(&[CELL_END as u8]);
        }
        start..chunk.bytes.len()
    }

    /// Adds rows with about `size` bytes in all to the chunk.
    pub fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        while !chunk.is_full(size) {
            let Some(row) = self.next_row()? else { return Ok(Rest::Nothing) };
            if self.is_no_record() {
                continue;
            }
            self.rows += 1;
            let range = match self.text {
                Some(text) => self.add_cell(text, chunk),
                None => self.add_row(chunk),
            };
            let id = self.id.map(|id| self.add_cell(id, chunk));
            let shape = self.fault(&row)?.map_or(Shape::Record { id, number: self.rows }, Shape::Bad);
            chunk.blocks.push(Block { origin: Arc::clone(&self.origin), range, line: row.line, shape });
        }
        Ok(Rest::Apart)
    }

    /// Whether the row is blank, or is the header again, as in files that were joined.
    fn is_no_record(&self) -> bool {
        let cells = || self.fields.iter().map(|field| &self.cells[field.clone()]);
        let is_name =
            |(cell, name): (&[u8], &String)| cell.strip_prefix(BYTE_ORDER_MARK).unwrap_or(cell) == name.as_bytes();
        let is_header = self.fields.len() == self.columns().len() && cells().zip(self.columns()).all(is_name);
        let is_empty = self.raw.trim_ascii().is_empty() || (self.text.is_some() && cells().all(<[u8]>::is_empty));
        self.columns().len() > 1 && (is_header || is_empty)
    }

    /// What is wrong with the row. It is an error if that leaves in doubt where other rows start.
    fn fault(&self, row: &Row) -> Result<Option<Error>> {
        let (fields, columns) = (self.fields.len(), self.columns().len());
        let raw = &self.raw[blank_lines(&self.raw)..];
        let spans_lines = lines(raw).nth(1).is_some();
        let is_full_row =
            |(line, _): (Range<usize>, bool)| memchr::memchr_iter(b'\t', &raw[line]).count() + 1 == columns;
        // Some programs end each row with delimiters, which after the text cannot have cut it.
        let only_padded = fields > columns
            && self.text.is_none_or(|text| text + 1 == columns)
            && self.fields[columns..].iter().all(Range::is_empty);
        let problem = if !row.well_quoted {
            "a field starts with a quotation mark and does not end with one. Mend the row or, if this file does not quote its fields, pass --no-quoting".to_owned()
        } else if spans_lines && self.origin.format == InputFormat::Tsv && columns > 1 && lines(raw).all(is_full_row) {
            let problem = "a quoted field spans lines that each look like a row. If they are rows, pass --no-quoting, and if not, --input-format csv --delimiter tab";
            return Err(self.origin.locate(row.line, Error::data(problem)));
        } else if fields != columns && !only_padded {
            format!(
                "the row has {fields} field(s) and the header has {columns}. Quote a field that holds a delimiter or a line end, or leave the row out with --skip-bad"
            )
        } else if self.text.is_none() && raw.contains(&0) {
            "the row holds a zero byte. Remove it".to_owned()
        } else {
            return Ok(None);
        };
        match spans_lines && !row.well_quoted {
            true => Err(self.origin.locate(row.line, Error::data(problem))),
            false => Ok(Some(Error::data(problem))),
        }
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        // A CR may have ended the last row, and then its LF comes first in this one.
        let after_return = self.raw.ends_with(b"\r");
        self.raw.clear();
        self.fields.clear();
        let (mut field_start, mut filled, mut raw_start, mut well_quoted) = (0, 0, 0, true);
        loop {
            let input = self.bytes.fill_buf()?;
            let (result, read, written) = self.parser.read_field(input, &mut self.cells[filled..]);
            self.raw.extend_from_slice(&input[..read]);
            self.bytes.consume(read);
            filled += written;
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::OutputFull if filled > MAX_RECORD_BYTES => {
                    return Err(self.origin.too_large(self.lines));
                }
                ReadFieldResult::OutputFull => self.cells.resize(self.cells.len() * 2, 0),
                ReadFieldResult::End => return Ok(None),
                ReadFieldResult::Field { record_end } => {
                    // The last byte read is the delimiter or the line end, unless the file has ended.
                    let raw = &self.raw[raw_start..self.raw.len() - usize::from(read > 0)];
                    well_quoted &= !self.quoting || is_well_quoted(&raw[blank_lines(raw)..]);
                    self.fields.push(field_start..filled);
                    (field_start, raw_start) = (filled, self.raw.len());
                    if record_end {
                        break;
                    }
                }
            }
        }
        let raw = self.raw.strip_prefix(b"\n").filter(|_| after_return).unwrap_or(&self.raw);
        let line = self.lines + count_line_ends(&raw[..blank_lines(raw)]);
        self.lines += count_line_ends(raw);
        Ok(Some(Row { line, well_quoted }))
    }
}

/// The length of the line ends that `raw` starts with.
fn blank_lines(raw: &[u8]) -> usize {
    raw.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count()
}

fn is_well_quoted(field: &[u8]) -> bool {
    let Some(rest) = field.strip_prefix(b"\"") else { return true };
    let Some(inside) = rest.trim_ascii_end().strip_suffix(b"\"") else { return false };
    let mut marks = memchr::memchr_iter(b'"', inside);
    while let Some(at) = marks.next() {
        if marks.next() != Some(at + 1) {
            return false;
        }
    }
    true
}
