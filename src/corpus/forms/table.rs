//! CSV and TSV. Each row is a document, and one column holds its text.
//!
//! The CSV parser accepts any bytes. After a stray quotation mark it would silently merge the following rows into one
//! field. So each field that starts with a quotation mark is checked to be quoted correctly.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::sync::Arc;

use csv_core::ReadFieldResult;

use crate::base::{Error, Result, Setting, message};
use crate::corpus::bad_input::skip;
use crate::corpus::chunk::{Chunk, Content, Empty, Reader, Rest};
use crate::corpus::decode::Bytes;
use crate::corpus::fields::{Column, FieldType, duplicate_column, find_column, find_columns};
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::lines::{BYTE_ORDER_MARK, count_line_ends, lines, without_byte_order_mark};
use crate::corpus::options::InputFormat;
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::properties::{Fields, Framing, Properties};

/// The character after each cell, if the text of a row is all its cells.
pub const CELL_END: char = '\0';

pub static CSV: Form = form(InputFormat::Csv, &["csv"]);
pub static TSV: Form = form(InputFormat::Tsv, &["tsv"]);

const fn form(format: InputFormat, extensions: &'static [&'static str]) -> Form {
    let properties = Properties {
        settings: &[Setting::TextField, Setting::IdField, Setting::Delimiter, Setting::NoQuoting],
        framing: Framing::Records,
        fields: Fields::InHeader,
        ..Properties::of(format, extensions)
    };
    Form { properties, signature: Signature::None, open }
}

fn open(file: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    Ok(match TableReader::new(file)? {
        Some(reader) => Box::new(reader),
        None => Box::new(Empty),
    })
}

/// The names of the columns. An empty file has none.
pub fn header(file: OpenFile<'_>) -> Result<Vec<String>> {
    Ok(TableReader::new(file)?.map(|reader| reader.columns().to_vec()).unwrap_or_default())
}

struct TableReader {
    bytes: BufReader<Bytes>,
    parser: csv_core::Reader,
    origin: Arc<Origin>,
    quoting: bool,
    /// The indexes of the text column and of the id column. `text` is `None` if the text is the whole row.
    text: Option<usize>,
    id: Option<usize>,
    /// The last row: the unquoted bytes of its fields, the range of each field in them, and its bytes in the file.
    cells: Vec<u8>,
    fields: Vec<Range<usize>>,
    raw: Vec<u8>,
    /// How many lines and rows have been read.
    lines: u64,
    rows: u64,
}

struct TableRow {
    line: u64,
    well_quoted: bool,
}

