//! One stored part, in any format.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use super::index::{BlockInfo, DocumentIndex};
use super::lines::{LineCursor, LineFile, read_range};
use super::parquet::Footer;
use super::tsv::{SortedLines, visit_lines};
use crate::base::{Error, Result, index as to_index};
use crate::result::row::Row;
use crate::result::scope::Columns;
use crate::result::{CountOptions, FileLayout, Format, model};
use crate::store::input::InputFile;
use crate::store::output::{Checksum, FileSum, Part, Snapshot, numbered};

/// Reads one part of a snapshot. Indexes are loaded when they are first needed.
pub struct PartReader {
    snapshot: Arc<Snapshot>,
    part: Part,
    format: Format,
    columns: Columns,
    file_layout: FileLayout,
    index: OnceLock<Result<LineFile>>,
    names: OnceLock<Result<LineFile>>,
    footer: OnceLock<Result<Footer>>,
}

impl PartReader {
    pub(super) fn new(snapshot: &Arc<Snapshot>, part: Part, options: &CountOptions) -> Self {
        Self {
            snapshot: Arc::clone(snapshot),
            part,
            format: options.format,
            columns: options.columns(),
            file_layout: options.file_layout(),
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

    /// The file that represents the part in a task of the engine. It is the index, whose size grows with the part's.
    pub fn task_file(&self) -> Result<InputFile> {
        let index = self.index_file(".index")?;
        Ok(InputFile::placeholder(self.snapshot.folder().join(&index.name), index.bytes))
    }

    /// The lines of the index of blocks.
    pub(super) fn index(&self) -> Result<LineCursor<'_>> {
        lazily(&self.index, || LineFile::open(&self.snapshot, self.index_file(".index")?)).map(LineFile::cursor)
    }

    /// The documents of a per-document part.
    pub fn documents(&self) -> Result<DocumentIndex<'_>> {
        let names = lazily(&self.names, || LineFile::open(&self.snapshot, self.index_file(".names")?))?;
        Ok(DocumentIndex::new(names.cursor()))
    }

    /// The documents, if the part is a folder with a file for each.
    pub(super) fn files(&self) -> Result<Option<DocumentIndex<'_>>> {
        (self.file_layout == FileLayout::FilePerDocument).then(|| self.documents()).transpose()
    }

    /// Reads the bytes of a block as they are stored, and checks them.
    pub(super) fn stored(&self, block: &BlockInfo, files: Option<&mut DocumentIndex<'_>>) -> Result<Vec<u8>> {
        let file = match files {
            Some(documents) => {
                let number = documents.at_row(block.rows.start)?;
                let name = numbered::file_name(number, documents.name(number)?, self.format.name());
                self.snapshot.object_in(&self.part.file, &name)?
            }
            None => self.snapshot.object(&self.part.file)?,
        };
        let bytes = read_range(&self.snapshot, &self.part.file, &file, block.bytes.clone())?;
        if Checksum::of(&bytes) == block.checksum { Ok(bytes) } else { Err(self.damaged()) }
    }

    /// The footer of a Parquet part, which is its last block.
    fn footer(&self) -> Result<&Footer> {
        lazily(&self.footer, || {
            let mut index = self.index()?;
            let last = index.parse(index.count().saturating_sub(1), BlockInfo::parse)?;
            Footer::parse(&self.stored(&last, None)?, self.columns).ok_or_else(|| self.damaged())
        })
    }

    /// Visits the rows in the `stored` bytes of a block until `visit` returns false. It may skip rows of
    /// more than `longest` words.
    pub(super) fn visit(
        &self,
        block: &BlockInfo,
        stored: Vec<u8>,
        longest: usize,
        visit: impl FnMut(Row<'_>) -> Result<bool>,
    ) -> Result<()> {
        let first = block.rows.start;
        let is_well_formed = match self.format {
            Format::Parquet => match self.footer()?.decode(block, stored) {
                Some(group) => group.visit(first, visit).map(|()| true)?,
                None => false,
            },
            Format::Model => model::visit_rows(&self.decompress(stored)?, first, longest, visit)?,
            Format::Tsv | Format::TsvGz | Format::TsvZst => {
                visit_lines(&self.decompress(stored)?, self.columns, first, visit)?
            }
        };
        if is_well_formed { Ok(()) } else { Err(self.damaged()) }
    }

    /// Whether each block consists of sorted lines that start with their n-grams.
    pub(super) fn has_sorted_lines(&self) -> bool {
        self.format.is_text() && !self.columns.name
    }

    /// The `stored` bytes of a block of such a part, ready to be searched.
    pub(super) fn sorted_lines(&self, stored: Vec<u8>) -> Result<SortedLines> {
        Ok(SortedLines::new(self.decompress(stored)?, self.columns.doc_freq))
    }

    /// Undoes the compression of a whole block, if the format has any.
    fn decompress(&self, stored: Vec<u8>) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let decompressed = match self.format {
            Format::Tsv | Format::Parquet => Some(stored),
            Format::TsvGz => flate2::bufread::GzDecoder::new(&stored[..]).read_to_end(&mut text).map(|_| text).ok(),
            Format::TsvZst | Format::Model => decompress_frame(&stored),
        };
        decompressed.ok_or_else(|| self.damaged())
    }
}

/// The value in `cell`, which the first call loads. An error is kept too.
pub(super) fn lazily<T>(cell: &OnceLock<Result<T>>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(load).as_ref().map_err(Error::clone)
}

/// Decompresses a zstd frame. Its header states its size, but a damaged header could state any size. So that much
/// memory is allocated in advance only if it is plausible for a block.
fn decompress_frame(frame: &[u8]) -> Option<Vec<u8>> {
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
