//! Cuts line-based input into fragments.

use std::sync::Arc;

use super::chunk::{Chunk, Content, Reader, Rest};
use super::decode::Bytes;
use super::doc_tags::CLOSING_LINE;
use super::layout::Layouts;
use super::lines::count_line_ends;
use super::origin::{MAX_RECORD_BYTES, Origin};
use super::parser::{Edges, ParseLines};
use super::unit::{MARGIN, Unit};
use crate::base::{Result, lock};
use crate::text::LineLayout;

/// How the lines of one file are cut and parsed.
pub struct LineRules {
    /// A fragment holds whole units, unless one unit is larger than a chunk.
    pub unit: Unit,
    pub large: LargeUnit,
    /// The layout of the document in which the reader starts. It may be `None` only for `<doc>` documents, whose
    /// layout the reader then detects.
    pub layout: Option<LineLayout>,
    pub parse: ParseLines,
}

/// What to do with a unit that is larger than a chunk.
#[derive(Clone, Copy)]
pub enum LargeUnit {
    /// Grow the chunk until the unit fits.
    Hold,
    /// Cut it anywhere. One thread gets all its fragments.
    Stream,
    /// Cut it between these smaller units. One thread gets all its fragments.
    StreamBy(Unit),
    /// Cut it between lines or paragraphs, as its layout allows. Any thread can take each fragment.
    Share,
}

/// Reads UTF-8 text, one fragment at a time.
pub struct LineReader {
    bytes: Bytes,
    origin: Arc<Origin>,
    unit: Unit,
    large: LargeUnit,
    parse: ParseLines,
    layouts: Arc<Layouts>,
    /// The bytes that were read past the end of the last fragment.
    ahead: Vec<u8>,
    line: u64,
    /// The edges of the next fragment. Whether it is complete is not known yet.
    edges: Edges,
}

/// Where a fragment ends.
struct FragmentEnd {
    at: usize,
    rest: Rest,
    /// No sentence crosses this offset.
    complete: bool,
    /// A unit starts at this offset.
    between_units: bool,
}

impl LineReader {
    pub fn new(bytes: Bytes, origin: Arc<Origin>, layouts: Arc<Layouts>, rules: LineRules) -> Self {
        let LineRules { unit, large, layout, parse } = rules;
        let edges = Edges { starts_file: origin.start == 0, starts_line: true, complete: true, layout };
        Self { bytes, origin, unit, large, parse, layouts, ahead: Vec::new(), line: 0, edges }
    }

    /// The best end for a fragment that starts with `bytes`, or `None` if more bytes must be read first.
    fn find_end(&mut self, bytes: &[u8]) -> Option<FragmentEnd> {
        let last_start = |unit: Unit| unit.starts(bytes).next_back();
        if let Some(at) = last_start(self.unit) {
            return Some(FragmentEnd { at, rest: Rest::AnyThread, complete: true, between_units: true });
        }
        let inside = |at, rest, complete| Some(FragmentEnd { at, rest, complete, between_units: false });
        let between_sentences = match self.large {
            LargeUnit::Hold => return None,
            LargeUnit::StreamBy(unit) => return inside(last_start(unit)?, Rest::SameThread, true),
            LargeUnit::Stream => Rest::SameThread,
            LargeUnit::Share => Rest::AnyThread,
        };
        if self.edges.layout.is_none() && bytes.len() < self.layouts.tagged_sample_bytes() {
            return None;
        }
        let layout = *self.edges.layout.get_or_insert_with(|| self.layouts.of_tagged(bytes));
        if let Some(at) = last_start(Unit::of_sentences(layout)) {
            return inside(at, between_sentences, true);
        }
        inside(last_start(Unit::Line).unwrap_or_else(|| cut_inside_line(bytes)), Rest::SameThread, false)
    }
}

/// An offset near the end of `bytes` that does not split a character, a CRLF or a closing tag.
fn cut_inside_line(bytes: &[u8]) -> usize {
    let last = bytes.len() - MARGIN;
    let starts_character = |&at: &usize| !matches!(bytes[at], 0x80..0xC0 | b'\n');
    let tag = (last - MARGIN..last).find(|&at| at > 0 && bytes[at..].starts_with(CLOSING_LINE.as_bytes()));
    tag.or_else(|| (last - 3..=last).rev().find(starts_character)).unwrap_or(last)
}

impl Reader for LineReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        let start = chunk.bytes.len();
        chunk.bytes.extend_from_slice(&self.ahead);
        let mut wanted = size + 3 * MARGIN;
        let end = loop {
            let ended = chunk.fill(&mut self.bytes, wanted)?;
            let bytes = &chunk.bytes[start..];
            if ended {
                break FragmentEnd { at: bytes.len(), rest: Rest::Nothing, complete: true, between_units: true };
            }
            if let Some(end) = self.find_end(bytes) {
                break end;
            }
            if bytes.len() > MAX_RECORD_BYTES {
                return Err(self.origin.too_large(self.line));
            }
            wanted = bytes.len() / 2;
        };
        let range = start..start + end.at;
        self.ahead.clear();
        self.ahead.extend_from_slice(&chunk.bytes[range.end..]);
        chunk.bytes.set_len(range.end);
        let content = Content::Lines(Arc::clone(&self.parse), Edges { complete: end.complete, ..self.edges });
        chunk.add_fragment(&self.origin, self.line, range.clone(), content);
        chunk.totals.absorb(&std::mem::take(&mut lock(&self.origin.repairs)));
        if end.rest != Rest::Nothing {
            let fragment = &chunk.bytes[range];
            let has_doc_tags = matches!(self.unit, Unit::TaggedDocument);
            self.line += count_line_ends(fragment);
            // Text before the first `<doc>` is a document that is named after the file. Blank lines are not, so
            // after a blank fragment that document may still start in the next one.
            self.edges.starts_file &= has_doc_tags && fragment.trim_ascii().is_empty();
            self.edges.starts_line = end.between_units || matches!(fragment.last(), Some(b'\n' | b'\r'));
            if has_doc_tags && end.between_units {
                self.edges.layout = self.layouts.fixed;
            }
        }
        Ok(end.rest)
    }
}
