//! A document, as a job sees it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::doc_tags;
use super::origin::Origin;
use crate::base::Result;
use crate::text::{LineLayout, TextError};

/// Receives the documents that are read.
pub trait DocumentSink {
    /// Starts a document. This also ends the previous one.
    fn begin(&mut self, document: &Document<'_>) -> Result<()>;

    /// Receives more text of the current document. If `complete` is false, the text may end inside a sentence, and
    /// the next call continues it.
    fn text(&mut self, text: &str, layout: LineLayout, complete: bool) -> Result<(), TextError>;
}

/// What is known about a document before its text is read.
pub struct Document<'a> {
    pub(super) origin: &'a Arc<Origin>,
    pub(super) line: u64,
    pub(super) label: Label<'a>,
}

/// What a document's name is made from. Most jobs never ask for the name, so it is not built in advance.
pub(super) enum Label<'a> {
    /// The path of its file.
    File,
    /// Its `<doc>` tag, and the attribute that the options choose as the name.
    OpeningLine(&'a str, Option<&'a str>),
    /// Its id, if it has one. Otherwise the number of its record, or of its line if that number is `None`.
    Record(Option<&'a str>, Option<u64>),
}

impl Document<'_> {
    /// The document's name: its path below the input folder, its title, its id, or its path and record number.
    pub fn name(&self) -> Result<Cow<'_, [u8]>> {
        let path = self.origin.file.name();
        let (given, number) = match self.label {
            Label::File => return Ok(path.into()),
            Label::OpeningLine(line, chosen) => {
                (doc_tags::name(line, chosen).map(|name| name.into_bytes().into()), None)
            }
            Label::Record(id, number) => (id.map(|id| id.as_bytes().into()), number),
        };
        if let Some(name) = given.filter(|name: &Cow<'_, [u8]>| !name.is_empty()) {
            return Ok(name);
        }
        let number = number.map_or_else(|| self.origin.line(self.line), Ok)?;
        Ok([path, format!(":{number}").as_bytes()].concat().into())
    }

    /// Its `<doc …>` tag, if it has one.
    pub fn opening_line(&self) -> Option<&str> {
        match self.label {
            Label::OpeningLine(line, _) => line.find("<doc ").map(|at| &line[at..]),
            _ => None,
        }
    }

    /// Where it starts.
    pub fn place(&self) -> DocumentStart {
        DocumentStart { origin: Arc::clone(self.origin), line: self.line }
    }

    /// A key that is unique to the document, and that sorts documents in the order of the input.
    pub fn position(&self) -> [u64; 3] {
        [self.origin.number as u64, self.origin.start, self.line]
    }
}

/// The file and the line at which a document starts. Unlike a [`Document`], it can outlive its chunk.
pub struct DocumentStart {
    origin: Arc<Origin>,
    line: u64,
}

impl DocumentStart {
    /// Moves to `document`, which is cheaper than calling [`Document::place`]. Returns false if the document is in
    /// another slice or file. This value is then invalid and must be replaced.
    pub fn move_to(&mut self, document: &Document<'_>) -> bool {
        self.line = document.line;
        Arc::ptr_eq(&self.origin, document.origin)
    }

    /// The path of the file.
    pub fn path(&self) -> &Path {
        self.origin.file.path()
    }

    /// The number of the line, from 1.
    pub fn line(&self) -> Result<u64> {
        self.origin.line(self.line)
    }

    /// The header, if the file is a table.
    pub fn columns(&self) -> &[String] {
        self.origin.columns.get().map_or(&[], Vec::as_slice)
    }
}
