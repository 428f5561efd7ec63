//! Word numbers to records.

use std::hint::select_unpredictable;

use super::stem::{Stem, WORDS};
use crate::base::{Result, U8x8, narrow};
use crate::runs::trie::{MAX_CHAIN_BYTES, Sink, Tally, Tray, Word};
use crate::text::{END, Slot, Vocabulary};

/// So many short words are spelled at once, whether or not all are wanted, which saves a branch.
const STEP: usize = 4;
const SLOT: usize = size_of::<Slot>();
/// This bit is set in the last byte of a slot if its word is long, and in a count with its margin if
/// that is too large.
const UNUSUAL: u8 = 16;

pub struct Speller<'a> {
    pub vocabulary: &'a Vocabulary,
    /// By number.
    pub slots: &'a [Slot],
    pub tray: &'a mut Tray,
    pub sink: &'a mut dyn Sink,
}

impl Speller<'_> {
    #[inline(always)]
    pub fn add_word(&mut self, depth: usize, number: u32, tally: Tally) -> Result<()> {
        self.tray.make_room(self.sink)?;
        let slot = &self.slots[number as usize];
        match usize::from(slot[SLOT - 1]) {
            size @ ..SLOT => {
                self.tray.room_for_words()[..SLOT].copy_from_slice(slot);
                self.tray.add_written(depth, size, tally);
            }
            _ => self.tray.add(true, depth, self.vocabulary.word_in(slot), tally),
        }
        Ok(())
    }

    /// Adds the last `ORDERS` words of each stem with their counts, as long as those are below
    /// `too_many`, the words are short, and no earlier word has a count. Returns how many stems.
    ///
    /// Nearly all records are made here.
    #[inline(never)]
    pub fn add_plain<const ORDERS: usize>(&mut self, stems: &[Stem], counts: &[U8x8], too_many: u8) -> usize {
        let (slots, first, mut done) = (self.slots, WORDS - ORDERS, 0);
        let margins = U8x8::from_fn(|at| UNUSUAL - if at < first { 1 } else { too_many });
        let paths = stems.iter().zip(counts).map_while(|(stem, &counts)| {
            let words = stem.words();
            let slots: [&Slot; ORDERS] = std::array::from_fn(|at| &slots[words[first + at] as usize]);
            let sizes = U8x8::from_fn(|at| slots.get(at).map_or(0, |slot| slot[SLOT - 1]));
            let is_plain =
                (counts + margins) & U8x8::splat(UNUSUAL) == U8x8::ZERO && sizes & U8x8::splat(UNUSUAL) == U8x8::ZERO;
            done += usize::from(is_plain);
            is_plain.then_some((slots, sizes, counts.after(first)))
        });
        self.tray.add_paths(narrow(first + 1), paths);
        done
    }

    /// Adds some of the first `wanted` words of `text`, which is padded, as a chain that occurs once.
    /// Returns how many.
    #[inline(always)]
    pub fn add_chain(&mut self, depth: usize, text: &[u32], wanted: usize) -> Result<usize> {
        self.tray.make_room(self.sink)?;
        // The size includes a space after each word.
        let (room, mut size, mut taken) = (self.tray.room_for_words(), 0, 0);
        loop {
            let (numbers, left) = (text[taken..].first_chunk::<STEP>().expect("the text is padded"), wanted - taken);
            let slot = |at: usize| &self.slots[select_unpredictable(at < left, numbers[at], END) as usize];
            let slots = [&self.slots[numbers[0] as usize], slot(1), slot(2), slot(3)];
            let sizes = slots.map(|slot| usize::from(slot[SLOT - 1]));
            if sizes[0] | sizes[1] | sizes[2] | sizes[3] < SLOT {
                let (room, mut end) = (&mut room[size % 256..], 0);
                for (slot, word_size) in slots.into_iter().zip(sizes) {
                    room[end..end + SLOT].copy_from_slice(slot);
                    room[end + word_size % SLOT] = b' ';
                    end += word_size % SLOT + 1;
                }
                // A word that is not wanted has no bytes, and its space is taken back.
                size += end - STEP.saturating_sub(left);
                taken += left.min(STEP);
            } else {
                let word = self.vocabulary.word_in(slots[0]);
                if size + word.size() > MAX_CHAIN_BYTES {
                    if taken == 0 {
                        return self.add_word(depth, numbers[0], Tally::of(1)).map(|()| 1);
                    }
                    break;
                }
                word.copy_to::<{ Word::SHORT }>(&mut room[size..]);
                room[size + word.size()] = b' ';
                size += word.size() + 1;
                taken += 1;
            }
            if taken == wanted || size + STEP * SLOT > MAX_CHAIN_BYTES {
                break;
            }
        }
        self.tray.add_written(depth, size - 1, Tally::of(1));
        Ok(taken)
    }
}
