//! Blocks of the `model` format: a run of its own in each, compressed with zstd.

use super::{BLOCK_BYTES, Block, ZSTD_LEVEL};
use crate::base::Result;
use crate::runs::trie::{Encoder, Key, LONGEST_HEAD, Tally, Word};

/// The first bytes of a part.
pub const MAGIC: &[u8] = b"tallygram model 1\n";

pub struct ModelBlock {
    encoder: Encoder<Vec<u8>>,
    start: u64,
    compressor: zstd::bulk::Compressor<'static>,
}

impl ModelBlock {
    pub fn new() -> Result<Self> {
        Ok(Self { encoder: Encoder::new(Vec::new()), start: 0, compressor: zstd::bulk::Compressor::new(ZSTD_LEVEL)? })
    }

    /// Adds a record, and returns whether the block is full.
    #[inline]
    pub fn add(&mut self, key: &mut Key, tally: Tally) -> Result<bool> {
        key.send(tally, &mut self.encoder)?;
        Ok(self.encoder.size() - self.start >= BLOCK_BYTES as u64)
    }

    /// Adds all `words` of a chain in one step, unless that might fill the block or give other bytes.
    /// Returns whether it did.
    #[inline(always)]
    pub fn add_chain(&mut self, depth: usize, chain: Word<'_>, words: usize, tally: Tally) -> Result<bool> {
        let fits = self.encoder.size() - self.start + ((LONGEST_HEAD + chain.size()) as u64) < BLOCK_BYTES as u64;
        if !(fits && self.encoder.takes_whole(chain.size())) {
            return Ok(false);
        }
        self.encoder.push_words(depth, chain, words, tally).map(|()| true)
    }

    pub fn close(&mut self, block: &mut Block) -> Result<()> {
        self.start = self.encoder.cut();
        let run = self.encoder.drained()?;
        block.set(self.compressor.compress(run)?);
        run.clear();
        Ok(())
    }
}
