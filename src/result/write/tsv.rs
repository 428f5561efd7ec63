//! Encodes blocks of TSV lines. A compressed block is a whole gzip member or zstd frame, so that any tool reads
//! the part as one stream.

use std::hint::select_unpredictable;

use wide::u8x16;

use super::block::Block;
use super::row_counts::{RowCounts, RowFilter, SMALL_COUNTS};
use crate::base::{Result, index};
use crate::result::Format;
use crate::runs::trie::{KeyBuffer, MAX_CHAIN_BYTES, PlainRecord, Records, Tally, WIDE, word_end_bits};

/// A block is closed when it reaches this size, before compression.
const BLOCK_BYTES: usize = 64 << 10;
/// The most bytes after a key: two tabs, two numbers and a line end.
const TAIL_BYTES: usize = 43;
const GZIP_LEVEL: u32 = 2;
const ZSTD_LEVEL: i32 = 1;

enum Compression {
    Plain,
    Gzip,
    Zstd(zstd::bulk::Compressor<'static>),
}

pub struct TsvEncoder {
    /// The lines are `text[..filled]`. The rest is padding, so that keys can be copied in steps of a fixed size.
    text: Vec<u8>,
    filled: usize,
    doc_freq: bool,
    compression: Compression,
}

impl TsvEncoder {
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
    pub fn add(&mut self, key: &KeyBuffer, tally: Tally) -> bool {
        let (padded, size) = key.padded();
        self.make_room(size + KeyBuffer::PADDING);
        let line = &mut self.text[self.filled..];
        copy_key(padded, size, line);
        let mut end = size + write_number(&mut line[size..], tally.count);
        if self.doc_freq {
            end += write_number(&mut line[end..], tally.documents());
        }
        self.filled += end + 1;
        self.filled >= BLOCK_BYTES
    }

    /// The fast path, which makes nearly all lines. Returns the records that are left, and how many lines it added.
    ///
    /// It stops before a record that is not plain, has a count of several digits, has an order that is not wanted,
    /// or would fill the block. The caller gives that record to [`TsvEncoder::add`], one word at a time.
    #[inline(never)]
    pub fn add_plain<'a>(
        &mut self,
        mut records: Records<'a>,
        key: &mut KeyBuffer,
        filter: RowFilter,
        row_counts: &mut RowCounts,
    ) -> (Records<'a>, u64) {
        let (key, word_ends, key_depth) = key.raw_parts();
        self.make_room(key.len());
        let mut writer = LineWriter::new(&mut self.text, self.filled, self.doc_freq);
        let (mut filled, mut rows) = (self.filled, 0);
        while let Some(record) = records.peek_plain()
            && let PlainRecord { depth, count, size, padded_words } = record
            && depth <= *key_depth + 1
            && let start @ ..KeyBuffer::RAW_START_LIMIT = word_ends[depth - 1]
            && let chunks = padded_words.as_chunks::<WIDE>().0
            && let ends @ 1.. = word_end_bits(&chunks[0], size)
        {
            // Load the key before the chain is stored in it. A load just after that store would stall the processor.
            let (before, chain) = (load(key), load(&chunks[0]));
            store(chain, &mut key[start..]);
            if size >= WIDE {
                key[start..start + MAX_CHAIN_BYTES].copy_from_slice(&padded_words[..MAX_CHAIN_BYTES]);
            }
            key[start + size] = b' ';
            (word_ends[depth], *key_depth) = (start + ends.trailing_zeros() as usize + 1, depth);
            if count >= filter.min_count {
                let lines = if start <= WIDE && size < WIDE {
                    writer.write_short(before, start, chain, ends, count)
                } else {
                    let in_chunk =
                        |(chunk, base)| writer.write(key, start + base, word_end_bits(chunk, size - base), count);
                    chunks.iter().zip((0..size + 1).step_by(WIDE)).map(in_chunk).sum()
                };
                // The lines are written first and checked afterwards. They are kept only if `filled` moves past them.
                let is_usual = count < SMALL_COUNTS as u64 && depth >= filter.orders.min();
                if writer.filled >= BLOCK_BYTES || !is_usual || depth + lines - 1 > filter.orders.max() {
                    break;
                }
                row_counts.add_small(depth..depth + lines, index(count));
                (filled, rows) = (writer.filled, rows + lines);
            }
            records.consume(record);
        }
        self.filled = filled;
        (records, rows as u64)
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

/// Writes lines whose count has one digit, and equals their document frequency if there is one.
struct LineWriter<'a> {
    text: &'a mut [u8; BLOCK_BYTES + KeyBuffer::RAW_BYTES],
    filled: usize,
    /// The bytes after a key are computed as one number: `zero_tail + count * tail_step`.
    zero_tail: u64,
    tail_step: u64,
    tail_size: usize,
}

impl<'a> LineWriter<'a> {
    #[inline(always)]
    fn new(text: &'a mut [u8], filled: usize, doc_freq: bool) -> Self {
        let (zero_tail, tail_step, tail_size) = match doc_freq {
            true => (u64::from_le_bytes(*b"\t0\t0\n   "), 1 << 8 | 1 << 24, 5),
            false => (u64::from_le_bytes(*b"\t0\n     "), 1 << 8, 3),
        };
        Self { text: text.first_chunk_mut().expect("room has been made"), filled, zero_tail, tail_step, tail_size }
    }

