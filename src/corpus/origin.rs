//! Where a piece of input came from. Document names and error locations are made from this.

use std::sync::{Arc, Mutex, OnceLock};

use super::lines::LineCount;
use super::properties::Properties;
use super::scanner::{OffsetCache, Scanner};
use crate::base::{Error, Location, Result, Totals};
use crate::store::input::InputFile;

/// The size limit of a record that must be held in memory as a whole.
pub const MAX_RECORD_BYTES: usize = 1 << 30;

/// A slice of a file that is being read.
///
/// Readers number the lines (or rows) of their slice from 0. The methods here take such a number as `within`.
pub struct Origin {
    pub file: Arc<InputFile>,
    /// The number of the file among all input files.
    pub number: usize,
    pub form: &'static Properties,
    /// The offset in the file at which the slice's first line starts.
    pub start: u64,
    /// The header, if the file is a table.
    pub columns: OnceLock<Vec<String>>,
    /// The repairs that a markup parser has made. They wait here until the reader moves them into a chunk.
    pub repairs: Mutex<Totals>,
    /// How many lines end before an offset. All slices of a rank share it.
    line_counts: Arc<OffsetCache>,
    lines_before: OnceLock<u64>,
}

impl Origin {
    pub fn new(file: Arc<InputFile>, number: usize, form: &'static Properties, line_counts: Arc<OffsetCache>) -> Self {
        let (columns, repairs, lines_before) = Default::default();
        Self { file, number, form, start: 0, columns, repairs, line_counts, lines_before }
    }

    /// The number of a line in the whole file, from 1.
    ///
    /// Counting the lines before the slice means reading them, so it is done only when someone asks.
    pub fn line(&self, within: u64) -> Result<u64> {
        let before = match self.lines_before.get() {
            Some(&lines) => lines,
            None if self.start == 0 => 0,
            None => {
                let count = |from, lines| Ok(lines + self.count_lines(from)?);
                let lines = self.line_counts.at(self.number, self.start, count)?;
                *self.lines_before.get_or_init(|| lines)
            }
        };
        Ok(before + within + 1)
    }

    /// How many lines end between `offset` and the start of the slice.
    fn count_lines(&self, mut offset: u64) -> Result<u64> {
        let (mut file, mut count) = (Scanner::new(&self.file)?, LineCount::default());
        while offset < self.start {
            let end = self.start.min(offset + (256 << 10));
            count.add(file.read(offset..end)?);
            offset = end;
        }
        Ok(count.lines)
    }

    /// The file, with the line if one is given and the lines before it can be counted.
    pub fn location(&self, within: Option<u64>) -> Location {
        Location::File { path: self.file.path().into(), line: within.and_then(|within| self.line(within).ok()) }
    }

    /// Adds the file and the line to an error.
    pub fn locate(&self, within: u64, error: Error) -> Error {
        error.within(self.location(Some(within)))
    }

    /// The error for a record that is larger than [`MAX_RECORD_BYTES`].
    pub fn too_large(&self, within: u64) -> Error {
        let error = Error::data("a record is larger than the limit of 1 GiB");
        self.locate(within, error.remedy("save this document as a plain text file, which has no limit"))
    }
}
