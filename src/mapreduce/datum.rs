//! Keys and values as bytes that sort as they do.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Error, Result};
use crate::runs::trie::MAX_WORD_BYTES;

/// A key or a value: numbers, strings, and options, vectors, tuples, structs and enums of them.
/// They sort as `#[derive(Ord)]` would sort them, and each may take up to 1 MiB.
pub trait Datum: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Datum for T {}

/// Adds the bytes of a key or a value to `bytes`.
#[inline]
pub fn encode(datum: &(impl Serialize + ?Sized), bytes: &mut Vec<u8>) -> Result<()> {
    let start = bytes.len();
    datum.serialize(&mut memcomparable::Serializer::new(&mut *bytes)).map_err(unfit)?;
    if bytes.len() - start > MAX_WORD_BYTES {
        return Err(Error::data("a key or a value is larger than the limit of 1 MiB. Emit its items one by one"));
    }
    Ok(())
}

#[inline]
pub fn decode<T: Datum>(bytes: &[u8]) -> Result<T> {
    memcomparable::from_slice(bytes).map_err(unfit)
}

fn unfit(cause: memcomparable::Error) -> Error {
    Error::data(format!(
        "a key or a value has a type that cannot be sorted ({cause}). Use numbers, strings, vectors, tuples, structs and enums"
    ))
}
