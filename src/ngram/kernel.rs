//! Counts the n-grams of a batch without building or hashing any.
//!
//! Words are numbered in byte order. The *positions* of the batch are then sorted by the words that
//! start there, with a counting sort for each of the first few words, and by comparison only where
//! those all tie. In that order each stretch of positions that start alike is an n-gram, its size
//! is the count, and the n-grams come in the order of the output.

use super::lexicon::Lexicon;
use super::window::{self, LANES};
use crate::base::{Pages, Result, narrow, prefetch};
use crate::sorted::{MAX_DEPTH, Partition, Sink, Tally, WordHash};
use crate::text::{Batch, Capacity, END, MAX_SENTENCE_WORDS, Vocabulary};

/// How many words the counting sorts cover.
const SORTED_WORDS: usize = 5;
/// How many positions ahead the text is fetched into the cache.
const AHEAD: usize = 16;

/// The most documents of one batch.
pub const MOST_DOCUMENTS: usize = u16::MAX as usize;

/// How the n-grams of a batch are grouped. Documents are given by the positions where they start.
#[derive(Clone, Copy)]
pub enum Grouping<'a> {
    /// By partition, for those that are wanted. With `documents`, those are counted too.
    Partitions { wanted: &'a [bool], documents: Option<&'a [u32]> },
    /// By document.
    Documents(&'a [u32]),
}

/// The buffers of one thread, which serve batch after batch.
pub struct Kernel {
    longest: usize,
    lexicon: Lexicon,
    /// The batch as word numbers.
    text: Pages<u32>,
    /// The group of each position, which is one past the last where no n-gram is wanted.
    groups: Pages<u16>,
    by_partition: bool,
    /// The positions in order, where each group's start, and a list as long to sort into.
    positions: Pages<u32>,
    group_starts: Vec<u32>,
    spare: Pages<u32>,
    /// The document of each position, if documents are counted.
    documents: Pages<u16>,
    /// For each document, the last stretch of positions in which it was seen.
    stamps: Vec<u32>,
    stretches: u32,
    tallies: Vec<Tally>,
}

/// Puts each item where `next` says that the next with its key goes.
#[inline(always)]
pub fn scatter(items: impl Iterator<Item = (usize, u32)>, next: &mut [u32], sorted: &mut [u32]) {
    for (key, item) in items {
        sorted[next[key] as usize] = item;
        next[key] += 1;
    }
}

/// Turns sizes into the places where they start.
pub fn accumulate(sizes: &mut [u32]) {
    let mut start = 0;
    for size in sizes {
        start += std::mem::replace(size, start);
    }
}

impl Kernel {
    /// A kernel for n-grams of up to `longest` words.
    pub fn new(longest: usize, capacity: Capacity) -> Self {
        let tokens = capacity.tokens + Capacity::SLACK;
        Self {
            longest: longest.min(MAX_SENTENCE_WORDS + 2),
            lexicon: Lexicon::with_capacity(capacity.strings + Capacity::SLACK),
            text: Pages::with_capacity(tokens),
            groups: Pages::with_capacity(tokens),
            by_partition: false,
            positions: Pages::with_capacity(tokens),
            group_starts: Vec::new(),
            spare: Pages::with_capacity(tokens),
            documents: Pages::with_capacity(tokens),
            stamps: Vec::new(),
            stretches: 0,
            tallies: vec![Tally::SILENT; MAX_DEPTH + 1],
        }
    }

