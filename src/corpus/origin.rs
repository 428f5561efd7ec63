//! Where a piece of input came from, for names and for errors.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, OnceLock};

use super::InputFormat;
use super::lines::count_line_ends;
use crate::base::{Error, Result, index, lock};
use crate::input::InputFile;

/// For a file's number and an offset in it, how many lines end before that offset.
pub type KnownLines = Mutex<BTreeMap<(usize, u64), u64>>;

/// The largest record that has to be held whole.
pub const MAX_RECORD_BYTES: usize = 1 << 30;

/// A slice of a file that is being read.
pub struct Origin {
    pub file: Arc<InputFile>,
    pub number: usize,
    pub format: InputFormat,
    /// Where the slice starts, if that is after some lines.
    pub start: u64,
    /// A sentence may go on past a line end.
    pub unwrap: bool,
    /// The header of a table.
    pub columns: OnceLock<Vec<String>>,
    pub known_lines: Arc<KnownLines>,
    pub lines_before: OnceLock<u64>,
}

impl Origin {
    /// The number in the file of the slice's line or row `within`, which counts from 0.
    ///
    /// The lines before the slice are counted only when asked for, and each only once on a rank.
    pub fn line(&self, within: u64) -> Result<u64> {
        if let Some(lines) = self.lines_before.get() {
            return Ok(lines + within + 1);
        }
        let mut known = lock(&self.known_lines);
        let nearest = known.range((self.number, 0)..=(self.number, self.start)).next_back();
        let (from, mut lines) = nearest.map_or((0, 0), |(&(_, offset), &lines)| (offset, lines));
        if from < self.start {
            lines += self.count_lines(from).map_err(|cause| Error::io("read", self.file.path(), &cause))?;
            known.insert((self.number, self.start), lines);
        }
        Ok(self.lines_before.get_or_init(|| lines) + within + 1)
    }

    fn count_lines(&self, mut offset: u64) -> std::io::Result<u64> {
        let file = File::open(self.file.path())?;
        let mut buffer = vec![0; 256 << 10];
        let (mut lines, mut after_return) = (0, false);
        while offset < self.start {
            let size = buffer.len().min(index(self.start - offset));
            let bytes = &mut buffer[..size];
            file.read_exact_at(bytes, offset)?;
            lines += count_line_ends(bytes) - u64::from(after_return && bytes[0] == b'\n');
            after_return = bytes.ends_with(b"\r");
            offset += size as u64;
        }
        Ok(lines)
    }

    /// Puts the file and the line in front of an error.
    pub fn locate(&self, within: u64, error: Error) -> Error {
        error.at(self.place(within))
    }

    /// The error for a record beyond [`MAX_RECORD_BYTES`].
    pub fn too_large(&self, within: u64) -> Error {
        self.locate(within, Error::data("a record is larger than the limit of 1 GiB. Save so large a document as plain text, which has no limit"))
    }

    /// The file and the line, as messages name them.
    pub fn place(&self, within: u64) -> String {
        match self.line(within) {
            Ok(row) if self.format == InputFormat::Parquet => format!("{}, row {row}", self.file),
            Ok(line) => format!("{}:{line}", self.file),
            Err(_) => self.file.to_string(),
        }
    }
}
