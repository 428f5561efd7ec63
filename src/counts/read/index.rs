//! The indexes of a part: of its blocks, and of its documents.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use crate::output::Checksum;

/// One block of a part.
#[derive(Clone)]
pub struct BlockEntry {
    pub bytes: Range<u64>,
    pub rows: Range<u64>,
    pub checksum: Checksum,
    /// The n-gram of its first row.
    pub first: Box<[u8]>,
}

pub struct Index {
    /// The blocks that have rows.
    pub blocks: Vec<BlockEntry>,
    /// The last block of all, which in Parquet is the footer.
    pub last: Option<BlockEntry>,
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr_iter(b'\n', text).map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

fn number(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

impl Index {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let entry = |line: &[u8]| {
            let mut fields = line.splitn(6, |&byte| byte == b'\t');
            let mut range = || {
                let start = number(fields.next()?, 10)?;
                Some(start..start.checked_add(number(fields.next()?, 10)?)?)
            };
            let (bytes, rows) = (range()?, range()?);
            Some(BlockEntry {
                bytes,
                rows,
                checksum: Checksum(number(fields.next()?, 16)?),
                first: fields.next()?.into(),
            })
        };
        let mut blocks: Vec<_> = lines(text).map(entry).collect::<Option<_>>()?;
        let last = blocks.last().cloned();
        blocks.retain(|block| !block.rows.is_empty());
        Some(Self { blocks, last })
    }
}

/// A document in a part. The rows of the last have no known end.
pub struct DocumentEntry {
    pub name: String,
    pub rows: Range<u64>,
}

/// The documents from the start of `names`, up to any line that is not well formed.
pub fn documents(names: &[u8]) -> impl Iterator<Item = DocumentEntry> {
    let entry = |line: &[u8]| {
        let tab = memchr(b'\t', line)?;
        Some((String::from_utf8_lossy(&line[..tab]).into_owned(), number(&line[tab + 1..], 10)?))
    };
    let mut entries = lines(names).map_while(entry).peekable();
    std::iter::from_fn(move || {
        let (name, start) = entries.next()?;
        Some(DocumentEntry { name, rows: start..entries.peek().map_or(u64::MAX, |(_, end)| *end) })
    })
}

/// The documents that are called `name`.
pub fn documents_named(names: &[u8], name: &str) -> Vec<DocumentEntry> {
    let field = [name, "\t"].concat();
    let starts = memmem::find_iter(names, &field).filter(|&at| at == 0 || names[at - 1] == b'\n');
    starts.filter_map(|at| documents(&names[at..]).next()).collect()
}
