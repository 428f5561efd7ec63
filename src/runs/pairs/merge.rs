//! The k-way merge of runs of pairs. Its caller pulls one key and one value at a time, so nothing is written again.
//!
//! There are two heaps of readers. One has the readers that stand on a key, and the other those that stand on a value
//! of the current key. Take the runs `a: 1 3, c: 9` and `a: 2, b: 5`. Both readers start on `a`, and move to the heap
//! of values, which gives 1, 2 and 3. Each goes back to the heap of keys when it meets one: the second at `b`, and
//! the first at `c`. Then `b` is the next key.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::Read;

use super::encoding::{PairEncoder, PairItem, PairReader, damaged};
use super::sort_prefix;
use crate::base::{Result, index};
use crate::runs::{Run, RunEncoder, RunFormat, RunStorage, RunWriter, fan_in, merge_down};

/// A reader in a heap. The least bytes are the greatest `Head`, and so come to the top.
struct Head {
    prefix: u64,
    /// How often its value occurs, if it stands on one.
    times: u64,
    reader: Box<PairReader>,
}

impl Head {
    #[inline]
    fn advance(&mut self) -> Result<PairItem> {
        let item = self.reader.advance()?;
        self.prefix = sort_prefix(self.reader.bytes());
        if let PairItem::Value { times } = item {
            self.times = times;
        }
        Ok(item)
    }
}

impl Ord for Head {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.prefix.cmp(&self.prefix).then_with(|| other.reader.bytes().cmp(self.reader.bytes()))
    }
}

impl PartialOrd for Head {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Head {}

/// Gives the keys of some runs in order, and the values of each key in order.
pub struct PairMerger {
    on_keys: BinaryHeap<Head>,
    on_values: BinaryHeap<Head>,
}

impl PairMerger {
    /// Merges any number of runs with buffers of `memory` bytes. If they are too many for that, some are first merged
    /// into `storage`.
    pub fn new(runs: Vec<Run>, memory: usize, storage: &RunStorage) -> Result<Self> {
        let most = fan_in(memory, runs.iter().map(Run::longest_record).max().unwrap_or(0));
        let runs = merge_down::<Pairs>(runs, most, memory, storage)?;
        let share = (memory / runs.len().max(1)).clamp(1 << 10, 16 << 10);
        Self::of_readers(runs.into_iter().map(|run| {
            let buffer_bytes = share.min(index(run.size()));
            PairReader::new(Box::new(run), buffer_bytes)
        }))
    }

    /// Reads one run. With nothing to merge, its values may be in any order, and they keep that order.
    pub fn of_one(run: Box<dyn Read>) -> Result<Self> {
        Self::of_readers([PairReader::new(run, 64 << 10)])
    }

    fn of_readers(readers: impl IntoIterator<Item = PairReader>) -> Result<Self> {
        let mut on_keys = BinaryHeap::new();
        for reader in readers {
            let mut head = Head { prefix: 0, times: 0, reader: Box::new(reader) };
            match head.advance()? {
                PairItem::Key => on_keys.push(head),
                PairItem::Value { .. } => return Err(damaged()),
                PairItem::End => {}
            }
        }
        Ok(Self { on_keys, on_values: BinaryHeap::new() })
    }

    /// Skips the values that are left of the current key, and returns the next key without moving to it.
    #[inline]
    pub fn peek_key(&mut self) -> Result<Option<&[u8]>> {
        while !self.on_values.is_empty() {
            self.skip_value()?;
        }
        Ok(self.on_keys.peek().map(|head| head.reader.bytes()))
    }

    /// Moves to the values of `key`, if that is the next key. Otherwise there are no values, and the next key stays.
    #[inline]
    pub fn enter_key(&mut self, key: &[u8]) -> Result<()> {
        let prefix = sort_prefix(key);
        while let Some(top) = self.on_keys.peek_mut().filter(|top| top.prefix == prefix && top.reader.bytes() == key) {
            let mut head = PeekMut::pop(top);
            match head.advance()? {
                PairItem::Value { .. } => self.on_values.push(head),
                PairItem::Key | PairItem::End => return Err(damaged()),
            }
        }
        Ok(())
    }

    /// Moves to the next key, and copies it to `key`. Returns whether there is one.
    #[inline]
    pub fn next_key(&mut self, key: &mut Vec<u8>) -> Result<bool> {
        let Some(next) = self.peek_key()? else { return Ok(false) };
        next.clone_into(key);
        self.enter_key(key).map(|()| true)
    }

    /// The next value of the current key, and how often it occurs in one run. Other runs may have the same value.
    #[inline]
    pub fn value(&self) -> Option<(&[u8], u64)> {
        self.on_values.peek().map(|head| (head.reader.bytes(), head.times))
    }

    /// Moves past what [`PairMerger::value`] returns.
    #[inline]
    pub fn skip_value(&mut self) -> Result<()> {
        let Some(mut top) = self.on_values.peek_mut() else { return Ok(()) };
        match top.advance()? {
            PairItem::Value { .. } => {}
            PairItem::Key => self.on_keys.push(PeekMut::pop(top)),
            PairItem::End => drop(PeekMut::pop(top)),
        }
        Ok(())
    }

    /// Moves past the next value in all runs, and copies it to `value`. Returns how often it occurs.
    #[inline]
    pub fn take_distinct_value(&mut self, value: &mut Vec<u8>) -> Result<Option<u64>> {
        let Some((first, mut total)) = self.value() else { return Ok(None) };
        first.clone_into(value);
        self.skip_value()?;
        while let Some((_, times)) = self.value().filter(|(next, _)| next == value) {
            total += times;
            self.skip_value()?;
        }
        Ok(Some(total))
    }
}

/// The format of keys with values.
pub struct Pairs;

impl RunFormat for Pairs {
    type Encoder<'a> = PairEncoder<&'a mut RunWriter>;

    fn encoder(out: &mut RunWriter) -> Self::Encoder<'_> {
        PairEncoder::new(out)
    }

    fn merge(runs: Vec<Run>, memory: usize, storage: &RunStorage, out: &mut Self::Encoder<'_>) -> Result<()> {
        let (mut merger, mut bytes) = (PairMerger::new(runs, memory, storage)?, Vec::new());
        while merger.next_key(&mut bytes)? {
            out.key(&bytes)?;
            while let Some(times) = merger.take_distinct_value(&mut bytes)? {
                out.value(&bytes, times)?;
            }
        }
        Ok(())
    }
}

impl RunEncoder for PairEncoder<&mut RunWriter> {
    fn end_run(&mut self) -> u64 {
        self.size()
    }

    fn close(self) -> Result<usize> {
        let longest_item = self.longest_item();
        self.finish().map(|_| longest_item)
    }
}
