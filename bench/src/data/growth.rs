//! Synthetic text for volumes larger than the corpus: copies of the real text in which words are swapped.
//!
//! Exact copies would add no new n-gram. So in each copy the most frequent words stay, and every other word is
//! replaced by one of similar frequency. For example, "the end of the harbour" may become "the end of the orchard".
//! Common phrases then repeat and the others are new, as in real text. Some of the rarest words also get a suffix,
//! so that the vocabulary grows as Heaps' law predicts.
//!
//! Within one article the counts stay the same, and only the words differ. The suite `growth` measures how close
//! the result is to real text.

use super::text::{FIRST_WORD, Text};

/// The most frequent words are never replaced. Together they make up this share of the text.
const KEPT_SHARE: f64 = 0.65;

pub struct Growth<'a> {
    words: &'a [Vec<u8>],
    /// The words that are swapped, the most frequent first.
    moving: Vec<usize>,
    /// The position of the first of those among all words, by frequency.
    first_rank: usize,
    /// The exponent of Heaps' law. Its Good-Turing estimate is the share of the distinct words that occur only
    /// once.
    exponent: f64,
}

impl<'a> Growth<'a> {
    pub fn new(text: &'a Text) -> Self {
        let mut counts = vec![0_u64; text.words.len()];
        text.tokens.iter().for_each(|&token| counts[token as usize] += 1);
        let mut ranked: Vec<usize> = (FIRST_WORD..counts.len()).collect();
        ranked.sort_by_key(|&word| std::cmp::Reverse(counts[word]));
        let (all, mut seen) = (counts[FIRST_WORD..].iter().sum::<u64>() as f64, 0);
        let is_kept = |&&word: &&usize| {
            seen += counts[word];
            seen as f64 <= all * KEPT_SHARE
        };
        let first_rank = ranked.iter().take_while(is_kept).count();
        let exponent = ranked.iter().filter(|&&word| counts[word] == 1).count() as f64 / ranked.len() as f64;
        Self { words: &text.words, moving: ranked.split_off(first_rank), first_rank, exponent }
    }

    /// How each word is written in a copy. Copy 0 is the real text.
    pub fn spellings(&self, copy: u32) -> Vec<Vec<u8>> {
        let mut spellings = self.words.to_vec();
        if copy == 0 {
            return spellings;
        }
        let (mut random, mut partners, mut start) = (fastrand::Rng::with_seed(copy.into()), self.moving.clone(), 0);
        while start < partners.len() {
            let end = partners.len().min(start + (self.first_rank + start) / 4 + 2);
            random.shuffle(&mut partners[start..end]);
            start = end;
        }
        let growth = f64::from(copy + 1).powf(self.exponent) - f64::from(copy).powf(self.exponent);
        let old = self.moving.len().saturating_sub((self.words.len() as f64 * growth) as usize);
        for (rank, (&word, partner)) in self.moving.iter().zip(partners).enumerate() {
            spellings[word].clone_from(&self.words[partner]);
            if rank >= old {
                spellings[word].extend(format!("q{copy}").bytes());
            }
        }
        spellings
    }
}