    /// Sorts a batch, so that [`Kernel::emit`] can give the n-grams of each group.
    pub fn sort(&mut self, batch: Batch<'_>, grouping: Grouping<'_>) {
        self.lexicon.number(batch, &mut self.text);
        // The end after the last token has a position like any other, and then comes padding.
        let size = batch.tokens.len() + 1;
        self.text.extend_from_slice(&[END; LANES + 1]);
        self.documents.set_len(0);
        self.by_partition = matches!(grouping, Grouping::Partitions { .. });
        let groups = match grouping {
            Grouping::Partitions { wanted, documents } => {
                if let Some(starts) = documents {
                    label_documents(starts, batch.own, &mut self.documents);
                    self.stamps.clear();
                    self.stamps.resize(starts.len(), 0);
                    self.stretches = 0;
                }
                self.lexicon.tally_words(batch, &self.text, &self.documents, wanted.len());
                self.label_partitions(batch.own, wanted);
                wanted.len()
            }
            Grouping::Documents(starts) => {
                label_documents(starts, batch.own, &mut self.groups);
                let none = narrow(starts.len());
                self.groups
                    .iter_mut()
                    .zip(&*self.text)
                    .for_each(|(group, &word)| *group = if word == END { none } else { *group });
                starts.len()
            }
        };
        self.groups.set_len(size);
        self.groups[batch.own..].fill(narrow(groups));
        self.group_starts.clear();
        self.group_starts.resize(groups + 1, 0);
        if self.longest > 1 || !self.by_partition {
            self.sort_positions(size);
        }
    }

    /// A word alone is counted from the lexicon, so a position needs two words to be of use.
    fn label_partitions(&mut self, own: usize, wanted: &[bool]) {
        let none: u16 = narrow(wanted.len());
        let labels: Vec<u16> =
            (0..).zip(wanted).map(|(partition, &wanted)| if wanted { partition } else { none }).collect();
        let hashes = self.lexicon.hashes();
        self.groups.set_len(own);
        for (group, pair) in self.groups.iter_mut().zip(self.text.windows(2)) {
            let partition =
                Partition::of(WordHash(hashes[pair[0] as usize]), WordHash(hashes[pair[1] as usize]), labels.len());
            *group = std::hint::select_unpredictable((pair[0] == END) | (pair[1] == END), none, labels[partition.0]);
        }
    }

    /// If positions are in order of the `k` words that start there, then a stable sort of the
    /// positions before them by their one word puts those in order of `k + 1` words.
    fn sort_positions(&mut self, size: usize) {
        self.positions.set_len(size);
        self.spare.set_len(size);
        let text = &self.text[..size];
        let last: u32 = narrow(size - 1);
        scatter(text.iter().map(|&word| word as usize).zip(0..), self.lexicon.starts(), &mut self.spare);
        for _ in 1..self.longest.min(SORTED_WORDS) {
            let before = self.spare.iter().map(|&position| position.wrapping_sub(1).min(last));
            scatter(
                before.map(|position| (text[position as usize] as usize, position)),
                self.lexicon.starts(),
                &mut self.positions,
            );
            std::mem::swap(&mut self.positions, &mut self.spare);
        }
        let groups = &*self.groups;
        groups.iter().for_each(|&group| self.group_starts[usize::from(group)] += 1);
        accumulate(&mut self.group_starts);
        let grouped = self.spare.iter().map(|&position| (usize::from(groups[position as usize]), position));
        scatter(grouped, &mut self.group_starts.clone(), &mut self.positions);
    }

    /// Finishes the order of a group, and notes the [`Shape`] of each of its positions in `spare`.
    fn measure(&mut self, group: std::ops::Range<usize>) {
        let (text, longest) = (&*self.text, self.longest);
        self.spare.set_len(group.len() + 1);
        let (positions, shapes) = (&mut self.positions[group], &mut *self.spare);
        shapes[positions.len()] = Shape::new(0, 0).0;
        let sorted = longest.min(SORTED_WORDS);
        let mut before = text.len() - LANES - 1;
        for (at, shape) in shapes[..positions.len()].iter_mut().enumerate() {
            prefetch(text, positions.get(at + AHEAD).map_or(0, |&ahead| ahead as usize));
            let position = positions[at] as usize;
            *shape =
                Shape::new(window::shared(text, position, before, sorted), window::length(text, position, longest)).0;
            before = position;
        }
        let mut start = 0;
        while longest > sorted && start < positions.len() {
            let end =
                start + 1 + shapes[start + 1..].iter().take_while(|&&shape| Shape(shape).shared() == sorted).count();
            if end - start > 1 {
                let shared = |a: u32, b: u32| window::shared(text, a as usize, b as usize, longest);
                positions[start..end].sort_unstable_by(|&a, &b| match shared(a, b) {
                    all if all == longest => std::cmp::Ordering::Equal,
                    same => text[a as usize + same].cmp(&text[b as usize + same]),
                });
                for at in start..end {
                    let same =
                        if at == start { Shape(shapes[at]).shared() } else { shared(positions[at], positions[at - 1]) };
                    shapes[at] = Shape::new(same, window::length(text, positions[at] as usize, longest)).0;
                }
            }
            start = end;
        }
    }

