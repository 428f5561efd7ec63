//! The bytes before a record's words.
//!
//! A record is the byte `sdddcccc`, as varints whatever did not fit in that, a size, and so many
//! bytes. The size is one byte, or 255 and a varint. Most records are *plain*: they have no varint.
//!
//! | Field | Value | Meaning |
//! |---|---|---|
//! | `s` | 1 | the bytes are a chain |
//! | | 0 | they are one word, whatever they hold |
//! | `ddd` | 1 to 7 | the depth of the first word |
//! | | 0 | the depth follows |
//! | `cccc` | 0 to 13 | the count |
//! | | 14 | the count follows |
//! | | 15 | the count and the repeats follow |

use super::{MAX_CHAIN_BYTES, Tally};
use crate::base::{index, varint};

const CHAIN: u8 = 0x80;
const COUNT_FOLLOWS: u8 = 14;
const TALLY_FOLLOWS: u8 = 15;
const SIZE_FOLLOWS: u8 = 255;

/// The count of a plain record is below this.
pub const PLAIN_COUNTS: u8 = COUNT_FOLLOWS;

/// The bytes before the words of a plain record.
pub const PLAIN_HEAD: usize = 2;
/// The most before those of any.
pub const LONGEST_HEAD: usize = PLAIN_HEAD + 4 * 10;

/// The first byte of a plain record.
#[derive(Clone, Copy)]
pub struct Tag(pub(super) u8);

impl Tag {
    #[inline(always)]
    pub(super) fn new(is_chain: bool, depth: u8, count: u8) -> Self {
        Self((u8::from(is_chain) * CHAIN) | depth << 4 | count)
    }

    /// The tag of a record that starts with these bytes, if that is plain.
    #[inline(always)]
    pub fn read(first: u8, size: u8) -> Option<Self> {
        (first & 0x70 != 0 && first & 15 < COUNT_FOLLOWS && size != SIZE_FOLLOWS).then_some(Self(first))
    }

    /// The depth of the first word.
    #[inline(always)]
    pub fn depth(self) -> usize {
        usize::from(self.0 >> 4 & 7)
    }

    /// The count. A plain record has no repeats.
    #[inline(always)]
    pub fn count(self) -> u64 {
        u64::from(self.0 & 15)
    }

    #[inline(always)]
    pub(super) fn is_chain(self) -> bool {
        self.0 & CHAIN != 0
    }

    /// The tag of the rest of a chain after its first word, if that is plain too.
    #[inline(always)]
    pub(super) fn deeper(self) -> Option<Self> {
        self.0.checked_add(0x10).map(Self)
    }
}

/// All that a record says of its words.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    pub is_chain: bool,
    pub depth: usize,
    pub tally: Tally,
    pub size: usize,
}

impl Head {
    #[inline(always)]
    pub fn of(tag: Tag, size: usize) -> Self {
        Self { is_chain: tag.is_chain(), depth: tag.depth(), tally: Tally::of(tag.count()), size }
    }

    /// The record's tag, if it is plain.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "each is small wherever it is used")]
    pub fn tag(self) -> Option<Tag> {
        let Self { is_chain, depth, tally, size } = self;
        let is_plain = depth < 8 && tally.count < COUNT_FOLLOWS.into() && tally.repeats == 0 && size <= MAX_CHAIN_BYTES;
        is_plain.then_some(Tag::new(is_chain, depth as u8, tally.count as u8))
    }

    pub fn write(self, mut put: impl FnMut(u8)) {
        let Self { is_chain, depth, tally, size } = self;
        let count_field = match u8::try_from(tally.count) {
            _ if tally.repeats != 0 => TALLY_FOLLOWS,
            Ok(count @ ..COUNT_FOLLOWS) => count,
            _ => COUNT_FOLLOWS,
        };
        let depth_field = u8::try_from(depth).ok().filter(|&depth| depth < 8).unwrap_or(0);
        let size_field = u8::try_from(size).unwrap_or(SIZE_FOLLOWS);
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
    }

    /// The head that `bytes` start with, and how many of them it takes. They must be padded.
    #[inline]
    pub fn read(bytes: &[u8]) -> (Self, usize) {
        let mut reader = Reader { bytes, used: 0 };
        let first = reader.byte();
        let depth = match first >> 4 & 7 {
            0 => index(reader.varint()),
            depth => depth.into(),
        };
        let tally = match first & 15 {
            TALLY_FOLLOWS => Tally { count: reader.varint(), repeats: reader.varint() },
            COUNT_FOLLOWS => Tally::of(reader.varint()),
            count => Tally::of(count.into()),
        };
        let size = match reader.byte() {
            SIZE_FOLLOWS => index(reader.varint()),
            size => size.into(),
        };
        (Self { is_chain: first & CHAIN != 0, depth, tally, size }, reader.used)
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    used: usize,
}

impl Reader<'_> {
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
