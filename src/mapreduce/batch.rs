//! The pairs that one thread has emitted, until they are sorted into a segment.

use std::sync::Arc;

use serde::Serialize;

use super::datum::{Datum, encode, partition_of};
use crate::base::{PaddedBytes, Result, accumulate, narrow, prefetch, scatter};
use crate::engine::Context;
use crate::runs::pairs::{Pairs, sort_prefix};
use crate::runs::{Partition, RunWriter};
use crate::text::{BulkLookup, END, Vocabulary, WordId};

/// The memory that a key and a pair take while they are held and sorted, on top of their own bytes.
const KEY_BYTES: usize = 96;
const PAIR_BYTES: usize = 48;
/// A larger batch falls out of the processor's cache.
const MOST_BYTES: usize = 96 << 20;
/// Keys are looked up in groups of this many, or of this many bytes, so that their cache misses overlap.
const PENDING_KEYS: usize = 128;
const PENDING_BYTES: usize = 8 << 10;

pub type Combine<V> = dyn Fn(&mut V, V) + Send + Sync;

/// Where an encoded value is in [`PairBatch::values`].
#[derive(Clone, Copy, Default)]
struct ValueRef {
    start: u32,
    end: u32,
}

pub struct PairBatch<V> {
    /// Numbers the encoded keys, from 1.
    keys: Vocabulary,
    /// The latest keys, which have no number yet. Each is followed by one spare byte.
    pending_keys: Vec<u8>,
    lookup: BulkLookup,
    combine: Option<Arc<Combine<V>>>,
    /// With a combiner: the value of each pending key.
    pending_values: Vec<V>,
    /// With a combiner: the value of each key, in the order of their numbers.
    combined: Vec<V>,
    /// An upper bound on the heap memory of those values.
    combined_heap: usize,
    /// Without a combiner: each pair, in the order in which they were emitted. A pending key is 0.
    pairs: Vec<(WordId, ValueRef)>,
    values: Vec<u8>,
    scratch: Vec<u8>,
    memory: usize,
    writer: RunWriter,
}

impl<V: Datum> PairBatch<V> {
    pub fn new(combine: Option<Arc<Combine<V>>>, context: &Context) -> Self {
        // Only half of the budget is counted on, because vectors double as they grow.
        let memory = (context.budget().batch / 2).clamp(4096, MOST_BYTES);
        Self {
            keys: Vocabulary::with_capacity((memory / KEY_BYTES).min(context.input_bytes())),
            pending_keys: Vec::new(),
            lookup: BulkLookup::default(),
            combine,
            pending_values: Vec::new(),
            combined: Vec::new(),
            combined_heap: 0,
            pairs: Vec::new(),
            values: Vec::new(),
            scratch: Vec::new(),
            memory,
            writer: RunWriter::new(context.storage().clone()),
        }
    }

    /// Adds a pair. Returns whether the batch is full.
    #[inline]
    pub fn add(&mut self, key: &(impl Serialize + ?Sized), value: V) -> Result<bool> {
        let (key_start, value_start) = (self.pending_keys.len(), self.values.len());
        let needs_bytes = self.combine.is_none() || std::mem::needs_drop::<V>();
        encode(key, &mut self.pending_keys)
            .and_then(|()| if needs_bytes { encode(&value, &mut self.values) } else { Ok(()) })
            .inspect_err(|_| self.pending_keys.truncate(key_start))?;
        self.lookup.ends.push(self.pending_keys.len());
        self.pending_keys.push(0);
        let value_bytes = self.values.len() - value_start;
        if self.combine.is_some() {
            // Those bytes were only for an estimate of the value's memory.
            self.combined_heap += 2 * value_bytes;
            self.values.truncate(value_start);
            self.pending_values.push(value);
        } else {
            self.pairs.push((END, ValueRef { start: narrow(value_start), end: narrow(self.values.len()) }));
        }
        if self.lookup.ends.len() < PENDING_KEYS && self.pending_keys.len().max(value_bytes) < PENDING_BYTES {
            return Ok(false);
        }
        self.number_pending_keys();
        Ok(self.is_full())
    }

