//! Arithmetic on eight small numbers at once, in an ordinary 64-bit register.

use std::ops::{Add, BitAnd, Not, Sub};

/// A vector of eight bytes.
///
/// No operation may take a byte below 0 or above 255, because the carry would change its neighbour.
/// A *mask* is a vector in which each byte is 0 or 255.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct U8x8(u64);

const ONES: u64 = u64::MAX / 255;

impl U8x8 {
    pub const ZERO: Self = Self(0);

    /// Eight copies of `value`.
    #[inline(always)]
    pub fn splat(value: u8) -> Self {
        Self(ONES * u64::from(value))
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> u8) -> Self {
        Self((0..8).fold(0, |bits, at| bits | u64::from(value(at)) << (8 * at)))
    }

    /// The mask of the first `count` bytes. `count` must be less than 8.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        Self((1 << (8 * count)) - 1)
    }

    #[inline(always)]
    pub fn get(self, at: usize) -> u8 {
        self.0.to_le_bytes()[at]
    }

    /// Moves each byte to the next position: `[a, b, c, ..]` becomes `[0, a, b, ..]`.
    #[inline(always)]
    pub fn shifted(self) -> Self {
        Self(self.0 << 8)
    }

    /// Removes the first `count` bytes, and appends zeros.
    #[inline(always)]
    pub fn after(self, count: usize) -> Self {
        Self(self.0 >> (8 * count))
    }

    /// `[a, b, c, ..]` becomes `[a, a + b, a + b + c, ..]`.
    #[inline(always)]
    pub fn running_sums(self) -> Self {
        Self(self.0.wrapping_mul(ONES))
    }

    /// 1 for each byte that is at least `bound`, and 0 for the others. All bytes must be below 128.
    #[inline(always)]
    pub fn ones_if_at_least(self, bound: u8) -> Self {
        Self((self + Self::splat(128 - bound)).0 >> 7 & ONES)
    }

    /// The mask of the bytes that are at least `bound`. All bytes must be below 128.
    #[inline(always)]
    pub fn at_least(self, bound: u8) -> Self {
        Self(self.ones_if_at_least(bound).0 * 255)
    }

    /// The bytes of `chosen` where this mask is set, and the bytes of `other` elsewhere.
    #[inline(always)]
    pub fn select(self, chosen: Self, other: Self) -> Self {
        Self(other.0 ^ (chosen.0 ^ other.0) & self.0)
    }
}

impl Add for U8x8 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for U8x8 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl BitAnd for U8x8 {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for U8x8 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
