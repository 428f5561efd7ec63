//! The k-way merge.
//!
//! The parent of each run's head is a prefix of the key that was merged last. So of two heads the
//! deeper comes first, and at one depth the words decide: a head's place is a function of its own
//! record, and fits in one integer. A tournament tree of those integers finds the next record, and
//! whatever lies deeper than the runner-up follows with no comparison at all.

use std::hint::select_unpredictable;

use super::{Cursor, Run, Sink, Space, Tally};
use crate::base::{Result, index};

/// The bytes of a run that is made while it is read.
pub type Stream<'a> = Box<dyn std::io::Read + 'a>;

/// The memory that a [`Stream`] is taken to need.
const STREAM_BYTES: usize = 64 << 10;

/// A head's place. From the top: 16 bits of depth (inverted), the first 12 bytes of the word,
/// 4 bits of its length (13 for any more), and 12 bits that number the cursor.
type Place = u128;

const CURSOR_BITS: u32 = 12;
const PREFIX_BYTES: usize = 12;
const ENDED: Place = Place::MAX;

/// For each length, the bits of a big-endian block that belong to the word's prefix.
const PREFIX_MASKS: [u128; PREFIX_BYTES + 2] = {
    let mut masks = [0; _];
    let mut len = 1;
    while len < masks.len() {
        masks[len] = !(u128::MAX >> (8 * if len > PREFIX_BYTES { PREFIX_BYTES } else { len }));
        len += 1;
    }
    masks
};

#[inline(always)]
fn place_of(cursor: &Cursor<'_>, number: usize) -> Place {
    let len = cursor.word().size().min(PREFIX_BYTES + 1);
    let prefix = u128::from_be_bytes(cursor.block()) & PREFIX_MASKS[len];
    (!cursor.depth() as u128) << 112 | prefix >> 16 | (len << CURSOR_BITS | number) as u128
}

#[inline(always)]
fn depth_at(place: Place) -> usize {
    (!place >> 112) as usize
}

#[inline(always)]
fn top_half(place: Place) -> u64 {
    (place >> 64) as u64
}

#[inline(always)]
fn cursor_at(place: Place) -> usize {
    (place & ((1 << CURSOR_BITS) - 1)) as usize
}

/// Whether the two heads agree as far as their places tell.
#[inline(always)]
fn tied(a: Place, b: Place) -> bool {
    (a ^ b) >> CURSOR_BITS == 0
}

#[inline(always)]
fn is_long(place: Place) -> bool {
    (place >> CURSOR_BITS & 15) as usize == PREFIX_BYTES + 1
}

struct Tournament<'a> {
    cursors: Vec<Cursor<'a>>,
    /// Node 1 is the root, each node holds the first of its two children, and cursor `i` is at
    /// node `leaves + i`.
    nodes: Vec<Place>,
    leaves: usize,
}

impl Tournament<'_> {
    fn word_at(&self, place: Place) -> &[u8] {
        self.cursors[cursor_at(place)].word().bytes()
    }

    /// Gives a cursor that has moved its new place.
    #[inline(always)]
    fn replay(&mut self, number: usize) {
        let mut place = place_of(&self.cursors[number], number);
        let mut node = self.leaves + number;
        while node > 1 {
            self.nodes[node] = place;
            let other = self.nodes[node ^ 1];
            place = if tied(place, other) & is_long(other) {
                self.first_by_word(place, other)
            } else {
                select_unpredictable(other < place, other, place)
            };
            node /= 2;
        }
        self.nodes[1] = place;
    }

    #[cold]
    fn first_by_word(&self, a: Place, b: Place) -> Place {
        if self.word_at(a) <= self.word_at(b) { a } else { b }
    }

    /// The top half of the runner-up's place: its depth, and the start of its word.
    #[inline(always)]
    fn runner_up(&self, winner: usize) -> u64 {
        let (mut node, mut best) = (self.leaves + winner, u64::MAX);
        while node > 1 {
            best = best.min(top_half(self.nodes[node ^ 1]));
            node /= 2;
        }
        best
    }

    /// Fills `equal` with the cursors that stand on the winner's key, and returns how many there
    /// are. Until an entry is looked at, it holds the highest node that its cursor has won.
    #[inline(always)]
    fn find_equal(&self, equal: &mut [usize]) -> usize {
        let winner = self.nodes[1];
        let (mut seen, mut found) = (0, 1);
        equal[0] = 1;
        while seen < found {
            let top = equal[seen];
            let mut node = self.leaves + cursor_at(self.nodes[top]);
            equal[seen] = node - self.leaves;
            while node > top {
                let other = self.nodes[node ^ 1];
                let mut same = tied(winner, other);
                if is_long(winner) && same {
                    same = self.word_at(winner) == self.word_at(other);
                }
                equal[found] = node ^ 1;
                found += usize::from(same);
                node /= 2;
            }
            seen += 1;
        }
        found
    }
}

