//! Turns word numbers back into bytes, as the records of a run.

use std::hint::select_unpredictable;

use super::stem::{Stem, WORDS};
use crate::base::{PaddedBytes, Result, U8x8, narrow};
use crate::runs::trie::{MAX_CHAIN_BYTES, RecordBuffer, RecordSink, Tally};
use crate::text::{END, Slot, Vocabulary};

/// This many short words are copied at once, whether or not all are wanted, which avoids a branch.
const STEP: usize = 4;
const SLOT: usize = size_of::<Slot>();
/// One bit that tests eight sizes or eight counts at once. It is set in the last byte of a slot if the word is long.
/// It is set in `count + (UNUSUAL - limit)` if the count has reached the limit.
const UNUSUAL: u8 = 16;
const _: () = assert!(RecordBuffer::PATH_COUNT_LIMIT <= UNUSUAL);

pub struct RecordBuilder<'a> {
    pub vocabulary: &'a Vocabulary,
    /// The bytes of each word, by its number.
    pub slots: &'a [Slot],
    pub buffer: &'a mut RecordBuffer,
    pub sink: &'a mut dyn RecordSink,
}

impl RecordBuilder<'_> {
    /// Adds a record of one word.
    #[inline(always)]
    pub fn add_word(&mut self, depth: usize, number: u32, tally: Tally) -> Result<()> {
        self.sink.drain_if_full(self.buffer)?;
        let slot = &self.slots[number as usize];
        match usize::from(slot[SLOT - 1]) {
            size @ ..SLOT => {
                self.buffer.room_for_words()[..SLOT].copy_from_slice(slot);
                self.buffer.add_written(depth, size, tally);
            }
            _ => self.buffer.add(true, depth, self.vocabulary.word_in(slot), tally),
        }
        Ok(())
    }

    /// The fast path, which makes nearly all records. Adds the last `ORDERS` words of each stem with their counts,
    /// and returns the number of stems that it has done.
    ///
    /// It stops when the buffer is full, or at a stem that has a long word, a count of at least `too_many`, or a
    /// count for an earlier word.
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
        self.buffer.add_paths(narrow(first + 1), paths);
        done
    }

    /// Adds some of the first `wanted` words of `text`, which is padded, as a chain with the count 1.
    /// Returns how many words it added.
    #[inline(always)]
    pub fn add_chain(&mut self, depth: usize, text: &[u32], wanted: usize) -> Result<usize> {
        self.sink.drain_if_full(self.buffer)?;
        // The size includes a space after each word.
        let (room, mut size, mut taken) = (self.buffer.room_for_words(), 0, 0);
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
                // Each word that is not wanted was copied as an empty word and a space. Remove those spaces.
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
                word.copy_to::<{ PaddedBytes::SHORT }>(&mut room[size..]);
                room[size + word.size()] = b' ';
                size += word.size() + 1;
                taken += 1;
            }
            if taken == wanted || size + STEP * SLOT > MAX_CHAIN_BYTES {
                break;
            }
        }
        self.buffer.add_written(depth, size - 1, Tally::of(1));
        Ok(taken)
    }
}