    /// Gives the n-grams of one group of the sorted batch to `sink`, in order.
    pub fn emit(&mut self, group: usize, vocabulary: &Vocabulary, sink: &mut impl Sink) -> Result<()> {
        let range = self.group_starts[group] as usize..self.group_starts[group + 1] as usize;
        self.measure(range.clone());
        let (text, slots, positions, shapes) =
            (&*self.text, self.lexicon.slots(), &self.positions[range], &*self.spare);
        let documents = &*self.documents;
        let word = |number: u32| vocabulary.word_in(&slots[number as usize]);
        let mut unigrams = self.by_partition.then(|| self.lexicon.unigrams(Partition(group)).peekable());
        for (at, &position) in positions.iter().enumerate() {
            prefetch(text, positions.get(at + AHEAD).map_or(0, |&ahead| ahead as usize));
            for &number in &text[positions.get(at + AHEAD / 2).map_or(0, |&ahead| ahead as usize)..][1..SORTED_WORDS] {
                prefetch(slots, number as usize);
            }
            let (shape, next) = (Shape(shapes[at]), Shape(shapes[at + 1]).shared());
            let words = &text[position as usize..][..shape.length()];
            let mut depth = shape.shared();
            if depth == 0
                && let Some(unigrams) = &mut unigrams
            {
                while let Some((number, tally)) = unigrams.next_if(|&(number, _)| number < words[0]) {
                    sink.push(1, word(number), tally)?;
                }
                let own = unigrams.next_if(|&(number, _)| number == words[0]);
                sink.push(1, word(words[0]), own.map_or(Tally::SILENT, |(_, tally)| tally))?;
                depth = 1;
            }
            if next > depth {
                // The n-grams that the next position has too. A shorter one has the longer stretch.
                let (mut end, mut seen, mut repeats) = (at + 2, at, 0);
                self.stretches += 1;
                for order in (depth + 1..next + 1).rev() {
                    end += shapes[end..].iter().take_while(|&&shape| Shape(shape).shared() >= order).count();
                    if !documents.is_empty() {
                        for &position in &positions[std::mem::replace(&mut seen, end)..end] {
                            let stamp = &mut self.stamps[usize::from(documents[position as usize])];
                            repeats += u64::from(std::mem::replace(stamp, self.stretches) == self.stretches);
                        }
                    }
                    self.tallies[order] = Tally { count: (end - at) as u64, repeats };
                }
                for order in depth + 1..next + 1 {
                    sink.push(order, word(words[order - 1]), self.tallies[order])?;
                }
                depth = next;
            }
            for (order, &number) in (depth + 1..).zip(&words[depth..]) {
                sink.push(order, word(number), Tally::of(1))?;
            }
        }
        unigrams.into_iter().flatten().try_for_each(|(number, tally)| sink.push(1, word(number), tally))
    }
}

/// Of a position in a sorted group: how many words it shares with the one before, and has in all.
#[derive(Clone, Copy)]
struct Shape(u32);

impl Shape {
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "both are at most MAX_DEPTH")]
    fn new(shared: usize, length: usize) -> Self {
        Self((length << 16 | shared) as u32)
    }

    #[inline(always)]
    fn shared(self) -> usize {
        self.0 as usize & 0xFFFF
    }

    #[inline(always)]
    fn length(self) -> usize {
        self.0 as usize >> 16
    }
}

fn label_documents(starts: &[u32], size: usize, labels: &mut Pages<u16>) {
    labels.set_len(size);
    let ends = starts.iter().skip(1).map(|&start| start as usize).chain([size]);
    for ((&start, end), document) in starts.iter().zip(ends).zip(0..=u16::MAX) {
        labels[start as usize..end].fill(document);
    }
}
