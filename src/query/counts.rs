//! A stored result, opened for queries.

use std::path::Path;
use std::sync::Arc;

use crate::base::{Error, Result, Setting, message};
use crate::result::read::RowRange;
use crate::result::{CountOptions, MERGE_OPTIONS, Orders, Scope};
use crate::store::output::{Manifest, Snapshot};

/// A result of [`count`](crate::count) or [`merge`](crate::merge), in any format, or the counts of
/// one document in it.
///
/// Opening reads only the manifest. A query then reads the blocks that it needs, and checks
/// each, so damage gives an error and never a wrong answer.
pub struct Counts {
    snapshot: Arc<Snapshot>,
    options: CountOptions,
    /// One for each part, or the one of the chosen document.
    pub(super) spans: Vec<RowRange>,
}

impl Counts {
    /// Opens the result in a folder. One with an option that this version does not know is refused.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let snapshot = Arc::new(Snapshot::open(folder.as_ref())?);
        let options = CountOptions::from_manifest(&snapshot.manifest().options, &MERGE_OPTIONS)
            .map_err(|error| error.at(snapshot.folder().display()))?;
        let parts = snapshot.manifest().parts.iter();
        let spans = parts.map(|part| RowRange::whole_part(&snapshot, part, &options)).collect();
        Ok(Self { snapshot, options, spans })
    }

    /// Selects the counts of one document of a per-document result. The name is as
    /// [`Counts::for_each_name`] gives it, or else as the input had it. Where several documents share a
    /// name, `name#2` is the second. A name that matches several documents is an error.
    pub fn document(mut self, name: impl AsRef<[u8]>) -> Result<Self> {
        self.require_per_doc().map_err(|error| error.remedy(message!["leave out ", Setting::Doc]))?;
        self.spans = vec![self.find_document(name.as_ref())?];
        self.options.scope = Scope::Corpus;
        Ok(self)
    }

    /// Visits the name of each document of a per-document result, in the order of the input.
    pub fn for_each_name(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.require_per_doc()?;
        self.spans.iter().try_for_each(|range| {
            let mut documents = range.part.documents()?;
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

    /// How the n-grams were counted. After [`Counts::document`], the scope is [`Scope::Corpus`].
    pub fn options(&self) -> &CountOptions {
        &self.options
    }

    /// Reads every file, on all cores, and fails unless each is as it was written.
    pub fn verify(&self) -> Result<()> {
        self.snapshot.verify()
    }

    /// An error about this result.
    pub(super) fn error(&self, problem: impl std::fmt::Display) -> Error {
        Error::data(problem).in_file(self.folder())
    }

    /// `orders`, if they were all counted.
    pub(super) fn counted(&self, orders: Orders) -> Result<Orders> {
        orders.within(self.options.orders).map_err(|error| error.in_file(self.folder()))
    }

    fn require_per_doc(&self) -> Result<()> {
        if self.options.scope.is_per_doc() {
            return Ok(());
        }
        Err(self
            .error("it does not have counts for each document")
            .remedy(message!["count again with ", Setting::PerDoc]))
    }

    /// Fails if the result has counts for each document, and none of them was selected.
    pub(crate) fn require_one_count_per_ngram(&self) -> Result<()> {
        if !self.options.scope.is_per_doc() {
            return Ok(());
        }
        Err(self
            .error("it has counts for each document")
            .remedy(message!["choose one with ", Setting::Doc.set_to("NAME")]))
    }

    /// Fails unless the result says how many documents contain each n-gram.
    pub(crate) fn require_doc_freq(&self) -> Result<()> {
        if self.options.has_doc_freq() {
            return Ok(());
        }
        Err(self.error("it has no document frequencies").remedy(message!["count again with ", Setting::DocFreq]))
    }
}
