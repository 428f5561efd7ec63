//! What `map` is called with in a step that reads text.

use std::path::Path;
use std::str::FromStr;

use serde::de::DeserializeOwned;

use super::outcome::Outcome;
use crate::base::Result;
use crate::corpus::{CELL_END, Corpus, DocumentStart};
use crate::store::input::InputFile;

/// A line of text, or a row of a table.
pub struct Record<'a> {
    pub(super) text: &'a str,
    pub(super) start: &'a DocumentStart,
    pub(super) document: &'a str,
    pub(super) inputs: &'a [bool],
}

impl Record<'_> {
    /// The line, without its line end.
    pub fn text(&self) -> &str {
        self.text
    }

    /// Whether the record is from the step's input with this number, from 0. A file that was
    /// named twice is read once, and is from both.
    pub fn is_from(&self, input: usize) -> bool {
        self.inputs.get(input) == Some(&true)
    }

    /// The number, from 1, of the line on which the record or its document starts.
    pub fn line_number(&self) -> Outcome<u64> {
        Ok(self.start.line()?)
    }

    /// The name of the line's document, in a step of [`Step::documents`](super::Step::documents).
    /// Tabs and line ends in it are escaped, so it is safe as a field of TSV.
    pub fn document(&self) -> &str {
        self.document
    }

    /// The line, parsed as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Outcome<T> {
        Ok(serde_json::from_str(self.text)?)
    }

    /// The header, in a step of [`Step::rows`](super::Step::rows).
    pub fn columns(&self) -> &[String] {
        self.start.columns()
    }

    /// The cell of a column, in a step of [`Step::rows`](super::Step::rows).
    pub fn cell(&self, column: &str) -> Outcome<&str> {
        let number = crate::corpus::find_column(self.start.columns(), column)
            .ok_or_else(|| format!("there is no column {column:?}: the columns are {:?}", self.start.columns()))?;
        Ok(self.text.split(CELL_END).nth(number).unwrap_or(""))
    }

    /// The cell of a column as a number, or as anything else that can be parsed.
    pub fn parse<T: FromStr<Err: std::fmt::Display>>(&self, column: &str) -> Outcome<T> {
        let cell = self.cell(column)?;
        Ok(cell.trim().parse().map_err(|cause| format!("the column {column:?} holds {cell:?}: {cause}"))?)
    }
}

/// The names in the header of a CSV or TSV file.
pub fn columns(path: &Path) -> Result<Vec<String>> {
    Corpus::of_rows().columns(InputFile::at(path)?)
}
