//! A chunk to its documents, and what to do about those that are bad.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::chunk::{Block, Chunk, Shape};
use super::document::{Document, Documents, Label};
use super::lines::{count_line_ends, lines};
use super::origin::Origin;
use super::{BadInput, InputFormat, ReadOptions, json, wiki};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::text::{Fault, Layout};

impl Chunk {
    /// Fails if a plain text file in the chunk does not decode.
    pub(super) fn check_text_files(&self, options: &ReadOptions) -> Result<()> {
        let is_text_file = |block: &&Block| block.origin.format == InputFormat::Text && !options.doc_per_line;
        self.blocks.iter().filter(is_text_file).try_for_each(|block| {
            let bytes = &self.bytes[block.range.clone()];
            simdutf8::compat::from_utf8(bytes).map(drop).map_err(|bad| {
                block.origin.locate(
                    block.line + count_line_ends(&bytes[..bad.valid_up_to()]),
                    undecodable(options, InputFormat::Text),
                )
            })
        })
    }

    /// Hands the chunk's documents to `out`, and adds what it saw to `totals`.
    pub fn parse(&mut self, options: &ReadOptions, out: &mut impl Documents, totals: &mut Totals) -> Result<()> {
        for reason in &self.skipped {
            note_skipped(totals, "skipped_files", reason);
        }
        let mut documents = 0;
        for block in &self.blocks {
            let mut parser = Parser { options, origin: &block.origin, out, totals, documents: &mut documents };
            let bytes = &self.bytes[block.range.clone()];
            match (&block.shape, block.origin.format) {
                (Shape::Bad(error), _) => parser.bad_record(block.origin.locate(block.line, error.clone()))?,
                (Shape::Record { id, number }, _) => {
                    let id = id.clone().map(|id| String::from_utf8_lossy(&self.bytes[id]));
                    parser.document(block.line, Some(Label::Record(id.as_deref(), Some(*number))), bytes, true)?;
                }
                (Shape::Lines { .. }, InputFormat::Jsonl) => parser.json_lines(block.line, bytes, &mut self.record)?,
                (&Shape::Lines { starts_file, starts_line, complete }, InputFormat::Wiki) => {
                    if starts_file && wiki::starts_with_text(bytes) {
                        parser.begin(block.line, Label::File)?;
                    }
                    parser.wiki(block.line, bytes, starts_line, complete)?;
                }
                (&Shape::Lines { starts_line, complete, .. }, _) if options.doc_per_line => {
                    for ((range, ended), line) in lines(bytes).zip(block.line..) {
                        let label = (starts_line || range.start > 0).then_some(Label::Record(None, None));
                        parser.document(line, label, &bytes[range], ended || complete)?;
                    }
                }
                (&Shape::Lines { starts_file, complete, .. }, _) => {
                    parser.document(block.line, starts_file.then_some(Label::File), bytes, complete)?;
                }
            }
        }
        totals.add("files", self.files);
        totals.add("documents", documents);
        Ok(())
    }
}

fn undecodable(options: &ReadOptions, format: InputFormat) -> Error {
    let or_escape = if format == InputFormat::Jsonl { ", or are an escape for half a character" } else { "" };
    let encoding = options.encoding.as_deref().unwrap_or("UTF-8 (or the encoding that a byte order mark names)");
    Error::data(format!(
        "these bytes are not {encoding}{or_escape}. Convert the file with iconv or, if all files have one encoding, name it with \
         --encoding (such as windows-1252). Or replace such bytes with --lossy, or leave out what holds them with --skip-bad"
    ))
}

/// Notes the place and the cause, which are the first sentence of an error.
fn note_skipped(totals: &mut Totals, count: &str, reason: &Error) {
    let reason = reason.to_string();
    let remedy = reason.rfind(": this").or(reason.find(": ")).and_then(|from| Some(from + reason[from..].find(". ")?));
    totals.add(count, 1);
    totals.note(format!("left out {}", &reason[..remedy.unwrap_or(reason.len())]));
}

struct Parser<'a, D> {
    options: &'a ReadOptions,
    origin: &'a Arc<Origin>,
    out: &'a mut D,
    totals: &'a mut Totals,
    documents: &'a mut u64,
}

