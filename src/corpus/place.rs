//! Where a document starts, for those who keep that beyond its chunk.

use std::path::Path;
use std::sync::Arc;

use super::Document;
use super::origin::Origin;
use crate::base::Result;

/// A line of a file.
pub struct DocumentStart {
    pub(super) origin: Arc<Origin>,
    pub(super) line: u64,
}

impl DocumentStart {
    /// Moves to a document of the same slice of the file, and returns whether it is one.
    pub fn move_to(&mut self, document: &Document<'_>) -> bool {
        self.line = document.line;
        Arc::ptr_eq(&self.origin, document.origin)
    }

    /// The file.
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
