//! One thread's way from documents to records: it fills batches, and hands each to the kernel.
//!
//! Where documents matter, a batch holds whole ones. A document that outgrows its batch is counted
//! piece by piece onto a shelf of its own, and merged when it ends.

use super::kernel::{Grouping, Kernel, MOST_DOCUMENTS};
use super::stem::WORDS;
use crate::base::{Result, Totals, narrow};
use crate::corpus::{Document, Documents, escape_name};
use crate::engine::Context;
use crate::result::write::DocumentSink;
use crate::result::{CountOptions, Scope};
use crate::runs::trie::{Sink, Tally, Trie, Word, merge_runs};
use crate::runs::{Partition, RunWriter, Segments};
use crate::text::{Batch, BatchCapacity, LineLayout, TextError, Tokenizer};

pub struct Counter {
    tokenizer: Tokenizer,
    batches: Batches,
}

/// All but the tokenizer, so that it can be used while the tokenizer lends a batch.
struct Batches {
    scope: Scope,
    kernel: Kernel,
    run_writer: RunWriter,
    /// Where each document of the batch starts, and for per-document models its name and position.
    starts: Vec<u32>,
    names: Vec<(String, [u64; 3])>,
    /// The earlier pieces of the batch's one document.
    pieces: Option<(Segments, RunWriter)>,
}

/// A counter at work. Per-document models go to `models`, and all else to the rank's shelf.
pub struct Counting<'a, S> {
    pub counter: &'a mut Counter,
    pub context: &'a Context,
    pub models: Option<&'a mut S>,
}

impl Counter {
    pub fn new(options: &CountOptions, context: &Context) -> Self {
        let capacity = BatchCapacity::new(context.budget().batch, context.input_bytes());
        let longest = options.orders.max();
        let capacity = if longest > WORDS { capacity.within_cache() } else { capacity };
        Self {
            tokenizer: Tokenizer::new(&options.text, longest, capacity),
            batches: Batches {
                scope: options.scope,
                kernel: Kernel::new(longest, capacity),
                run_writer: RunWriter::new(context.storage().clone()),
                starts: Vec::new(),
                names: Vec::new(),
                pieces: None,
            },
        }
    }
}

impl<S: DocumentSink> Counting<'_, S> {
    /// Counts what the batch holds, which ends with a whole document.
    fn flush(&mut self) -> Result<()> {
        let Counter { tokenizer, batches } = &mut *self.counter;
        tokenizer.drain(|batch| {
            if batches.pieces.is_none() {
                return batches.count(batch, batches.starts.len(), self.context, self.models.as_deref_mut());
            }
            batches.count_piece(batch, self.context)?;
            batches.merge_pieces(self.context, self.models.as_deref_mut())
        })
    }

    /// Counts all that is left, and adds the sentences and words that were seen to `totals`.
    pub fn finish(mut self, totals: &mut Totals) -> Result<()> {
        self.counter.tokenizer.end_document();
        self.flush()?;
        self.counter.tokenizer.add_totals(totals);
        Ok(())
    }
}

impl<S: DocumentSink> Documents for Counting<'_, S> {
    fn begin(&mut self, document: &Document<'_>) -> Result<()> {
        self.counter.tokenizer.end_document();
        let Counter { tokenizer, batches } = &*self.counter;
        if batches.scope == Scope::Corpus {
            return Ok(());
        }
        if batches.pieces.is_some() || batches.starts.len() == MOST_DOCUMENTS || tokenizer.is_nearly_full() {
            self.flush()?;
        }
        let Counter { tokenizer, batches } = &mut *self.counter;
        batches.starts.push(narrow(tokenizer.position()));
        if batches.scope.is_per_doc() {
            batches.names.push((escape_name(&document.name()?), document.position()));
        }
        Ok(())
    }

    fn text(&mut self, text: &str, layout: LineLayout, complete: bool) -> Result<(), TextError> {
        let Counter { tokenizer, batches } = &mut *self.counter;
        tokenizer.feed(text, layout, complete, |batch| {
            let models = self.models.as_deref_mut();
            let Some(&start) = batches.starts.last() else { return batches.count(batch, 0, self.context, models) };
            let (whole, open) = batch.split_at(start as usize);
            batches.count(whole, batches.starts.len() - 1, self.context, models)?;
            batches.starts[0] = 0;
            batches.count_piece(open, self.context)
        })
    }
}

impl Batches {
    /// Counts a batch that holds the first so many `documents`, and forgets those.
    fn count(
        &mut self,
        batch: Batch<'_>,
        documents: usize,
        context: &Context,
        models: Option<&mut impl DocumentSink>,
    ) -> Result<()> {
        let starts = &self.starts[..documents];
        if let Some(models) = models {
            self.kernel.deal(batch, Grouping::Documents(starts));
            for (number, (name, position)) in self.names.drain(..documents).enumerate() {
                models.begin_document(&name, position)?;
                self.kernel.emit(number, batch.vocabulary, models)?;
            }
        } else if batch.own > 0 {
            let documents = (self.scope == Scope::DocFreq).then_some(starts);
            self.kernel.deal(batch, Grouping::Partitions { wanted: &context.wanted(), documents });
            context.add_segment::<Trie>(&mut self.run_writer, |partition, out| {
                self.kernel.emit(partition.0, batch.vocabulary, out)
            })?;
        }
        self.starts.drain(..documents);
        Ok(())
    }

    fn count_piece(&mut self, batch: Batch<'_>, context: &Context) -> Result<()> {
        let wanted = if self.scope == Scope::DocFreq { context.wanted() } else { [true].into() };
        let (shelf, run_writer) = self.pieces.get_or_insert_with(|| {
            (
                Segments::new(context.storage().clone(), wanted.len(), context.budget().merge, 1),
                RunWriter::new(context.storage().clone()),
            )
        });
        self.kernel.deal(batch, Grouping::Partitions { wanted: &wanted, documents: None });
        shelf.add::<Trie>(run_writer, |partition, out| self.kernel.emit(partition.0, batch.vocabulary, out))
    }

    fn merge_pieces(&mut self, context: &Context, models: Option<&mut impl DocumentSink>) -> Result<()> {
        let (shelf, _) = self.pieces.take().expect("there are pieces");
        let (memory, space) = (context.budget().merge, context.storage());
        self.starts.clear();
        if let Some((models, (name, position))) = models.zip(self.names.pop()) {
            models.begin_document(&name, position)?;
            return merge_runs(shelf.runs(Partition(0)), Vec::new(), memory, space, models);
        }
        context.add_segment::<Trie>(&mut self.run_writer, |partition, out| {
            let mut in_one_document = |depth, word: Word<'_>, tally: Tally| {
                out.push(depth, word, Tally { repeats: tally.count.saturating_sub(1), ..tally })
            };
            merge_runs(shelf.runs(partition), Vec::new(), memory, space, &mut in_one_document)
        })
    }
}
