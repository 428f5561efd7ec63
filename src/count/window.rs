//! Compares the words at two positions of a batch, for n-grams that are longer than a stem.
//!
//! Words are compared eight at a time, so the text must be padded with [`WORDS_AT_ONCE`] more [`END`]s.

use wide::u32x4;

use crate::text::END;

pub const WORDS_AT_ONCE: usize = 8;

#[inline(always)]
fn load(text: &[u32], at: usize) -> [u32x4; 2] {
    let words: [u32; WORDS_AT_ONCE] = *text[at..].first_chunk().expect("the text is padded");
    bytemuck::cast(words)
}

#[inline(always)]
fn equal(a: [u32x4; 2], b: [u32x4; 2]) -> u32 {
    a[0].simd_eq(b[0]).to_bitmask() | a[1].simd_eq(b[1]).to_bitmask() << 4
}

/// The first offset at which to stop, or `most` if there is none before that. `stops(at)` has a bit for each of the
/// eight offsets from `at` on.
#[inline(always)]
fn first_stop(most: usize, stops: impl Fn(usize) -> u32) -> usize {
    let mut at = 0;
    loop {
        let bits = stops(at);
        if at + WORDS_AT_ONCE >= most || bits != 0 {
            return most.min(at + bits.trailing_zeros() as usize);
        }
        at += WORDS_AT_ONCE;
    }
}

/// How many words there are from `position` to the end of the sentence, up to `most`.
#[inline(always)]
pub fn length(text: &[u32], position: usize, most: usize) -> usize {
    first_stop(most, |at| equal(load(text, position + at), [u32x4::splat(END); 2]))
}

/// How many words two positions have in common before they differ or the sentence ends, up to `most`.
#[inline(always)]
pub fn shared(text: &[u32], a: usize, b: usize, most: usize) -> usize {
    first_stop(most, |at| {
        let own = load(text, a + at);
        equal(own, [u32x4::splat(END); 2]) | (equal(own, load(text, b + at)) ^ 0xFF)
    })
}

/// Compares two positions by their first `most` words.
#[inline(always)]
pub fn compare(text: &[u32], a: usize, b: usize, most: usize) -> std::cmp::Ordering {
    let same = shared(text, a, b, most - 1);
    text[a + same].cmp(&text[b + same])
}
