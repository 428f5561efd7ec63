//! The bytes of a record in a run. No other file reads or writes them.
//!
//! Runs exist only while a job runs, in memory, in spill files and in messages. So this encoding may change freely.
//!
//! A record is a header and then its words. The header is one *tag* byte `sdddcccc`, then a varint for each value
//! that does not fit in the tag, and then the size of the words: one byte, or 255 and a varint.
//!
//! | Bits | Value | Meaning |
//! |---|---|---|
//! | `s` | 1 | The words are a chain. |
//! | | 0 | There is one word, which may contain spaces. |
//! | `ddd` | 1 to 7 | The depth of the first word. |
//! | | 0 | The depth follows. |
//! | `cccc` | 0 to 13 | The count. |
//! | | 14 | The count follows. |
//! | | 15 | The count and the repeats follow. |
//!
//! Most records are *plain*: they have no varint, so their header is just the tag and the size. The hot loops
//! handle only plain records, and leave all others to slower code.
//!
//! # Example
//!
//! "to be or not to be" has 12 distinct n-grams of up to 3 words. They take 6 records and 45 bytes:
//!
//! | Header | Words | Depth | Count | N-grams |
//! |---|---|---|---|---|
//! | `92 02` | `be` | 1 | 2 | be |
//! | `A1 06` | `or not` | 2 | 1 | be or, be or not |
//! | `91 09` | `not to be` | 1 | 1 | not, not to, not to be |
//! | `91 09` | `or not to` | 1 | 1 | or, or not, or not to |
//! | `92 05` | `to be` | 1 | 2 | to, to be |
//! | `B1 02` | `or` | 3 | 1 | to be or |
//!
//! If "be" occurred 300 times, its header would be `9E AC 02 02`, in which `AC 02` is 300 as a varint.

use super::record::{HEADER_ROOM, Header, HeaderFormat, MAX_CHAIN_BYTES};
use super::tally::Tally;
use crate::base::{PaddedBytes, U8x8, index, narrow, varint};

const CHAIN: u8 = 0x80;
const COUNT_FOLLOWS: u8 = 14;
const TALLY_FOLLOWS: u8 = 15;
const SIZE_FOLLOWS: u8 = 255;

/// The count of a plain record is below this.
pub(super) const PLAIN_COUNT_LIMIT: u8 = COUNT_FOLLOWS;

/// The size of a plain record's header.
pub(super) const PLAIN_HEADER_BYTES: usize = 2;

/// The header of a plain record, apart from the size.
#[derive(Clone, Copy)]
pub(super) struct Tag(u8);

impl Tag {
    #[inline(always)]
    fn new(is_chain: bool, depth: u8, count: u8) -> Self {
        Self((u8::from(is_chain) * CHAIN) | depth << 4 | count)
    }

    /// The tag of a record with this header, if that record is plain.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the tag is used only if both numbers are small")]
    pub fn of(header: Header) -> Option<Self> {
        let Header { is_chain, depth, tally, size } = header;
        let is_plain = depth < 8 && tally.count < COUNT_FOLLOWS.into() && tally.repeats == 0 && size <= MAX_CHAIN_BYTES;
        is_plain.then_some(Self::new(is_chain, depth as u8, tally.count as u8))
    }

    #[inline(always)]
    pub fn header(self, size: usize) -> Header {
        Header { is_chain: self.is_chain(), depth: self.depth(), tally: Tally::of(self.count()), size }
    }

    #[inline(always)]
    pub fn depth(self) -> usize {
        usize::from(self.0 >> 4 & 7)
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        u64::from(self.0 & 15)
    }

    #[inline(always)]
    pub fn is_chain(self) -> bool {
        self.0 & CHAIN != 0
    }

    /// For a chain: the tag of what follows its first word, unless that is too deep to be plain.
    #[inline(always)]
    pub fn deeper(self) -> Option<Self> {
        self.0.checked_add(0x10).map(Self)
    }
}

/// The tag and the size of the record at the start of `bytes`, if it is plain.
#[inline(always)]
pub(super) fn read_plain_header<const BYTES: usize>(bytes: &[u8; BYTES]) -> Option<(Tag, usize)> {
    let (tag, size) = (bytes[0], bytes[1]);
    (tag & 0x70 != 0 && tag & 15 < COUNT_FOLLOWS && size != SIZE_FOLLOWS).then_some((Tag(tag), size.into()))
}

/// Writes the header of a plain record at the start of `room`.
#[inline(always)]
pub(super) fn write_plain_header<const BYTES: usize>(tag: Tag, size: u8, room: &mut [u8; BYTES]) {
    (room[0], room[1]) = (tag.0, size);
}

/// The header at the start of `bytes`, and its size. `bytes` must be at least [`HEADER_ROOM`] long.
#[inline]
pub(super) fn read_header(bytes: &[u8]) -> (Header, usize) {
    let mut reader = HeaderReader { bytes, used: 0 };
    let tag = reader.byte();
    let depth = match tag >> 4 & 7 {
        0 => index(reader.varint()),
        depth => depth.into(),
    };
    let tally = match tag & 15 {
        TALLY_FOLLOWS => Tally { count: reader.varint(), repeats: reader.varint() },
        COUNT_FOLLOWS => Tally::of(reader.varint()),
        count => Tally::of(count.into()),
    };
    let size = match reader.byte() {
        SIZE_FOLLOWS => index(reader.varint()),
        size => size.into(),
    };
    (Header { is_chain: tag & CHAIN != 0, depth, tally, size }, reader.used)
}

