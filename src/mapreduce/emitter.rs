//! What `map` writes to.

use std::borrow::Borrow;
use std::marker::PhantomData;

use serde::Serialize;

use super::batch::PairBatch;
use super::datum::Datum;
use super::outcome::Outcome;
use crate::base::Totals;
use crate::engine::Context;

/// Takes the pairs that `map` makes.
pub struct Emitter<'a, K, V> {
    pub(super) batch: &'a mut PairBatch<V>,
    pub(super) counters: &'a mut Totals,
    pub(super) context: &'a Context,
    pub(super) key: PhantomData<K>,
}

impl<K: Datum, V: Datum> Emitter<'_, K, V> {
    /// Sends `value` to the reducer of `key`. The key is borrowed, so a `&str` serves for a `String`.
    #[inline]
    pub fn emit<Q: Serialize + ?Sized>(&mut self, key: &Q, value: V) -> Outcome
    where
        K: Borrow<Q>,
    {
        if self.batch.add(key, value)? {
            self.batch.flush(self.context)?;
        }
        Ok(())
    }

    /// Adds to a counter of the step, which [`Stage::counter`](super::Stage::counter) reads.
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.counters.add(counter, amount);
    }
}
