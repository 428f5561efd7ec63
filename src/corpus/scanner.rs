//! Reads small parts of an uncompressed file by offset.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::lines::without_byte_order_mark;
use super::progress;
use crate::base::{Result, index, lock};
use crate::store::input::{InputFile, InputReader};

/// An uncompressed file that is read by offset.
pub struct Scanner {
    input: Arc<InputFile>,
    reader: InputReader,
    buffer: Vec<u8>,
}

impl Scanner {
    pub fn new(input: &Arc<InputFile>) -> Result<Self> {
        Ok(Self { input: Arc::clone(input), reader: InputReader::open(input, &Arc::default())?, buffer: Vec::new() })
    }

    pub fn size(&self) -> u64 {
        self.input.size.unwrap_or(0)
    }

    /// The bytes in `range`, or fewer if the file ends before.
    pub fn read(&mut self, range: Range<u64>) -> Result<&[u8]> {
        progress::check()?;
        self.reader.seek_to(range.start);
        self.buffer.clear();
        self.buffer.reserve(index(range.end - range.start));
        (&mut self.reader).take(range.end - range.start).read_to_end(&mut self.buffer)?;
        Ok(&self.buffer)
    }

    /// The bytes in `range`, with zeros for those past the end of the file.
    pub fn read_padded(&mut self, range: Range<u64>) -> Result<&[u8]> {
        self.read(range.clone())?;
        self.buffer.resize(index(range.end - range.start), 0);
        Ok(&self.buffer)
    }

    /// The length of the file's byte order mark, or 0.
    pub fn byte_order_mark(&mut self) -> Result<u64> {
        let start = self.read(0..3)?;
        Ok((start.len() - without_byte_order_mark(start).len()) as u64)
    }
}

/// Remembers a value for offsets in files, such as the number of lines before the offset.
///
/// Finding such a value may mean reading the file from its start. With the cache, a rank reads only from the
/// nearest earlier offset that it has already seen.
#[derive(Default)]
pub struct OffsetCache(Mutex<BTreeMap<(usize, u64), u64>>);

impl OffsetCache {
    /// The value at `offset` of the file with the number `file`. If it is not known, `find` computes it from the
    /// nearest earlier offset and the value there, which are both 0 if there is none.
    pub fn at(&self, file: usize, offset: u64, find: impl FnOnce(u64, u64) -> Result<u64>) -> Result<u64> {
        let mut known = lock(&self.0);
        let nearest = known.range((file, 0)..=(file, offset)).next_back();
        let (from, value) = nearest.map_or((0, 0), |(&(_, offset), &value)| (offset, value));
        let value = if from < offset { find(from, value)? } else { value };
        known.insert((file, offset), value);
        Ok(value)
    }
}
