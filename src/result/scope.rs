//! [`Scope`], and the three separate choices that it stands for.
//!
//! `Scope` is public and is stored in manifests. Readers, writers and the counter do not look at it. They ask
//! [`CountOptions`](super::CountOptions) for the one choice that they need.

use serde::{Deserialize, Serialize};

/// Whether a result counts the corpus as a whole or each document, and what it stores for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// The counts of the whole corpus.
    #[default]
    Corpus,
    /// The counts of the whole corpus, and how many documents contain each n-gram.
    DocFreq,
    /// The counts of each document. Each row starts with the document's name.
    PerDoc,
    /// The counts of each document, in a file of its own.
    OneFileEach,
}

/// Which text is counted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Corpus,
    Document,
}

/// How the rows of a part are divided into files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileLayout {
    FilePerPart,
    /// The part is a folder.
    FilePerDocument,
}

/// The columns that a row has besides its n-gram and its count.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Columns {
    /// The name of the document comes first.
    pub name: bool,
    /// The number of documents that contain the n-gram comes last.
    pub doc_freq: bool,
}

/// What a scope means.
pub(super) struct Choices {
    pub grouping: Grouping,
    pub doc_freq: bool,
    pub file_layout: FileLayout,
}

impl Scope {
    /// Whether each document has its own counts.
    pub fn is_per_doc(self) -> bool {
        self.choices().grouping == Grouping::Document
    }

    pub(super) fn choices(self) -> Choices {
        let (grouping, doc_freq, file_layout) = match self {
            Self::Corpus => (Grouping::Corpus, false, FileLayout::FilePerPart),
            Self::DocFreq => (Grouping::Corpus, true, FileLayout::FilePerPart),
            Self::PerDoc => (Grouping::Document, false, FileLayout::FilePerPart),
            Self::OneFileEach => (Grouping::Document, false, FileLayout::FilePerDocument),
        };
        Choices { grouping, doc_freq, file_layout }
    }

    /// The scope that has one file for each part. The counts of one document have no document frequency.
    pub(crate) fn of(grouping: Grouping, doc_freq: bool) -> Self {
        match (grouping, doc_freq) {
            (Grouping::Corpus, false) => Self::Corpus,
            (Grouping::Corpus, true) => Self::DocFreq,
            (Grouping::Document, _) => Self::PerDoc,
        }
    }
}