impl<D: Documents> Parser<'_, D> {
    fn bad_record(&mut self, error: Error) -> Result<()> {
        if self.options.bad_input != BadInput::Skip {
            return Err(error);
        }
        note_skipped(self.totals, "skipped_records", &error);
        Ok(())
    }

    /// The place of `text[offset]`, where the text starts on `line`.
    fn place(&self, line: u64, text: &[u8], offset: usize) -> String {
        let in_file = !matches!(self.origin.format, InputFormat::Jsonl | InputFormat::Parquet);
        self.origin.place(line + if in_file { count_line_ends(&text[..offset]) } else { 0 })
    }

    /// The text of `bytes`, or `None` if their record is left out.
    fn decode<'b>(&mut self, line: u64, bytes: &'b [u8]) -> Result<Option<Cow<'b, str>>> {
        let place = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => return Ok(Some(text.into())),
            Err(bad) => self.place(line, bytes, bad.valid_up_to()),
        };
        match self.options.bad_input {
            BadInput::Replace => {
                self.totals
                    .add("replaced", bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count() as u64);
                self.totals.note(format!("replaced bytes that do not decode at {place}"));
                Ok(Some(String::from_utf8_lossy(bytes)))
            }
            // A file is checked before any of it is counted, but a stream can be read only once.
            BadInput::Skip if self.origin.format == InputFormat::Text && !self.options.doc_per_line => {
                Err(Error::data(format!(
                    "{place}: these bytes do not decode, and --skip-bad cannot take back the start of a stream. Use --lossy or --encoding"
                )))
            }
            _ => self.bad_record(undecodable(self.options, self.origin.format).at(place)).map(|()| None),
        }
    }

    fn begin(&mut self, line: u64, label: Label<'_>) -> Result<()> {
        *self.documents += 1;
        self.out.begin(&Document { origin: self.origin, line, label })
    }

    /// Hands on `text[range]`, where the text starts on `line`.
    fn text(&mut self, line: u64, text: &str, range: Range<usize>, complete: bool) -> Result<()> {
        let layout = if self.origin.unwrap { Layout::Wrapped } else { Layout::Lines };
        self.out.text(&text[range.clone()], layout, complete).map_err(|Fault { offset, error }| match offset {
            Some(offset) if error.kind() == ErrorKind::Data => {
                error.at(self.place(line, text.as_bytes(), range.start + offset))
            }
            _ => error,
        })
    }

    /// Hands on some text, which starts a document if it has a label.
    fn document(&mut self, line: u64, label: Option<Label<'_>>, bytes: &[u8], complete: bool) -> Result<()> {
        let Some(text) = self.decode(line, bytes)? else { return Ok(()) };
        label.map_or(Ok(()), |label| self.begin(line, label))?;
        self.text(line, &text, 0..text.len(), complete)
    }

    fn json_lines(&mut self, first: u64, bytes: &[u8], text: &mut Vec<u8>) -> Result<()> {
        for ((range, _), line) in lines(bytes).zip(first..) {
            let record = &bytes[range];
            let record = record.strip_prefix(wiki::BYTE_ORDER_MARK).unwrap_or(record);
            if !record.trim_ascii().is_empty()
                && let Some(record) = self.decode(line, record)?
            {
                match json::parse(record.as_bytes(), self.options, text) {
                    Ok(id) => self.document(line, Some(Label::Record(id.as_deref(), None)), text, true)?,
                    Err(error) => self.bad_record(self.origin.locate(line, error))?,
                }
            }
        }
        Ok(())
    }

    /// A document is all that stands between one opening line and the next, less closing lines.
    fn wiki(&mut self, mut line: u64, bytes: &[u8], starts_line: bool, complete: bool) -> Result<()> {
        let openings = wiki::tag_lines(bytes, starts_line).filter_map(|(tag, opens)| opens.then_some(tag.start));
        let mut start = 0;
        for end in openings.chain([bytes.len()]) {
            if let Some(text) = self.decode(line, &bytes[start..end])? {
                let mut at = 0;
                for (tag, opens) in wiki::tag_lines(text.as_bytes(), starts_line || start > 0) {
                    match opens {
                        true => {
                            self.begin(line, Label::OpeningLine(&text[tag.clone()], self.options.id_field.as_deref()))?
                        }
                        false => self.text(line, &text, at..tag.start, true)?,
                    }
                    at = tag.end;
                }
                self.text(line, &text, at..text.len(), complete || end < bytes.len())?;
            }
            line += count_line_ends(&bytes[start..end]);
            start = end;
        }
        Ok(())
    }
}
