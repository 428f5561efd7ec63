//! Blocks of lines. A compressed block is a whole gzip member or zstd frame, so that any tool reads
//! the part as one stream.

use super::{BLOCK_BYTES, Block, ZSTD_LEVEL};
use crate::base::Result;
use crate::counts::Format;
use crate::sorted::{Key, Tally};

/// The most bytes after a key: two tabs, two numbers and a line end.
const TAIL_BYTES: usize = 43;
const GZIP_LEVEL: u32 = 2;

enum Packing {
    Plain,
    Gzip,
    Zstd(zstd::bulk::Compressor<'static>),
}

pub struct Lines {
    /// Longer than `filled`, so that keys can be copied in whole blocks.
    text: Vec<u8>,
    filled: usize,
    doc_freq: bool,
    packing: Packing,
}

impl Lines {
    pub fn new(format: Format, doc_freq: bool) -> Result<Self> {
        let packing = match format {
            Format::TsvGz => Packing::Gzip,
            Format::TsvZst => Packing::Zstd(zstd::bulk::Compressor::new(ZSTD_LEVEL)?),
            _ => Packing::Plain,
        };
        Ok(Self { text: Vec::new(), filled: 0, doc_freq, packing })
    }

    /// Adds a line, and returns whether the block is full.
    #[inline(always)]
    pub fn add(&mut self, key: &Key, tally: Tally) -> bool {
        let (padded, size) = key.padded();
        if self.text.len() < self.filled + size + Key::PADDING + TAIL_BYTES {
            self.make_room(size);
        }
        let line = &mut self.text[self.filled..];
        line[..Key::PADDING].copy_from_slice(&padded[..Key::PADDING]);
        if size > Key::PADDING {
            line[..size].copy_from_slice(&padded[..size]);
        }
        let mut end = size + number(&mut line[size..], tally.count);
        if self.doc_freq {
            end += number(&mut line[end..], tally.documents());
        }
        self.filled += end + 1;
        self.filled >= BLOCK_BYTES
    }

    #[cold]
    fn make_room(&mut self, key_bytes: usize) {
        self.text.resize(BLOCK_BYTES + key_bytes.max(1024) + Key::PADDING + TAIL_BYTES, 0);
    }

    pub fn close(&mut self, block: &mut Block) -> Result<()> {
        let text = &self.text[..std::mem::take(&mut self.filled)];
        match &mut self.packing {
            Packing::Plain => {
                block.size = text.len();
                std::mem::swap(&mut self.text, &mut block.buffer);
            }
            Packing::Zstd(compressor) => block.set(compressor.compress(text)?),
            Packing::Gzip => {
                let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(GZIP_LEVEL));
                std::io::Write::write_all(&mut member, text)?;
                block.set(member.finish()?);
            }
        }
        Ok(())
    }
}

/// Writes a tab, the number and a line end, and returns the size of the first two.
#[inline(always)]
fn number(room: &mut [u8], value: u64) -> usize {
    if let Ok(digit @ 0..10) = u8::try_from(value) {
        room[..4].copy_from_slice(&[b'\t', b'0' + digit, b'\n', 0]);
        return 2;
    }
    long_number(room, value)
}

#[inline(never)]
fn long_number(room: &mut [u8], value: u64) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(value).as_bytes();
    room[0] = b'\t';
    room[1..=digits.len()].copy_from_slice(digits);
    room[digits.len() + 1] = b'\n';
    digits.len() + 1
}