    #[inline(always)]
    fn tail(&self, count: u64) -> [u8; 8] {
        (self.zero_tail + count * self.tail_step).to_le_bytes()
    }

    /// For each set bit `i` of `ends`, writes a line with the first `start + i` bytes of `key`. Stops when the block is
    /// full. Returns the number of lines.
    #[inline(always)]
    fn write(&mut self, key: &[u8], start: usize, mut ends: u64, count: u64) -> usize {
        let (tail, mut lines) = (self.tail(count), 0);
        while ends != 0 && self.filled < BLOCK_BYTES {
            let (line, size) = (&mut self.text[self.filled..], start + ends.trailing_zeros() as usize);
            copy_key(key, size, line);
            line[size..size + tail.len()].copy_from_slice(&tail);
            self.filled += size + self.tail_size;
            (lines, ends) = (lines + 1, ends & (ends - 1));
        }
        lines
    }

    /// The same for a key that is the first `start` bytes of `before`, and then `chain`.
    ///
    /// It always writes four lines at once, and moves forward only past those that exist. That avoids a branch on the
    /// length of the chain, which is hard to predict. The `%` changes no value, but removes checks of bounds.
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
                filled += select_unpredictable(ends != 0, size + self.tail_size, 0);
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

/// [`WIDE`] bytes. The compiler keeps this type in registers, but not an array of bytes.
type Wide = [u8x16; WIDE / 16];

#[inline(always)]
fn load(bytes: &[u8]) -> Wide {
    std::array::from_fn(|at| bytemuck::pod_read_unaligned(&bytes[16 * at..][..16]))
}

#[inline(always)]
fn store(wide: Wide, room: &mut [u8]) {
    room[..WIDE].as_chunks_mut().0.iter_mut().zip(wide).for_each(|(room, part)| *room = part.to_array());
}

/// Copies at least `size` bytes, in steps of a fixed size.
#[inline(always)]
fn copy_key(padded: &[u8], size: usize, line: &mut [u8]) {
    let mut at = 0;
    while at < size {
        line[at..][..KeyBuffer::PADDING].copy_from_slice(&padded[at..][..KeyBuffer::PADDING]);
        at += KeyBuffer::PADDING;
    }
}

/// Writes a tab, the number and a line end, and returns the size of the first two.
#[inline(always)]
fn write_number(room: &mut [u8], value: u64) -> usize {
    if let Ok(digit @ 0..10) = u8::try_from(value) {
        room[..4].copy_from_slice(&[b'\t', b'0' + digit, b'\n', 0]);
        return 2;
    }
    write_long_number(room, value)
}

#[inline(never)]
fn write_long_number(room: &mut [u8], value: u64) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(value).as_bytes();
    room[0] = b'\t';
    room[1..=digits.len()].copy_from_slice(digits);
    room[digits.len() + 1] = b'\n';
    digits.len() + 1
}
