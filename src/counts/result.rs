//! A stored result, opened for questions.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::read::{PartReader, Span};
use super::{CountOptions, Orders, Scope};
use crate::base::{Error, Result, in_parallel};
use crate::corpus::escape_name;
use crate::output::{Manifest, Part, Snapshot};

/// A result of [`count`](crate::count) or [`merge`](crate::merge), in any format, or one
/// document's model in it.
///
/// Opening reads only the manifest. A question then reads the blocks that it needs, and checks
/// each, so damage gives an error and never a wrong answer.
pub struct Counts {
    snapshot: Arc<Snapshot>,
    options: CountOptions,
    /// One for each part, or the one of the chosen document.
    pub(super) spans: Vec<Span>,
}

impl Counts {
    /// Opens the result in a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let snapshot = Arc::new(Snapshot::open(folder.as_ref())?);
        let options = CountOptions::deserialize(&snapshot.manifest().options).map_err(|_| {
            Error::data(format!(
                "{} is the result of another job, and holds no n-gram counts. Read its parts as text",
                snapshot.folder().display()
            ))
        })?;
        let span = |part: &Part| Span {
            part: Arc::new(PartReader::new(&snapshot, part.clone(), options.format, options.scope)),
            rows: 0..u64::MAX,
        };
        let spans = snapshot.manifest().parts.iter().map(span).collect();
        Ok(Self { snapshot, options, spans })
    }

    /// Narrows a per-document result to the model of one document. Where several share a name,
    /// `name#2` is the second.
    pub fn document(mut self, name: impl AsRef<[u8]>) -> Result<Self> {
        if !self.options.scope.is_per_doc() {
            return Err(self.error("it has no model for each document. Drop --doc, or count with --per-doc"));
        }
        let (escaped, as_given) = (escape_name(name.as_ref()), String::from_utf8_lossy(name.as_ref()));
        let mut found = self.named(&escaped)?;
        // A name may be copied from a result, where it is escaped already.
        if found.is_empty() && as_given != escaped && !as_given.contains(char::is_control) {
            found = self.named(&as_given)?;
        }
        if let (true, Some((name, Ok(number @ 1..)))) =
            (found.is_empty(), escaped.rsplit_once('#').map(|(name, number)| (name, number.parse::<usize>())))
        {
            found.extend(self.named(name)?.into_iter().nth(number - 1));
        }
        match found.len() {
            0 => {
                return Err(self.error(format!(
                    "no document is named {as_given:?}. `tallygram info {} --docs` lists the names",
                    self.folder().display()
                )));
            }
            1 => self.spans = found,
            count => {
                return Err(self.error(format!(
                    "the name {as_given:?} is ambiguous: {count} documents have it. Choose one with --doc '{escaped}#1' to '{escaped}#{count}', in the order of the input"
                )));
            }
        }
        self.options.scope = Scope::Corpus;
        Ok(self)
    }

    fn named(&self, name: &str) -> Result<Vec<Span>> {
        let found = in_parallel(&self.spans, |span| {
            let documents = span.part.documents_named(name)?.into_iter();
            Ok(documents.map(|document| Span { part: Arc::clone(&span.part), rows: document.rows }).collect::<Vec<_>>())
        })?;
        Ok(found.concat())
    }

    /// Visits the name of each document of a per-document result, in the order of the input.
    pub fn for_each_name(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        if !self.options.scope.is_per_doc() {
            return Err(self.error("it has no model for each document. Count with --per-doc"));
        }
        self.spans
            .iter()
            .try_for_each(|span| span.part.documents()?.iter().try_for_each(|document| visit(&document.name)))
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        self.snapshot.folder()
    }

    /// The manifest of the whole result.
    pub fn manifest(&self) -> &Manifest {
        self.snapshot.manifest()
    }

    /// How the n-grams were counted. One document's model has the scope of a corpus.
    pub fn options(&self) -> &CountOptions {
        &self.options
    }

    /// Reads every file, on all cores, and fails unless each is as it was written.
    pub fn verify(&self) -> Result<()> {
        self.snapshot.verify()
    }

    pub(super) fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::data(message).at(self.folder().display())
    }

    /// `orders`, if they were all counted.
    pub(super) fn counted(&self, orders: Orders) -> Result<Orders> {
        orders.within(self.options.orders).map_err(|error| self.error(error))
    }
}
