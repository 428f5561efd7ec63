//! Parquet. Each row is a document, and one column holds its text. A range of the file gets the row groups that start
//! in it.

use std::collections::VecDeque;
use std::io::BufReader;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::{ColumnDescriptor, Type};

use super::parquet_cells::Cells;
use super::values::{self, damaged, guarded};
use crate::base::{Error, Result};
use crate::corpus::chunk::{Chunk, Content, Reader, Rest};
use crate::corpus::fields::{BETWEEN_ITEMS, Column, FieldType, child_path, find_columns};
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::options::{InputFormat, ReadOptions};
use crate::corpus::origin::Origin;
use crate::corpus::progress::Meter;
use crate::corpus::properties::Framing;
use crate::corpus::refuse::is_binary;
use crate::store::{Object, ObjectReader};

/// Rows are decoded this many at a time.
const ROWS_AT_ONCE: usize = 32;

pub static PARQUET: Form = Form {
    properties: values::columnar(InputFormat::Parquet, &["parquet", "pq"], Framing::Indexed),
    signature: Signature::Magic(|head| head.starts_with(b"PAR1") && is_binary(head)),
    open,
};

fn open(OpenFile { config, origin, by_offset, range, meter, .. }: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let Some(file) = by_offset else {
        return Err(Error::data("Parquet is read by offset, so it cannot come from a pipe or be compressed again")
            .remedy("save it as a plain .parquet file")
            .in_file(origin.file.path()));
    };

    Ok(Box::new(ParquetReader::new(ParquetFile(file), range, origin.into(), &config.options, Arc::clone(meter))?))
}

/// Gives the Parquet library access to an input file.
struct ParquetFile(Object);

impl Length for ParquetFile {
    fn len(&self) -> u64 {
        self.0.size()
    }
}

impl ChunkReader for ParquetFile {
    type T = BufReader<ObjectReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.0.reader_at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        // The length comes from the file, so check it before allocating.
        if start.saturating_add(length as u64) > self.0.size() {
            return Err(ParquetError::EOF(format!("{length} bytes at offset {start} are outside the file")));
        }
        let mut bytes = vec![0; length];
        self.0.read_exact_at(&mut bytes, start)?;
        Ok(bytes.into())
    }
}

struct ParquetReader {
    file: SerializedFileReader<ParquetFile>,
    origin: Arc<Origin>,
    text: usize,
    id: Option<usize>,
    /// The row groups still to open, and the rows of each.
    groups: VecDeque<(usize, Range<u64>)>,
    group: Option<RowGroup>,
    /// The library reads the file itself, so progress is estimated from the rows.
    meter: Arc<Meter>,
    rows_left: u64,
    bytes_left: u64,
}

struct RowGroup {
    text: Cells,
    id: Option<Cells>,
    rows: Range<u64>,
}

impl ParquetReader {
    fn new(
        file: ParquetFile,
        range: Option<Range<u64>>,
        origin: Arc<Origin>,
        options: &ReadOptions,
        meter: Arc<Meter>,
    ) -> Result<Self> {
        guarded(&Arc::clone(&origin), || {
            let file = SerializedFileReader::new(file).map_err(|cause| damaged(&origin, cause))?;
            let schema = file.metadata().file_metadata().schema_descr();
            let mut paths = Vec::new();
            for field in schema.root_schema().get_fields() {
                add_paths(field, field.name().to_owned(), &mut paths);
            }
            let columns = paths.into_iter().zip(schema.columns());
            let columns: Vec<_> =
                columns.map(|(path, column)| Column { path, field_type: field_type(column) }).collect();
            let (text, id) = find_columns(&columns, options).map_err(|error| error.in_file(origin.file.path()))?;
            let range = range.unwrap_or(0..origin.file.size.unwrap_or(0));
            let last_byte = origin.file.size.unwrap_or(0).saturating_sub(1);
            let (mut groups, mut row, mut rows_left) = (VecDeque::new(), 0u64, 0);
            for (number, group) in file.metadata().row_groups().iter().enumerate() {
                let end = row.checked_add_signed(group.num_rows()).filter(|&end| end >= row);
                let rows = row..end.ok_or_else(|| damaged(&origin, "a row group has a wrong number of rows"))?;
                row = rows.end;
                if range.contains(&group.column(text).byte_range().0.min(last_byte)) {
                    rows_left += rows.end - rows.start;
                    groups.push_back((number, rows));
                }
            }
            let bytes_left = range.end - range.start;
            Ok(Self { file, origin, text, id, groups, group: None, meter, rows_left, bytes_left })
        })
    }

