//! The stored `model` format: its writer and its reader.
//!
//! The format is frozen. Stored results must stay readable, and the same input must give the same bytes. So every
//! number of the format is defined here, and none is shared with the encoding of runs, which may change.
//!
//! A part is [`MAGIC`], and then one zstd frame for each block. A frame holds records. A record has a depth, a count
//! and one or more words. Its first word stands for an n-gram: the first `depth - 1` words of the previous n-gram,
//! and then that word. Each further word makes that n-gram one longer, with the same count. A record with the count 0
//! is only a prefix of later n-grams, and is not a row. Each block starts again at depth 1.
//!
//! | Bytes of a record | Present | Meaning |
//! |---|---|---|
//! | the bits `sdddcccc` | always | `ddd` is the depth and `cccc` the count. If `s` is 1, spaces separate the words. |
//! | a varint (LEB128) | if `ddd` is 0 | The depth. |
//! | a varint | if `cccc` is 14 or 15 | The count. |
//! | a varint | if `cccc` is 15 | The count minus the number of documents. |
//! | one byte | always | The size of the words. |
//! | a varint | if that byte is 255 | The size of the words. |
//! | the words | always | |
//!
//! The writer uses the shortest form of each number. It puts as many words in a record as fit in 254 bytes, and it
//! writes each prefix that is not a row as a record of one word, with `s` set to 0. It ends a block with the row that
//! takes it to 64 KiB.
//!
//! For example, the bigrams "to be" (twice) and "to go" are `10 02 to`, `A2 02 be` and `A1 02 go`.

use super::row::Row;
use crate::base::{PaddedBytes, Result, index, narrow, take_varint, varint};
use crate::runs::trie::{
    HEADER_ROOM, Header, HeaderFormat, KeyBuffer, MAX_DEPTH, MAX_WORD_BYTES, RecordWriter, Tally, WordEnds,
};

/// The first bytes of a part.
pub const MAGIC: &[u8] = b"tallygram model 1\n";

const BLOCK_BYTES: usize = 64 << 10;
const ZSTD_LEVEL: i32 = 1;

/// The values of the fields that say that a varint follows.
const DEPTH_FOLLOWS: u64 = 0;
const COUNT_FOLLOWS: u64 = 14;
const COUNT_AND_REPEATS_FOLLOW: u64 = 15;
const SIZE_FOLLOWS: u64 = 255;

struct ModelHeaders;

impl HeaderFormat for ModelHeaders {
    const MAX_JOINED_BYTES: usize = 254;

    #[inline(always)]
    fn write(header: Header, room: &mut [u8; HEADER_ROOM]) -> usize {
        let (depth, Tally { count, repeats }, size) = (header.depth as u64, header.tally, header.size as u64);
        if depth < 8 && count < COUNT_FOLLOWS && repeats == 0 && size < SIZE_FOLLOWS {
            (room[0], room[1]) = (first_byte(header.is_chain, depth, count), narrow(header.size));
            return 2;
        }
        write_with_varints(header, room)
    }
}

#[inline(always)]
fn first_byte(is_chain: bool, depth_field: u64, count_field: u64) -> u8 {
    (u64::from(is_chain) << 7 | depth_field << 4 | count_field).to_le_bytes()[0]
}

#[inline(never)]
fn write_with_varints(header: Header, room: &mut [u8; HEADER_ROOM]) -> usize {
    let (depth, Tally { count, repeats }, size) = (header.depth as u64, header.tally, header.size as u64);
    let depth_field = if depth < 8 { depth } else { DEPTH_FOLLOWS };
    let count_field = if repeats == 0 { count.min(COUNT_FOLLOWS) } else { COUNT_AND_REPEATS_FOLLOW };
    let mut used = 0;
    let mut put = |byte| {
        room[used] = byte;
        used += 1;
    };
    put(first_byte(header.is_chain, depth_field, count_field));
    for (follows, value) in [(depth >= 8, depth), (count_field >= COUNT_FOLLOWS, count), (repeats > 0, repeats)] {
        if follows {
            varint(value, &mut put);
        }
    }
    put(size.min(SIZE_FOLLOWS).to_le_bytes()[0]);
    if size >= SIZE_FOLLOWS {
        varint(size, put);
    }
    used
}

