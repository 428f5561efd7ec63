//! One stored part, in any format.

use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};

use super::index::{self, BlockEntry, DocumentEntry, Index};
use super::parquet::Footer;
use super::{Row, pop_number};
use crate::base::{Error, Result, index as to_index};
use crate::counts::{Format, Scope};
use crate::input::InputFile;
use crate::output::{Checksum, FileSum, Part, Snapshot, numbered};
use crate::sorted::{Cursor, Key, Tally, Word};

/// Reads one part of a snapshot. Indexes are loaded when they are first needed.
pub struct PartReader {
    snapshot: Arc<Snapshot>,
    part: Part,
    format: Format,
    scope: Scope,
    index: OnceLock<Result<Index>>,
    documents: OnceLock<Result<Vec<DocumentEntry>>>,
    footer: OnceLock<Result<Footer>>,
}

fn lazily<T>(cell: &OnceLock<Result<T>>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(load).as_ref().map_err(Error::clone)
}

impl PartReader {
    pub fn new(snapshot: &Arc<Snapshot>, part: Part, format: Format, scope: Scope) -> Self {
        Self {
            snapshot: Arc::clone(snapshot),
            part,
            format,
            scope,
            index: OnceLock::new(),
            documents: OnceLock::new(),
            footer: OnceLock::new(),
        }
    }

    fn damaged(&self) -> Error {
        self.snapshot.damaged(&self.part.file)
    }

    fn index_file(&self, extension: &str) -> Result<&FileSum> {
        self.part.indexes.iter().find(|file| file.name.ends_with(extension)).ok_or_else(|| self.damaged())
    }

    /// The file that stands for the part in a task of the engine: its index, which grows with it.
    pub fn task_file(&self) -> Result<InputFile> {
        let index = self.index_file(".index")?;
        let mut file = InputFile::at(&self.snapshot.path(index))?;
        file.size = Some(index.bytes);
        Ok(file)
    }

    fn read_index(&self, extension: &str) -> Result<Vec<u8>> {
        let file = self.index_file(extension)?;
        let mut text = vec![0; to_index(file.bytes)];
        let is_read = self.snapshot.file(file)?.read_exact_at(&mut text, 0).is_ok();
        if is_read && Checksum::of(&text) == file.checksum { Ok(text) } else { Err(self.snapshot.damaged(file)) }
    }

    fn index(&self) -> Result<&Index> {
        lazily(&self.index, || Index::parse(&self.read_index(".index")?).ok_or_else(|| self.damaged()))
    }

    /// The documents of a per-document part, in order.
    pub fn documents(&self) -> Result<&[DocumentEntry]> {
        lazily(&self.documents, || Ok(index::documents(&self.read_index(".names")?).collect())).map(Vec::as_slice)
    }

    pub fn documents_named(&self, name: &str) -> Result<Vec<DocumentEntry>> {
        Ok(index::documents_named(&self.read_index(".names")?, name))
    }

    /// The number and the name of the document that has this row.
    pub fn document_at(&self, row: u64) -> Result<(u64, &str)> {
        let documents = self.documents()?;
        let number = documents.partition_point(|document| document.rows.end <= row);
        Ok((number as u64, &documents.get(number).ok_or_else(|| self.damaged())?.name))
    }

    /// The bytes of a block as they are stored, once they are known to be right.
    fn stored(&self, block: &BlockEntry) -> Result<Vec<u8>> {
        let file = if self.scope == Scope::OneFileEach {
            let (number, name) = self.document_at(block.rows.start)?;
            self.snapshot.file_in(&self.part.file, &numbered::file_name(number, name, self.format.name()))?
        } else {
            self.snapshot.file(&self.part.file)?
        };
        if block.bytes.end > self.part.file.bytes {
            return Err(self.damaged());
        }
        let mut bytes = vec![0; to_index(block.bytes.end - block.bytes.start)];
        file.read_exact_at(&mut bytes, block.bytes.start).map_err(|_| self.damaged())?;
        if Checksum::of(&bytes) == block.checksum { Ok(bytes) } else { Err(self.damaged()) }
    }

