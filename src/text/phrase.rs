//! Splits a phrase that a user asks about, as a result's text was split.

use super::{Batch, CLOSING_MARKER, Capacity, END, OPENING_MARKER, TextOptions, Tokenizer};
use crate::base::{Result, Totals};

const MEMORY: usize = 64 << 20;

/// What a phrase is to a result.
#[derive(Debug, PartialEq, Eq)]
pub enum Phrase<'a> {
    /// Its words, with one space between them. It is empty if there are none.
    Ngram(&'a [u8]),
    /// It crosses a boundary that no n-gram of the result crosses, such as the end of a sentence.
    CrossesBoundary,
    /// It has this marker, and markers were not counted.
    UncountedMarker(&'static str),
}

/// Splits one phrase after another.
pub struct PhraseSplitter {
    tokenizer: Tokenizer,
    pretokenized: bool,
    markers: bool,
    ngram: Vec<u8>,
}

impl PhraseSplitter {
    /// A splitter for the result that was counted with `options`.
    pub fn new(options: &TextOptions) -> Self {
        let unmarked = TextOptions { markers: false, ..options.clone() };
        Self {
            tokenizer: Tokenizer::new(&unmarked, 1, Capacity::new(MEMORY, 0)),
            pretokenized: options.pretokenized,
            markers: options.markers,
            ngram: Vec::new(),
        }
    }

    /// Splits and cases `phrase`. It fails if a word is beyond the limit on size.
    pub fn split(&mut self, phrase: &str) -> Result<Phrase<'_>> {
        let (ngram, mut rest, mut uncounted) = (&mut self.ngram, phrase, None);
        ngram.clear();
        while !rest.is_empty() {
            // Unicode's rules would make the word "s" of a marker.
            let found =
                [OPENING_MARKER, CLOSING_MARKER].into_iter().filter_map(|marker| Some((rest.find(marker)?, marker)));
            let (at, marker) = found.min().filter(|_| !self.pretokenized).unwrap_or((rest.len(), ""));
            let mut take = |batch: Batch<'_>| {
                for &id in batch.tokens[..batch.own].iter().filter(|&&id| id != END) {
                    ngram.extend_from_slice(batch.vocabulary.word(id).bytes());
                    ngram.push(b' ');
                }
                Ok(())
            };
            self.tokenizer.feed(&rest[..at], true, &mut take).map_err(|fault| fault.error)?;
            self.tokenizer.drain(take)?;
            if !marker.is_empty() {
                ngram.extend(marker.bytes().chain(*b" "));
                uncounted = uncounted.or((!self.markers).then_some(marker));
            }
            rest = &rest[at + marker.len()..];
        }
        ngram.pop();
        let mut totals = Totals::default();
        self.tokenizer.add_totals(&mut totals);
        Ok(match (uncounted, totals.get("sentences")) {
            (Some(marker), _) => Phrase::UncountedMarker(marker),
            (_, 2..) => Phrase::CrossesBoundary,
            _ => Phrase::Ngram(ngram),
        })
    }
}
