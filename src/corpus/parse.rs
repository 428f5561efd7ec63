//! A chunk to its documents, and what to do about those that are bad.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::chunk::{Chunk, Edges, Shape};
use super::decode::{can_skip, note_replaced, undecodable};
use super::document::{Document, DocumentSink, Label};
use super::forms::{conllu, json, vertical, wiki};
use super::lines::{count_line_ends, lines};
use super::origin::Origin;
use super::problem::Problem;
use super::{BadInput, Corpus, InputFormat, ReadOptions};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::text::{LineLayout, TextError};

/// The name of the count of documents whose form gives their words, as CoNLL-U does.
pub const TOKENIZED_DOCUMENTS: &str = "tokenized_documents";

impl Chunk {
    /// Fails if a plain text file in the chunk does not decode.
    pub(super) fn check_text_files(&self, options: &ReadOptions) -> Result<(), Problem> {
        self.blocks.iter().filter(|block| options.is_one_document(block.origin.format)).try_for_each(|block| {
            let bytes = &self.bytes[block.range.clone()];
            simdutf8::compat::from_utf8(bytes).map(drop).map_err(|bad| {
                let line = block.line + count_line_ends(&bytes[..bad.valid_up_to()]);
                block.origin.locate(line, undecodable(options, &block.origin))
            })
        })
    }

    /// Hands the chunk's documents to `out`, and adds what it saw to `totals`.
    pub(super) fn parse(&mut self, corpus: &Corpus, out: &mut dyn DocumentSink, totals: &mut Totals) -> Result<()> {
        self.parse_blocks(corpus, out, totals).map_err(|(_, error)| error)
    }

    /// Like [`Self::parse`], and the error of a bad record comes with the slice that it is in.
    pub(super) fn parse_blocks(
        &mut self,
        corpus: &Corpus,
        out: &mut dyn DocumentSink,
        totals: &mut Totals,
    ) -> Result<(), (Option<Arc<Origin>>, Error)> {
        let mut seen = Seen::default();
        for block in &self.blocks {
            let mut parser = Parser { corpus, origin: &block.origin, out, totals, seen: &mut seen };
            let (line, bytes) = (block.line, &self.bytes[block.range.clone()]);
            let parsed = match &block.shape {
                Shape::Bad(problem) => parser.bad_record(block.origin.locate(line, problem.clone())),
                Shape::Record { id, number } => {
                    let id = id.clone().map(|id| String::from_utf8_lossy(&self.bytes[id]));
                    parser.record(line, Label::Record(id.as_deref(), Some(*number)), bytes)
                }
                Shape::Json { number } => json::parse_value(&mut parser, line, Some(*number), bytes, &mut self.record),
                Shape::Lines(edges) => parser.lines(line, bytes, *edges, &mut self.record),
            };
            parsed.map_err(|error| (seen.bad_record.then(|| Arc::clone(&block.origin)), error))?;
        }
        totals.absorb(&self.totals);
        totals.add("files", self.files as u64);
        totals.add("documents", seen.documents);
        for (name, documents) in [("unwrapped_documents", seen.wrapped), (TOKENIZED_DOCUMENTS, seen.tokenized)] {
            if documents > 0 {
                totals.add(name, documents);
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Seen {
    documents: u64,
    wrapped: u64,
    tokenized: u64,
    /// Parsing has stopped at a bad record.
    bad_record: bool,
}

/// Takes what a form finds in one block. Each `line` counts from the start of the slice.
pub struct Parser<'a> {
    pub corpus: &'a Corpus,
    pub origin: &'a Arc<Origin>,
    out: &'a mut dyn DocumentSink,
    totals: &'a mut Totals,
    seen: &'a mut Seen,
}

impl Parser<'_> {
    fn lines(&mut self, first: u64, bytes: &[u8], edges: Edges, room: &mut Vec<u8>) -> Result<()> {
        let layout = edges.layout.unwrap_or(LineLayout::Lines);
        match self.origin.format {
            InputFormat::Wiki => wiki::parse(self, first, bytes, edges),
            InputFormat::Jsonl => json::parse_lines(self, first, bytes, room),
            InputFormat::Conllu => conllu::parse(self, first, bytes, edges),
            InputFormat::Vertical => vertical::parse(self, first, bytes, edges),
            format if self.corpus.options.is_one_document(format) => {
                self.document(first, edges.starts_file.then_some(Label::File), bytes, layout, edges.complete)
            }
            _ => lines(bytes).zip(first..).try_for_each(|((range, ended), line)| {
                let label = (edges.starts_line || range.start > 0).then_some(Label::Record(None, None));
                self.document(line, label, &bytes[range], layout, ended || edges.complete)
            }),
        }
    }

    /// Skips a record, or fails.
    pub fn bad_record(&mut self, problem: Problem) -> Result<()> {
        if !self.corpus.options.skips() {
            self.seen.bad_record = true;
            return Err(problem.into());
        }
        problem.note_skipped("skipped_records", self.totals);
        Ok(())
    }

    /// The place of the end of `text`, which starts on `line`.
    fn place(&self, line: u64, text: &[u8]) -> String {
        match self.origin.format {
            // The lines of the extracted text are not those of the file.
            format if format.is_markup() => self.origin.file.to_string(),
            format if format.is_json() || format.is_columnar() => self.origin.place(line),
            _ => self.origin.place(line + count_line_ends(text)),
        }
    }

    /// The text of `bytes`, or `None` if their record is skipped.
    pub fn decode<'b>(&mut self, line: u64, bytes: &'b [u8]) -> Result<Option<Cow<'b, str>>> {
        let place = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => return Ok(Some(text.into())),
            Err(bad) => self.place(line, &bytes[..bad.valid_up_to()]),
        };
        let options = &self.corpus.options;
        if options.bad_input == BadInput::Replace {
            note_replaced(bytes, &place, self.totals);
            return Ok(Some(String::from_utf8_lossy(bytes)));
        }
        let problem = undecodable(options, self.origin).at(place);
        if can_skip(options, self.origin) { self.bad_record(problem).map(|()| None) } else { Err(problem.into()) }
    }

    /// Starts a document.
    pub fn begin(&mut self, line: u64, label: Label<'_>, layout: LineLayout) -> Result<()> {
        self.seen.documents += 1;
        self.seen.wrapped += u64::from(self.corpus.layouts.is_detected_as_wrapped(layout));
        self.seen.tokenized += u64::from(layout == LineLayout::Tokenized);
        self.out.begin(&Document { origin: self.origin, line, label })
    }

    /// Hands on `text[range]`, where the text starts on `line`.
    pub fn text(
        &mut self,
        line: u64,
        text: &str,
        range: Range<usize>,
        layout: LineLayout,
        complete: bool,
    ) -> Result<()> {
        self.out.text(&text[range.clone()], layout, complete).map_err(|TextError { offset, error }| match offset {
            Some(offset) if error.kind() == ErrorKind::Data => {
                error.at(self.place(line, &text.as_bytes()[..text.len().min(range.start + offset)]))
            }
            _ => error,
        })
    }

    /// Hands on some text, which starts a document if it has a label.
    fn document(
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

    /// Hands on a whole document.
    pub fn record(&mut self, line: u64, label: Label<'_>, bytes: &[u8]) -> Result<()> {
        self.document(line, Some(label), bytes, self.corpus.layouts.of(bytes), true)
    }
}
