//! Puts blocks in a part, and lists them in its indexes. `docs/results.md` has the formats.

use std::io::Write;

use super::model::MAGIC;
use super::parquet::{Column, ParquetFile};
use super::tsv::Lines;
use crate::base::Result;
use crate::result::{CountOptions, Format, Scope};
use crate::runs::Partition;
use crate::store::output::{Checksum, Part, PartFile, PartFolder, Target, part_name};

/// Some rows of a part, ready to be stored.
#[derive(Default)]
pub struct Block {
    /// The block is the first `size` bytes of the buffer.
    pub(super) buffer: Vec<u8>,
    pub(super) size: usize,
    /// In Parquet, the block is these columns.
    pub(super) columns: Vec<Column>,
    pub(super) rows: u64,
    /// The index key of the n-gram in the first row.
    pub(super) first: Vec<u8>,
    /// The documents that start in the block, each with its row there.
    pub(super) documents: Vec<(String, u64)>,
}

impl Block {
    /// Makes the block just these bytes.
    pub fn set(&mut self, bytes: Vec<u8>) {
        (self.size, self.buffer) = (bytes.len(), bytes);
    }

    pub(super) fn memory(&self) -> usize {
        self.buffer.capacity()
            + self.columns.iter().map(|(bytes, _)| bytes.len()).sum::<usize>()
            + self.documents.len() * 64
    }
}

/// Takes blocks in order.
pub trait Blocks {
    /// Takes a block, and may leave an empty one in its place.
    fn put(&mut self, block: &mut Block) -> Result<()>;
}

enum Store {
    File(PartFile),
    Folder(PartFolder),
}

/// A part that is being written.
pub struct PartWriter {
    format: Format,
    store: Store,
    parquet: Option<ParquetFile>,
    /// Standard output has neither.
    index: Option<PartFile>,
    names: Option<PartFile>,
    /// The offset in the file, and the rows so far.
    offset: u64,
    rows: u64,
}

impl PartWriter {
    /// Starts the part of a partition.
    pub fn new(options: &CountOptions, partition: Partition, target: &Target) -> Result<Self> {
        let (name, format) = (part_name(partition), options.format);
        let index = |extension: &str, wanted: bool| {
            (wanted && target.is_folder()).then(|| target.file(format!("_{name}.{extension}"))).transpose()
        };
        let mut part = Self {
            format,
            store: match options.scope {
                Scope::OneFileEach => Store::Folder(target.folder(name.clone())?),
                _ => Store::File(target.file(format!("{name}.{}", format.name()))?),
            },
            parquet: (format == Format::Parquet).then(|| ParquetFile::new(options.scope)).transpose()?,
            index: index("index", true)?,
            names: index("names", options.scope.is_per_doc())?,
            offset: 0,
            rows: 0,
        };
        if let Some(parquet) = &mut part.parquet {
            let magic = parquet.add(Vec::new())?;
            part.store(&magic, 0, &[])?;
        } else if format == Format::Model {
            part.store(MAGIC, 0, &[])?;
        }
        Ok(part)
    }

    fn store(&mut self, bytes: &[u8], rows: u64, first: &[u8]) -> Result<()> {
        match &mut self.store {
            Store::File(file) => file.write_all(bytes)?,
            Store::Folder(folder) => folder.write(bytes)?,
        }
        if let Some(index) = &mut self.index {
            write!(index, "{}\t{}\t{}\t{rows}\t{:016x}\t", self.offset, bytes.len(), self.rows, Checksum::of(bytes).0)?;
            index.write_all(first)?;
            index.write_all(b"\n")?;
        }
        self.offset += bytes.len() as u64;
        self.rows += rows;
        Ok(())
    }

    /// Ends the part, and returns its entry for the manifest.
    pub fn finish(mut self) -> Result<Part> {
        if let Some(parquet) = self.parquet.take() {
            self.store(&parquet.footer()?, 0, &[])?;
        }
        // A compressed file of no bytes is not valid, so an empty one gets an empty block.
        if self.offset == 0 && matches!((&self.store, self.format), (Store::File(_), Format::TsvGz | Format::TsvZst)) {
            let mut block = Block::default();
            Lines::new(self.format, false)?.close(&mut block)?;
            self.put(&mut block)?;
        }
        let file = match self.store {
            Store::File(file) => file.finish()?,
            Store::Folder(folder) => folder.finish()?,
        };
        Ok(Part {
            file,
            indexes: self.index.into_iter().chain(self.names).map(PartFile::finish).collect::<Result<_>>()?,
        })
    }
}

impl Blocks for PartWriter {
    fn put(&mut self, block: &mut Block) -> Result<()> {
        for (name, row) in &block.documents {
            if let Store::Folder(folder) = &mut self.store {
                folder.begin(name, self.format.name())?;
                self.offset = 0;
            }
            if let Some(names) = &mut self.names {
                writeln!(names, "{name}\t{}", self.rows + row)?;
            }
        }
        if let Some(parquet) = &mut self.parquet {
            let bytes = parquet.add(std::mem::take(&mut block.columns))?;
            block.set(bytes);
        }
        self.store(&block.buffer[..block.size], block.rows, &block.first)
    }
}
