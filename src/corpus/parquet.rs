//! A column of Parquet. A slice of the file is the row groups that start in it.

use std::collections::VecDeque;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{ConvertedType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::chunk::{Block, Chunk, Shape};
use super::origin::Origin;
use super::{ReadOptions, Rest};
use crate::base::{Error, Result};

/// Rows are decoded this many at a time.
const ROWS_AT_ONCE: usize = 32;

pub struct ParquetReader {
    file: SerializedFileReader<File>,
    origin: Arc<Origin>,
    text: usize,
    id: Option<usize>,
    unsigned_id: bool,
    /// The row groups still to open, and the rows of each.
    groups: VecDeque<(usize, Range<u64>)>,
    group: Option<Group>,
}

struct Group {
    text: ColumnReader,
    id: Option<ColumnReader>,
    rows: Range<u64>,
}

impl ParquetReader {
    pub fn new(file: File, range: Option<Range<u64>>, origin: Arc<Origin>, options: &ReadOptions) -> Result<Self> {
        let file = guarded(&origin, || SerializedFileReader::new(file))?;
        let schema = file.metadata().file_metadata().schema_descr();
        let names: Vec<_> = schema.columns().iter().map(|column| column.path().string()).collect();
        let (text, id) = options.find_fields(&names, "").map_err(|error| error.at(&origin.file))?;
        let is_usable = |&column: &usize| {
            let column = schema.column(column);
            column.max_rep_level() == 0
                && matches!(
                    column.physical_type(),
                    Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY | Type::INT32 | Type::INT64 | Type::DOUBLE
                )
        };
        let id = id.filter(|id| options.id_field.is_some() || is_usable(id));
        if let Some(column) = id.into_iter().chain([text]).find(|column| !is_usable(column)) {
            let (file, name) = (&origin.file, &names[column]);
            return Err(Error::data(format!(
                "{file}: the column {name:?} does not hold one string or number a row. Choose another with --text-field or --id-field"
            )));
        }
        let unsigned_id = id.is_some_and(|id| {
            matches!(schema.column(id).converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64)
        });
        let size = origin.file.size.unwrap_or(0);
        let groups = guarded(&origin, || {
            let mut groups = VecDeque::new();
            let mut row = 0;
            for (number, group) in file.metadata().row_groups().iter().enumerate() {
                let rows = row..row + u64::try_from(group.num_rows())?;
                row = rows.end;
                let start = group.column(text).byte_range().0.min(size - 1);
                if range.as_ref().is_none_or(|range| range.contains(&start)) {
                    groups.push_back((number, rows));
                }
            }
            Ok(groups)
        })?;
        Ok(Self { file, origin, text, id, unsigned_id, groups, group: None })
    }

    /// Adds rows with about `size` bytes in all to the chunk.
    pub fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        guarded(&Arc::clone(&self.origin), || {
            while !chunk.is_full(size) {
                match &mut self.group {
                    Some(group) if !group.rows.is_empty() => group.read(chunk, &self.origin, self.unsigned_id)?,
                    _ => {
                        let Some((number, rows)) = self.groups.pop_front() else { return Ok(Rest::Nothing) };
                        let reader = self.file.get_row_group(number)?;
                        let id = self.id.map(|id| reader.get_column_reader(id)).transpose()?;
                        self.group = Some(Group { text: reader.get_column_reader(self.text)?, id, rows });
                    }
                }
            }
            Ok(Rest::Apart)
        })
    }
}

impl Group {
    fn read(&mut self, chunk: &mut Chunk, origin: &Arc<Origin>, unsigned_id: bool) -> Result<(), ParquetError> {
        let count = ROWS_AT_ONCE.min(usize::try_from(self.rows.end - self.rows.start)?);
        let texts = cells(&mut self.text, count, false)?;
        let ids = self.id.as_mut().map_or(Ok(vec![None; count]), |column| cells(column, count, unsigned_id))?;
        for ((text, id), row) in texts.into_iter().zip(ids).zip(&mut self.rows) {
            let range = chunk.add(text.as_ref().map_or(&[], ByteArray::data));
            let shape = Shape::Record { id: id.map(|id| chunk.add(id.data())), number: row + 1 };
            chunk.blocks.push(Block { origin: Arc::clone(origin), range, line: row, shape });
        }
        Ok(())
    }
}

/// The next `count` values of a column as text, with `None` for each null.
fn cells(column: &mut ColumnReader, count: usize, unsigned: bool) -> Result<Vec<Option<ByteArray>>, ParquetError> {
    fn read<T: DataType>(
        column: &mut ColumnReaderImpl<T>,
        count: usize,
        text: impl Fn(T::T) -> ByteArray,
    ) -> Result<Vec<Option<ByteArray>>, ParquetError> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        if column.read_records(count, Some(&mut levels), None, &mut values)?.0 != count {
            return Err(ParquetError::EOF("a column is shorter than its row group".into()));
        }
        // A value is there wherever the level is the highest, and a required column has no levels.
        let present = levels.iter().copied().max();
        let mut values = values.into_iter().map(text);
        Ok((0..count).map(|row| if levels.get(row).copied() == present { values.next() } else { None }).collect())
    }
    match column {
        ColumnReader::ByteArrayColumnReader(column) => read(column, count, |value| value),
        ColumnReader::Int32ColumnReader(column) if unsigned => {
            read(column, count, |value| shown(value.cast_unsigned()))
        }
        ColumnReader::Int64ColumnReader(column) if unsigned => {
            read(column, count, |value| shown(value.cast_unsigned()))
        }
        ColumnReader::Int32ColumnReader(column) => read(column, count, shown),
        ColumnReader::Int64ColumnReader(column) => read(column, count, shown),
        ColumnReader::DoubleColumnReader(column) => read(column, count, shown),
        ColumnReader::FixedLenByteArrayColumnReader(column) => read(column, count, |value| {
            value.data().iter().flat_map(|byte| format!("{byte:02x}").into_bytes()).collect::<Vec<_>>().into()
        }),
        _ => unreachable!("the column's type was checked"),
    }
}

fn shown(number: impl ToString) -> ByteArray {
    number.to_string().into_bytes().into()
}

/// Runs the library, which answers some damage with an error and some with a panic.
fn guarded<T>(origin: &Origin, work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let cause = match Error::catching(|| Ok(work())) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "its contents contradict each other".to_owned(),
    };
    Err(Error::data(format!("{}: the Parquet file is cut off or damaged ({cause}). Fetch it again", origin.file)))
}
