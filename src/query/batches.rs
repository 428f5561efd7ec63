//! Reads all rows of a result, in batches of columns.

use std::iter::FusedIterator;

use super::Counts;
use crate::base::{Error, Result, index, narrow};
use crate::result::read::{Row, RowRange, order_of};
use crate::result::{Orders, Scope};

/// A batch normally ends with the first block that brings it to this size.
const TARGET_BYTES: usize = 1 << 20;

/// At this size a batch ends in the middle of a block, which is then decoded again for the next batch. A small
/// block of the model format can expand to far more text, because it does not repeat the words that rows share.
const MAX_BYTES: usize = 16 << 20;

/// What a row takes in all columns together, apart from its text.
const ROW_BYTES: usize = 32;

/// Strings, end to end in one buffer. This is the layout of an Arrow `LargeUtf8` array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextColumn {
    text: String,
    offsets: Vec<i64>,
}

impl TextColumn {
    /// The number of strings.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The strings, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|number| &self[number])
    }

    /// The buffer and the offsets, without a copy. String `i` is the bytes from `offsets[i]` to `offsets[i + 1]`.
    pub fn into_parts(self) -> (String, Vec<i64>) {
        (self.text, self.offsets)
    }
}

impl std::ops::Index<usize> for TextColumn {
    type Output = str;

    fn index(&self, number: usize) -> &str {
        let [start, end] = [number, number + 1].map(|at| index(self.offsets[at].cast_unsigned()));
        &self.text[start..end]
    }
}

/// A [`TextColumn`] that is being filled. It is checked for UTF-8 once, which is faster than string by string.
struct TextBuilder {
    bytes: Vec<u8>,
    offsets: Vec<i64>,
}

impl Default for TextBuilder {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0] }
    }
}

impl TextBuilder {
    fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.offsets.push(narrow(self.bytes.len()));
    }

    fn finish(self) -> Option<TextColumn> {
        let (text, offsets) = (String::from_utf8(self.bytes).ok()?, self.offsets);
        let is_aligned = offsets.iter().all(|&offset| text.is_char_boundary(index(offset.cast_unsigned())));
        is_aligned.then_some(TextColumn { text, offsets })
    }
}

/// Some rows of a result, as columns. The columns are owned, so they can become Arrow arrays without a copy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowBatch {
    /// The n-gram of each row: its words, with one space between them.
    pub ngrams: TextColumn,
    /// The number of words in each row's n-gram.
    pub orders: Vec<u32>,
    /// The count of each row.
    pub counts: Vec<u64>,
    /// How many documents contain each row's n-gram. It is empty unless the scope is [`Scope::DocFreq`].
    pub document_frequencies: Vec<u64>,
    /// The document of each row, as an index into `document_names` and `document_numbers`. All three are empty
    /// unless the result has counts for each document.
    pub documents: Vec<u32>,
    /// The names of the documents that have rows in this batch, as [`Counts::for_each_name`] gives them.
    pub document_names: TextColumn,
    /// The positions of those documents in [`Counts::for_each_name`], from 0. Several documents can have the
    /// same name, and the rows of one document can continue in the next batch, so this is what identifies it.
    pub document_numbers: Vec<u64>,
}

/// A [`RowBatch`] that is being filled.
#[derive(Default)]
struct BatchBuilder {
    ngrams: TextBuilder,
    orders: Vec<u32>,
    counts: Vec<u64>,
    document_frequencies: Vec<u64>,
    documents: Vec<u32>,
    document_names: TextBuilder,
    document_numbers: Vec<u64>,
}

impl BatchBuilder {
    fn bytes(&self) -> usize {
        self.ngrams.bytes.len() + self.document_names.bytes.len() + self.counts.len() * ROW_BYTES
    }

    fn push(&mut self, row: Row<'_>, order: usize, scope: Scope) {
        self.ngrams.push(row.ngram.bytes());
        self.orders.push(narrow(order));
        self.counts.push(row.tally.count);
        match scope {
            Scope::Corpus => {}
            Scope::DocFreq => self.document_frequencies.push(row.tally.documents()),
            Scope::PerDoc | Scope::OneFileEach => self.documents.push(narrow(self.document_numbers.len() - 1)),
        }
    }

    fn finish(self) -> Option<RowBatch> {
        Some(RowBatch {
            ngrams: self.ngrams.finish()?,
            orders: self.orders,
            counts: self.counts,
            document_frequencies: self.document_frequencies,
            documents: self.documents,
            document_names: self.document_names.finish()?,
            document_numbers: self.document_numbers,
        })
    }
}

