//! Puts blocks in a part, and lists them in its indexes. `docs/results.md` has the formats.

use std::io::Write;

use super::block::{Block, BlockSink};
use super::parquet::ParquetFile;
use super::tsv::TsvEncoder;
use crate::base::Result;
use crate::result::model::MAGIC;
use crate::result::{CountOptions, FileLayout, Format, Grouping};
use crate::runs::Partition;
use crate::store::output::{Checksum, Part, PartFile, PartFolder, Target, part_name};

enum PartOutput {
    File(PartFile),
    Folder(PartFolder),
}

/// A part that is being written.
pub struct PartWriter {
    format: Format,
    output: PartOutput,
    parquet: Option<ParquetFile>,
    /// The index of blocks, and that of documents. A part that is printed has neither.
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
            output: match options.file_layout() {
                FileLayout::FilePerDocument => PartOutput::Folder(target.folder(name.clone())?),
                FileLayout::FilePerPart => PartOutput::File(target.file(format!("{name}.{}", format.name()))?),
            },
            parquet: (format == Format::Parquet).then(|| ParquetFile::new(options.columns())).transpose()?,
            index: index("index", true)?,
            names: index("names", options.grouping() == Grouping::Document)?,
            offset: 0,
            rows: 0,
        };
        if let Some(parquet) = &mut part.parquet {
            let magic = parquet.add(Vec::new())?;
            part.append(&magic, 0, &[])?;
        } else if format == Format::Model {
            part.append(MAGIC, 0, &[])?;
        }
        Ok(part)
    }

    /// Appends one block, and its line in the index.
    fn append(&mut self, bytes: &[u8], rows: u64, first: &[u8]) -> Result<()> {
        match &mut self.output {
            PartOutput::File(file) => file.write_all(bytes)?,
            PartOutput::Folder(folder) => folder.write(bytes)?,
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
            self.append(&parquet.footer()?, 0, &[])?;
        }
        // A compressed file of no bytes is not valid, so an empty one gets an empty block.
        if self.offset == 0
            && matches!((&self.output, self.format), (PartOutput::File(_), Format::TsvGz | Format::TsvZst))
        {
            let mut block = Block::default();
            TsvEncoder::new(self.format, false)?.close(&mut block)?;
            self.put(&mut block)?;
        }
        let file = match self.output {
            PartOutput::File(file) => file.finish()?,
            PartOutput::Folder(folder) => folder.finish()?,
        };
        Ok(Part {
            file,
            indexes: self.index.into_iter().chain(self.names).map(PartFile::finish).collect::<Result<_>>()?,
        })
    }
}

impl BlockSink for PartWriter {
    fn put(&mut self, block: &mut Block) -> Result<()> {
        for (name, row) in &block.documents {
            if let PartOutput::Folder(folder) = &mut self.output {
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
        self.append(&block.buffer[..block.size], block.rows, &block.first)
    }
}
