//! The most frequent n-grams.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Mutex;

use super::Counts;
use crate::base::{Result, in_parallel, index, lock};
use crate::result::Orders;
use crate::result::read::{Row, order_of};
use crate::runs::trie::Tally;

/// The number by which [`Counts::top`] ranks n-grams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Ranking {
    /// How often it occurs
    Count,
    /// How many documents contain it, in a result with document frequencies
    Documents,
}

/// A row of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The document, in a per-document result.
    pub document: Option<String>,
    /// The words, with one space between them.
    pub ngram: String,
    /// Its count and, where they were counted, its documents.
    pub tally: Tally,
}

/// A row that may be among the best. The fields are compared in order, and the better row is less.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: Reverse<u64>,
    /// Decides most ties without reading the n-gram, which would be a cache miss.
    prefix: [u64; 2],
    ngram: Box<[u8]>,
    range: usize,
    row: u64,
    count: u64,
    repeats: u64,
}

/// The best `k` rows so far, and some more.
///
/// Candidates are appended in no order. When there are 1.5 times `k`, one selection drops all
/// but the best `k`. That costs a constant time for each candidate, where a heap of a million would cost
/// twenty cache misses.
struct Best {
    k: usize,
    candidates: Vec<Candidate>,
    /// A row that is worse than this one is not among the best `k`.
    cutoff: Option<Candidate>,
}

impl Best {
    fn lowest_score(&self) -> u64 {
        self.cutoff.as_ref().map_or(0, |cutoff| cutoff.score.0)
    }

    #[inline]
    fn offer(&mut self, score: u64, range: usize, row: Row<'_>) {
        let (score, prefix, ngram) = (Reverse(score), row.ngram.sort_prefix(), row.ngram.bytes());
        let beats = |cutoff: &Candidate| {
            (score, prefix, ngram, range, row.number)
                < (cutoff.score, cutoff.prefix, &cutoff.ngram, cutoff.range, cutoff.row)
        };
        if self.cutoff.as_ref().is_none_or(beats) {
            let Tally { count, repeats } = row.tally;
            self.add(Candidate { score, prefix, ngram: ngram.into(), range, row: row.number, count, repeats });
        }
    }

    fn add(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
        if self.candidates.len() > self.k.saturating_add(self.k / 2) {
            self.keep_best();
        }
    }

    fn keep_best(&mut self) {
        if self.candidates.len() >= self.k {
            self.cutoff = Some(self.candidates.select_nth_unstable(self.k - 1).1.clone());
            self.candidates.truncate(self.k);
        }
    }

    /// Takes the candidates that another thread found.
    fn absorb(&mut self, other: Self) {
        for candidate in other.candidates {
            if self.cutoff.as_ref().is_none_or(|cutoff| candidate < *cutoff) {
                self.add(candidate);
            }
        }
    }

    fn into_sorted(mut self) -> Vec<Candidate> {
        self.keep_best();
        self.candidates.sort_unstable();
        self.candidates
    }
}

impl Counts {
    /// The `k` most frequent n-grams of these orders, with ties in byte order. In a per-document
    /// result those are the rows with the highest counts in any one document.
    ///
    /// It reads the whole result once, on all cores, and holds about `k` n-grams.
    pub fn top(&self, k: usize, orders: Orders, ranking: Ranking) -> Result<Vec<Entry>> {
        Ok(self.select(k, self.counted(orders)?, 1, ranking)?.remove(0))
    }

    /// Like [`Counts::top`], but with a list for each order, from the lowest. It also reads the result once. The list ends
    /// with the highest order that has any n-gram.
    pub fn top_of_each_order(&self, k: usize, orders: Orders, ranking: Ranking) -> Result<Vec<Vec<Entry>>> {
        let orders = self.counted(orders)?;
        let highest = self.manifest().orders.last().map_or(0, |stats| stats.n).min(orders.max());
        match Orders::new(orders.min(), highest) {
            Some(orders) => self.select(k, orders, highest - orders.min() + 1, ranking),
            None => Ok(Vec::new()),
        }
    }

    /// Finds the best `k` rows for each of `lists` lists. Each order has its own list, from the lowest, and the last
    /// list takes all remaining orders. So with one list, all orders compete.
    fn select(&self, k: usize, orders: Orders, lists: usize, ranking: Ranking) -> Result<Vec<Vec<Entry>>> {
        if ranking == Ranking::Documents {
            self.require_doc_freq()?;
        }
        let starting_at = |cutoff| Best { k, candidates: Vec::new(), cutoff };
        let shared = Mutex::new(Vec::from_iter((0..lists).map(|_| starting_at(None))));
        let pieces = if k == 0 { Vec::new() } else { self.pieces()? };
        in_parallel(&pieces, |(range, blocks)| {
            let mut own = Vec::from_iter(lock(&shared).iter().map(|best| starting_at(best.cutoff.clone())));
            let mut reader = self.spans[*range].reader()?;
            for block in blocks.clone() {
                let lowest_score = own.iter().map(Best::lowest_score).min().unwrap_or(0);
                reader.visit(block, orders.max(), |row| {
                    let score = if ranking == Ranking::Count { row.tally.count } else { row.tally.documents() };
                    if score >= lowest_score
                        && let order = order_of(row.ngram.bytes())
                        && orders.contains(order)
                    {
                        own[(order - orders.min()).min(lists - 1)].offer(score, *range, row);
                    }
                    Ok(true)
                })?;
            }
            lock(&shared).iter_mut().zip(own).for_each(|(best, own)| best.absorb(own));
            Ok(())
        })?;
        let lists = std::mem::take(&mut *lock(&shared));
        lists.into_iter().map(|best| self.entries(best.into_sorted())).collect()
    }

    /// Cuts the result into pieces of work: the number of a range, and some of its blocks.
    fn pieces(&self) -> Result<Vec<(usize, Range<u64>)>> {
        const MIN_BLOCKS: u64 = 8;
        const MAX_PER_RANGE: u64 = 256;
        let mut pieces = Vec::new();
        for (range, Range { start, end }) in in_parallel(&self.spans, |range| range.blocks())?.into_iter().enumerate() {
            let size = MIN_BLOCKS.max((end - start) / MAX_PER_RANGE);
            pieces.extend((start..end).step_by(index(size)).map(|first| (range, first..end.min(first + size))));
        }
        Ok(pieces)
    }

    fn entries(&self, candidates: Vec<Candidate>) -> Result<Vec<Entry>> {
        let mut rows = Vec::new();
        if self.options().scope.is_per_doc() {
            rows.extend(
                candidates.iter().enumerate().map(|(position, candidate)| (candidate.range, candidate.row, position)),
            );
        }
        let entry = |Candidate { ngram, count, repeats, .. }| Entry {
            document: None,
            ngram: String::from_utf8(ngram.into()).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into()),
            tally: Tally { count, repeats },
        };
        let mut entries = Vec::from_iter(candidates.into_iter().map(entry));
        // In this order, the names of each part are read from front to back.
        rows.sort_unstable();
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            let mut documents = self.spans[rows[0].0].part.documents()?;
            for &(_, row, position) in rows {
                let document = documents.at_row(row)?;
                entries[position].document = Some(documents.name(document)?.to_owned());
            }
        }
        Ok(entries)
    }
}
