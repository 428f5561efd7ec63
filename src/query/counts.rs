//! A stored result, opened for questions.

use std::path::Path;
use std::sync::Arc;

use super::merge::OWN_OPTIONS;
use crate::base::{Error, Result};
use crate::result::read::{PartReader, Span};
use crate::result::{CountOptions, Orders, Scope};
use crate::store::output::{Manifest, Part, Snapshot};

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
    /// Opens the result in a folder. One with an option that this version does not know is refused.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let snapshot = Arc::new(Snapshot::open(folder.as_ref())?);
        let options = CountOptions::from_manifest(&snapshot.manifest().options, &OWN_OPTIONS)
            .map_err(|error| error.at(snapshot.folder().display()))?;
        let span = |part: &Part| {
            Span::new(Arc::new(PartReader::new(&snapshot, part.clone(), options.format, options.scope)), 0..u64::MAX)
        };
        let spans = snapshot.manifest().parts.iter().map(span).collect();
        Ok(Self { snapshot, options, spans })
    }

    /// Narrows a per-document result to the model of one document. The name is as
    /// [`Counts::for_each_name`] gives it, or else as the input had it. Where several documents share a
    /// name, `name#2` is the second. A request that fits several documents is an error.
    pub fn document(mut self, name: impl AsRef<[u8]>) -> Result<Self> {
        if !self.options.scope.is_per_doc() {
            return Err(self.error("it has no model for each document. Drop --doc, or count with --per-doc"));
        }
        self.spans = vec![self.find_document(name.as_ref())?];
        self.options.scope = Scope::Corpus;
        Ok(self)
    }

    /// Visits the name of each document of a per-document result, in the order of the input.
    pub fn for_each_name(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        if !self.options.scope.is_per_doc() {
            return Err(self.error("it has no model for each document. Count with --per-doc"));
        }
        self.spans.iter().try_for_each(|span| {
            let mut documents = span.part.documents()?;
            (0..documents.count()).try_for_each(|document| visit(documents.name(document)?))
        })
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
