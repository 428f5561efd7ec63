//! Parquet's column of n-grams, in its `DELTA_BYTE_ARRAY` encoding: for each row, how many bytes it
//! shares with the row before, and the rest. The records already say what is shared. If the Parquet
//! library had to find that again from whole n-grams, a job would take twice as long.

use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::block::ColumnChunk;
use crate::base::{narrow, varint};
use crate::runs::trie::KeyBuffer;

/// Longer n-grams are not stored in the footer as a column's minimum or maximum.
const LONGEST_STATISTIC: usize = 4096;

#[derive(Default)]
pub struct NgramColumn {
    shared: Vec<i32>,
    rest_sizes: Vec<i32>,
    rests: Vec<u8>,
    last_size: usize,
    /// The total size of the whole n-grams, which is the memory that a reader needs.
    pub text_bytes: usize,
}

impl NgramColumn {
    #[inline(always)]
    pub fn add(&mut self, key: &mut KeyBuffer) {
        let (words, shared) = (key.words(), key.sent_bytes().min(self.last_size));
        let (rest, end) = (words.after(shared), self.rests.len() + words.size() - shared);
        match rest.as_short() {
            Some(block) => self.rests.extend_from_slice(block),
            None => self.rests.extend_from_slice(rest.bytes()),
        }
        self.rests.truncate(end);
        self.shared.push(narrow(shared));
        self.rest_sizes.push(narrow(rest.size()));
        self.last_size = words.size();
        self.text_bytes += words.size();
        key.set_sent(key.depth());
    }

    /// Rebuilds the last n-gram, from its end to its start.
    fn last(&self) -> Vec<u8> {
        let (mut last, mut known, mut end) = (vec![0; self.last_size], self.last_size, self.rests.len());
        for (&shared, &size) in self.shared.iter().zip(&self.rest_sizes).rev() {
            let [shared, size] = [shared, size].map(|number| number.unsigned_abs() as usize);
            end -= size;
            if shared < known {
                last[shared..known].copy_from_slice(&self.rests[end..][..known - shared]);
                known = shared;
            }
        }
        last
    }

    /// Removes all rows, and returns them as a column of one page. A `sorted` column gets its minimum and maximum.
    pub fn take(&mut self, column: ColumnDescPtr, sorted: bool) -> Result<ColumnChunk, ParquetError> {
        let (rows, mut page) = (self.shared.len(), Vec::with_capacity(self.rests.len() + 3 * self.shared.len()));
        delta_binary_packed(&self.shared, &mut page);
        delta_binary_packed(&self.rest_sizes, &mut page);
        page.extend_from_slice(&self.rests);
        let (size, encoding) = (page.len(), Encoding::DELTA_BYTE_ARRAY);
        let page = Page::DataPage {
            buf: page.into(),
            num_values: narrow(rows),
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        let mut bytes = TrackedWrite::new(Vec::new());
        let bytes_written =
            SerializedPageWriter::new(&mut bytes).write_page(CompressedPage::new(page, size))?.bytes_written;
        let mut metadata = ColumnChunkMetaData::builder(column)
            .set_compression(Compression::UNCOMPRESSED)
            .set_encodings(vec![Encoding::RLE, encoding])
            .set_num_values(narrow(rows))
            .set_data_page_offset(0)
            .set_total_compressed_size(bytes_written.cast_signed())
            .set_total_uncompressed_size(bytes_written.cast_signed());
        let first = &self.rests[..self.rest_sizes[0].unsigned_abs() as usize];
        if sorted && first.len().max(self.last_size) <= LONGEST_STATISTIC {
            metadata = metadata.set_statistics(Statistics::byte_array(
                Some(first.into()),
                Some(self.last().into()),
                None,
                Some(0),
                false,
            ));
        }
        let metadata = metadata.build()?;
        let closed = ColumnCloseResult {
            bytes_written,
            rows_written: rows as u64,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        self.shared.clear();
        self.rest_sizes.clear();
        self.rests.clear();
        (self.last_size, self.text_bytes) = (0, 0);
        Ok((bytes.into_inner()?.into(), closed))
    }
}

/// Parquet's `DELTA_BINARY_PACKED`, in blocks of four groups of 32 differences.
fn delta_binary_packed(values: &[i32], out: &mut Vec<u8>) {
    let put = |out: &mut Vec<u8>, value: u32| varint(value.into(), |byte| out.push(byte));
    let zigzag = |value: i32| (value << 1 ^ value >> 31).cast_unsigned();
    [128, 4, narrow(values.len()), zigzag(values[0])].into_iter().for_each(|number| put(out, number));
    let differences: Vec<i32> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    for block in differences.chunks(128) {
        let (least, most) =
            block.iter().fold((i32::MAX, i32::MIN), |(least, most), &value| (least.min(value), most.max(value)));
        let width = most.abs_diff(least).checked_ilog2().map_or(0, |bits| bits + 1);
        put(out, zigzag(least));
        out.extend([width.to_le_bytes()[0]; 4]);
        let (mut bits, mut held) = (0_u64, 0);
        for &value in block.iter().chain(std::iter::repeat(&least)).take(block.len().next_multiple_of(32)) {
            bits |= u64::from(value.abs_diff(least)) << held;
            held += width;
            if held >= 32 {
                out.extend_from_slice(&bits.to_le_bytes()[..4]);
                (bits, held) = (bits >> 32, held - 32);
            }
        }
    }
}