/// The iterator of [`Counts::rows`]. It never gives an empty batch, and it ends after an error.
pub struct RowBatches {
    /// The ranges that are left, with the current one last.
    ranges: Vec<RowRange>,
    orders: Orders,
    scope: Scope,
    /// Where to continue in the current range: the first block and the first row that may still be needed.
    next_block: u64,
    next_row: u64,
    /// How many documents the finished ranges have.
    earlier_documents: u64,
    not_utf8: Error,
}

impl Counts {
    /// Reads the rows of these orders, a batch at a time, from a result of any format and scope.
    ///
    /// The rows come as they are stored: part by part, and within a part in byte order. A result with counts for
    /// each document gives its documents in the order of the input, each in byte order. For one sorted stream of
    /// a whole result, use [`merge`](crate::merge).
    ///
    /// The iterator works on the calling thread. It does not borrow `self`, and can be sent to another thread.
    /// A batch takes a few megabytes however large the result is, and never more than 16 MiB and one row.
    ///
    /// ```
    /// use tallygram::{CountOptions, Counts, Setup, World};
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let folder = scratch.path().join("counts");
    /// tallygram::count(&mut World::alone(), &CountOptions::default(), &Setup::new(["samples"], &folder))?;
    ///
    /// let mut after_the = 0;
    /// for batch in Counts::open(&folder)?.rows("2".parse()?)? {
    ///     let batch = batch?;
    ///     for (bigram, count) in batch.ngrams.iter().zip(&batch.counts) {
    ///         if bigram.starts_with("the ") {
    ///             after_the += count;
    ///         }
    ///     }
    /// }
    /// assert!(after_the > 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rows(&self, orders: Orders) -> Result<RowBatches> {
        Ok(RowBatches {
            ranges: self.spans.iter().rev().cloned().collect(),
            orders: self.counted(orders)?,
            scope: self.options().scope,
            next_block: 0,
            next_row: 0,
            earlier_documents: 0,
            not_utf8: self.error("it is damaged: an n-gram is not UTF-8").remedy("restore it").remedy("count again"),
        })
    }
}

impl RowBatches {
    fn next_batch(&mut self) -> Result<Option<RowBatch>> {
        let mut batch = BatchBuilder::default();
        while batch.bytes() < TARGET_BYTES
            && let Some(range) = self.ranges.pop()
        {
            if !self.read_range(&range, &mut batch)? {
                self.ranges.push(range);
            }
        }
        if batch.counts.is_empty() {
            return Ok(None);
        }
        batch.finish().map(Some).ok_or_else(|| self.not_utf8.clone())
    }

    /// Adds rows of `range` until the batch is full. Returns whether the range is finished.
    fn read_range(&mut self, range: &RowRange, batch: &mut BatchBuilder) -> Result<bool> {
        let mut reader = range.reader()?;
        let mut documents = self.scope.is_per_doc().then(|| range.part.documents()).transpose()?;
        // The first row after the document that was last added to the batch.
        let mut document_end = 0;
        for block in self.next_block.max(reader.blocks.start)..reader.blocks.end {
            self.next_block = block;
            if batch.bytes() >= TARGET_BYTES {
                return Ok(false);
            }
            reader.visit(block, self.orders.max(), |row| {
                if row.number >= self.next_row
                    && let order = order_of(row.ngram.bytes())
                    && self.orders.contains(order)
                {
                    if let Some(documents) = documents.as_mut().filter(|_| row.number >= document_end) {
                        let document = documents.at_row(row.number)?;
                        document_end = documents.first_row(document + 1)?;
                        batch.document_names.push(documents.name(document)?.as_bytes());
                        batch.document_numbers.push(self.earlier_documents + document);
                    }
                    batch.push(row, order, self.scope);
                    self.next_row = row.number + 1;
                }
                Ok(batch.bytes() < MAX_BYTES)
            })?;
            if batch.bytes() >= MAX_BYTES {
                return Ok(false);
            }
        }
        self.earlier_documents += documents.map_or(0, |documents| documents.count());
        (self.next_block, self.next_row) = (0, 0);
        Ok(true)
    }
}

impl Iterator for RowBatches {
    type Item = Result<RowBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().inspect_err(|_| self.ranges.clear()).transpose()
    }
}

impl FusedIterator for RowBatches {}