    /// Visits the rows of a block until `visit` returns false. It may pass over rows of more than
    /// `longest` words.
    fn visit(&self, block: &BlockEntry, longest: usize, visit: impl FnMut(Row<'_>) -> Result<bool>) -> Result<()> {
        let stored = self.stored(block)?;
        let mut text = Vec::new();
        let unpacked = match self.format {
            Format::Parquet => {
                let footer = lazily(&self.footer, || {
                    let last = self.index()?.last.as_ref().ok_or_else(|| self.damaged())?;
                    Footer::parse(&self.stored(last)?, self.scope).ok_or_else(|| self.damaged())
                })?;
                let group = self.index()?.blocks.partition_point(|other| other.rows.start < block.rows.start);
                return footer
                    .decode(group, block, stored)
                    .ok_or_else(|| self.damaged())?
                    .visit(block.rows.start, visit);
            }
            Format::Tsv => Some(stored),
            Format::TsvGz => flate2::bufread::GzDecoder::new(&stored[..]).read_to_end(&mut text).map(|_| text).ok(),
            Format::TsvZst | Format::Model => unpack_frame(&stored),
        };
        let unpacked = unpacked.ok_or_else(|| self.damaged())?;
        match self.format {
            Format::Model => self.visit_records(&unpacked, block.rows.start, longest, visit),
            _ => self.visit_lines(&unpacked, block.rows.start, visit),
        }
    }

    fn visit_lines(&self, text: &[u8], first: u64, mut visit: impl FnMut(Row<'_>) -> Result<bool>) -> Result<()> {
        let mut next = 0;
        for (end, number) in memchr::memchr_iter(b'\n', text).zip(first..) {
            let start = std::mem::replace(&mut next, end + 1);
            let mut line = &text[start..end];
            let mut pop = || pop_number(&mut line).map(|(number, _)| number).ok_or_else(|| self.damaged());
            let tally = match (pop()?, self.scope) {
                (documents, Scope::DocFreq) => {
                    pop().map(|count| Tally { count, repeats: count.saturating_sub(documents) })?
                }
                (count, _) => Tally::of(count),
            };
            let mut ngram = Word::within(&text[start..], line.len());
            if self.scope == Scope::PerDoc {
                ngram = ngram.after(ngram.find(b'\t').ok_or_else(|| self.damaged())? + 1);
            }
            if !visit(Row { ngram, tally, number })? {
                break;
            }
        }
        Ok(())
    }

    fn visit_records(
        &self,
        run: &[u8],
        mut number: u64,
        longest: usize,
        mut visit: impl FnMut(Row<'_>) -> Result<bool>,
    ) -> Result<()> {
        let (mut cursor, mut key) = (Cursor::new(run, 16 << 10), Key::default());
        loop {
            cursor.advance().map_err(|_| self.damaged())?;
            let (depth, tally) = (cursor.depth(), cursor.tally());
            if depth == 0 {
                return Ok(());
            }
            if depth <= longest {
                key.set(depth, cursor.word());
                if tally.count > 0 && !visit(Row { ngram: key.words(), tally, number })? {
                    return Ok(());
                }
            }
            number += u64::from(tally.count > 0);
        }
    }
}

/// A frame says how large it is. What it claims is allocated at once only if that is a block's size.
fn unpack_frame(frame: &[u8]) -> Option<Vec<u8>> {
    thread_local! {
        static DECOMPRESSOR: std::cell::RefCell<zstd::bulk::Decompressor<'static>> = std::cell::RefCell::default();
    }
    match zstd::zstd_safe::get_frame_content_size(frame).ok()?? {
        size @ ..=0x10_0000 => {
            DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(frame, to_index(size)).ok())
        }
        _ => zstd::decode_all(frame).ok(),
    }
}

/// Some rows of a part that are in byte order: all of it, or one document's.
#[derive(Clone)]
pub struct Span {
    pub part: Arc<PartReader>,
    pub rows: Range<u64>,
}

impl Span {
    /// The blocks that hold any of the rows.
    pub fn blocks(&self) -> Result<&[BlockEntry]> {
        let blocks = &self.part.index()?.blocks;
        let from = &blocks[blocks.partition_point(|block| block.rows.end <= self.rows.start)..];
        Ok(&from[..from.partition_point(|block| block.rows.start < self.rows.end)])
    }

    /// Which of the span's blocks would hold `ngram`.
    pub fn block_of(&self, ngram: &[u8]) -> Result<usize> {
        // The first block may start with the rows of another document.
        Ok(self.blocks()?.get(1..).map_or(0, |rest| rest.partition_point(|block| *block.first <= *ngram)))
    }

    /// Visits the span's rows in a block until `visit` returns false. It may pass over rows of
    /// more than `longest` words.
    #[inline]
    pub fn visit(
        &self,
        block: &BlockEntry,
        longest: usize,
        mut visit: impl FnMut(Row<'_>) -> Result<bool>,
    ) -> Result<()> {
        self.part.visit(block, longest, |row| {
            Ok(row.number < self.rows.start || (row.number < self.rows.end && visit(row)?))
        })
    }
}
