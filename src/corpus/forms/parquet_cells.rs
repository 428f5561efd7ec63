//! Reads the values of one Parquet column, and formats those that are not strings.

use arrow_array::types::{ArrowPrimitiveType, Decimal256Type};
use arrow_schema::TimeUnit;
use parquet::basic::{self, ConvertedType, LogicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::values;

/// A column of one row group.
pub struct Cells {
    pub reader: ColumnReader,
    pub column: ColumnDescPtr,
}

/// Values as text, each with the index of its row. A row that is null has no value, and a list may have many.
type RowValues = Vec<(usize, ByteArray)>;

impl Cells {
    /// The values of the next `count` rows.
    pub fn read(&mut self, count: usize) -> Result<RowValues, ParquetError> {
        let column = &*self.column;
        let from_text = |text: String| ByteArray::from(text.into_bytes());
        let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
        let is_unsigned = matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        match &mut self.reader {
            ColumnReader::ByteArrayColumnReader(cells) if is_decimal => {
                read(cells, column, count, |value| from_text(long_decimal(value.data(), column)))
            }
            ColumnReader::ByteArrayColumnReader(cells) => read(cells, column, count, |value| value),
            ColumnReader::FixedLenByteArrayColumnReader(cells) => read(cells, column, count, |value| {
                from_text(match is_decimal {
                    true => long_decimal(value.data(), column),
                    false => values::hex(value.data(), column.logical_type_ref() == Some(&LogicalType::Uuid)),
                })
            }),
            ColumnReader::Int32ColumnReader(cells) => read(cells, column, count, |value| {
                from_text(if is_unsigned { value.cast_unsigned().to_string() } else { integer(value.into(), column) })
            }),
            ColumnReader::Int64ColumnReader(cells) => read(cells, column, count, |value| {
                from_text(if is_unsigned { value.cast_unsigned().to_string() } else { integer(value, column) })
            }),
            ColumnReader::Int96ColumnReader(cells) => {
                read(cells, column, count, |value| from_text(values::timestamp(value.to_nanos(), TimeUnit::Nanosecond)))
            }
            ColumnReader::FloatColumnReader(cells) => read(cells, column, count, |value| from_text(value.to_string())),
            ColumnReader::DoubleColumnReader(cells) => read(cells, column, count, |value| from_text(value.to_string())),
            ColumnReader::BoolColumnReader(cells) => read(cells, column, count, |value| from_text(value.to_string())),
        }
    }
}

/// Reads `count` rows, and finds the row of each value.
///
/// Parquet stores two levels with each entry of a nested or optional column. A repetition level of 0 starts a new row.
/// The entry has a value only if its definition level is the maximum, and is null otherwise. A column that is flat or
/// required omits the levels that it does not need.
fn read<T: DataType>(
    cells: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    count: usize,
    text: impl Fn(T::T) -> ByteArray,
) -> Result<RowValues, ParquetError> {
    let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
    if cells.read_records(count, Some(&mut definitions), Some(&mut repetitions), &mut values)?.0 != count {
        return Err(ParquetError::EOF("a column is shorter than its row group".into()));
    }
    let mut row = 0;
    let rows = (0..definitions.len().max(values.len())).filter_map(|at| {
        row += usize::from(at > 0 && repetitions.get(at).is_none_or(|&level| level == 0));
        definitions.get(at).is_none_or(|&level| level == column.max_def_level()).then_some(row)
    });
    Ok(rows.zip(values.into_iter().map(text)).collect())
}

fn integer(value: i64, column: &ColumnDescriptor) -> String {
    match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::DECIMAL, _) => values::decimal(value, column.type_scale()),
        (ConvertedType::DATE, _) => values::date(value),
        (ConvertedType::TIMESTAMP_MILLIS, _) => values::timestamp(value, TimeUnit::Millisecond),
        (ConvertedType::TIMESTAMP_MICROS, _) => values::timestamp(value, TimeUnit::Microsecond),
        (_, Some(LogicalType::Timestamp(time))) => values::timestamp(
            value,
            match time.unit {
                basic::TimeUnit::MILLIS => TimeUnit::Millisecond,
                basic::TimeUnit::MICROS => TimeUnit::Microsecond,
                basic::TimeUnit::NANOS => TimeUnit::Nanosecond,
            },
        ),
        _ => value.to_string(),
    }
}

/// Formats a decimal number that is stored as a big-endian signed integer of any length.
fn long_decimal(bytes: &[u8], column: &ColumnDescriptor) -> String {
    let mut wide = [if bytes.first().is_some_and(|&byte| byte >= 0x80) { 0xFF } else { 0 }; 32];
    let Some(start) = wide.len().checked_sub(bytes.len()) else { return values::hex(bytes, false) };
    wide[start..].copy_from_slice(bytes);
    values::decimal(<Decimal256Type as ArrowPrimitiveType>::Native::from_be_bytes(wide), column.type_scale())
}
