//! One thread's path from documents to records: it fills batches, and gives each to the kernel.
//!
//! For per-document counts and for document frequencies, a batch holds only whole documents. A document that is too
//! large for a batch is counted in pieces. Each piece becomes a segment, and these are merged when the document ends.

use super::kernel::{Groups, Kernel, MOST_DOCUMENTS};
use super::stem::WORDS;
use crate::base::{PaddedBytes, Result, Totals, narrow};
use crate::corpus::{Document, DocumentSink, escape_name};
use crate::engine::Context;
use crate::result::write::PerDocSink;
use crate::result::{CountOptions, Grouping};
use crate::runs::trie::{RecordSink, Tally, Trie, merge_runs};
use crate::runs::{Partition, RunWriter, Segments};
use crate::text::{Batch, BatchCapacity, LineLayout, TextError, Tokenizer};

pub struct Counter {
    tokenizer: Tokenizer,
    batches: Batches,
}

/// The rest of a counter. It is separate so that it can be borrowed while the tokenizer lends a batch.
struct Batches {
    grouping: Grouping,
    doc_freq: bool,
    kernel: Kernel,
    run_writer: RunWriter,
    /// Where each document of the batch starts, and for per-document counts its name and its position in the input.
    starts: Vec<u32>,
    names: Vec<(String, [u64; 3])>,
    /// The earlier pieces of a document that is too large for a batch. The batch then holds only that document.
    pieces: Option<(Segments, RunWriter)>,
}

/// A counter with its outputs. Per-document counts go to `per_doc`, and all others to the rank's segments.
pub struct Counting<'a, S> {
    pub counter: &'a mut Counter,
    pub context: &'a Context,
    pub per_doc: Option<&'a mut S>,
}

impl Counter {
    pub fn new(options: &CountOptions, context: &Context) -> Self {
        let capacity = BatchCapacity::new(context.budget().batch, context.input_bytes());
        let longest = options.orders.max();
        let capacity = if longest > WORDS { capacity.within_cache() } else { capacity };
        Self {
            tokenizer: Tokenizer::new(&options.text, longest, capacity),
            batches: Batches {
                grouping: options.grouping(),
                doc_freq: options.has_doc_freq(),
                kernel: Kernel::new(longest, capacity),
                run_writer: RunWriter::new(context.storage().clone()),
                starts: Vec::new(),
                names: Vec::new(),
                pieces: None,
            },
        }
    }
}

impl<S: PerDocSink> Counting<'_, S> {
    /// Counts what the batch holds, which ends with a whole document.
    fn flush(&mut self) -> Result<()> {
        let Counter { tokenizer, batches } = &mut *self.counter;
        tokenizer.drain(|batch| {
            if batches.pieces.is_none() {
                return batches.count(batch, batches.starts.len(), self.context, self.per_doc.as_deref_mut());
            }
            batches.count_piece(batch, self.context)?;
            batches.merge_pieces(self.context, self.per_doc.as_deref_mut())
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

impl<S: PerDocSink> DocumentSink for Counting<'_, S> {
    fn begin(&mut self, document: &Document<'_>) -> Result<()> {
        self.counter.tokenizer.end_document();
        let Counter { tokenizer, batches } = &*self.counter;
        if batches.grouping == Grouping::Corpus && !batches.doc_freq {
            return Ok(());
        }
        if batches.pieces.is_some() || batches.starts.len() == MOST_DOCUMENTS || tokenizer.is_nearly_full() {
            self.flush()?;
        }
        let Counter { tokenizer, batches } = &mut *self.counter;
        batches.starts.push(narrow(tokenizer.position()));
        if batches.grouping == Grouping::Document {
            batches.names.push((escape_name(&document.name()?), document.position()));
        }
        Ok(())
    }

    fn text(&mut self, text: &str, layout: LineLayout, complete: bool) -> Result<(), TextError> {
        let Counter { tokenizer, batches } = &mut *self.counter;
        tokenizer.feed(text, layout, complete, |batch| {
            let per_doc = self.per_doc.as_deref_mut();
            let Some(&start) = batches.starts.last() else { return batches.count(batch, 0, self.context, per_doc) };
            // The batch became full inside a document. Count the documents before it, and then its first piece.
            let (whole, open) = batch.split_at(start as usize);
            batches.count(whole, batches.starts.len() - 1, self.context, per_doc)?;
            batches.starts[0] = 0;
            batches.count_piece(open, self.context)
        })
    }
}

impl Batches {
    /// Counts a batch that holds the first `documents` of `starts`, and removes those from `starts` and `names`.
    fn count(
        &mut self,
        batch: Batch<'_>,
        documents: usize,
        context: &Context,
        per_doc: Option<&mut impl PerDocSink>,
    ) -> Result<()> {
        let starts = &self.starts[..documents];
        if let Some(per_doc) = per_doc {
            self.kernel.load(batch, Groups::Documents(starts));
            for (number, (name, position)) in self.names.drain(..documents).enumerate() {
                per_doc.begin_document(&name, position)?;
                self.kernel.emit(number, batch.vocabulary, per_doc)?;
            }
        } else if batch.own > 0 {
            let documents = self.doc_freq.then_some(starts);
            self.kernel.load(batch, Groups::Partitions { wanted: &context.wanted(), documents });
            context.add_segment::<Trie>(&mut self.run_writer, |partition, out| {
                self.kernel.emit(partition.0, batch.vocabulary, out)
            })?;
        }
        self.starts.drain(..documents);
        Ok(())
    }

    fn count_piece(&mut self, batch: Batch<'_>, context: &Context) -> Result<()> {
        let wanted = if self.doc_freq { context.wanted() } else { [true].into() };
        let (segments, run_writer) = self.pieces.get_or_insert_with(|| {
            (
                Segments::new(context.storage().clone(), wanted.len(), context.budget().merge, 1),
                RunWriter::new(context.storage().clone()),
            )
        });
        self.kernel.load(batch, Groups::Partitions { wanted: &wanted, documents: None });
        segments.add::<Trie>(run_writer, |partition, out| self.kernel.emit(partition.0, batch.vocabulary, out))
    }

    fn merge_pieces(&mut self, context: &Context, per_doc: Option<&mut impl PerDocSink>) -> Result<()> {
        let (segments, _) = self.pieces.take().expect("there are pieces");
        let (memory, storage) = (context.budget().merge, context.storage());
        self.starts.clear();
        if let Some((per_doc, (name, position))) = per_doc.zip(self.names.pop()) {
            per_doc.begin_document(&name, position)?;
            return merge_runs(segments.runs(Partition(0)), Vec::new(), memory, storage, per_doc);
        }
        context.add_segment::<Trie>(&mut self.run_writer, |partition, out| {
            let mut in_one_document = |depth, word: PaddedBytes<'_>, tally: Tally| {
                out.push(depth, word, Tally { repeats: tally.count.saturating_sub(1), ..tally })
            };
            merge_runs(segments.runs(partition), Vec::new(), memory, storage, &mut in_one_document)
        })
    }
}