impl TableReader {
    /// Reads the header. Returns `None` if the file is empty.
    fn new(OpenFile { config, origin, bytes, meter, .. }: OpenFile<'_>) -> Result<Option<Self>> {
        let (options, whole_rows, origin) = (&config.options, config.whole_rows, Arc::new(origin));
        let delimiter = options.delimiter.unwrap_or(if origin.form.format == InputFormat::Tsv { '\t' } else { ',' });
        let delimiter = u8::try_from(delimiter).expect("the delimiter was checked");
        let mut reader = Self {
            bytes: BufReader::with_capacity(64 << 10, meter.wrap(bytes)),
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
        let at_header = |error| reader.origin.locate(header.line, error);
        check_delimiter(&names, options.text_field()).map_err(at_header)?;
        if whole_rows {
            if let Some((_, name)) = names.iter().enumerate().find(|&(at, name)| names[..at].contains(name)) {
                return Err(at_header(duplicate_column(name)));
            }
        } else {
            let columns: Vec<_> =
                names.iter().map(|name| Column { path: name.clone(), field_type: FieldType::Text }).collect();
            let found = find_columns(&columns, options);
            let (text, id) = found.map_err(|error| at_header(error.remedy("add a header row if the file has none")))?;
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

    /// Whether the row repeats the header, as happens in files that were concatenated.
    ///
    /// In a table with one column, such as a word list, a row that equals the header may well be data. There it counts
    /// as a header only if it starts with a byte order mark.
    fn repeats_header(&self) -> bool {
        self.row().map(without_byte_order_mark).eq(self.columns().iter().map(String::as_bytes))
            && (self.fields.len() > 1 || self.row().all(|cell| cell.starts_with(BYTE_ORDER_MARK)))
    }

    /// Whether the row has nothing but delimiters and spaces, as spreadsheets write below a table.
    fn is_empty(&self) -> bool {
        self.columns().len() > 1
            && (self.raw.trim_ascii().is_empty() || (self.text.is_some() && self.row().all(<[u8]>::is_empty)))
    }

    /// Returns `Ok(Some(error))` for a bad row that can be skipped. Returns `Err` if the problem also makes it unclear
    /// where the following rows start, so that skipping is not safe.
    fn check_row(&self, row: &TableRow) -> Result<Option<Error>> {
        let (fields, columns) = (self.fields.len(), self.columns().len());
        let raw = &self.raw[blank_lines(&self.raw)..];
        let spans_lines = lines(raw).nth(1).is_some();
        let is_full_row =
            |(line, _): (Range<usize>, bool)| memchr::memchr_iter(b'\t', &raw[line]).count() + 1 == columns;
        // Some programs end each row with extra delimiters. That is harmless if the text is the last column: a
        // delimiter inside the text would then have left an extra field that is not empty.
        let only_padded = fields > columns
            && self.text.is_none_or(|text| text + 1 == columns)
            && self.fields[columns..].iter().all(Range::is_empty);
        let error = if !row.well_quoted {
            Error::data("a field starts with a quotation mark and does not end with one")
                .remedy("correct the row")
                .remedy(message!["use ", Setting::NoQuoting, " if this file does not quote its fields"])
        } else if spans_lines
            && self.origin.form.format == InputFormat::Tsv
            && columns > 1
            && lines(raw).all(is_full_row)
        {
            let (csv, tab) = (Setting::InputFormat.set_to("csv"), Setting::Delimiter.set_to("tab"));
            let error = Error::data("a quoted field spans lines that each look like a row")
                .remedy(message!["use ", Setting::NoQuoting, " if they are rows"])
                .remedy(message!["use ", csv, " and ", tab, " if they are one field"])
                .remedy("convert the file to CSV");
            return Err(self.origin.locate(row.line, error));
        } else if fields != columns && !only_padded {
            Error::data("the row does not have as many fields as the header")
                .mismatch(columns, fields)
                .remedy("quote each field that holds a delimiter or a line end")
                .remedy(skip("the row"))
        } else if self.text.is_none() && raw.contains(&0) {
            Error::data("the row holds a zero byte").remedy("remove it")
        } else {
            return Ok(None);
        };
        if spans_lines && !row.well_quoted { Err(self.origin.locate(row.line, error)) } else { Ok(Some(error)) }
    }

    fn next_row(&mut self) -> Result<Option<TableRow>> {
        // If the last row ended at the CR of a CRLF, this row starts with its LF.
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
        Ok(Some(TableRow { line, well_quoted }))
    }
}

impl Reader for TableReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        while !chunk.is_full(size) {
            let Some(row) = self.next_row()? else { return Ok(Rest::Nothing) };
            if self.repeats_header() {
                chunk.totals.add("skipped_header_rows", 1);
                chunk
                    .totals
                    .note(format!("skipped {}: the row repeats the header", self.origin.location(Some(row.line))));
            } else if self.is_empty() {
                chunk.totals.add("skipped_empty_rows", 1);
            } else {
                self.rows += 1;
                let range = match self.text {
                    Some(text) => self.add_cell(text, chunk),
                    None => self.add_row(chunk),
                };
                let id = self.id.map(|id| self.add_cell(id, chunk));
                let content = self.check_row(&row)?.map_or(Content::Record { id, number: self.rows }, Content::Bad);
                chunk.add_fragment(&self.origin, row.line, range, content);
            }
        }
        Ok(Rest::AnyThread)
    }
}

/// Fails if the header `names` show that the file has another delimiter than the one it was split at.
fn check_delimiter(names: &[String], text_field: &str) -> Result<()> {
    if names[0].starts_with("sep=") {
        let error = Error::data("this line is Excel's declaration of the delimiter, and not a header");
        return Err(error.remedy("remove it"));
    }
    let candidates = [(';', ";"), ('\t', "tab"), (',', ","), ('|', "|")];
    match candidates.into_iter().find(|(other, _)| names[0].contains(*other)) {
        Some((other, spelled)) if names.len() == 1 && find_column(names, text_field).is_none() => {
            Err(Error::data(format!("the columns seem to be separated by {other:?}"))
                .remedy(message!["use ", Setting::Delimiter.set_to(spelled)])
                .remedy("save the table as .csv with commas or as .tsv with tabs"))
        }
        _ => Ok(()),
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
