//! The words that start at a position, up to the end of their sentence. They are compared eight at
//! a time, so the text must be followed by [`LANES`] more ends.

use wide::u32x4;

use crate::text::END;

pub const LANES: usize = 8;

#[inline(always)]
fn lanes(text: &[u32], at: usize) -> [u32x4; 2] {
    let lanes: [u32; LANES] = *text[at..].first_chunk().expect("the text is padded");
    bytemuck::cast(lanes)
}

#[inline(always)]
fn equal(a: [u32x4; 2], b: [u32x4; 2]) -> u32 {
    a[0].simd_eq(b[0]).to_bitmask() | a[1].simd_eq(b[1]).to_bitmask() << 4
}

/// The first lane from the start, and before `most`, for which `stops` sets a bit.
#[inline(always)]
fn first_stop(most: usize, stops: impl Fn(usize) -> u32) -> usize {
    let mut at = 0;
    loop {
        let bits = stops(at);
        if at + LANES >= most || bits != 0 {
            return most.min(at + bits.trailing_zeros() as usize);
        }
        at += LANES;
    }
}

/// How many words there are from `position` to the end of the sentence, up to `most`.
#[inline(always)]
pub fn length(text: &[u32], position: usize, most: usize) -> usize {
    first_stop(most, |at| equal(lanes(text, position + at), [u32x4::splat(END); 2]))
}

/// How many words two positions start with in common, up to `most`.
#[inline(always)]
pub fn shared(text: &[u32], a: usize, b: usize, most: usize) -> usize {
    first_stop(most, |at| {
        let own = lanes(text, a + at);
        equal(own, [u32x4::splat(END); 2]) | (equal(own, lanes(text, b + at)) ^ 0xFF)
    })
}

/// The order of two positions by up to `most` words.
#[inline(always)]
pub fn compare(text: &[u32], a: usize, b: usize, most: usize) -> std::cmp::Ordering {
    let same = shared(text, a, b, most - 1);
    text[a + same].cmp(&text[b + same])
}
