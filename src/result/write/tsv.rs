//! Blocks of lines. A compressed block is a whole gzip member or zstd frame, so that any tool reads
//! the part as one stream.

use std::hint::select_unpredictable;

use wide::u8x16;

use super::census::{Census, Filter, SMALL_COUNTS};
use super::{BLOCK_BYTES, Block, ZSTD_LEVEL};
use crate::base::{Result, index};
use crate::result::Format;
use crate::runs::trie::{Key, MAX_CHAIN_BYTES, PLAIN_HEAD, Tag, Tally, Tray, WIDE, ends_in};

/// The most bytes after a key: two tabs, two numbers and a line end.
const TAIL_BYTES: usize = 43;
const GZIP_LEVEL: u32 = 2;

enum Compression {
    Plain,
    Gzip,
    Zstd(zstd::bulk::Compressor<'static>),
}

pub struct Lines {
    /// Longer than `filled`, so that keys can be copied in whole blocks.
    text: Vec<u8>,
    filled: usize,
    doc_freq: bool,
    compression: Compression,
}

impl Lines {
    pub fn new(format: Format, doc_freq: bool) -> Result<Self> {
        let compression = match format {
            Format::TsvGz => Compression::Gzip,
            Format::TsvZst => Compression::Zstd(zstd::bulk::Compressor::new(ZSTD_LEVEL)?),
            _ => Compression::Plain,
        };
        Ok(Self { text: Vec::new(), filled: 0, doc_freq, compression })
    }

    /// Adds a line, and returns whether the block is full.
    #[inline(always)]
    pub fn add(&mut self, key: &Key, tally: Tally) -> bool {
        let (padded, size) = key.padded();
        self.make_room(size + Key::PADDING);
        let line = &mut self.text[self.filled..];
        copy_key(padded, size, line);
        let mut end = size + number(&mut line[size..], tally.count);
        if self.doc_freq {
            end += number(&mut line[end..], tally.documents());
        }
        self.filled += end + 1;
        self.filled >= BLOCK_BYTES
    }

    /// Adds the lines of the records from `at` on, as long as those are plain, have a count of one
    /// digit, and do not fill the block. Returns where it stopped, and how many lines it added.
    ///
    /// Nearly all lines are made here.
    #[inline(never)]
    pub fn add_plain(
        &mut self,
        tray: &Tray,
        mut at: usize,
        key: &mut Key,
        filter: Filter,
        census: &mut Census,
    ) -> (usize, u64) {
        let (key, word_ends, known) = key.near();
        self.make_room(key.len());
        let mut pen = Pen::new(&mut self.text, self.filled, self.doc_freq);
        let (mut filled, mut rows) = (self.filled, 0);
        while let Some(record) = tray.record_at(at)
            && let Some(tag) = Tag::read(record[0], record[1])
            && let (depth, count, size) = (tag.depth(), tag.count(), usize::from(record[1]))
            && depth <= *known + 1
            && let start @ ..Key::NEAR = word_ends[depth - 1]
            && let blocks = record[PLAIN_HEAD..].as_chunks::<WIDE>().0
            && let ends @ 1.. = ends_in(&blocks[0], size)
        {
            // Read before the chain is put in: a read just after that write would stall the processor.
            let (before, chain) = (load(key), load(&blocks[0]));
            store(chain, &mut key[start..]);
            if size >= WIDE {
                key[start..start + MAX_CHAIN_BYTES].copy_from_slice(&record[PLAIN_HEAD..][..MAX_CHAIN_BYTES]);
            }
            key[start + size] = b' ';
            (word_ends[depth], *known) = (start + ends.trailing_zeros() as usize + 1, depth);
            if count >= filter.min_count {
                let lines = if start <= WIDE && size < WIDE {
                    pen.write_short(before, start, chain, ends, count)
                } else {
                    let in_block = |(block, base)| pen.write(key, start + base, ends_in(block, size - base), count);
                    blocks.iter().zip((0..size + 1).step_by(WIDE)).map(in_block).sum()
                };
                let is_usual = count < SMALL_COUNTS as u64 && depth >= filter.orders.min();
                if pen.filled >= BLOCK_BYTES || !is_usual || depth + lines - 1 > filter.orders.max() {
                    break;
                }
                census.add_small(depth..depth + lines, index(count));
                (filled, rows) = (pen.filled, rows + lines);
            }
            at += PLAIN_HEAD + size;
        }
        self.filled = filled;
        (at, rows as u64)
    }

