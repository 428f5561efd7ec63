//! Finds the bytes that separate pieces: ASCII spaces and control characters.

use wide::u8x16;

/// How many bytes are looked at in one step.
pub const STEP: usize = 64;

#[inline(always)]
pub fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == 0x7F
}

#[inline(always)]
pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// A mask of the first [`STEP`] bytes, in which bit `i` is set if byte `i` is a separator.
#[inline(always)]
pub fn separators(text: &[u8]) -> u64 {
    let Some(step) = text.first_chunk::<STEP>() else {
        return text.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(is_separator(byte)));
    };
    step.as_chunks().0.iter().rev().fold(0, |bits, &block| {
        let block = u8x16::from_array(block);
        let found = block.min(u8x16::splat(b' ')).simd_eq(block) | block.simd_eq(u8x16::splat(0x7F));
        bits << 16 | u64::from(found.to_bitmask())
    })
}

/// Whether `text`, which starts with a line end, continues with a blank line.
pub fn blank_line_follows(text: &[u8]) -> bool {
    let rest = text.strip_prefix(b"\r\n").unwrap_or(&text[1..]);
    rest.iter().find(|&&byte| !is_separator(byte) || is_line_end(byte)).is_some_and(|&byte| is_line_end(byte))
}

/// The pieces of a short text, without vector instructions.
pub fn split_pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| u8::try_from(c).is_ok_and(is_separator)).filter(|piece| !piece.is_empty())
}

/// How many bytes of `text` come before its first separator.
pub fn piece_length(text: &str) -> usize {
    text.bytes().position(is_separator).unwrap_or(text.len())
}
