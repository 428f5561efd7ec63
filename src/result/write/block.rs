//! A block on its way from the thread that encodes it to its part.

use bytes::Bytes;
use parquet::column::writer::ColumnCloseResult;

use crate::base::Result;

/// An encoded column of a Parquet row group.
pub(super) type ColumnChunk = (Bytes, ColumnCloseResult);

/// Some rows of a part, ready to be stored.
#[derive(Default)]
pub struct Block {
    /// The block is the first `size` bytes of the buffer.
    pub(super) buffer: Vec<u8>,
    pub(super) size: usize,
    /// In Parquet, the block is these columns.
    pub(super) columns: Vec<ColumnChunk>,
    pub(super) rows: u64,
    /// The index key of the n-gram in the first row.
    pub(super) first: Vec<u8>,
    /// The documents that start in the block, each with the number of its first row in the block.
    pub(super) documents: Vec<(String, u64)>,
}

impl Block {
    /// Replaces the bytes of the block.
    pub fn set(&mut self, bytes: Vec<u8>) {
        (self.size, self.buffer) = (bytes.len(), bytes);
    }

    /// About how much memory the block holds.
    pub(super) fn memory(&self) -> usize {
        self.buffer.capacity()
            + self.columns.iter().map(|(bytes, _)| bytes.len()).sum::<usize>()
            + self.documents.len() * 64
    }
}

/// Takes blocks in order.
pub trait BlockSink {
    /// Takes a block, and may leave an empty one behind.
    fn put(&mut self, block: &mut Block) -> Result<()>;
}
