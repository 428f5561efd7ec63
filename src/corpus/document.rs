//! A document, as a job is told of it.

use std::borrow::Cow;
use std::sync::Arc;

use super::DocumentStart;
use super::forms::wiki;
use super::origin::Origin;
use crate::base::Result;
use crate::text::{LineLayout, TextError};

/// Takes in documents.
pub trait DocumentSink {
    /// Starts a document, and so ends the one before.
    fn begin(&mut self, document: &Document<'_>) -> Result<()>;

    /// Takes more of the document's text. Unless it is `complete`, it may stop inside a sentence.
    fn text(&mut self, text: &str, layout: LineLayout, complete: bool) -> Result<(), TextError>;
}

/// What is known of a document before its text.
pub struct Document<'a> {
    pub(super) origin: &'a Arc<Origin>,
    pub(super) line: u64,
    pub(super) label: Label<'a>,
}

pub(super) enum Label<'a> {
    File,
    /// The tag, and the attribute that was chosen as the name.
    OpeningLine(&'a str, Option<&'a str>),
    /// An id if there is one, and the record's number if it is not its line's.
    Record(Option<&'a str>, Option<u64>),
}

impl Document<'_> {
    /// Its path below the input folder, its title, its id, or its path and record number.
    pub fn name(&self) -> Result<Cow<'_, [u8]>> {
        let path = self.origin.file.name();
        let (given, number) = match self.label {
            Label::File => return Ok(path.into()),
            Label::OpeningLine(line, chosen) => (wiki::name(line, chosen).map(|name| name.into_bytes().into()), None),
            Label::Record(id, number) => (id.map(|id| id.as_bytes().into()), number),
        };
        if let Some(name) = given.filter(|name: &Cow<'_, [u8]>| !name.is_empty()) {
            return Ok(name);
        }
        let number = number.map_or_else(|| self.origin.line(self.line), Ok)?;
        Ok([path, format!(":{number}").as_bytes()].concat().into())
    }

    /// Its `<doc …>` tag, if it came with one.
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

    /// A value that no other document has, and that grows in the order of the input.
    pub fn position(&self) -> [u64; 3] {
        [self.origin.number as u64, self.origin.start, self.line]
    }
}
