//! The trait of everything that takes in records.

use super::buffer::RecordBuffer;
use super::chain::WordEnds;
use super::record::Header;
use super::tally::Tally;
use crate::base::{PaddedBytes, Result};

/// Takes in the records of a run, in order. Only [`RecordSink::push`] is required: the other methods let a sink
/// handle many keys in one step.
pub trait RecordSink {
    /// Takes the key that consists of the first `depth - 1` words of the previous key, and `word`.
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()>;

    /// The same, for a word that is known to contain no space, and so can become part of a chain.
    #[inline(always)]
    fn push_word(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        self.push(depth, word, tally)
    }

    /// Takes a key for each word of a chain. The first word is at `depth`, and each other is one deeper.
    #[inline(always)]
    fn push_chain(&mut self, depth: usize, chain: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        let mut start = 0;
        for (end, depth) in WordEnds::of(chain).zip(depth..) {
            self.push(depth, chain.before(end).after(std::mem::replace(&mut start, end + 1)), tally)?;
        }
        Ok(())
    }

    /// Takes a record of either kind.
    #[inline(always)]
    fn push_record(&mut self, header: Header, words: PaddedBytes<'_>) -> Result<()> {
        let Header { is_chain, depth, tally, .. } = header;
        if is_chain { self.push_chain(depth, words, tally) } else { self.push(depth, words, tally) }
    }

    /// Takes all records of a buffer.
    fn push_buffer(&mut self, buffer: &RecordBuffer) -> Result<()> {
        for (header, words) in buffer.records() {
            self.push_record(header, words)?;
        }
        Ok(())
    }

    /// A merge may drop each record whose count is from 1 to this number.
    ///
    /// Return more than 0 only if no key has a higher count than its prefixes. The extensions of a dropped key
    /// are then dropped too, so that no key loses its prefix.
    fn max_dropped_count(&self) -> u64 {
        0
    }
}

impl dyn RecordSink + '_ {
    /// Takes all records of `buffer`, and empties it.
    #[inline(never)]
    pub fn drain(&mut self, buffer: &mut RecordBuffer) -> Result<()> {
        self.push_buffer(buffer)?;
        buffer.clear();
        Ok(())
    }

    /// Drains `buffer` if it is full. It then has room for any one record.
    #[inline(always)]
    pub fn drain_if_full(&mut self, buffer: &mut RecordBuffer) -> Result<()> {
        if buffer.is_full() { self.drain(buffer) } else { Ok(()) }
    }
}

impl<F: FnMut(usize, PaddedBytes<'_>, Tally) -> Result<()>> RecordSink for F {
    #[inline(always)]
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        self(depth, word, tally)
    }
}
