//! Finds many n-grams in one range, and reads each block at most once.

use std::cmp::Ordering;

use crate::base::{PaddedBytes, Result};
use crate::result::INDEX_KEY_BYTES;
use crate::result::read::{RowRange, order_of};
use crate::runs::trie::Tally;

/// The n-grams to search for in one range, end to end in one buffer.
#[derive(Clone, Default)]
pub(super) struct Bucket {
    text: Vec<u8>,
    /// The size of each n-gram, and the position of its phrase among all phrases.
    ngrams: Vec<(usize, usize)>,
}

/// An n-gram to search for.
pub(super) struct Wanted<'a> {
    /// The first bytes of the n-gram, as numbers that compare in byte order.
    prefix: [u64; 2],
    ngram: PaddedBytes<'a>,
    position: usize,
}

impl Wanted<'_> {
    /// Compares in byte order. Frequent phrases are short and are asked for many times. Their prefixes hold all
    /// of their bytes, so a tie needs no access to the text, which would be a cache miss.
    #[inline(always)]
    pub fn compare(&self, other: &Self) -> Ordering {
        let is_decided_by_prefix = self.ngram.size().max(other.ngram.size()) <= PaddedBytes::SHORT;
        match self.prefix.cmp(&other.prefix) {
            Ordering::Equal if !is_decided_by_prefix => self.ngram.bytes().cmp(other.ngram.bytes()),
            ordering => ordering,
        }
    }
}

impl Bucket {
    pub fn push(&mut self, ngram: &[u8], position: usize) {
        self.text.extend_from_slice(ngram);
        self.ngrams.push((ngram.len(), position));
    }

    pub fn len(&self) -> usize {
        self.ngrams.len()
    }

    pub fn wanted(&self) -> impl Iterator<Item = Wanted<'_>> {
        let mut start = 0;
        self.ngrams.iter().map(move |&(size, position)| {
            let ngram = PaddedBytes::within(&self.text[start..], size);
            start += size;
            Wanted { prefix: ngram.sort_prefix(), ngram, position }
        })
    }
}

/// Returns the position and the tally of each wanted n-gram that the range has. `wanted` must be sorted.
pub(super) fn search(range: &RowRange, mut wanted: &[Wanted<'_>]) -> Result<Vec<(usize, Tally)>> {
    let (mut reader, mut found) = (range.reader()?, Vec::with_capacity(wanted.len()));
    let mut block = reader.blocks.start;
    while let [first, ..] = wanted
        && block < reader.blocks.end
    {
        block = reader.block_of(first.ngram.bytes(), block)?;
        let next_key = reader.key_after(block)?;
        // The index truncates long keys. With such a key, it is not known which n-grams belong to the next block,
        // so all that remain are tried in this one.
        let next_start = next_key.as_deref().filter(|key| key.len() < INDEX_KEY_BYTES);
        let here =
            next_start.map_or(wanted.len(), |start| wanted.partition_point(|wanted| wanted.ngram.bytes() < start));
        let (mut left, later) = wanted.split_at(here);
        if let Some(mut lines) = reader.sorted_lines(block)? {
            for same in left.chunk_by(|a, b| a.compare(b).is_eq()) {
                if !lines.seek(same[0].ngram) {
                    break;
                }
                if let Some(tally) = lines.tally_of(same[0].ngram.bytes()) {
                    found.extend(same.iter().map(|wanted| (wanted.position, tally)));
                }
                left = &left[same.len()..];
            }
        } else {
            let longest = next_start.and_then(|_| left.iter().map(|wanted| order_of(wanted.ngram.bytes())).max());
            reader.visit(block, longest.unwrap_or(usize::MAX), |row| {
                let prefix = row.ngram.sort_prefix();
                while let [next, rest @ ..] = left
                    && next.prefix <= prefix
                    && next.ngram.bytes() <= row.ngram.bytes()
                {
                    found.extend((next.ngram.bytes() == row.ngram.bytes()).then_some((next.position, row.tally)));
                    left = rest;
                }
                Ok(!left.is_empty())
            })?;
        }
        wanted = if next_start.is_some() { later } else { left };
        block += 1;
    }
    Ok(found)
}
