//! A byte string that can be copied, compared and searched with a few vector instructions.

use wide::u8x16;

/// A byte string, together with whatever follows it in memory (its *padding*).
///
/// Most words are short. To copy a fixed 16 bytes takes two instructions, while to copy an exact number of bytes
/// takes a call and a hard-to-predict branch. A plain slice does not allow reading past its end, but this type does.
/// The padding may hold any bytes and may be empty: the methods then take a slower path to the same answer.
#[derive(Clone, Copy)]
pub struct PaddedBytes<'a> {
    padded: &'a [u8],
    len: usize,
}

impl<'a> PaddedBytes<'a> {
    /// A string of up to this many bytes fits in one vector register.
    pub const SHORT: usize = 16;

    /// The first `len` bytes of `padded`.
    #[inline(always)]
    pub fn within(padded: &'a [u8], len: usize) -> Self {
        Self { padded, len }
    }

    /// The string, without its padding.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.padded[..self.len]
    }

    /// The number of bytes in the string.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.len
    }

    /// An array that starts with the string, if the string is short and has enough padding.
    #[inline(always)]
    pub fn as_short(self) -> Option<&'a [u8; PaddedBytes::SHORT]> {
        self.first_chunk().filter(|_| self.len <= Self::SHORT)
    }

    /// The first `BYTES` bytes of the string and its padding, if there are that many.
    #[inline(always)]
    pub fn first_chunk<const BYTES: usize>(self) -> Option<&'a [u8; BYTES]> {
        self.padded.first_chunk()
    }

    /// Copies the string to the start of `room`. It may overwrite the first `BYTES` bytes of `room` with padding.
    #[inline(always)]
    pub fn copy_to<const BYTES: usize>(self, room: &mut [u8]) {
        match (self.first_chunk::<BYTES>(), room.first_chunk_mut()) {
            (Some(chunk), Some(room)) if self.len <= BYTES => *room = *chunk,
            _ => copy_exactly(self.bytes(), room),
        }
    }

    /// The first `size` bytes.
    #[inline(always)]
    pub fn before(self, size: usize) -> Self {
        Self::within(self.padded, size)
    }

    /// All but the first `size` bytes.
    #[inline(always)]
    pub fn after(self, size: usize) -> Self {
        Self::within(&self.padded[size..], self.len - size)
    }

    /// The first 16 bytes as two numbers, filled up with zeros. If the prefixes of two strings differ, they
    /// compare as the strings do.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the number is cut into its halves")]
    pub fn sort_prefix(self) -> [u64; 2] {
        let chunk = self.first_chunk().copied().unwrap_or_else(|| {
            let mut chunk = [0; Self::SHORT];
            chunk[..self.padded.len()].copy_from_slice(self.padded);
            chunk
        });
        let beyond_end = u128::MAX.unbounded_shr(8 * self.len.min(Self::SHORT) as u32);
        let prefix = u128::from_be_bytes(chunk) & !beyond_end;
        [(prefix >> 64) as u64, prefix as u64]
    }

    /// The position of the first `byte` in the string.
    #[inline(always)]
    pub fn find(self, byte: u8) -> Option<usize> {
        match self.first_chunk().map(|&chunk| u8x16::from_array(chunk).simd_eq(u8x16::splat(byte)).to_bitmask()) {
            Some(found) if found != 0 || self.len <= Self::SHORT => {
                Some(found.trailing_zeros() as usize).filter(|&at| at < self.len)
            }
            _ => memchr::memchr(byte, self.bytes()),
        }
    }
}

/// If this were inlined, the compiler would join it with the fixed-size copy into one slow call of `memcpy`.
#[inline(never)]
fn copy_exactly(bytes: &[u8], room: &mut [u8]) {
    room[..bytes.len()].copy_from_slice(bytes);
}

/// A string with no padding.
impl<'a> From<&'a [u8]> for PaddedBytes<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::within(bytes, bytes.len())
    }
}
