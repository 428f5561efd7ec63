//! Arrow IPC. Each row is a document, and one column holds its text.

use std::io::BufReader;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Date64Type, Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type, Float32Type, Float64Type,
};
use arrow_array::{Array, RecordBatch, downcast_dictionary_array, downcast_integer_array, types};
use arrow_schema::{DataType, Field, TimeUnit};

use super::arrow_batches::{ByOffset, RecordBatches, has_magic};
use super::values::{self, guarded};
use crate::base::Result;
use crate::corpus::chunk::{Chunk, Content, Reader, Rest};
use crate::corpus::fields::{BETWEEN_ITEMS, Column, FieldType, child_path, find_columns};
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::options::{InputFormat, ReadOptions};
use crate::corpus::origin::Origin;
use crate::corpus::properties::Framing;

pub static ARROW: Form = Form {
    properties: values::columnar(InputFormat::Arrow, &["arrow", "arrows", "feather"], Framing::Records),
    signature: Signature::Magic(has_magic),
    open,
};

fn open(OpenFile { config, origin, bytes, by_offset, meter, .. }: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let origin = Arc::new(origin);
    let file = by_offset.map(|file| ByOffset::new(file, &origin, meter));
    guarded(&origin, || {
        let batches = RecordBatches::open(BufReader::new(meter.wrap(bytes)), file, &origin)?;
        Ok(Box::new(ArrowReader::start(batches, Arc::clone(&origin), &config.options)?) as _)
    })
}

struct ArrowReader {
    batches: RecordBatches,
    origin: Arc<Origin>,
    options: ReadOptions,
    text: Leaf,
    id: Option<Leaf>,
    /// The open batch, and its rows that are still to be read.
    batch: Option<(RecordBatch, Range<usize>)>,
    rows: u64,
}

/// The path from a row to the values of one column.
#[derive(Clone)]
struct Leaf {
    /// The index of the field to take in each nested record. A list needs no index, because all its items are taken.
    fields: Vec<usize>,
    is_uuid: bool,
}

impl ArrowReader {
    fn start(batches: RecordBatches, origin: Arc<Origin>, options: &ReadOptions) -> Result<Self> {
        let (mut columns, mut leaves) = (Vec::new(), Vec::new());
        for (at, field) in batches.schema().fields().iter().enumerate() {
            add_columns(field, field.data_type(), field.name().clone(), vec![at], &mut |column, leaf| {
                columns.push(column);
                leaves.push(leaf);
            });
        }
        let (text, id) = find_columns(&columns, options).map_err(|error| error.in_file(origin.file.path()))?;
        let (text, id) = (leaves[text].clone(), id.map(|id| leaves[id].clone()));
        Ok(Self { batches, origin, options: options.clone(), text, id, batch: None, rows: 0 })
    }

    fn read_rows(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        while !chunk.is_full(size) {
            let Some((batch, row)) = self.batch.as_mut().and_then(|(batch, rows)| Some((&*batch, rows.next()?))) else {
                self.batch = None;
                if let Some(batch) = self.batches.next(&self.origin)? {
                    self.batch = Some((batch.clone(), 0..batch.num_rows()));
                } else if let Some(batches) = self.batches.following(&self.origin)? {
                    *self = Self { rows: self.rows, ..Self::start(batches, Arc::clone(&self.origin), &self.options)? };
                } else {
                    return Ok(Rest::Nothing);
                }
                continue;
            };
            let start = chunk.bytes.len();
            self.text.visit(batch, row, &mut |array, at| {
                if chunk.bytes.len() > start {
                    chunk.add(BETWEEN_ITEMS);
                }
                chunk.add(bytes_of(array, at).unwrap_or_default());
            });
            let (range, mut id) = (start..chunk.bytes.len(), None);
            if let Some(leaf) = &self.id {
                leaf.visit(batch, row, &mut |array, at| {
                    id.get_or_insert_with(|| match bytes_of(array, at) {
                        Some(bytes) => chunk.add(bytes),
                        None => chunk.add(format_value(array, at, leaf.is_uuid).as_bytes()),
                    });
                });
            }
            chunk.add_fragment(&self.origin, self.rows, range, Content::Record { id, number: self.rows + 1 });
            self.rows += 1;
        }
        Ok(Rest::AnyThread)
    }
}

impl Reader for ArrowReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        guarded(&Arc::clone(&self.origin), || self.read_rows(chunk, size))
    }
}