/// Collects the rows of one block after another.
pub struct ModelEncoder {
    records: RecordWriter<ModelHeaders>,
    compressor: zstd::bulk::Compressor<'static>,
}

impl ModelEncoder {
    pub fn new() -> Result<Self> {
        Ok(Self { records: RecordWriter::default(), compressor: zstd::bulk::Compressor::new(ZSTD_LEVEL)? })
    }

    /// Adds a row, and returns whether the block is full.
    #[inline]
    pub fn add(&mut self, key: &mut KeyBuffer, tally: Tally) -> Result<bool> {
        key.send(tally, &mut self.records)?;
        Ok(self.records.size() >= BLOCK_BYTES)
    }

    /// Adds a row for each of the `words` of a chain in one step, if that is sure to give the same bytes as adding
    /// them one by one. Returns whether it did.
    #[inline(always)]
    pub fn try_add_chain(&mut self, depth: usize, chain: PaddedBytes<'_>, words: usize, tally: Tally) -> bool {
        let stays_in_block = self.records.size() + HEADER_ROOM + chain.size() < BLOCK_BYTES;
        let can_add = stays_in_block && self.records.can_add_whole(chain.size());
        if can_add {
            self.records.add_chain(depth, chain, words, tally);
        }
        can_add
    }

    /// Ends the block, and returns its zstd frame.
    pub fn finish_block(&mut self) -> Result<Vec<u8>> {
        let frame = self.compressor.compress(self.records.encoded())?;
        self.records.clear();
        Ok(frame)
    }
}

/// Visits the rows of a decompressed block that have at most `longest` words, until `visit` returns false. Rows are
/// numbered from `first`. Returns whether all records that were read are well formed.
#[inline(always)]
pub fn visit_rows(
    mut block: &[u8],
    first: u64,
    longest: usize,
    mut visit: impl FnMut(Row<'_>) -> Result<bool>,
) -> Result<bool> {
    let (mut key, mut number, mut previous_depth) = (KeyBuffer::default(), first, 0);
    while !block.is_empty() {
        let Some(Header { is_chain, depth, tally, size }) = take_header(&mut block) else { return Ok(false) };
        if depth == 0 || depth > previous_depth + 1 || size > block.len().min(MAX_WORD_BYTES) {
            return Ok(false);
        }
        let words = PaddedBytes::within(block, size);
        block = &block[size..];
        let start = if depth <= longest.min(MAX_DEPTH) { key.put_chain(depth, words) } else { 0 };
        previous_depth = depth - 1;
        for end in if is_chain { WordEnds::of(words) } else { WordEnds::of_one_word(words) } {
            previous_depth += 1;
            if previous_depth > MAX_DEPTH {
                return Ok(false);
            }
            if previous_depth <= longest {
                key.enter(previous_depth, start + end);
                if tally.count > 0 && !visit(Row { ngram: key.words(), tally, number })? {
                    return Ok(true);
                }
            }
            number += u64::from(tally.count > 0);
        }
    }
    Ok(true)
}

/// Removes a header from the start of `bytes`.
#[inline(always)]
fn take_header(bytes: &mut &[u8]) -> Option<Header> {
    let first = u64::from(*bytes.split_off_first()?);
    let (depth_field, count_field) = (first >> 4 & 7, first & 15);
    let depth = if depth_field == DEPTH_FOLLOWS { take_varint(bytes)? } else { depth_field };
    let count = if count_field >= COUNT_FOLLOWS { take_varint(bytes)? } else { count_field };
    let repeats = if count_field == COUNT_AND_REPEATS_FOLLOW { take_varint(bytes)? } else { 0 };
    let size_field = u64::from(*bytes.split_off_first()?);
    let size = if size_field == SIZE_FOLLOWS { take_varint(bytes)? } else { size_field };
    Some(Header { is_chain: first >> 7 == 1, depth: index(depth), tally: Tally { count, repeats }, size: index(size) })
}

#[cfg(test)]
mod tests;
