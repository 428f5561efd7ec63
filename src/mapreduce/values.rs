//! The values of one key, as a stream.

use std::marker::PhantomData;

use super::datum::{Datum, decode};
use crate::base::Result;
use crate::runs::pairs::PairMerger;

/// The values of one key. In `reduce` they come from the least to the greatest, and from a table in the order in
/// which they were pushed. They are read as they are asked for, so a key may have any number of them.
pub struct Values<'a, V> {
    pub(super) groups: &'a mut GroupReader,
    pub(super) value: PhantomData<V>,
}

/// Merged pairs, and the state of reading one key's values.
pub(super) struct GroupReader {
    pub merger: PairMerger,
    /// How many of the current value's occurrences have been given out.
    given: u64,
    scratch: Vec<u8>,
    /// An iterator cannot fail. So it ends, and the step fails with this when the job's own function has returned.
    status: Result<()>,
}

impl GroupReader {
    pub fn new(merger: PairMerger) -> Self {
        Self { merger, given: 0, scratch: Vec::new(), status: Ok(()) }
    }

    /// The values of the key that the merger has just entered.
    pub fn values<V>(&mut self) -> Values<'_, V> {
        self.given = 0;
        Values { groups: self, value: PhantomData }
    }

    /// Fails if reading the values has.
    pub fn check(&self) -> Result<()> {
        self.status.clone()
    }

    #[inline]
    fn next<V: Datum>(&mut self) -> Result<Option<V>> {
        let Some((bytes, times)) = self.merger.value() else { return Ok(None) };
        let value = decode(bytes)?;
        self.given += 1;
        if self.given >= times {
            self.given = 0;
            self.merger.skip_value()?;
        }
        Ok(Some(value))
    }

    fn next_distinct<V: Datum>(&mut self) -> Result<Option<(V, u64)>> {
        let Some(times) = self.merger.take_distinct_value(&mut self.scratch)? else { return Ok(None) };
        Ok(Some((decode(&self.scratch)?, times - std::mem::take(&mut self.given))))
    }

    #[inline]
    fn unless_failed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<Option<T>>) -> Option<T> {
        self.status.as_ref().ok()?;
        read(self).unwrap_or_else(|error| {
            self.status = Err(error);
            None
        })
    }
}

impl<V: Datum> Values<'_, V> {
    /// Each distinct value, and how often it occurs. In a table, only equal values in a row count as one.
    pub fn distinct(self) -> impl Iterator<Item = (V, u64)> {
        std::iter::from_fn(move || self.groups.unless_failed(GroupReader::next_distinct))
    }
}

impl<V: Datum> Iterator for Values<'_, V> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        self.groups.unless_failed(GroupReader::next)
    }
}
