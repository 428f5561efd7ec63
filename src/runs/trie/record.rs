//! What a record says, whatever its bytes are, and its limits.

use super::tally::Tally;

/// The most words in a key.
pub const MAX_DEPTH: usize = 2047;

/// The most bytes in a word.
pub const MAX_WORD_BYTES: usize = 1 << 20;

/// The most bytes in a chain of more than one word, in a run.
pub const MAX_CHAIN_BYTES: usize = 254;

/// No [`HeaderFormat`] needs more bytes than this for a header.
pub const HEADER_ROOM: usize = 42;

/// All of a record but its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Whether spaces separate words. If not, the record has one word, which may contain any bytes.
    pub is_chain: bool,
    /// The position of the record's first word in its key, from 1.
    pub depth: usize,
    pub tally: Tally,
    /// The number of bytes in the words, with the spaces between them.
    pub size: usize,
}

/// A way to write headers. Runs have one, and the stored `model` format has its own.
pub trait HeaderFormat {
    /// Words are joined into chains of up to this many bytes. Up to this size, the last byte of a header must be
    /// its `size`, so that a writer can extend a chain in place.
    const MAX_JOINED_BYTES: usize;

    /// Writes a header at the start of `room`, and returns how many bytes it takes.
    fn write(header: Header, room: &mut [u8; HEADER_ROOM]) -> usize;
}
