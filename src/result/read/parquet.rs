//! Reads a row group of a Parquet part.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};

use super::index::BlockInfo;
use crate::base::{Result, index};
use crate::result::row::Row;
use crate::result::scope::Columns;
use crate::runs::trie::Tally;

pub struct Footer {
    metadata: ParquetMetaData,
    /// The number of the first row of each row group.
    first_rows: Vec<u64>,
    columns: Columns,
}

/// The bytes of one block. The Parquet library asks for them by their offsets in the whole file.
struct BlockBytes {
    offset: u64,
    bytes: Bytes,
}

impl Length for BlockBytes {
    fn len(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

impl ChunkReader for BlockBytes {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(self.get_bytes(start, index(self.len().saturating_sub(start)))?.reader())
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        self.bytes.get_bytes(start.wrapping_sub(self.offset), length)
    }
}

pub struct DecodedRowGroup {
    ngrams: Vec<ByteArray>,
    counts: Vec<i64>,
    documents: Vec<i64>,
}

impl Footer {
    pub(super) fn parse(footer: &[u8], columns: Columns) -> Option<Self> {
        let (metadata, _length_and_magic) = footer.split_last_chunk::<8>()?;
        let metadata = ParquetMetaDataReader::decode_metadata(metadata).ok()?;
        let first_rows = metadata
            .row_groups()
            .iter()
            .scan(0_u64, |next, group| Some(std::mem::replace(next, next.wrapping_add_signed(group.num_rows()))));
        Some(Self { first_rows: first_rows.collect(), metadata, columns })
    }

    pub fn decode(&self, block: &BlockInfo, stored: Vec<u8>) -> Option<DecodedRowGroup> {
        let group = self.first_rows.binary_search(&block.rows.start).ok()?;
        let window = Arc::new(BlockBytes { offset: block.bytes.start, bytes: stored.into() });
        let (first, rows) = (usize::from(self.columns.name), index(block.rows.end - block.rows.start));
        let documents = match self.columns.doc_freq {
            true => self.column::<Int64Type>(&window, group, first + 3, rows)?,
            false => Vec::new(),
        };
        Some(DecodedRowGroup {
            ngrams: self.column::<ByteArrayType>(&window, group, first, rows)?,
            counts: self.column::<Int64Type>(&window, group, first + 2, rows)?,
            documents,
        })
    }

    fn column<T: DataType>(
        &self,
        window: &Arc<BlockBytes>,
        group: usize,
        column: usize,
        rows: usize,
    ) -> Option<Vec<T::T>> {
        let chunk = self.metadata.row_groups().get(group)?.columns().get(column)?;
        let pages = SerializedPageReader::new(Arc::clone(window), chunk, rows, None).ok()?;
        let mut values = Vec::new();
        ColumnReaderImpl::<T>::new(chunk.column_descr_ptr(), Box::new(pages))
            .read_records(rows, None, None, &mut values)
            .ok()?;
        (values.len() == rows).then_some(values)
    }
}

impl DecodedRowGroup {
    pub fn visit(&self, first: u64, mut visit: impl FnMut(Row<'_>) -> Result<bool>) -> Result<()> {
        for (row, (ngram, &count)) in self.ngrams.iter().zip(&self.counts).enumerate() {
            let repeats = self.documents.get(row).map_or(0, |&documents| count.abs_diff(documents));
            let tally = Tally { count: count.cast_unsigned(), repeats };
            if !visit(Row { ngram: ngram.data().into(), tally, number: first + row as u64 })? {
                break;
            }
        }
        Ok(())
    }
}