/// Calls `add` for each column in `field`, which has the type `kind` and is at `path`.
fn add_columns(field: &Field, kind: &DataType, path: String, fields: Vec<usize>, add: &mut dyn FnMut(Column, Leaf)) {
    use DataType::*;
    let field_type = match kind {
        Dictionary(_, values) => return add_columns(field, values, path, fields, add),
        List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) | Map(item, _) => {
            return add_columns(item, item.data_type(), path + "[]", fields, add);
        }
        Struct(children) => {
            return children.iter().enumerate().for_each(|(at, child)| {
                add_columns(
                    child,
                    child.data_type(),
                    child_path(&path, child.name()),
                    [&fields[..], &[at]].concat(),
                    add,
                );
            });
        }
        Null | Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView => FieldType::Text,
        Boolean | Float32 | Float64 | Date32 | Date64 | Timestamp(..) | FixedSizeBinary(_) => FieldType::Value,
        Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => FieldType::Value,
        _ if kind.is_integer() => FieldType::Value,
        _ => FieldType::Other,
    };
    add(Column { path, field_type }, Leaf { fields, is_uuid: field.extension_type_name() == Some("arrow.uuid") });
}

impl Leaf {
    /// Calls `take` with each value of the column in this row that is not null.
    fn visit(&self, batch: &RecordBatch, row: usize, take: &mut dyn FnMut(&dyn Array, usize)) {
        visit(batch.column(self.fields[0]), row, &self.fields[1..], take);
    }
}

fn visit(array: &dyn Array, at: usize, fields: &[usize], take: &mut dyn FnMut(&dyn Array, usize)) {
    if array.is_null(at) {
        return;
    }
    let items = match array.data_type() {
        DataType::Null => return,
        DataType::Struct(_) => return visit(array.as_struct().column(fields[0]), at, &fields[1..], take),
        DataType::Dictionary(..) => {
            let key = downcast_dictionary_array!(array => array.key(at), _ => None);
            return key.into_iter().for_each(|key| visit(array.as_any_dictionary().values(), key, fields, take));
        }
        DataType::List(_) => array.as_list::<i32>().value(at),
        DataType::LargeList(_) => array.as_list::<i64>().value(at),
        DataType::ListView(_) => array.as_list_view::<i32>().value(at),
        DataType::LargeListView(_) => array.as_list_view::<i64>().value(at),
        DataType::FixedSizeList(..) => array.as_fixed_size_list().value(at),
        DataType::Map(..) => Arc::new(array.as_map().value(at)),
        _ => return take(array, at),
    };
    if items.data_type() != &DataType::Null {
        (0..items.len()).for_each(|item| visit(&items, item, fields, take));
    }
}

/// The value, if it is a string.
fn bytes_of(array: &dyn Array, at: usize) -> Option<&[u8]> {
    Some(match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().value(at).as_bytes(),
        DataType::LargeUtf8 => array.as_string::<i64>().value(at).as_bytes(),
        DataType::Utf8View => array.as_string_view().value(at).as_bytes(),
        DataType::Binary => array.as_binary::<i32>().value(at),
        DataType::LargeBinary => array.as_binary::<i64>().value(at),
        DataType::BinaryView => array.as_binary_view().value(at),
        _ => return None,
    })
}

/// Formats a value that is not a string as the name of a document.
fn format_value(array: &dyn Array, at: usize, is_uuid: bool) -> String {
    fn value<T: types::ArrowPrimitiveType>(array: &dyn Array, at: usize) -> T::Native {
        array.as_primitive::<T>().value(at)
    }
    match *array.data_type() {
        DataType::Boolean => array.as_boolean().value(at).to_string(),
        DataType::Float32 => value::<Float32Type>(array, at).to_string(),
        DataType::Float64 => value::<Float64Type>(array, at).to_string(),
        DataType::Decimal32(_, scale) => values::decimal(value::<Decimal32Type>(array, at), scale.into()),
        DataType::Decimal64(_, scale) => values::decimal(value::<Decimal64Type>(array, at), scale.into()),
        DataType::Decimal128(_, scale) => values::decimal(value::<Decimal128Type>(array, at), scale.into()),
        DataType::Decimal256(_, scale) => values::decimal(value::<Decimal256Type>(array, at), scale.into()),
        DataType::Date32 => values::date(value::<Date32Type>(array, at).into()),
        DataType::Date64 => values::date(value::<Date64Type>(array, at).div_euclid(86_400_000)),
        DataType::Timestamp(unit, _) => {
            let ticks = match unit {
                TimeUnit::Second => value::<types::TimestampSecondType>(array, at),
                TimeUnit::Millisecond => value::<types::TimestampMillisecondType>(array, at),
                TimeUnit::Microsecond => value::<types::TimestampMicrosecondType>(array, at),
                TimeUnit::Nanosecond => value::<types::TimestampNanosecondType>(array, at),
            };
            values::timestamp(ticks, unit)
        }
        DataType::FixedSizeBinary(_) => values::hex(array.as_fixed_size_binary().value(at), is_uuid),
        _ => downcast_integer_array!(array => array.value(at).to_string(), _ => unreachable!("the type was checked")),
    }
}
