//! A chunk of input: its bytes, and where each block of them came from.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use super::origin::Origin;
use crate::base::{Error, Pages, Result};

pub(super) struct Block {
    pub origin: Arc<Origin>,
    pub range: Range<usize>,
    /// The line or row of the slice at which the block starts.
    pub line: u64,
    pub shape: Shape,
}

pub(super) enum Shape {
    /// Lines in the origin's form. Unless they are `complete`, a sentence may go on in the next block.
    Lines { starts_file: bool, starts_line: bool, complete: bool },
    /// The text of one record.
    Record { id: Option<Range<usize>>, number: u64 },
    /// A record that could not be read.
    Bad(Error),
}

/// Some input that one thread works on, reused from one read to the next.
pub struct Chunk {
    pub(super) bytes: Pages<u8>,
    pub(super) blocks: Vec<Block>,
    /// Why files were left out.
    pub(super) skipped: Vec<Error>,
    /// How many files start in the chunk.
    pub(super) files: u64,
    /// Room for the text of one record of JSON.
    pub(super) record: Vec<u8>,
}

impl Default for Chunk {
    fn default() -> Self {
        Self {
            bytes: Pages::with_capacity(1 << 20),
            blocks: Vec::new(),
            skipped: Vec::new(),
            files: 0,
            record: Vec::new(),
        }
    }
}

impl Chunk {
    pub(super) fn clear(&mut self) {
        self.bytes.set_len(0);
        self.blocks.clear();
        self.skipped.clear();
        self.files = 0;
    }

    pub(super) fn is_full(&self, size: usize) -> bool {
        self.bytes.len() + (self.blocks.len() + self.skipped.len()) * size_of::<Block>() >= size
    }

    pub(super) fn add(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }

    /// Reads `more` bytes. Returns whether the input ended first.
    pub(super) fn fill(&mut self, input: &mut impl Read, more: usize) -> Result<bool> {
        let (mut filled, end) = (self.bytes.len(), self.bytes.len() + more);
        self.bytes.set_len(end);
        while filled < end {
            match input.read(&mut self.bytes[filled..])? {
                0 => break,
                read => filled += read,
            }
        }
        self.bytes.set_len(filled);
        Ok(filled < end)
    }
}

/// What is left of a source after a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    /// The source has ended.
    Nothing,
    /// Any thread can take the next chunk.
    Apart,
    /// The next chunk goes on with this one's last sentence or document.
    Attached,
}