    fn number_pending_keys(&mut self) {
        self.pending_keys.extend([0; PaddedBytes::SHORT]);
        self.keys.look_up_all(&self.pending_keys, 0, &mut self.lookup);
        let (BulkLookup { ends, ids, .. }, mut start) = (&mut self.lookup, 0);
        for (id, &end) in ids.iter_mut().zip(&*ends) {
            if *id == END {
                *id = self.keys.intern(PaddedBytes::within(&self.pending_keys[start..], end - start));
            }
            prefetch(&self.combined, *id as usize - 1);
            start = end + 1;
        }
        if let Some(combine) = &self.combine {
            for (value, &id) in self.pending_values.drain(..).zip(&*ids) {
                match self.combined.get_mut(id as usize - 1) {
                    Some(total) => combine(total, value),
                    None => self.combined.push(value),
                }
            }
        } else {
            let first = self.pairs.len() - ends.len();
            self.pairs[first..].iter_mut().zip(&*ids).for_each(|(pair, &id)| pair.0 = id);
        }
        ends.clear();
        self.pending_keys.clear();
    }

    fn is_full(&self) -> bool {
        let keys = self.keys.ids() * KEY_BYTES + self.keys.long_words().len();
        let pairs = self.pairs.len() * PAIR_BYTES + self.values.len();
        keys + pairs + self.combined.len() * size_of::<V>() + self.combined_heap >= self.memory
    }

    /// The numbers of the keys, in the order of their partitions and then of their bytes.
    fn sorted_keys(&self, partitions: usize) -> Vec<(Partition, u64, WordId)> {
        let bytes = |key: WordId| self.keys.word(key).bytes();
        let keys = (1..).take(self.keys.ids() - 1);
        let mut keys =
            Vec::from_iter(keys.map(|key| (partition_of(bytes(key), partitions), sort_prefix(bytes(key)), key)));
        keys.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then_with(|| bytes(a.2).cmp(bytes(b.2))));
        keys
    }

    /// Groups the values by key, with a counting sort. Returns them with their sort prefixes, and each group's end.
    fn grouped_values(&self) -> (Vec<(u64, ValueRef)>, Vec<u32>) {
        let mut ends = vec![0; self.keys.ids()];
        self.pairs.iter().for_each(|&(key, _)| ends[key as usize] += 1);
        // This gives where each group starts. Placing the values moves that on to where it ends.
        accumulate(&mut ends);
        let mut grouped = vec![Default::default(); self.pairs.len()];
        let values =
            self.pairs.iter().map(|&(key, value)| (key as usize, (sort_prefix(value.of(&self.values)), value)));
        scatter(values, &mut ends, &mut grouped);
        (grouped, ends)
    }

    /// Writes the pairs as a segment, and empties the batch.
    pub fn flush(&mut self, context: &Context) -> Result<()> {
        self.number_pending_keys();
        let (keys, (mut grouped, ends)) = (self.sorted_keys(context.partitions()), self.grouped_values());
        let bytes = |value: ValueRef| value.of(&self.values);
        context.add_segment::<Pairs>(&mut self.writer, |partition, out| {
            let from = &keys[keys.partition_point(|key| key.0 < partition)..];
            for (at, &(.., key)) in from.iter().take_while(|key| key.0 == partition).enumerate() {
                // In sorted order, the keys are scattered in memory. So their bytes and values are prefetched.
                let ahead = |by: usize| from.get(at + by).map_or(1, |key| key.2 as usize);
                prefetch(self.keys.slots(), ahead(16));
                prefetch(&self.combined, ahead(16) - 1);
                prefetch(&ends, ahead(16));
                self.keys.prefetch(&self.keys.slots()[ahead(8)]);
                prefetch(&grouped, ends[ahead(8) - 1] as usize);
                out.key(self.keys.word(key).bytes())?;
                let key = key as usize;
                if let Some(value) = self.combined.get(key - 1) {
                    self.scratch.clear();
                    encode(value, &mut self.scratch)?;
                    out.value(&self.scratch, 1)?;
                    continue;
                }
                let values = &mut grouped[ends[key - 1] as usize..ends[key] as usize];
                values.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| bytes(a.1).cmp(bytes(b.1))));
                for equal in values.chunk_by(|a, b| a.0 == b.0 && bytes(a.1) == bytes(b.1)) {
                    out.value(bytes(equal[0].1), equal.len() as u64)?;
                }
            }
            Ok(())
        })?;
        self.keys.clear();
        self.combined.clear();
        self.pairs.clear();
        self.values.clear();
        self.combined_heap = 0;
        Ok(())
    }
}

impl ValueRef {
    #[inline]
    fn of(self, values: &[u8]) -> &[u8] {
        &values[self.start as usize..self.end as usize]
    }
}