/// Merges at most 4,096 runs into `sink`, and adds up the tallies of equal keys.
fn merge(cursors: Vec<Cursor<'_>>, sink: &mut impl Sink) -> Result<()> {
    assert!(cursors.len() <= 1 << CURSOR_BITS);
    let leaves = cursors.len().next_power_of_two();
    let mut equal = vec![0; leaves + 1];
    let mut tree = Tournament { cursors, nodes: vec![ENDED; 2 * leaves], leaves };
    for number in 0..tree.cursors.len() {
        tree.cursors[number].advance()?;
        tree.replay(number);
    }
    while depth_at(tree.nodes[1]) != 0 {
        let winner = cursor_at(tree.nodes[1]);
        let runner_up = tree.runner_up(winner);
        if runner_up == top_half(tree.nodes[1]) {
            let found = tree.find_equal(&mut equal);
            let mut tally = Tally::SILENT;
            for &number in &equal[..found] {
                tally += tree.cursors[number].tally();
            }
            let cursor = &tree.cursors[winner];
            sink.push(cursor.depth(), cursor.word(), tally)?;
            for &number in &equal[..found] {
                tree.cursors[number].advance()?;
                tree.replay(number);
            }
        } else {
            let cursor = &mut tree.cursors[winner];
            loop {
                sink.push(cursor.depth(), cursor.word(), cursor.tally())?;
                cursor.advance()?;
                if cursor.depth() <= depth_at(Place::from(runner_up) << 64) {
                    break;
                }
            }
            tree.replay(winner);
        }
    }
    Ok(())
}

/// Merges any number of runs and `streams` with buffers of `memory` bytes in all. Where there are
/// too many for that, some are merged into `space` first.
pub fn merge_runs(
    mut runs: Vec<Run>,
    mut streams: Vec<Stream<'_>>,
    memory: usize,
    space: &Space,
    sink: &mut impl Sink,
) -> Result<()> {
    let into_run = |cursors| space.write_run(|out| merge(cursors, out));
    let most = fan_in(memory, STREAM_BYTES);
    while streams.len() > most {
        runs.push(into_run(cursors(Vec::new(), streams.split_off(streams.len() - most), memory))?);
    }
    runs.retain(|run| run.size() > 0);
    let most = fan_in(memory, runs.iter().map(Run::longest_word).max().unwrap_or(0));
    while runs.len() > most {
        runs.sort_by_key(|run| std::cmp::Reverse(run.size()));
        let smallest = runs.split_off((runs.len() - most).max(most - 1));
        runs.push(into_run(cursors(smallest, Vec::new(), memory))?);
    }
    merge(cursors(runs, streams, memory), sink)
}

/// How many runs can be merged at once with buffers of `memory` bytes.
pub(super) fn fan_in(memory: usize, longest_word: usize) -> usize {
    (memory / longest_word.max(8 << 10)).clamp(4, 1024)
}

fn cursors(runs: Vec<Run>, streams: Vec<Stream<'_>>, memory: usize) -> Vec<Cursor<'_>> {
    // The buffers of a narrow merge all fit in the second-level cache.
    let share = (memory / (runs.len() + streams.len()).max(1)).clamp(1 << 10, 16 << 10);
    let cursor = |run: Run| {
        let bytes = share.min(index(run.size()));
        Cursor::new(run, bytes)
    };
    runs.into_iter().map(cursor).chain(streams.into_iter().map(|stream| Cursor::new(stream, share))).collect()
}
