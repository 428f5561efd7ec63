//! The k-way merge of runs.
//!
//! The merge never builds a whole key. It compares only the current word of each run and that word's depth. This
//! works because a run contains every prefix of its keys: the parent of each current word is a prefix of the key that
//! was merged last. A deeper word shares more with that key, so it comes first. Words at the same depth have the same
//! parent, so their bytes decide.
//!
//! # Example
//!
//! Run A has the n-grams of "be it" up to order 2, and run B those of "let it be". Each word is shown with its depth.
//!
//! | Current in A | Current in B | Decision | Output |
//! |---|---|---|---|
//! | 1 `be` | 1 `be` | Equal: add the counts. | be: 2 |
//! | 2 `it` | 1 `it` | A is deeper. | be it: 1 |
//! | 1 `it` | 1 `it` | Equal: add the counts. | it: 2 |
//! | ended | 2 `be` | Only B is left. | it be: 1 |
//! | ended | 1 `let it` | Only B is left. | let: 1, let it: 1 |
//!
//! The last step copies a whole chain. If no other run has a word, then none has an extension of it either, so the
//! rest of its chain needs no comparison.
//!
//! A tournament tree of [`MergeKey`]s finds the first word among k runs in log k steps.

use std::hint::select_unpredictable;

use super::buffer::RecordBuffer;
use super::cursor::Cursor;
use super::merge_key::{LONG, MAY_TIE, MergeKey};
use super::sink::RecordSink;
use super::tally::Tally;
use crate::base::Result;
use crate::runs::MOST_RUNS;

/// A binary tree in an array: node 1 is the root, and cursor `i` is the leaf `leaves + i`. Each inner node but the
/// root holds the smaller key of its two children, their *winner*. The fixed size avoids checks of bounds.
struct Tree {
    highs: [u64; 2 * MOST_RUNS],
    lows: [u64; 2 * MOST_RUNS],
}

const NODES: usize = 2 * MOST_RUNS;

impl Tree {
    #[inline(always)]
    fn get(&self, node: usize) -> MergeKey {
        MergeKey { high: self.highs[node % NODES], low: self.lows[node % NODES] }
    }

    #[inline(always)]
    fn set(&mut self, node: usize, key: MergeKey) {
        (self.highs[node % NODES], self.lows[node % NODES]) = (key.high, key.low);
    }

    /// Gives a leaf a new key, updates the nodes above it, and returns the winner of the whole tree.
    #[inline(always)]
    fn replay(&mut self, mut node: usize, mut key: MergeKey, cursors: &[Cursor<'_>]) -> MergeKey {
        while node > 1 {
            self.set(node, key);
            key = first(key, self.get(node ^ 1), cursors);
            node /= 2;
        }
        key
    }

    /// Adds the winner's word to `buffer`, with the sum of its tallies in all runs that have it. Moves those runs
    /// past the word, and returns the next winner.
    #[inline(never)]
    fn add_up(
        &mut self,
        mut current: MergeKey,
        leaves: usize,
        cursors: &mut [Cursor<'_>],
        buffer: &mut RecordBuffer,
    ) -> Result<MergeKey> {
        let size = current.word_size().unwrap_or_else(|| cursors[current.cursor()].word().size());
        let mut tally = Tally::ZERO;
        loop {
            let (number, leaf) = (current.cursor(), leaves + current.cursor());
            let next = match current.low & LONG {
                0 => self.nearest_equal(leaf, |key| key.ties_with(current)),
                _ => self.nearest_equal(leaf, |key| key.ties_with(current) && by_word(key, current, cursors).is_eq()),
            };
            let cursor = &mut cursors[number];
            tally += cursor.tally();
            if next.is_none() {
                cursor.add_word_to(buffer, size, tally);
            }
            let winner = self.replay(leaf, cursor.skip_word(size)?.of_cursor(number), cursors);
            let Some(low) = next else { return Ok(winner) };
            current.low = low;
        }
    }

    /// Finds another run with the same word as `leaf`, and returns the `low` of its key. It looks at the siblings of
    /// the nodes from the leaf up to the root, and takes the lowest sibling whose winner `is_same`.
    ///
    /// Repeating this from each run that is found visits all runs with the word, each once. That needs an argument,
    /// because a run that has moved on may now have a deeper word, which wins its subtree and hides the other keys
    /// there. But the lowest sibling is always taken first, so the search leaves a subtree only when no run in it has
    /// the word any more. And a run that has moved on never has the same word at the same depth again.
    #[inline(always)]
    fn nearest_equal(&self, leaf: usize, is_same: impl Fn(MergeKey) -> bool) -> Option<u64> {
        let mut found = u64::MAX;
        for level in (0..leaf.ilog2()).rev() {
            let sibling = self.get(leaf >> level ^ 1);
            found = select_unpredictable(is_same(sibling), sibling.low, found);
        }
        (found != u64::MAX).then_some(found)
    }
}

/// The key that comes first, with [`MAY_TIE`] set if the two may have the same word.
#[inline(always)]
fn first(a: MergeKey, b: MergeKey, cursors: &[Cursor<'_>]) -> MergeKey {
    let may_tie = u64::from(a.high == b.high);
    if (a.low & b.low) >> LONG.ilog2() & may_tie != 0 {
        std::hint::cold_path();
        let low = if by_word(b, a, cursors).is_lt() { b.low } else { a.low };
        return MergeKey { high: a.high, low: low | MAY_TIE };
    }
    // A comparison of 128 bits would be compiled to a branch, which is mispredicted half the time.
    let b_is_first = b.high < a.high + u64::from(b.low < a.low);
    let low = select_unpredictable(b_is_first, b.low, a.low) | (may_tie * MAY_TIE);
    MergeKey { high: select_unpredictable(b.high < a.high, b.high, a.high), low }
}

/// Compares two long words whose keys have the same `high`.
#[inline(never)]
fn by_word(a: MergeKey, b: MergeKey, cursors: &[Cursor<'_>]) -> std::cmp::Ordering {
    match a.ties_with(b) && a.cursor() != b.cursor() {
        true => cursors[a.cursor()].word().bytes().cmp(cursors[b.cursor()].word().bytes()),
        false => a.tail().cmp(&b.tail()),
    }
}

/// Merges runs into `sink`, and adds up the tallies of equal keys.
pub fn merge(mut cursors: Vec<Cursor<'_>>, sink: &mut dyn RecordSink) -> Result<()> {
    assert!(cursors.len() <= MOST_RUNS);
    // With all leaves on one level, all paths to the root have the same length, which the processor predicts.
    let (leaves, cursors) = (cursors.len().next_power_of_two(), &mut cursors[..]);
    let mut tree = Tree { highs: [MergeKey::NONE.high; _], lows: [MergeKey::NONE.low; _] };
    let (mut buffer, mut winner) = (RecordBuffer::new(sink.max_dropped_count()), MergeKey::NONE);
    for number in 0..cursors.len() {
        winner = tree.replay(leaves + number, cursors[number].skip_record()?.of_cursor(number), cursors);
    }
    while winner.high < MergeKey::NONE.high {
        sink.drain_if_full(&mut buffer)?;
        winner = if winner.low & MAY_TIE == 0 {
            let (number, cursor) = (winner.cursor(), &mut cursors[winner.cursor()]);
            cursor.add_rest_to(&mut buffer);
            tree.replay(leaves + number, cursor.skip_record()?.of_cursor(number), cursors)
        } else {
            tree.add_up(winner, leaves, cursors, &mut buffer)?
        };
    }
    sink.drain(&mut buffer)
}
