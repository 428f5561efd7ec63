//! A thread's batch of pairs. As records, each key is silent, and its values are one level below,
//! each counted as often as it was emitted. So the engine's merge sorts the values too.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::datum::{Datum, encode};
use super::{Outcome, step::Combine};
use crate::base::{Result, Totals};
use crate::engine::Context;
use crate::result::{WordHash, partition_of};
use crate::runs::RunWriter;
use crate::runs::trie::{Sink, Tally, Trie};
use crate::text::{Vocabulary, WordId};

/// What a key and a pair cost in memory while they are held and sorted, beyond their own bytes.
const KEY_BYTES: usize = 96;
const PAIR_BYTES: usize = 64;
/// A larger batch falls out of the processor's cache.
const MOST_BYTES: usize = 96 << 20;

pub struct Pairs<V> {
    keys: Vocabulary,
    combine: Option<Arc<Combine<V>>>,
    /// With a combiner: the value of each key, in the order of their ids.
    combined: Vec<V>,
    /// Without: each pair's key, and where its value is in `values`.
    pairs: Vec<(WordId, Range<usize>)>,
    values: Vec<u8>,
    /// The most that combined values can have grown by.
    grown: usize,
    scratch: Vec<u8>,
    memory: usize,
    run_writer: RunWriter,
    pub totals: Totals,
}

/// Takes the pairs that `map` makes.
pub struct Emitter<'a, K, V> {
    pub(super) pairs: &'a mut Pairs<V>,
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
        self.pairs.add(key, value)?;
        if self.pairs.is_full() {
            self.pairs.shelve(self.context)?;
        }
        Ok(())
    }

    /// Adds to a counter of the step, which [`Stage::counter`](super::Stage::counter) reads.
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.pairs.totals.add(counter, amount);
    }
}

impl<V: Datum> Pairs<V> {
    pub fn new(combine: Option<Arc<Combine<V>>>, context: &Context) -> Self {
        // Vectors double as they grow.
        let memory = (context.budget().batch / 2).clamp(4096, MOST_BYTES);
        Self {
            keys: Vocabulary::with_capacity((memory / KEY_BYTES).min(context.input_bytes())),
            combine,
            combined: Vec::new(),
            pairs: Vec::new(),
            values: Vec::new(),
            grown: 0,
            scratch: Vec::new(),
            memory,
            run_writer: RunWriter::new(context.storage().clone()),
            totals: Totals::default(),
        }
    }

    #[inline]
    fn add(&mut self, key: &(impl Serialize + ?Sized), value: V) -> Result<()> {
        self.scratch.clear();
        encode(key, &mut self.scratch)?;
        let id = self.keys.intern(self.scratch[..].into());
        let Some(combine) = &self.combine else {
            let start = self.values.len();
            encode(&value, &mut self.values)?;
            self.pairs.push((id, start..self.values.len()));
            return Ok(());
        };
        if std::mem::needs_drop::<V>() {
            encode(&value, &mut self.scratch)?;
            self.grown += 2 * self.scratch.len();
        }
        match self.combined.get_mut(id as usize - 1) {
            Some(total) => combine(total, value),
            None => self.combined.push(value),
        }
        Ok(())
    }

    #[inline]
    fn is_full(&self) -> bool {
        let keys = self.keys.ids() * KEY_BYTES + self.keys.long_words().len();
        keys + self.pairs.len() * PAIR_BYTES
            + self.values.len()
            + self.combined.len() * (size_of::<V>() + PAIR_BYTES)
            + self.grown
            >= self.memory
    }

    pub fn shelve(&mut self, context: &Context) -> Result<()> {
        for (value, id) in self.combined.drain(..).zip(1..) {
            let start = self.values.len();
            encode(&value, &mut self.values)?;
            self.pairs.push((id, start..self.values.len()));
        }
        let partitions = context.partitions();
        let key = |id: WordId| self.keys.word(id).bytes();
        let ids = (1..).take(self.keys.ids() - 1);
        let mut keys: Vec<_> = ids
            .map(|id| (partition_of(WordHash::of(key(id)), WordHash::NONE, partitions), prefix(key(id)), id))
            .collect();
        keys.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then_with(|| key(a.2).cmp(key(b.2))));
        let mut places = vec![0; self.keys.ids()];
        keys.iter().zip(0..).for_each(|(&(.., id), place)| places[id as usize] = place);
        self.pairs.iter_mut().for_each(|(id, _)| *id = places[*id as usize]);
        let value = |pair: &(WordId, Range<usize>)| &self.values[pair.1.clone()];
        self.pairs.sort_unstable_by_key(|pair| pair.0);
        context.add_segment::<Trie>(&mut self.run_writer, |partition, out| {
            let start = self.pairs.partition_point(|pair| keys[pair.0 as usize].0 < partition);
            let groups = self.pairs[start..].chunk_by_mut(|a, b| a.0 == b.0);
            for group in groups.take_while(|group| keys[group[0].0 as usize].0 == partition) {
                out.push(1, self.keys.word(keys[group[0].0 as usize].2), Tally::SILENT)?;
                group.sort_unstable_by_key(value);
                for same in group.chunk_by(|a, b| value(a) == value(b)) {
                    out.push(2, value(&same[0]).into(), Tally::of(same.len() as u64))?;
                }
            }
            Ok(())
        })?;
        self.keys.clear();
        self.pairs.clear();
        self.values.clear();
        self.grown = 0;
        Ok(())
    }
}

fn prefix(bytes: &[u8]) -> u64 {
    let mut first = [0; _];
    first[..bytes.len().min(8)].copy_from_slice(&bytes[..bytes.len().min(8)]);
    u64::from_be_bytes(first)
}
