//! The most frequent n-grams.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::read::{BlockEntry, Span, order_of};
use super::{Counts, Orders, Scope};
use crate::base::{Result, in_parallel, lock};
use crate::sorted::Tally;

/// What makes an n-gram frequent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Ranking {
    /// How often it occurs
    Count,
    /// How many documents hold it, in a result of count --doc-freq
    Documents,
}

/// A line of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The document, in a per-document result.
    pub document: Option<String>,
    /// The words, with one space between them.
    pub ngram: String,
    /// Its count and, where they were counted, its documents.
    pub tally: Tally,
}

/// Better candidates are less: the score, the n-gram, the span and the row, and the tally.
type Candidate = (Reverse<u64>, Vec<u8>, (usize, u64), (u64, u64));

/// The best so far, with the worst of them on top.
struct Best {
    k: usize,
    heap: BinaryHeap<Candidate>,
}

impl Best {
    fn worst(&self) -> Option<&Candidate> {
        self.heap.peek().filter(|_| self.heap.len() == self.k)
    }

    fn add(&mut self, candidate: Candidate) {
        self.heap.push(candidate);
        if self.heap.len() > self.k {
            self.heap.pop();
        }
    }
}

impl Counts {
    /// The `k` most frequent n-grams of these orders, with ties in byte order. In a per-document
    /// result those are the highest lines of any document.
    ///
    /// It reads the whole result once, on all cores, and holds about `k` n-grams.
    pub fn top(&self, k: usize, orders: Orders, ranking: Ranking) -> Result<Vec<Entry>> {
        let orders = self.counted(orders)?;
        if ranking == Ranking::Documents && self.options().scope != Scope::DocFreq {
            return Err(self.error("it has no document frequencies. Count the corpus with --doc-freq"));
        }
        let spans = if k == 0 { &[] } else { &self.spans[..] };
        in_parallel(spans, |span| span.blocks().map(drop))?;
        let mut blocks: Vec<(usize, &Span, &BlockEntry)> = Vec::new();
        for (number, span) in spans.iter().enumerate() {
            blocks.extend(span.blocks()?.iter().map(|block| (number, span, block)));
        }
        let (best, lowest) = (Mutex::new(Best { k, heap: BinaryHeap::new() }), AtomicU64::new(0));
        in_parallel(&Vec::from_iter(blocks.chunks(8)), |blocks| {
            let (mut own, floor) = (Best { k, heap: BinaryHeap::new() }, lowest.load(Relaxed));
            for &(number, span, block) in *blocks {
                span.visit(block, orders.max(), |row| {
                    let score = if ranking == Ranking::Count { row.tally.count } else { row.tally.documents() };
                    let beats = |worst: &Candidate| (Reverse(score), row.ngram.bytes()) < (worst.0, &worst.1[..]);
                    if score >= floor && own.worst().is_none_or(beats) && orders.contains(order_of(row.ngram.bytes())) {
                        own.add((
                            Reverse(score),
                            row.ngram.bytes().to_vec(),
                            (number, row.number),
                            (row.tally.count, row.tally.repeats),
                        ));
                    }
                    Ok(true)
                })?;
            }
            let mut best = lock(&best);
            own.heap.into_iter().for_each(|candidate| best.add(candidate));
            lowest.store(best.worst().map_or(0, |worst| worst.0.0), Relaxed);
            Ok(())
        })?;
        let best = std::mem::take(&mut lock(&best).heap).into_sorted_vec();
        let entry = |(_, ngram, (span, row), (count, repeats)): Candidate| {
            let document =
                self.options().scope.is_per_doc().then(|| self.spans[span].part.document_at(row)).transpose()?;
            let ngram = String::from_utf8_lossy(&ngram).into_owned();
            Ok(Entry { document: document.map(|(_, name)| name.to_owned()), ngram, tally: Tally { count, repeats } })
        };
        best.into_iter().map(entry).collect()
    }
}
