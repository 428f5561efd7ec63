//! Sorted rows, a block at a time, and the same as the bytes of a run.

use std::io::{self, Read};

use super::span::SpanReader;
use super::{Row, Span};
use crate::base::Result;
use crate::result::index_key;
use crate::runs::trie::{Encoder, Key, Stream};

/// Rows in byte order.
pub trait Rows: Sized {
    /// Visits some more rows. Returns false once there are none left.
    fn more(&mut self, visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<bool>;

    /// Visits all rows.
    fn for_each(mut self, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        while self.more(&mut visit)? {}
        Ok(())
    }

    /// The rows as a run, for a merge.
    fn into_stream<'a>(self) -> Stream<'a>
    where
        Self: 'a,
    {
        Box::new(RunBytes { rows: self, coder: None, run: io::Cursor::default(), ended: false })
    }
}

/// The rows of a span whose n-grams are at least `from`, and less than `to` if there is one.
pub struct SpanRows<'a> {
    span: &'a Span,
    from: &'a [u8],
    to: Option<&'a [u8]>,
    /// The reader and its next block. It is made at the first read, so that rows that wait their turn cost no memory.
    next: Option<(SpanReader<'a>, u64)>,
}

impl<'a> SpanRows<'a> {
    pub fn new(span: &'a Span, from: &'a [u8], to: Option<&'a [u8]>) -> Self {
        Self { span, from, to, next: None }
    }
}

impl Rows for SpanRows<'_> {
    fn more(&mut self, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<bool> {
        // Rows are compared with `from` only in the first block, and with `to` only where they may reach it.
        let from = (self.next.is_none() && !self.from.is_empty()).then_some(self.from);
        let (reader, next) = match &mut self.next {
            Some(next) => next,
            none => {
                let mut reader = self.span.reader()?;
                let start = reader.blocks.start;
                let first = from.map_or(Ok(start), |from| reader.block_of(from, start))?;
                none.insert((reader, first))
            }
        };
        let block = std::mem::replace(next, *next + 1);
        if block >= reader.blocks.end {
            return Ok(false);
        }
        let next_key = reader.key_after(block)?;
        let to = self.to.filter(|to| next_key.as_deref().is_none_or(|key| key >= index_key(to)));
        let mut is_past = false;
        reader.visit(block, usize::MAX, |row| {
            is_past = to.is_some_and(|to| row.ngram.bytes() >= to);
            if !is_past && from.is_none_or(|from| row.ngram.bytes() >= from) {
                visit(row)?;
            }
            Ok(!is_past)
        })?;
        Ok(!is_past && next_key.is_some_and(|key| to.is_none_or(|to| *key < *to)))
    }
}

struct RunBytes<R> {
    rows: R,
    /// Made at the first read, so that a stream that waits its turn costs no memory.
    coder: Option<(Key, Encoder<Vec<u8>>)>,
    run: io::Cursor<Vec<u8>>,
    ended: bool,
}

impl<R: Rows> Read for RunBytes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.run.position() == self.run.get_ref().len() as u64 && !self.ended {
            let (key, encoder) = self.coder.get_or_insert_with(|| (Key::default(), Encoder::new(Vec::new())));
            self.ended = !self.rows.more(|row| {
                key.set_text(row.ngram)?;
                key.send(row.tally, encoder)
            })?;
            self.run.set_position(0);
            self.run.get_mut().clear();
            std::mem::swap(self.run.get_mut(), encoder.drained()?);
        }
        self.run.read(buffer)
    }
}
