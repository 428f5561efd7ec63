//! The loop of the k-way merge. A tournament tree of places finds the next head. If no other run
//! has the same, the rest of its chain follows with no comparison at all.

use std::hint::select_unpredictable;

use super::place::{LONG, Place, RIVALLED};
use super::{Cursor, Sink, Tally, Tray};
use crate::base::Result;
use crate::runs::MOST_RUNS;

/// Each node below the root, which is node 1, holds the first of its two children. Cursor `i` is at
/// node `leaves + i`. The size is fixed, which spares the checks of bounds.
struct Tree {
    highs: [u64; 2 * MOST_RUNS],
    lows: [u64; 2 * MOST_RUNS],
}

const NODES: usize = 2 * MOST_RUNS;

impl Tree {
    #[inline(always)]
    fn get(&self, node: usize) -> Place {
        Place { high: self.highs[node % NODES], low: self.lows[node % NODES] }
    }

    #[inline(always)]
    fn set(&mut self, node: usize, place: Place) {
        (self.highs[node % NODES], self.lows[node % NODES]) = (place.high, place.low);
    }

    /// Gives a leaf its new place, and returns the winner.
    #[inline(always)]
    fn replay(&mut self, mut node: usize, mut place: Place, cursors: &[Cursor<'_>]) -> Place {
        while node > 1 {
            self.set(node, place);
            place = first(place, self.get(node ^ 1), cursors);
            node /= 2;
        }
        place
    }

    /// Adds the winner's word to `tray` with the tallies of all runs that have it, moves those on,
    /// and returns the next winner.
    #[inline(never)]
    fn add_up(&mut self, mut head: Place, leaves: usize, cursors: &mut [Cursor<'_>], tray: &mut Tray) -> Result<Place> {
        let size = head.word_size().unwrap_or_else(|| cursors[head.cursor()].word().size());
        let mut tally = Tally::SILENT;
        loop {
            let (number, leaf) = (head.cursor(), leaves + head.cursor());
            let next = match head.low & LONG {
                0 => self.nearest(leaf, |place| place.ties_with(head)),
                _ => self.nearest(leaf, |place| place.ties_with(head) && by_word(place, head, cursors).is_eq()),
            };
            let cursor = &mut cursors[number];
            tally += cursor.tally();
            if next.is_none() {
                cursor.add_word_to(tray, size, tally);
            }
            let winner = self.replay(leaf, cursor.pass_word(size)?.of_cursor(number), cursors);
            let Some(low) = next else { return Ok(winner) };
            head.low = low;
        }
    }

    /// Of the subtrees beside a leaf's way to the root, finds the smallest whose winner `is_same`, and
    /// returns that winner's `low`. From one head to the next this visits all that are the same: it
    /// finishes a subtree before it leaves it, so a run that has moved on hides none. Nor does such a run
    /// show the same head again.
    #[inline(always)]
    fn nearest(&self, leaf: usize, is_same: impl Fn(Place) -> bool) -> Option<u64> {
        let mut found = u64::MAX;
        for level in (0..leaf.ilog2()).rev() {
            let beside = self.get(leaf >> level ^ 1);
            found = select_unpredictable(is_same(beside), beside.low, found);
        }
        (found != u64::MAX).then_some(found)
    }
}

#[inline(always)]
fn first(a: Place, b: Place, cursors: &[Cursor<'_>]) -> Place {
    let is_rivalled = u64::from(a.high == b.high);
    if (a.low & b.low) >> LONG.ilog2() & is_rivalled != 0 {
        std::hint::cold_path();
        let low = if by_word(b, a, cursors).is_lt() { b.low } else { a.low };
        return Place { high: a.high, low: low | RIVALLED };
    }
    // A comparison of 128 bits would be compiled to a branch, which is mispredicted half the time.
    let b_is_first = b.high < a.high + u64::from(b.low < a.low);
    let low = select_unpredictable(b_is_first, b.low, a.low) | (is_rivalled * RIVALLED);
    Place { high: select_unpredictable(b.high < a.high, b.high, a.high), low }
}

#[inline(never)]
fn by_word(a: Place, b: Place, cursors: &[Cursor<'_>]) -> std::cmp::Ordering {
    match a.ties_with(b) && a.cursor() != b.cursor() {
        true => cursors[a.cursor()].word().bytes().cmp(cursors[b.cursor()].word().bytes()),
        false => a.tail().cmp(&b.tail()),
    }
}

/// Merges runs into `sink`, and adds up the tallies of equal keys.
pub fn merge(mut cursors: Vec<Cursor<'_>>, sink: &mut dyn Sink) -> Result<()> {
    assert!(cursors.len() <= MOST_RUNS);
    // With all leaves on one level, each way to the root is as long, and its end is predicted.
    let (leaves, cursors) = (cursors.len().next_power_of_two(), &mut cursors[..]);
    let mut tree = Tree { highs: [Place::NONE.high; _], lows: [Place::NONE.low; _] };
    let (mut tray, mut winner) = (Tray::new(sink.negligible()), Place::NONE);
    for number in 0..cursors.len() {
        winner = tree.replay(leaves + number, cursors[number].pass_record()?.of_cursor(number), cursors);
    }
    while winner.high < Place::NONE.high {
        tray.make_room(sink)?;
        winner = if winner.low & RIVALLED == 0 {
            let (number, cursor) = (winner.cursor(), &mut cursors[winner.cursor()]);
            cursor.add_rest_to(&mut tray);
            tree.replay(leaves + number, cursor.pass_record()?.of_cursor(number), cursors)
        } else {
            tree.add_up(winner, leaves, cursors, &mut tray)?
        };
    }
    tray.empty_into(sink)
}
