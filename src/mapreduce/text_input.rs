//! Maps the lines, documents or rows of files.

use std::path::PathBuf;

use super::datum::Datum;
use super::emitter::Emitter;
use super::operator::MapInput;
use super::outcome::{Outcome, to_error};
use super::record::Record;
use crate::base::{Result, Totals};
use crate::corpus::{
    Chunk, Corpus, Document, DocumentSink, DocumentStart, InputFormat, ReadOptions, TaskReader, escape_name,
};
use crate::engine::SourceGuard;
use crate::store::ResolvedPath;
use crate::store::input::{InputFile, Task, Tasks};
use crate::text::{LineLayout, TextError};

pub type MapRecord<K, V> = dyn Fn(&Record<'_>, &mut Emitter<'_, K, V>) -> Outcome + Send + Sync;

/// What a [`Record`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    Line,
    LineOfDocument,
    Row,
}

pub struct TextInput<K, V> {
    kind: RecordKind,
    map: Box<MapRecord<K, V>>,
    corpus: Corpus,
    inputs: Vec<ResolvedPath>,
}

impl<K, V> TextInput<K, V> {
    pub fn new(kind: RecordKind, map: Box<MapRecord<K, V>>, inputs: &[PathBuf]) -> Result<Self> {
        let lines = ReadOptions { input_format: Some(InputFormat::Text), doc_per_line: true, ..ReadOptions::default() };
        let corpus = match kind {
            RecordKind::Line => Corpus::of_lines(&lines, false)?,
            RecordKind::LineOfDocument => Corpus::of_lines(&ReadOptions::default(), true)?,
            RecordKind::Row => Corpus::of_rows(),
        };
        Ok(Self { kind, map, corpus, inputs: inputs.iter().map(|path| ResolvedPath::new(path)).collect() })
    }
}

impl<K: Datum, V: Datum> MapInput<K, V> for TextInput<K, V> {
    type Source = TaskReader;
    type Buffer = Chunk;

    fn tasks(&self, files: Vec<InputFile>) -> Tasks {
        Tasks::new(files, None, |file| self.corpus.can_be_cut(file))
    }

    fn open(&self, task: Task) -> TaskReader {
        TaskReader::new(task)
    }

    fn map(&self, source: SourceGuard<'_, TaskReader>, chunk: &mut Chunk, out: Emitter<'_, K, V>) -> Result<u64> {
        let mut records = RecordMapper {
            input: self,
            out,
            start: None,
            is_from: Vec::new(),
            document: String::new(),
            partial_line: String::new(),
        };
        let mut read = Totals::default();
        self.corpus.read_next(source, chunk, &mut records, &mut read)?;
        Ok(read.get("bytes"))
    }
}

/// Turns the documents of a chunk into records, and maps them.
struct RecordMapper<'a, 'b, K, V> {
    input: &'a TextInput<K, V>,
    out: Emitter<'b, K, V>,
    start: Option<DocumentStart>,
    /// For each input of the step, whether it holds the current file.
    is_from: Vec<bool>,
    document: String,
    /// The start of a line that goes on in the next piece of text.
    partial_line: String,
}

impl<K: Datum, V: Datum> RecordMapper<'_, '_, K, V> {
    fn map(&mut self, text: &str, offset: usize) -> Result<(), TextError> {
        let Some(start) = &self.start else { return Ok(()) };
        let joined = (!self.partial_line.is_empty()).then(|| std::mem::take(&mut self.partial_line) + text);
        let text = joined.as_deref().unwrap_or(text);
        let record = Record { text, start, document: &self.document, inputs: &self.is_from };
        (self.input.map)(&record, &mut self.out)
            .map_err(|failure| TextError { offset: Some(offset), error: to_error(failure) })
    }
}

impl<K: Datum, V: Datum> DocumentSink for RecordMapper<'_, '_, K, V> {
    fn begin(&mut self, document: &Document<'_>) -> Result<()> {
        if !self.start.as_mut().is_some_and(|start| start.move_to(document)) {
            let file = ResolvedPath::new(self.start.insert(document.place()).path());
            self.is_from = self.input.inputs.iter().map(|input| input.contains(&file)).collect();
        }
        if self.input.kind == RecordKind::LineOfDocument {
            self.document = escape_name(&document.name()?);
        }
        Ok(())
    }

    fn text(&mut self, text: &str, _layout: LineLayout, is_complete: bool) -> Result<(), TextError> {
        // A line or a row is a document of its own. Only a real document has to be split, and loses its empty lines.
        let splits = self.input.kind == RecordKind::LineOfDocument;
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', if splits { text.as_bytes() } else { &[] });
        let mut start = 0;
        for end in line_ends.chain(is_complete.then_some(text.len())) {
            if !splits || start < end || !self.partial_line.is_empty() {
                self.map(&text[start..end], start)?;
            }
            start = end + 1;
        }
        self.partial_line.push_str(text.get(start..).unwrap_or(""));
        Ok(())
    }
}
