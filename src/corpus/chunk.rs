//! A chunk: the input that one thread has read and is about to parse.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::bad_input::undecodable;
use super::config::ReadConfig;
use super::document::{DocumentSink, Label};
use super::lines::count_line_ends;
use super::options::ReadOptions;
use super::origin::Origin;
use super::parser::{Edges, Lines, ParseLines, ParseRecord, ParseState, Parser};
use crate::base::{Error, Pages, Result, Totals};

/// How many bytes each fragment or file counts towards a full chunk, so that many empty records also fill one.
/// This must not change: the blocks of a per-document result end where the chunks end.
const FRAGMENT_COST: usize = 72;

/// Consecutive bytes of a chunk that come from one file.
pub(super) struct Fragment {
    pub origin: Arc<Origin>,
    range: Range<usize>,
    /// The line or row of the slice at which the fragment starts.
    line: u64,
    content: Content,
}

/// What the bytes of a fragment are.
pub(super) enum Content {
    /// Lines that still have to be parsed.
    Lines(ParseLines, Edges),
    /// The text of one record. `id` is the range of the chunk that holds its name.
    Record { id: Option<Range<usize>>, number: u64 },
    /// One record that still has to be parsed.
    Unparsed { parse: ParseRecord, number: u64 },
    /// A record that could not be read. The error has no location yet.
    Bad(Error),
}

/// Some input that one thread works on. Its memory is reused from one read to the next.
pub struct Chunk {
    pub(super) bytes: Pages<u8>,
    pub(super) fragments: Vec<Fragment>,
    /// What the readers skipped or repaired.
    pub(super) totals: Totals,
    /// How many files start in the chunk.
    pub(super) files: usize,
    /// A buffer for parsers that assemble a document's text from several fields.
    scratch: Vec<u8>,
}

impl Default for Chunk {
    fn default() -> Self {
        Self {
            bytes: Pages::with_capacity(1 << 20),
            fragments: Vec::new(),
            totals: Totals::default(),
            files: 0,
            scratch: Vec::new(),
        }
    }
}

/// Why a chunk could not be parsed.
pub(super) struct ParseFailure {
    pub error: Error,
    /// The slice that holds the bad record, if a bad record is the cause.
    pub origin: Option<Arc<Origin>>,
}

impl Chunk {
    pub(super) fn clear(&mut self) {
        self.bytes.set_len(0);
        self.fragments.clear();
        self.totals = Totals::default();
        self.files = 0;
    }

    pub(super) fn is_full(&self, size: usize) -> bool {
        self.bytes.len() + self.fragments.len().max(self.files) * FRAGMENT_COST >= size
    }

    /// Appends bytes, and returns where they are.
    pub(super) fn add(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }

    pub(super) fn add_fragment(&mut self, origin: &Arc<Origin>, line: u64, range: Range<usize>, content: Content) {
        self.fragments.push(Fragment { origin: Arc::clone(origin), range, line, content });
    }

    /// Appends `more` bytes from `input`. Returns true if the input ended before that.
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

    /// Fails if the chunk holds invalid UTF-8 from a file that is one document.
    pub(super) fn check_text_files(&self, options: &ReadOptions) -> Result<()> {
        self.fragments.iter().filter(|fragment| fragment.origin.form.is_one_document(options)).try_for_each(
            |Fragment { origin, range, line, .. }| {
                let bytes = &self.bytes[range.clone()];
                simdutf8::compat::from_utf8(bytes).map(drop).map_err(|bad| {
                    origin.locate(line + count_line_ends(&bytes[..bad.valid_up_to()]), undecodable(options, origin))
                })
            },
        )
    }

    /// Passes the chunk's documents to `sink`, and adds the counts of files and documents to `totals`.
    pub(super) fn parse(
        &mut self,
        config: &ReadConfig,
        sink: &mut dyn DocumentSink,
        totals: &mut Totals,
    ) -> Result<(), ParseFailure> {
        let mut state = ParseState::default();
        for Fragment { origin, range, line, content } in &self.fragments {
            let mut parser = Parser { config, origin, sink, totals, state: &mut state };
            let (line, bytes, scratch) = (*line, &self.bytes[range.clone()], &mut self.scratch);
            let parsed = match content {
                Content::Lines(parse, edges) => {
                    parse(&mut parser, Lines { bytes, first: line, edges: *edges, scratch })
                }
                Content::Record { id, number } => {
                    let id = id.clone().map(|id| String::from_utf8_lossy(&self.bytes[id]));
                    parser.record(line, Label::Record(id.as_deref(), Some(*number)), bytes)
                }
                Content::Unparsed { parse, number } => parse(&mut parser, line, Some(*number), bytes, scratch),
                Content::Bad(error) => parser.bad_record(origin.locate(line, error.clone())),
            };
            parsed.map_err(|error| ParseFailure { error, origin: state.met_bad_record.then(|| Arc::clone(origin)) })?;
        }
        totals.absorb(&self.totals);
        totals.add("files", self.files as u64);
        state.add_to(totals);
        Ok(())
    }
}

impl From<ParseFailure> for Error {
    fn from(failure: ParseFailure) -> Self {
        failure.error
    }
}

/// What is left to read after a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    /// The input has ended.
    Nothing,
    /// There is more, and any thread can take the next chunk.
    AnyThread,
    /// The same thread must take the next chunk, because it continues the last sentence or document of this one.
    SameThread,
}

/// Reads one slice of a file.
pub(super) trait Reader: Send {
    /// Adds fragments of about `size` bytes in total to the chunk.
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest>;
}

/// The reader of a slice that holds nothing to count.
pub(super) struct Empty;

impl Reader for Empty {
    fn read(&mut self, _: &mut Chunk, _: usize) -> Result<Rest> {
        Ok(Rest::Nothing)
    }
}
