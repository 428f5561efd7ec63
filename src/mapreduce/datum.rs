//! Keys and values as bytes that sort as they do.

use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash3_64;

use crate::base::{ByteSize, Error, Result};
use crate::runs::Partition;
use crate::runs::pairs::MAX_ITEM_BYTES;

/// A key or a value: numbers, strings, and options, vectors, tuples, structs and enums of them.
/// They sort as `#[derive(Ord)]` would sort them, and each may take up to 1 MiB.
pub trait Datum: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Datum for T {}

/// Adds the bytes of a key or a value to `bytes`.
#[inline]
pub fn encode(datum: &(impl Serialize + ?Sized), bytes: &mut Vec<u8>) -> Result<()> {
    let start = bytes.len();
    datum.serialize(&mut memcomparable::Serializer::new(&mut *bytes)).map_err(unsupported)?;
    let size = bytes.len() - start;
    if size > MAX_ITEM_BYTES { Err(too_large(size)) } else { Ok(()) }
}

#[inline]
pub fn decode<T: Datum>(bytes: &[u8]) -> Result<T> {
    memcomparable::from_slice(bytes).map_err(unsupported)
}

/// The partition of an encoded key. Tables are partitioned in the same way, so two of them can be joined part by part.
#[inline]
pub fn partition_of(key: &[u8], partitions: usize) -> Partition {
    Partition::of_hash(XxHash3_64::oneshot(key), partitions)
}

#[cold]
fn too_large(size: usize) -> Error {
    Error::data("a key or a value is too large")
        .mismatch("at most 1 MiB", ByteSize(size as u64))
        .remedy("make it smaller, for example by emitting a list's items one by one")
}

#[cold]
fn unsupported(cause: memcomparable::Error) -> Error {
    Error::data(format!("a key or a value has a type that cannot be sorted ({cause})"))
        .remedy("use numbers, strings, vectors, tuples, structs and enums")
}