struct HeaderReader<'a> {
    bytes: &'a [u8],
    used: usize,
}

impl HeaderReader<'_> {
    fn byte(&mut self) -> u8 {
        self.used += 1;
        self.bytes[self.used - 1]
    }

    fn varint(&mut self) -> u64 {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte();
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        value
    }
}

/// Writes any header at the start of `room`, and returns its size.
#[inline(always)]
pub(super) fn write_header(header: Header, room: &mut [u8]) -> usize {
    let Header { is_chain, depth, tally, size } = header;
    let count_field = match u8::try_from(tally.count) {
        _ if tally.repeats != 0 => TALLY_FOLLOWS,
        Ok(count @ ..COUNT_FOLLOWS) => count,
        _ => COUNT_FOLLOWS,
    };
    let depth_field = u8::try_from(depth).ok().filter(|&depth| depth < 8).unwrap_or(0);
    let size_field = u8::try_from(size).unwrap_or(SIZE_FOLLOWS);
    let mut used = 0;
    let mut put = |byte| {
        room[used] = byte;
        used += 1;
    };
    put(Tag::new(is_chain, depth_field, count_field).0);
    if depth_field == 0 {
        varint(depth as u64, &mut put);
    }
    if count_field >= COUNT_FOLLOWS {
        varint(tally.count, &mut put);
    }
    if count_field == TALLY_FOLLOWS {
        varint(tally.repeats, &mut put);
    }
    put(size_field);
    if size_field == SIZE_FOLLOWS {
        varint(size as u64, &mut put);
    }
    used
}

#[inline(never)]
fn write_rare_header(header: Header, room: &mut [u8; HEADER_ROOM]) -> usize {
    write_header(header, room)
}

/// The header format of runs.
pub struct RunHeaders;

impl HeaderFormat for RunHeaders {
    const MAX_JOINED_BYTES: usize = MAX_CHAIN_BYTES;

    #[inline(always)]
    fn write(header: Header, room: &mut [u8; HEADER_ROOM]) -> usize {
        let Some(tag) = Tag::of(header) else {
            return write_rare_header(header, room);
        };
        write_plain_header(tag, narrow(header.size), room);
        PLAIN_HEADER_BYTES
    }
}

/// Encodes [paths](super::RecordBuffer::add_paths) of `LENGTH` short words as plain records, without a branch.
pub(super) struct PathEncoder<const LENGTH: usize> {
    /// For each word of a path, its tag with the count 0.
    tags: U8x8,
}

impl<const LENGTH: usize> PathEncoder<LENGTH> {
    /// An encoder for paths whose first word is at `depth`.
    #[inline(always)]
    pub fn new(depth: u8) -> Self {
        Self { tags: U8x8::from_fn(|at| if at < LENGTH { Tag::new(true, depth + narrow::<u8>(at), 0).0 } else { 0 }) }
    }

    /// Writes the records of one path at `buffer[start..]`, and returns their size.
    ///
    /// A word with the count 1 that follows another such word continues its chain, and has one byte before it: a
    /// space. Any other word starts a record, and has two: the header. All offsets are computed at once:
    ///
    /// | | to | be | or | not |
    /// |---|---|---|---|---|
    /// | `counts` | 0 | 2 | 1 | 1 |
    /// | `starts_record` | no | yes | yes | no |
    /// | `ends` | 0 | 4 | 8 | 12 |
    #[inline(always)]
    pub fn write<const BYTES: usize>(
        &self,
        (words, sizes, counts): ([&[u8; PaddedBytes::SHORT]; LENGTH], U8x8, U8x8),
        buffer: &mut [u8; BYTES],
        start: usize,
    ) -> usize {
        let (is_wanted, is_once) = (counts.at_least(1), counts.at_least(1) & !counts.at_least(2));
        let starts_record = is_wanted & !is_once.shifted();
        let gaps = U8x8::splat(1) + (starts_record & U8x8::splat(1));
        let ends = ((gaps + sizes) & is_wanted).running_sums();
        let (offsets, end) = (ends.shifted(), ends.get(LENGTH - 1));
        let first_bytes = starts_record.select(self.tags + counts, U8x8::splat(b' '));
        // Counts never rise along a path, so a chain of words with the count 1 reaches to the end.
        let second_bytes = is_once.select(U8x8::splat(end) - (offsets + (gaps & is_wanted)), sizes);
        // Every word is written with two bytes before it. Later writes overwrite whatever is not wanted.
        for (at, word) in words.into_iter().enumerate() {
            let room = &mut buffer[start + usize::from(offsets.get(at))..];
            (room[0], room[1]) = (first_bytes.get(at), second_bytes.get(at));
            buffer[start + usize::from((offsets + gaps).get(at))..][..PaddedBytes::SHORT].copy_from_slice(word);
        }
        end.into()
    }
}
