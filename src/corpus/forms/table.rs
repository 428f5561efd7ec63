//! A column of CSV or TSV.
//!
//! The parser takes any bytes, so a stray quotation mark would make it swallow rows in silence.
//! Each field that starts with one is therefore checked to be properly quoted.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::sync::Arc;

use csv_core::ReadFieldResult;

use crate::base::Result;
use crate::corpus::chunk::{Chunk, Reader, Shape};
use crate::corpus::decode::Bytes;
use crate::corpus::fields::{Column, Holds, find_column, find_columns};
use crate::corpus::lines::{BYTE_ORDER_MARK, count_line_ends, lines, unmarked};
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::problem::Problem;
use crate::corpus::{InputFormat, ReadOptions, Rest};

/// What follows each cell, where the text of a row is all its cells.
pub const CELL_END: char = '\0';

pub struct TableReader {
    bytes: BufReader<Bytes>,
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
        bytes: Bytes,
        origin: Arc<Origin>,
        options: &ReadOptions,
        whole_rows: bool,
    ) -> Result<Option<Self>, Problem> {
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
        let at_header = |problem| reader.origin.locate(header.line, problem);
        if names[0].starts_with("sep=") {
            let cause = "this line is Excel's note of the delimiter, and not a header";
            return Err(at_header(Problem::new(cause, "Remove it, and pass --delimiter")));
        }
        let likely = [(';', "';'"), ('\t', "tab"), (',', ","), ('|', "'|'")]
            .into_iter()
            .find(|(other, _)| names[0].contains(*other));
        if let (Some((other, flag)), 1, None) = (likely, names.len(), find_column(&names, options.text_field())) {
            let cause = format!("the columns seem to be separated by {other:?}");
            return Err(at_header(Problem::new(cause, format!("Pass --delimiter {flag}"))));
        }
        if let Some(twice) = names.iter().enumerate().find(|&(at, name)| whole_rows && names[..at].contains(name)) {
            return Err(at_header(Problem::new(format!("two columns are named {:?}", twice.1), "Rename one")));
        }
        if !whole_rows {
            let columns: Vec<_> = names.iter().map(|name| Column { path: name.clone(), holds: Holds::Text }).collect();
            let (text, id) =
                find_columns(&columns, options, ". The first row must be the header").map_err(at_header)?;
            (reader.text, reader.id) = (Some(text), id);
        }
        reader.origin.columns.get_or_init(|| names);
        Ok(Some(reader))
    }

    fn columns(&self) -> &[String] {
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

    fn row(&self) -> impl Iterator<Item = &[u8]> {
        self.fields.iter().map(|field| &self.cells[field.clone()])
    }

    /// Whether the row is the header again, as in files that were joined.
    ///
    /// In a table of one column, such as a word list, the text `text` is as likely. There only a
    /// byte order mark shows that a new file starts.
    fn repeats_header(&self) -> bool {
        self.row().map(unmarked).eq(self.columns().iter().map(String::as_bytes))
            && (self.fields.len() > 1 || self.row().all(|cell| cell.starts_with(BYTE_ORDER_MARK)))
    }

    /// Whether the row has nothing but delimiters and spaces, as spreadsheets write below a table.
    fn is_empty(&self) -> bool {
        self.columns().len() > 1
            && (self.raw.trim_ascii().is_empty() || (self.text.is_some() && self.row().all(<[u8]>::is_empty)))
    }

    /// What is wrong with the row. It is an error if that leaves in doubt where other rows start.
    fn fault(&self, row: &Row) -> Result<Option<Problem>, Problem> {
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
            Problem::new(
                "a field starts with a quotation mark and does not end with one",
                "Correct the row or, if this file does not quote its fields, pass --no-quoting",
            )
        } else if spans_lines && self.origin.format == InputFormat::Tsv && columns > 1 && lines(raw).all(is_full_row) {
            let problem = Problem::new(
                "a quoted field spans lines that each look like a row",
                "If they are rows, pass --no-quoting, and if not, --input-format csv --delimiter tab",
            );
            return Err(self.origin.locate(row.line, problem));
        } else if fields != columns && !only_padded {
            Problem::new(
                format!("the row has {fields} field(s) and the header has {columns}"),
                "Quote a field that holds a delimiter or a line end, or skip the row with --skip-bad",
            )
        } else if self.text.is_none() && raw.contains(&0) {
            Problem::new("the row holds a zero byte", "Remove it")
        } else {
            return Ok(None);
        };
        if spans_lines && !row.well_quoted { Err(self.origin.locate(row.line, problem)) } else { Ok(Some(problem)) }
    }

    fn next_row(&mut self) -> Result<Option<Row>, Problem> {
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

impl Reader for TableReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest, Problem> {
        while !chunk.is_full(size) {
            let Some(row) = self.next_row()? else { return Ok(Rest::Nothing) };
            if self.repeats_header() {
                chunk.totals.add("skipped_header_rows", 1);
                chunk.totals.note(format!("skipped {}: the row repeats the header", self.origin.place(row.line)));
            } else if self.is_empty() {
                chunk.totals.add("skipped_empty_rows", 1);
            } else {
                self.rows += 1;
                let range = match self.text {
                    Some(text) => self.add_cell(text, chunk),
                    None => self.add_row(chunk),
                };
                let id = self.id.map(|id| self.add_cell(id, chunk));
                let shape = self.fault(&row)?.map_or(Shape::Record { id, number: self.rows }, Shape::Bad);
                chunk.add_block(&self.origin, row.line, range, shape);
            }
        }
        Ok(Rest::Apart)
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
