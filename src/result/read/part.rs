//! One stored part, in any format.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use super::index::{BlockEntry, Documents};
use super::lines::{LineCursor, LineFile, read_range};
use super::parquet::Footer;
use super::tsv::{SortedLines, visit_lines};
use super::{Row, lazily};
use crate::base::{Error, Result, index as to_index};
use crate::result::{Format, Scope};
use crate::runs::trie::{Cursor, Key};
use crate::store::input::InputFile;
use crate::store::output::{Checksum, FileSum, Part, Snapshot, numbered};

/// Reads one part of a snapshot. Indexes are loaded when they are first needed.
pub struct PartReader {
    snapshot: Arc<Snapshot>,
    part: Part,
    format: Format,
    scope: Scope,
    index: OnceLock<Result<LineFile>>,
    names: OnceLock<Result<LineFile>>,
    footer: OnceLock<Result<Footer>>,
}

impl PartReader {
    pub fn new(snapshot: &Arc<Snapshot>, part: Part, format: Format, scope: Scope) -> Self {
        Self {
            snapshot: Arc::clone(snapshot),
            part,
            format,
            scope,
            index: OnceLock::new(),
            names: OnceLock::new(),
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
        Ok(InputFile::placeholder(self.snapshot.folder().join(&index.name), index.bytes))
    }

    /// The lines of the index of blocks.
    pub(super) fn index(&self) -> Result<LineCursor<'_>> {
        lazily(&self.index, || LineFile::open(&self.snapshot, self.index_file(".index")?)).map(LineFile::cursor)
    }

    /// The documents of a per-document part.
    pub fn documents(&self) -> Result<Documents<'_>> {
        let names = lazily(&self.names, || LineFile::open(&self.snapshot, self.index_file(".names")?))?;
        Ok(Documents::new(names.cursor()))
    }

    /// The documents, if the part is a folder with a file for each.
    pub(super) fn files(&self) -> Result<Option<Documents<'_>>> {
        (self.scope == Scope::OneFileEach).then(|| self.documents()).transpose()
    }

    /// The bytes of a block as they are stored, once they are known to be right.
    pub(super) fn stored(&self, block: &BlockEntry, files: Option<&mut Documents<'_>>) -> Result<Vec<u8>> {
        let file = match files {
            Some(documents) => {
                let number = documents.at_row(block.rows.start)?;
                let name = numbered::file_name(number, documents.name(number)?, self.format.name());
                self.snapshot.file_in(&self.part.file, &name)?
            }
            None => self.snapshot.file(&self.part.file)?,
        };
        let bytes = read_range(&self.snapshot, &self.part.file, &file, block.bytes.clone())?;
        if Checksum::of(&bytes) == block.checksum { Ok(bytes) } else { Err(self.damaged()) }
    }

    /// The footer of a Parquet part, which is its last block.
    fn footer(&self) -> Result<&Footer> {
        lazily(&self.footer, || {
            let mut index = self.index()?;
            let last = index.parse(index.count().saturating_sub(1), BlockEntry::parse)?;
            Footer::parse(&self.stored(&last, None)?, self.scope).ok_or_else(|| self.damaged())
        })
    }

    /// Visits the rows in the `stored` bytes of a block until `visit` returns false. It may skip rows of
    /// more than `longest` words.
    pub(super) fn visit(
        &self,
        block: &BlockEntry,
        stored: Vec<u8>,
        longest: usize,
        visit: impl FnMut(Row<'_>) -> Result<bool>,
    ) -> Result<()> {
        let first = block.rows.start;
        match self.format {
            Format::Parquet => self.footer()?.decode(block, stored).ok_or_else(|| self.damaged())?.visit(first, visit),
            Format::Model => self.visit_records(&self.unpack(stored)?, first, longest, visit),
            _ => visit_lines(&self.unpack(stored)?, self.scope, first, visit)?
                .then_some(())
                .ok_or_else(|| self.damaged()),
        }
    }

    /// Whether each block is lines of one model that start with their n-grams.
    pub(super) fn has_sorted_lines(&self) -> bool {
        self.format.is_lines() && self.scope != Scope::PerDoc
    }

    /// The `stored` bytes of a block of such a part, ready to be searched.
    pub(super) fn sorted_lines(&self, stored: Vec<u8>) -> Result<SortedLines> {
        Ok(SortedLines::new(self.unpack(stored)?, self.scope))
    }

    /// Undoes the compression of a whole block, if the format has any.
    fn unpack(&self, stored: Vec<u8>) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let unpacked = match self.format {
            Format::Tsv | Format::Parquet => Some(stored),
            Format::TsvGz => flate2::bufread::GzDecoder::new(&stored[..]).read_to_end(&mut text).map(|_| text).ok(),
            Format::TsvZst | Format::Model => unpack_frame(&stored),
        };
        unpacked.ok_or_else(|| self.damaged())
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
