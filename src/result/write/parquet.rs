//! Parquet: a block is a row group. Any thread encodes its columns, and the part's writer only
//! copies them and keeps the footer.

use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::SortingColumn;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{SchemaDescriptor, TypePtr};

use super::block::{Block, ColumnChunk};
use super::prefixes::NgramColumn;
use crate::base::{Error, ErrorKind, Result, Setting, message, narrow};
use crate::result::scope::Columns;
use crate::runs::trie::{KeyBuffer, Tally};

const GROUP_ROWS: usize = 1 << 17;
const GROUP_BYTES: usize = 4 << 20;

fn schema(columns: Columns) -> TypePtr {
    let doc = if columns.name { "required binary doc (STRING);" } else { "" };
    let documents = if columns.doc_freq { "required int64 documents;" } else { "" };
    let text = format!(
        "message counts {{ {doc} required binary ngram (STRING); required int32 n; required int64 count; {documents} }}"
    );
    Arc::new(parquet::schema::parser::parse_message_type(&text).expect("the schema is well formed"))
}

fn properties(columns: Columns) -> Arc<WriterProperties> {
    let by_ngram = SortingColumn { column_idx: 0, descending: false, nulls_first: false };
    let builder = WriterProperties::builder()
        .set_created_by("tallygram".to_owned())
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_sorting_columns((!columns.name).then(|| vec![by_ngram]));
    Arc::new(builder.build())
}

fn failure(cause: ParquetError) -> Error {
    Error::new(ErrorKind::Bug, format!("cannot encode Parquet: {cause}"))
}

/// The rows of the next row group.
pub struct RowGroupEncoder {
    columns: Columns,
    schema: SchemaDescriptor,
    properties: Arc<WriterProperties>,
    /// The name of each document, and its first row.
    names: Vec<(ByteArray, usize)>,
    ngrams: NgramColumn,
    orders: Vec<i32>,
    counts: Vec<i64>,
    documents: Vec<i64>,
}

impl RowGroupEncoder {
    pub fn new(columns: Columns) -> Self {
        let (schema, properties) = (SchemaDescriptor::new(schema(columns)), properties(columns));
        Self {
            columns,
            schema,
            properties,
            names: Vec::new(),
            ngrams: NgramColumn::default(),
            orders: Vec::new(),
            counts: Vec::new(),
            documents: Vec::new(),
        }
    }

    pub fn begin_document(&mut self, name: &str) {
        self.names.push((name.into(), self.counts.len()));
    }

    /// Adds a row, and returns whether the group is full.
    #[inline(never)]
    pub fn add(&mut self, key: &mut KeyBuffer, tally: Tally) -> Result<bool> {
        let too_large = |_| {
            Error::data("a count does not fit in Parquet's 63 bits")
                .remedy(message!["choose another format, such as ", Setting::Format.set_to("tsv")])
        };
        self.counts.push(tally.count.try_into().map_err(too_large)?);
        if self.columns.doc_freq {
            self.documents.push(tally.documents().cast_signed());
        }
        self.orders.push(narrow(key.depth()));
        self.ngrams.add(key);
        Ok(self.counts.len() >= GROUP_ROWS || self.ngrams.text_bytes >= GROUP_BYTES)
    }

    pub fn close(&mut self, block: &mut Block) -> Result<()> {
        block.columns = if self.counts.is_empty() { Vec::new() } else { self.encode().map_err(failure)? };
        // The last document may continue in the next group.
        self.names.drain(..self.names.len().saturating_sub(1));
        self.names.iter_mut().for_each(|(_, row)| *row = 0);
        self.orders.clear();
        self.counts.clear();
        self.documents.clear();
        Ok(())
    }

    fn encode(&mut self) -> Result<Vec<ColumnChunk>, ParquetError> {
        let mut columns = Vec::new();
        if self.columns.name {
            let ends = self.names.iter().skip(1).map(|(_, row)| *row).chain([self.counts.len()]);
            let names = self
                .names
                .iter()
                .zip(ends)
                .flat_map(|((name, start), end)| std::iter::repeat_n(name.clone(), end - start));
            self.column::<ByteArrayType>(&mut columns, names)?;
        }
        columns.push(self.ngrams.take(self.schema.column(columns.len()), !self.columns.name)?);
        self.column::<Int32Type>(&mut columns, self.orders.iter().copied())?;
        self.column::<Int64Type>(&mut columns, self.counts.iter().copied())?;
        if self.columns.doc_freq {
            self.column::<Int64Type>(&mut columns, self.documents.iter().copied())?;
        }
        Ok(columns)
    }

    fn column<T: DataType>(
        &self,
        columns: &mut Vec<ColumnChunk>,
        mut values: impl Iterator<Item = T::T>,
    ) -> Result<(), ParquetError> {
        let mut bytes = TrackedWrite::new(Vec::new());
        let pages = Box::new(SerializedPageWriter::new(&mut bytes));
        let mut writer =
            ColumnWriterImpl::<T>::new(self.schema.column(columns.len()), Arc::clone(&self.properties), pages);
        let mut batch = Vec::new();
        loop {
            batch.clear();
            batch.extend(values.by_ref().take(1024));
            if writer.write_batch(&batch, None, None)? == 0 {
                break;
            }
        }
        let closed = writer.close()?;
        columns.push((bytes.into_inner()?.into(), closed));
        Ok(())
    }
}

/// Joins row groups into a Parquet file. It returns the file's bytes piece by piece, and keeps only the footer.
pub struct ParquetFile(SerializedFileWriter<Vec<u8>>);

impl ParquetFile {
    pub fn new(columns: Columns) -> Result<Self> {
        SerializedFileWriter::new(Vec::new(), schema(columns), properties(columns)).map(Self).map_err(failure)
    }

    /// Adds a row group unless it has no columns, and returns the bytes of the file since the last call.
    pub fn add(&mut self, columns: Vec<ColumnChunk>) -> Result<Vec<u8>> {
        if !columns.is_empty() {
            let mut group = self.0.next_row_group().map_err(failure)?;
            columns.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed)).map_err(failure)?;
            group.close().map_err(failure)?;
        }
        self.0.flush()?;
        Ok(std::mem::take(self.0.inner_mut()))
    }

    pub fn footer(self) -> Result<Vec<u8>> {
        self.0.into_inner().map_err(failure)
    }
}