    #[inline(always)]
    fn make_room(&mut self, padded_key_bytes: usize) {
        let size = BLOCK_BYTES + padded_key_bytes + TAIL_BYTES;
        if self.text.len() < size {
            std::hint::cold_path();
            self.text.resize(size, 0);
        }
    }

    pub fn close(&mut self, block: &mut Block) -> Result<()> {
        let text = &self.text[..std::mem::take(&mut self.filled)];
        match &mut self.compression {
            Compression::Plain => {
                block.size = text.len();
                std::mem::swap(&mut self.text, &mut block.buffer);
            }
            Compression::Zstd(compressor) => block.set(compressor.compress(text)?),
            Compression::Gzip => {
                let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(GZIP_LEVEL));
                std::io::Write::write_all(&mut member, text)?;
                block.set(member.finish()?);
            }
        }
        Ok(())
    }
}

/// Writes lines whose count has one digit, and whose documents are as many.
struct Pen<'a> {
    text: &'a mut [u8; BLOCK_BYTES + Key::NEAR_BYTES],
    filled: usize,
    /// What follows a key whose count is 0, what each 1 adds to that, and its size.
    tail: (u64, u64, usize),
}

impl<'a> Pen<'a> {
    #[inline(always)]
    fn new(text: &'a mut [u8], filled: usize, doc_freq: bool) -> Self {
        let tail = match doc_freq {
            true => (u64::from_le_bytes(*b"\t0\t0\n   "), 1 << 8 | 1 << 24, 5),
            false => (u64::from_le_bytes(*b"\t0\n     "), 1 << 8, 3),
        };
        Self { text: text.first_chunk_mut().expect("room has been made"), filled, tail }
    }

    #[inline(always)]
    fn tail(&self, count: u64) -> [u8; 8] {
        (self.tail.0 + count * self.tail.1).to_le_bytes()
    }

    /// Writes a line of `key` for each bit of `ends`, which count from `start`, until the block is
    /// full. Returns how many.
    #[inline(always)]
    fn write(&mut self, key: &[u8], start: usize, mut ends: u64, count: u64) -> usize {
        let (tail, mut lines) = (self.tail(count), 0);
        while ends != 0 && self.filled < BLOCK_BYTES {
            let (line, size) = (&mut self.text[self.filled..], start + ends.trailing_zeros() as usize);
            copy_key(key, size, line);
            line[size..size + tail.len()].copy_from_slice(&tail);
            self.filled += size + self.tail.2;
            (lines, ends) = (lines + 1, ends & (ends - 1));
        }
        lines
    }

    /// The same for a key that is the first `start` bytes of `before`, and then `chain`. Some lines
    /// are written whether or not they are wanted, which saves a branch.
    #[inline(always)]
    fn write_short(&mut self, before: Wide, start: usize, chain: Wide, mut ends: u64, count: u64) -> usize {
        const AT_ONCE: usize = 4;
        let (tail, mut lines, start) = (self.tail(count), 0, start % 64);
        while self.filled < BLOCK_BYTES {
            let (room, mut filled) = (&mut self.text[self.filled..], 0);
            for _ in 0..AT_ONCE {
                let (line, size) = (&mut room[filled % 512..], start + ends.trailing_zeros() as usize);
                store(before, line);
                store(chain, &mut line[start..]);
                line[size..size + tail.len()].copy_from_slice(&tail);
                filled += select_unpredictable(ends != 0, size + self.tail.2, 0);
                (lines, ends) = (lines + usize::from(ends != 0), ends & ends.wrapping_sub(1));
            }
            self.filled += filled;
            if ends == 0 {
                break;
            }
        }
        lines
    }
}

/// A block that stays in registers, where an array of bytes would not.
type Wide = [u8x16; WIDE / 16];

#[inline(always)]
fn load(bytes: &[u8]) -> Wide {
    std::array::from_fn(|at| bytemuck::pod_read_unaligned(&bytes[16 * at..][..16]))
}

#[inline(always)]
fn store(wide: Wide, room: &mut [u8]) {
    room[..WIDE].as_chunks_mut().0.iter_mut().zip(wide).for_each(|(room, part)| *room = part.to_array());
}

/// Copies whole blocks, and so more than `size` bytes.
#[inline(always)]
fn copy_key(padded: &[u8], size: usize, line: &mut [u8]) {
    let mut at = 0;
    while at < size {
        line[at..][..Key::PADDING].copy_from_slice(&padded[at..][..Key::PADDING]);
        at += Key::PADDING;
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
