//! Cuts line-based input into blocks.

use std::sync::Arc;

use super::Rest;
use super::chunk::{Chunk, Edges, Reader, Shape};
use super::decode::Bytes;
use super::forms::wiki;
use super::layout::{Layouts, unit_of};
use super::lines::{MARGIN, Unit, count_line_ends};
use super::origin::{MAX_RECORD_BYTES, Origin};
use super::problem::Problem;
use crate::base::lock;
use crate::text::LineLayout;

/// What to do with a unit that is larger than a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LargeUnit {
    /// Make the block larger.
    Hold,
    /// Cut it anywhere. One thread gets all its blocks.
    Stream,
    /// Cut it between these smaller units. One thread gets all its blocks.
    StreamBy(Unit),
    /// Cut it between lines or paragraphs, as its layout allows. Any thread can take each block.
    Share,
}

/// Reads UTF-8 a block at a time.
pub struct LineReader {
    bytes: Bytes,
    origin: Arc<Origin>,
    unit: Unit,
    large: LargeUnit,
    layouts: Arc<Layouts>,
    /// What was read beyond the last block.
    ahead: Vec<u8>,
    line: u64,
    /// The edges of the next block, as far as they are known.
    edges: Edges,
}

/// Where a block ends.
struct Cut {
    at: usize,
    rest: Rest,
    complete: bool,
    /// A unit starts there.
    between_units: bool,
}

impl LineReader {
    /// `layout` is that of the document in which `bytes` start. Only `<doc>` documents may do without.
    pub fn new(
        bytes: Bytes,
        origin: Arc<Origin>,
        (unit, large): (Unit, LargeUnit),
        layouts: Arc<Layouts>,
        layout: Option<LineLayout>,
    ) -> Self {
        let edges = Edges { starts_file: origin.start == 0, starts_line: true, complete: true, layout };
        Self { bytes, origin, unit, large, layouts, ahead: Vec::new(), line: 0, edges }
    }

    /// Where to end a block that starts with `bytes`, unless that takes more of them.
    fn cut(&mut self, bytes: &[u8]) -> Option<Cut> {
        let last_start = |unit: Unit| unit.starts(bytes).next_back();
        if let Some(at) = last_start(self.unit) {
            return Some(Cut { at, rest: Rest::Apart, complete: true, between_units: true });
        }
        let inside = |at, rest, complete| Some(Cut { at, rest, complete, between_units: false });
        match self.large {
            LargeUnit::Hold => return None,
            LargeUnit::StreamBy(unit) => return inside(last_start(unit)?, Rest::Attached, true),
            LargeUnit::Stream | LargeUnit::Share => {}
        }
        if self.edges.layout.is_none() && bytes.len() < wiki::window(&self.layouts) {
            return None;
        }
        let layout = *self.edges.layout.get_or_insert_with(|| wiki::layout(bytes, &self.layouts));
        if let Some(at) = last_start(unit_of(layout)) {
            return inside(at, if self.large == LargeUnit::Share { Rest::Apart } else { Rest::Attached }, true);
        }
        inside(last_start(Unit::Line).unwrap_or_else(|| cut_inside_line(bytes)), Rest::Attached, false)
    }
}

/// A place near the end of `bytes` that is inside no character, no CRLF and no closing tag.
fn cut_inside_line(bytes: &[u8]) -> usize {
    let last = bytes.len() - MARGIN;
    let starts_character = |&at: &usize| !matches!(bytes[at], 0x80..0xC0 | b'\n');
    let tag = (last - MARGIN..last).find(|&at| at > 0 && bytes[at..].starts_with(wiki::CLOSING_LINE.as_bytes()));
    tag.or_else(|| (last - 3..=last).rev().find(starts_character)).unwrap_or(last)
}

impl Reader for LineReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest, Problem> {
        let start = chunk.bytes.len();
        chunk.bytes.extend_from_slice(&self.ahead);
        let mut wanted = size + 3 * MARGIN;
        let cut = loop {
            let ended = chunk.fill(&mut self.bytes, wanted)?;
            let bytes = &chunk.bytes[start..];
            if ended {
                break Cut { at: bytes.len(), rest: Rest::Nothing, complete: true, between_units: true };
            }
            if let Some(cut) = self.cut(bytes) {
                break cut;
            }
            if bytes.len() > MAX_RECORD_BYTES {
                return Err(self.origin.too_large(self.line));
            }
            wanted = bytes.len() / 2;
        };
        let range = start..start + cut.at;
        self.ahead.clear();
        self.ahead.extend_from_slice(&chunk.bytes[range.end..]);
        chunk.bytes.set_len(range.end);
        let shape = Shape::Lines(Edges { complete: cut.complete, ..self.edges });
        chunk.add_block(&self.origin, self.line, range.clone(), shape);
        chunk.totals.absorb(&std::mem::take(&mut lock(&self.origin.repairs)));
        if cut.rest != Rest::Nothing {
            let block = &chunk.bytes[range];
            let is_wiki = self.unit == Unit::WikiDocument;
            self.line += count_line_ends(block);
            // Blank lines before the first `<doc>` are no document, but text after them is one.
            self.edges.starts_file &= is_wiki && block.trim_ascii().is_empty();
            self.edges.starts_line = cut.between_units || matches!(block.last(), Some(b'\n' | b'\r'));
            if is_wiki && cut.between_units {
                self.edges.layout = self.layouts.fixed;
            }
        }
        Ok(cut.rest)
    }
}
