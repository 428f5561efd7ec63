//! Sorted rows, a block at a time, and the same as the bytes of a run.

use std::io::{self, Read};

use super::{Row, Span};
use crate::base::Result;
use crate::sorted::{Encoder, Key, Stream};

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
    next: Option<usize>,
}

impl<'a> SpanRows<'a> {
    pub fn new(span: &'a Span, from: &'a [u8], to: Option<&'a [u8]>) -> Self {
        Self { span, from, to, next: None }
    }
}

impl Rows for SpanRows<'_> {
    fn more(&mut self, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<bool> {
        // Only the first block and the last need their rows compared.
        let (blocks, from) = (self.span.blocks()?, (self.next.is_none() && !self.from.is_empty()).then_some(self.from));
        let number = match (self.next, from) {
            (None, Some(from)) => self.span.block_of(from)?,
            (next, _) => next.unwrap_or(0),
        };
        let Some(block) = blocks.get(number) else { return Ok(false) };
        let is_last = number + 1 == blocks.len() || self.to.is_some_and(|to| *blocks[number + 1].first >= *to);
        let to = self.to.filter(|_| is_last);
        self.next = Some(number + 1);
        self.span.visit(block, usize::MAX, |row| {
            let is_past = to.is_some_and(|to| row.ngram.bytes() >= to);
            if !is_past && from.is_none_or(|from| row.ngram.bytes() >= from) {
                visit(row)?;
            }
            Ok(!is_past)
        })?;
        Ok(!is_last)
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
