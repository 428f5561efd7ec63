//! What every other module stands on: errors, sizes, large buffers and the table hash.

mod counting;
mod error;
mod lanes;
mod pages;
mod parallel;
mod totals;
mod units;

pub(crate) use counting::{accumulate, scatter};
pub use error::{Error, ErrorKind, Result};
pub(crate) use lanes::Lanes;
pub use pages::{Pages, prefetch};
pub use parallel::{cores, in_parallel, lock};
pub use totals::Totals;
pub use units::{ByteSize, grouped, index, narrow};

use std::hash::{Hash, Hasher};

/// The hash of every in-memory table. Its low bits are weak, and it is never stored.
#[inline]
pub fn table_hash(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = fxhash::FxHasher64::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Gives `put` the bytes of a number in LEB128.
#[inline]
pub(crate) fn varint(mut value: u64, mut put: impl FnMut(u8)) {
    while value >= 0x80 {
        put(value.to_le_bytes()[0] | 0x80);
        value >>= 7;
    }
    put(value.to_le_bytes()[0]);
}