    fn read_rows(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest, ParquetError> {
        while !chunk.is_full(size) {
            match &mut self.group {
                Some(group) if !group.rows.is_empty() => {
                    let rows = group.read(chunk, &self.origin)?;
                    let bytes = self.bytes_left.saturating_mul(rows) / self.rows_left;
                    self.meter.read.fetch_add(bytes, Relaxed);
                    (self.rows_left, self.bytes_left) = (self.rows_left - rows, self.bytes_left - bytes);
                }
                _ => {
                    let Some((number, rows)) = self.groups.pop_front() else { return Ok(Rest::Nothing) };
                    let group = self.file.get_row_group(number)?;
                    let cells = |at| -> Result<_, ParquetError> {
                        Ok(Cells {
                            reader: group.get_column_reader(at)?,
                            column: group.metadata().schema_descr().column(at),
                        })
                    };
                    self.group = Some(RowGroup { text: cells(self.text)?, id: self.id.map(cells).transpose()?, rows });
                }
            }
        }
        Ok(Rest::AnyThread)
    }
}

impl Reader for ParquetReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        let origin = Arc::clone(&self.origin);
        guarded(&origin, || self.read_rows(chunk, size).map_err(|cause| damaged(&origin, cause)))
    }
}

/// Adds the path of each column in `field`, which is at `path`.
///
/// Parquet writes the list `tags` as three levels, `tags.list.element`. Its path is `tags[]`.
fn add_paths(field: &Type, mut path: String, paths: &mut Vec<String>) {
    if field.get_basic_info().repetition() == Repetition::REPEATED {
        path += "[]";
    }
    if field.is_primitive() {
        return paths.push(path);
    }
    let is_list = matches!(field.get_basic_info().converted_type(), ConvertedType::LIST | ConvertedType::MAP);
    match field.get_fields() {
        [list] if is_list => {
            // Old writers have no third level, and name the second `array` or `…_tuple`.
            let is_item = list.is_primitive() || list.name() == "array" || list.name().ends_with("_tuple");
            match if is_item { &[] } else { list.get_fields() } {
                [item] => add_paths(item, path + "[]", paths),
                _ => add_paths(list, path, paths),
            }
        }
        fields => fields.iter().for_each(|field| add_paths(field, child_path(&path, field.name()), paths)),
    }
}

fn field_type(column: &ColumnDescriptor) -> FieldType {
    match column.physical_type() {
        Physical::BYTE_ARRAY if column.converted_type() != ConvertedType::DECIMAL => FieldType::Text,
        // A column in which every row is null has no type of its own.
        _ if column.logical_type_ref() == Some(&LogicalType::Unknown) => FieldType::Text,
        _ => FieldType::Value,
    }
}

impl RowGroup {
    /// Adds some rows to the chunk, and returns how many.
    fn read(&mut self, chunk: &mut Chunk, origin: &Arc<Origin>) -> Result<u64, ParquetError> {
        let count = ROWS_AT_ONCE.min(usize::try_from(self.rows.end - self.rows.start)?);
        let mut texts = self.text.read(count)?.into_iter().peekable();
        let mut ids = self.id.as_mut().map_or(Ok(Vec::new()), |ids| ids.read(count))?.into_iter().peekable();
        for (at, row) in (0..count).zip(&mut self.rows) {
            let start = chunk.bytes.len();
            while let Some((_, text)) = texts.next_if(|(of, _)| *of == at) {
                if chunk.bytes.len() > start {
                    chunk.add(BETWEEN_ITEMS);
                }
                chunk.add(text.data());
            }
            let (range, mut id) = (start..chunk.bytes.len(), None);
            while let Some((_, value)) = ids.next_if(|(of, _)| *of == at) {
                id.get_or_insert_with(|| chunk.add(value.data()));
            }
            chunk.add_fragment(origin, row, range, Content::Record { id, number: row + 1 });
        }
        Ok(count as u64)
    }
}
