//! Sorts one bucket of stems, which fits in the processor's cache.

use super::stem::{CODE_BITS, Packing, Stem, WORDS};
use super::window;
use crate::base::{accumulate, index, prefetch, scatter};

/// Sorts stems whose codes have the same first `known` bits.
///
/// Two counting sorts order them by the next bits of their codes, through `spare`. That leaves few ties, which are
/// sorted by comparison. A bucket that is tiny, or larger than `spare`, is sorted by comparison alone.
#[inline(never)]
pub fn sort(stems: &mut [Stem], spare: &mut [Stem], packing: Packing, known: u32) {
    const FEW: usize = 32;
    const MOST_BITS: u32 = 10;
    let Some(spare) = spare.get_mut(..stems.len()).filter(|spare| spare.len() > FEW) else {
        return stems.sort_unstable();
    };
    let bits = (stems.len().ilog2() + 6).min(CODE_BITS - known).div_ceil(2).min(MOST_BITS);
    let (ignored, mask) = ((CODE_BITS - known).saturating_sub(2 * bits), (1 << bits) - 1);
    let digit = |stem: Stem, shift: u32| index(stem.code(packing, shift) & mask) % (1 << MOST_BITS);
    let (mut lows, mut highs) = ([0; 1 << MOST_BITS], [0; 1 << MOST_BITS]);
    for &stem in &*stems {
        lows[digit(stem, ignored)] += 1;
        highs[digit(stem, ignored + bits)] += 1;
    }
    accumulate(&mut lows[..1 << bits]);
    accumulate(&mut highs[..1 << bits]);
    scatter(stems.iter().map(|&stem| (digit(stem, ignored), stem)), &mut lows, spare);
    scatter(spare.iter().map(|&stem| (digit(stem, ignored + bits), stem)), &mut highs, stems);
    sort_ties(stems, |stem| stem.code(packing, ignored) % (1 << (2 * bits)));
}

/// Finishes the order of stems that are sorted by `key`. Most groups of equal keys are small or already in order,
/// so this is an insertion sort, which switches to the library's sort for a large group.
#[inline(never)]
fn sort_ties(stems: &mut [Stem], key: impl Fn(&Stem) -> u64) {
    const LONG: usize = 8;
    let mut at = 1;
    while let Some(&stem) = stems.get(at) {
        if stem < stems[at - 1] {
            let ties = |other: &&Stem| key(other) == key(&stem);
            if stems.get(at + LONG).filter(ties).is_some() {
                let start = at - stems[..at].iter().rev().take_while(ties).count();
                at += stems[at + 1..].iter().take_while(ties).count();
                stems[start..=at].sort_unstable();
            } else {
                let mut to = at;
                while to > 0 && stem < stems[to - 1] {
                    stems[to] = stems[to - 1];
                    to -= 1;
                }
                stems[to] = stem;
            }
        }
        at += 1;
    }
}

/// Takes stems that have positions and are sorted by their first four words. Gives them their fifth word, and
/// sorts them by up to `longest` words of `text`.
#[inline(never)]
pub fn complete(stems: &mut [Stem], text: &[u32], longest: usize) {
    const AHEAD: usize = 32;
    for at in 0..stems.len() {
        prefetch(text, stems.get(at + AHEAD).map_or(0, |stem| stem.position() + WORDS - 1));
        stems[at] = stems[at].completed(text, longest);
    }
    if longest < WORDS {
        return;
    }
    for tied in stems.chunk_by_mut(|a, b| a.shared(*b) >= WORDS - 1).filter(|tied| tied.len() > 1) {
        tied.sort_unstable_by(|a, b| match a.shared(*b) {
            WORDS if longest > WORDS => window::compare(text, a.position(), b.position(), longest),
            _ => a.cmp(b),
        });
    }
}
