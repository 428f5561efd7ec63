//! A chunk of input: its bytes, and where each block of them came from.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::origin::Origin;
use super::problem::Problem;
use crate::base::{Pages, Totals};
use crate::text::LineLayout;

pub(super) struct Block {
    pub origin: Arc<Origin>,
    pub range: Range<usize>,
    /// The line or row of the slice at which the block starts.
    pub line: u64,
    pub shape: Shape,
}

pub(super) enum Shape {
    /// Lines in the origin's form.
    Lines(Edges),
    /// The text of one record.
    Record { id: Option<Range<usize>>, number: u64 },
    /// One record as a JSON value.
    Json { number: u64 },
    /// A record that could not be read.
    Bad(Problem),
}

/// How a block of lines fits between its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Edges {
    pub starts_file: bool,
    pub starts_line: bool,
    /// If not, a sentence may go on in the next block.
    pub complete: bool,
    /// The layout of the block's first document, if the block is not enough to decide it.
    pub layout: Option<LineLayout>,
}

/// Some input that one thread works on, reused from one read to the next.
pub struct Chunk {
    pub(super) bytes: Pages<u8>,
    pub(super) blocks: Vec<Block>,
    /// What the readers skipped or repaired.
    pub(super) totals: Totals,
    /// How many files start in the chunk.
    pub(super) files: usize,
    /// Room for text that is put together from the pieces of a record.
    pub(super) record: Vec<u8>,
}

impl Default for Chunk {
    fn default() -> Self {
        Self {
            bytes: Pages::with_capacity(1 << 20),
            blocks: Vec::new(),
            totals: Totals::default(),
            files: 0,
            record: Vec::new(),
        }
    }
}

impl Chunk {
    pub(super) fn clear(&mut self) {
        self.bytes.set_len(0);
        self.blocks.clear();
        self.totals = Totals::default();
        self.files = 0;
    }

    pub(super) fn is_full(&self, size: usize) -> bool {
        self.bytes.len() + self.blocks.len().max(self.files) * size_of::<Block>() >= size
    }

    pub(super) fn add(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }

    pub(super) fn add_block(&mut self, origin: &Arc<Origin>, line: u64, range: Range<usize>, shape: Shape) {
        self.blocks.push(Block { origin: Arc::clone(origin), range, line, shape });
    }

    /// Reads `more` bytes. Returns whether the input ended first.
    pub(super) fn fill(&mut self, input: &mut impl Read, more: usize) -> io::Result<bool> {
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
    /// The same thread must take the next chunk, which goes on with this one's last sentence or document.
    Attached,
}

/// Reads one slice of a file, in one form.
pub(super) trait Reader: Send {
    /// Adds blocks of about `size` bytes in all to the chunk.
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest, Problem>;
}

/// The reader of a slice that holds nothing to count.
pub(super) struct Empty;

impl Reader for Empty {
    fn read(&mut self, _: &mut Chunk, _: usize) -> Result<Rest, Problem> {
        Ok(Rest::Nothing)
    }
}
