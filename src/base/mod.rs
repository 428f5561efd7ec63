//! What every other module uses: errors, sizes, large buffers and the table hash.

mod counting_sort;
mod error;
mod exit;
mod message;
mod padded;
mod pages;
mod panic;
mod parallel;
mod printable;
mod setting;
mod stop;
mod totals;
mod u8x8;
mod units;
mod url;

pub(crate) use counting_sort::{accumulate, scatter};
pub use error::{Error, ErrorKind, Location, Result};
pub(crate) use exit::exit_now;
pub(crate) use message::{Message, message};
pub(crate) use padded::PaddedBytes;
pub use pages::{Pages, prefetch};
pub use parallel::{cores, in_parallel, lock};
pub use printable::printable;
pub use setting::Setting;
pub use stop::StopFlag;
pub use totals::Totals;
pub(crate) use u8x8::U8x8;
pub use units::{ByteSize, grouped, index, narrow};
pub use url::refuse_url;

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// The hash of every in-memory table. Its low bits are weak, and it is never stored.
#[inline]
pub fn table_hash(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = fxhash::FxHasher64::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Encodes a number as LEB128, and calls `put` with each byte.
#[inline]
pub(crate) fn varint(mut value: u64, mut put: impl FnMut(u8)) {
    while value >= 0x80 {
        put(value.to_le_bytes()[0] | 0x80);
        value >>= 7;
    }
    put(value.to_le_bytes()[0]);
}

/// Takes a number in LEB128 off the start of `bytes`, unless they end inside it or it is too long.
#[inline(always)]
pub(crate) fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let size = bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
    Some(bytes.split_off(..size)?.iter().rev().fold(0, |value, &byte| value << 7 | u64::from(byte & 0x7F)))
}

/// Asks the system to read a range of a file into its cache. This is only a hint, and does nothing outside Linux.
pub(crate) fn read_ahead(file: &File, range: Range<u64>) {
    #[cfg(target_os = "linux")]
    if let size @ Some(_) = std::num::NonZero::new(range.end - range.start) {
        let _ = rustix::fs::fadvise(file, range.start, size, rustix::fs::Advice::WillNeed);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (file, range);
}
