//! Random access to the lines of an index file, without holding the file in memory.
//!
//! The manifest has one checksum for the whole file. So the file is read once from start to end, to check it and
//! to cut it into *pages* of whole lines. Only the position and the checksum of each page are kept. A
//! [`LineCursor`] then holds one page at a time.

use std::hash::Hasher;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr_iter, memrchr};
use twox_hash::XxHash3_64;

use crate::base::{Error, ErrorKind, Result, index};
use crate::store::Object;
use crate::store::output::{Checksum, FileSum, Snapshot};

/// A page is at most this large, unless a single line is larger.
const PAGE_BYTES: u64 = 8 << 10;

struct Page {
    bytes: Range<u64>,
    first_line: u64,
    checksum: Checksum,
}

/// A file of a result that consists of lines, and has been checked.
pub struct LineFile {
    snapshot: Arc<Snapshot>,
    sum: FileSum,
    pages: Vec<Page>,
    lines: u64,
}

/// Reads a range of `file`, which is the file that `sum` describes or lies in that folder.
pub fn read_range(snapshot: &Snapshot, sum: &FileSum, file: &Object, range: Range<u64>) -> Result<Vec<u8>> {
    if range.end > sum.bytes {
        return Err(snapshot.damaged(sum));
    }
    let mut bytes = vec![0; index(range.end - range.start)];
    match file.read_exact_at(&mut bytes, range.start) {
        Ok(()) => Ok(bytes),
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => Err(snapshot.damaged(sum)),
        Err(cause) => Err(Error::io("read", &snapshot.path(sum), &cause).with_kind(ErrorKind::Data)),
    }
}

impl LineFile {
    /// Reads the whole file, and fails unless it is as it was written.
    pub fn open(snapshot: &Arc<Snapshot>, sum: &FileSum) -> Result<Self> {
        let (file, mut hasher) = (snapshot.object(sum)?, XxHash3_64::default());
        let (mut pages, mut lines) = (Vec::new(), 0);
        let (mut start, mut size) = (0, PAGE_BYTES);
        while start < sum.bytes {
            let text = read_range(snapshot, sum, &file, start..sum.bytes.min(start + size))?;
            match memrchr(b'\n', &text) {
                Some(last) => {
                    let (page, end) = (&text[..=last], start + last as u64 + 1);
                    hasher.write(page);
                    pages.push(Page { bytes: start..end, first_line: lines, checksum: Checksum::of(page) });
                    lines += memchr_iter(b'\n', page).count() as u64;
                    (start, size) = (end, PAGE_BYTES);
                }
                None if start + size < sum.bytes => size *= 2,
                None => return Err(snapshot.damaged(sum)),
            }
        }
        if Checksum(hasher.finish()) != sum.checksum {
            return Err(snapshot.damaged(sum));
        }
        Ok(Self { snapshot: Arc::clone(snapshot), sum: sum.clone(), pages, lines })
    }

    /// A cursor, which reads nothing until it is asked for a line.
    pub fn cursor(&self) -> LineCursor<'_> {
        LineCursor { file: self, first_line: 0, text: Vec::new(), starts: Vec::new() }
    }
}

/// Reads the lines of a [`LineFile`] by number. A line near the previous one is the cheapest.
pub struct LineCursor<'a> {
    file: &'a LineFile,
    /// The current page: the number of its first line, its text, and where each line starts or the text ends.
    first_line: u64,
    text: Vec<u8>,
    starts: Vec<usize>,
}

impl LineCursor<'_> {
    /// The number of lines in the file.
    pub fn count(&self) -> u64 {
        self.file.lines
    }

    /// The line with this number, from 0, as `parse` reads it. A line that is missing or does not parse means damage.
    #[inline]
    pub fn parse<'s, T>(&'s mut self, number: u64, parse: impl FnOnce(&'s [u8]) -> Option<T>) -> Result<T> {
        if number < self.first_line || number - self.first_line + 1 >= self.starts.len() as u64 {
            self.load_page_of(number)?;
        }
        let at = index(number - self.first_line);
        parse(&self.text[self.starts[at]..self.starts[at + 1] - 1]).ok_or_else(|| self.damaged())
    }

    pub fn damaged(&self) -> Error {
        self.file.snapshot.damaged(&self.file.sum)
    }

    fn load_page_of(&mut self, line: u64) -> Result<()> {
        let LineFile { snapshot, sum, pages, lines } = self.file;
        if line >= *lines {
            return Err(self.damaged());
        }
        let page = &pages[pages.partition_point(|page| page.first_line <= line) - 1];
        let text = read_range(snapshot, sum, &snapshot.object(sum)?, page.bytes.clone())?;
        if Checksum::of(&text) != page.checksum {
            return Err(self.damaged());
        }
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend(memchr_iter(b'\n', &text).map(|end| end + 1));
        (self.first_line, self.text) = (page.first_line, text);
        Ok(())
    }
}

/// The first of `numbers` for which `is_before` is false, as in [`slice::partition_point`].
///
/// This is an exponential search: it steps 1, 2, 4, ... from the start, and then bisects. So an answer
/// near the start is found without loading distant pages.
pub fn partition_point(numbers: Range<u64>, mut is_before: impl FnMut(u64) -> Result<bool>) -> Result<u64> {
    let (Range { start: mut low, end: mut high }, mut step) = (numbers, 1_u64);
    while low < high {
        let probe = low + (step - 1).min((high - low) / 2);
        if is_before(probe)? {
            (low, step) = (probe + 1, step.saturating_mul(2));
        } else {
            high = probe;
        }
    }
    Ok(low)
}
