//! Where a piece of input came from, for names and for errors.

use std::sync::{Arc, Mutex, OnceLock};

use super::InputFormat;
use super::align::{Known, Scanner};
use super::forms::tokens::TokenColumns;
use super::lines::LineCount;
use super::problem::Problem;
use crate::base::{Result, Totals};
use crate::store::input::InputFile;

/// The largest record that has to be held whole.
pub const MAX_RECORD_BYTES: usize = 1 << 30;

/// A slice of a file that is being read.
pub struct Origin {
    pub file: Arc<InputFile>,
    pub number: usize,
    pub format: InputFormat,
    /// Where the slice starts, if that is after some lines.
    pub start: u64,
    /// The header of a table.
    pub columns: OnceLock<Vec<String>>,
    /// What the start of a CoNLL-U or vertical file says about the rest.
    pub tokens: Option<TokenColumns>,
    /// What was repaired on the way to the reader, until the reader adds it to a chunk.
    pub repairs: Mutex<Totals>,
    /// How many lines end before an offset.
    pub known_lines: Arc<Known>,
    pub lines_before: OnceLock<u64>,
}

impl Origin {
    /// The number in the file of the slice's line or row `within`, which counts from 0.
    ///
    /// The lines before the slice are counted only when asked for, and each only once on a rank.
    pub fn line(&self, within: u64) -> Result<u64> {
        let before = match self.lines_before.get() {
            Some(&lines) => lines,
            None if self.start == 0 => 0,
            None => {
                let count = |from, lines| Ok(lines + self.count_lines(from)?);
                let lines = self.known_lines.at(self.number, self.start, count)?;
                *self.lines_before.get_or_init(|| lines)
            }
        };
        Ok(before + within + 1)
    }

    fn count_lines(&self, mut offset: u64) -> Result<u64> {
        let (mut file, mut count) = (Scanner::new(&self.file)?, LineCount::default());
        while offset < self.start {
            let end = self.start.min(offset + (256 << 10));
            count.add(file.read(offset..end)?);
            offset = end;
        }
        Ok(count.lines)
    }

    /// Puts the file and the line in front of a problem.
    pub fn locate(&self, within: u64, problem: Problem) -> Problem {
        problem.at(self.place(within))
    }

    /// The problem of a record beyond [`MAX_RECORD_BYTES`].
    pub fn too_large(&self, within: u64) -> Problem {
        let remedy = "Save so large a document as plain text, which has no limit";
        self.locate(within, Problem::new("a record is larger than the limit of 1 GiB", remedy))
    }

    /// The file and the line, as messages name them.
    pub fn place(&self, within: u64) -> String {
        match self.line(within) {
            Ok(row) if self.format.is_columnar() => format!("{}, row {row}", self.file),
            Ok(line) => format!("{}:{line}", self.file),
            Err(_) => self.file.to_string(),
        }
    }
}
