//! Arithmetic on eight small numbers at once.

use std::ops::{Add, BitAnd, Not, Sub};

/// Eight bytes in a register. No operation may take one of them below 0 or above 255.
/// A *mask* has all bits or none in each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Lanes(u64);

const ONES: u64 = u64::MAX / 255;

impl Lanes {
    pub const ZERO: Self = Self(0);

    #[inline(always)]
    pub fn splat(value: u8) -> Self {
        Self(ONES * u64::from(value))
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> u8) -> Self {
        Self((0..8).fold(0, |lanes, at| lanes | u64::from(value(at)) << (8 * at)))
    }

    /// The mask of the first so many lanes, which are fewer than eight.
    #[inline(always)]
    pub fn first(lanes: usize) -> Self {
        Self((1 << (8 * lanes)) - 1)
    }

    #[inline(always)]
    pub fn get(self, at: usize) -> u8 {
        self.0.to_le_bytes()[at]
    }

    /// Each lane in the place of the next.
    #[inline(always)]
    pub fn shifted(self) -> Self {
        Self(self.0 << 8)
    }

    /// Without the first so many lanes.
    #[inline(always)]
    pub fn after(self, lanes: usize) -> Self {
        Self(self.0 >> (8 * lanes))
    }

    /// Each lane plus all before it.
    #[inline(always)]
    pub fn running_sums(self) -> Self {
        Self(self.0.wrapping_mul(ONES))
    }

    /// 1 in each lane that is at least `bound`, and else 0. All must be below 128.
    #[inline(always)]
    pub fn reach(self, bound: u8) -> Self {
        Self((self + Self::splat(128 - bound)).0 >> 7 & ONES)
    }

    /// The same as a mask.
    #[inline(always)]
    pub fn at_least(self, bound: u8) -> Self {
        Self(self.reach(bound).0 * 255)
    }

    /// For a mask, the lanes of `chosen` where it is set and else those of `other`.
    #[inline(always)]
    pub fn select(self, chosen: Self, other: Self) -> Self {
        Self(other.0 ^ (chosen.0 ^ other.0) & self.0)
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Lanes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
