//! The step between a form and the job. A form finds documents in a fragment of a chunk, and calls a [`Parser`],
//! which validates their bytes, applies the policy for bad input, and passes them to the [`DocumentSink`].

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::bad_input::{can_skip_undecodable, is_in_data, note_replaced, note_skipped, undecodable};
use super::config::ReadConfig;
use super::document::{Document, DocumentSink, Label};
use super::lines::count_line_ends;
use super::options::BadInput;
use super::origin::Origin;
use super::properties::Framing;
use crate::base::{Error, Location, Result, Totals};
use crate::text::{LineLayout, TextError};

/// The name of the total that counts documents whose form gives their words, as CoNLL-U does.
pub const TOKENIZED_DOCUMENTS: &str = "tokenized_documents";

/// Finds the documents in some lines of a file.
pub type ParseLines = Arc<dyn Fn(&mut Parser<'_>, Lines<'_>) -> Result<()> + Send + Sync>;

/// Finds the document in one record. It gets the record's line, its number, its bytes, and a scratch buffer.
pub type ParseRecord = fn(&mut Parser<'_>, u64, Option<u64>, &[u8], &mut Vec<u8>) -> Result<()>;

/// A fragment of line-based input.
pub struct Lines<'a> {
    pub bytes: &'a [u8],
    /// The number of its first line in the slice.
    pub first: u64,
    pub edges: Edges,
    /// A buffer that the form may use.
    pub scratch: &'a mut Vec<u8>,
}

/// How a fragment of lines connects to the fragments before and after it.
#[derive(Clone, Copy)]
pub struct Edges {
    pub starts_file: bool,
    pub starts_line: bool,
    /// If this is false, the last sentence may continue in the next fragment.
    pub complete: bool,
    /// The layout of the first document, if it cannot be detected from this fragment alone.
    pub layout: Option<LineLayout>,
}

/// What has been seen so far in one chunk.
#[derive(Default)]
pub struct ParseState {
    documents: u64,
    wrapped: u64,
    tokenized: u64,
    /// Parsing has stopped at a bad record.
    pub met_bad_record: bool,
}

impl ParseState {
    pub fn add_to(&self, totals: &mut Totals) {
        totals.add("documents", self.documents);
        for (name, documents) in [("unwrapped_documents", self.wrapped), (TOKENIZED_DOCUMENTS, self.tokenized)] {
            if documents > 0 {
                totals.add(name, documents);
            }
        }
    }
}

/// Receives what a form finds in one fragment. Each `line` is counted from 0, from the start of the slice.
pub struct Parser<'a> {
    pub config: &'a ReadConfig,
    pub origin: &'a Arc<Origin>,
    pub sink: &'a mut dyn DocumentSink,
    pub totals: &'a mut Totals,
    pub state: &'a mut ParseState,
}

impl Parser<'_> {
    /// Skips a bad record if the options allow that, and otherwise returns the error.
    pub fn bad_record(&mut self, error: Error) -> Result<()> {
        if !self.config.options.skips() {
            self.state.met_bad_record = true;
            return Err(error);
        }
        note_skipped(error, "skipped_records", self.totals);
        Ok(())
    }

    /// The location of the end of `text`, which starts on `line`.
    fn location(&self, line: u64, text: &[u8]) -> Location {
        self.origin.location(match self.origin.form {
            // The lines of the extracted text are unrelated to those of the file.
            form if form.framing == Framing::Markup => None,
            form if form.keeps_line_ends => Some(line + count_line_ends(text)),
            _ => Some(line),
        })
    }

    /// Validates `bytes` as UTF-8. Returns `None` if they are invalid and their record is skipped.
    pub fn decode<'b>(&mut self, line: u64, bytes: &'b [u8]) -> Result<Option<Cow<'b, str>>> {
        let location = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => return Ok(Some(text.into())),
            Err(bad) => self.location(line, &bytes[..bad.valid_up_to()]),
        };
        let options = &self.config.options;
        if options.bad_input == BadInput::Replace {
            note_replaced(bytes, &location, self.totals);
            return Ok(Some(String::from_utf8_lossy(bytes)));
        }
        let error = undecodable(options, self.origin).within(location);
        if can_skip_undecodable(options, self.origin) { self.bad_record(error).map(|()| None) } else { Err(error) }
    }

    /// Starts a document.
    pub fn begin(&mut self, line: u64, label: Label<'_>, layout: LineLayout) -> Result<()> {
        self.state.documents += 1;
        self.state.wrapped += u64::from(self.config.layouts.is_detected_as_wrapped(layout));
        self.state.tokenized += u64::from(layout == LineLayout::Tokenized);
        self.sink.begin(&Document { origin: self.origin, line, label })
    }

    /// Adds `text[range]` to the current document. `text` starts on `line`.
    pub fn text(
        &mut self,
        line: u64,
        text: &str,
        range: Range<usize>,
        layout: LineLayout,
        complete: bool,
    ) -> Result<()> {
        self.sink.text(&text[range.clone()], layout, complete).map_err(|TextError { offset, error }| match offset {
            Some(offset) if is_in_data(&error) => {
                error.within(self.location(line, &text.as_bytes()[..text.len().min(range.start + offset)]))
            }
            _ => error,
        })
    }

    /// Validates `bytes` and adds them to the current document, or to a new one if there is a `label`.
    pub fn document(
        &mut self,
        line: u64,
        label: Option<Label<'_>>,
        bytes: &[u8],
        layout: LineLayout,
        complete: bool,
    ) -> Result<()> {
        let Some(text) = self.decode(line, bytes)? else { return Ok(()) };
        label.map_or(Ok(()), |label| self.begin(line, label, layout))?;
        self.text(line, &text, 0..text.len(), layout, complete)
    }

    /// Passes on a whole document, and detects its layout.
    pub fn record(&mut self, line: u64, label: Label<'_>, bytes: &[u8]) -> Result<()> {
        self.document(line, Some(label), bytes, self.config.layouts.of(bytes), true)
    }
}
