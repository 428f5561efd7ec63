//! What `reduce` reads from and writes to.

use std::io::{self, Write};
use std::marker::PhantomData;

use serde::Serialize;

use super::Outcome;
use super::datum::{Datum, decode};
use crate::base::{Result, Totals};
use crate::runs::trie::Cursor;
use crate::store::output::PartFile;

/// The values of one key, from the least to the greatest. They are read as they are asked for, so
/// a key may have any number of them.
pub struct Values<'a, V> {
    cursor: &'a mut Cursor<'static>,
    /// How often the cursor's value has been given.
    given: u64,
    /// An iterator cannot fail, so it ends, and the job fails when `reduce` has returned.
    status: &'a mut Result<()>,
    value: PhantomData<V>,
}

impl<'a, V: Datum> Values<'a, V> {
    pub(super) fn new(cursor: &'a mut Cursor<'static>, status: &'a mut Result<()>) -> Self {
        Self { cursor, given: 0, status, value: PhantomData }
    }

    /// Each distinct value, and how often it was emitted.
    pub fn distinct(mut self) -> impl Iterator<Item = (V, u64)> {
        std::iter::from_fn(move || self.take_up_to(u64::MAX))
    }

    fn take_up_to(&mut self, most: u64) -> Option<(V, u64)> {
        if self.cursor.depth() != 2 || self.status.is_err() {
            return None;
        }
        let left = self.cursor.tally().count - self.given;
        let value = decode(self.cursor.word().bytes()).map_err(|error| *self.status = Err(error)).ok()?;
        self.given += left.min(most);
        if left <= most {
            self.given = 0;
            *self.status = self.cursor.advance();
        }
        Some((value, left.min(most)))
    }
}

impl<V: Datum> Iterator for Values<'_, V> {
    type Item = V;

    fn next(&mut self) -> Option<V> {
        self.take_up_to(1).map(|(value, _)| value)
    }
}

/// The part that `reduce` writes to, with `writeln!` or the methods here.
pub struct Output {
    pub(super) file: PartFile,
    pub(super) totals: Totals,
}

impl Output {
    /// Writes a line of JSON, which a later step reads with [`Record::json`](super::Record::json).
    pub fn json(&mut self, value: &impl Serialize) -> Outcome {
        serde_json::to_writer(&mut self.file, value).map_err(io::Error::from)?;
        Ok(self.write_all(b"\n")?)
    }

    /// Writes a row of CSV, with quotes where they are needed.
    pub fn csv(&mut self, fields: &[impl AsRef<str>]) -> Outcome {
        for (field, number) in fields.iter().map(AsRef::as_ref).zip(1..) {
            if field.contains([',', '"', '\n', '\r']) || (field.is_empty() && fields.len() == 1) {
                write!(self, "\"{}\"", field.replace('"', "\"\""))?;
            } else {
                self.write_all(field.as_bytes())?;
            }
            self.write_all(if number == fields.len() { b"\n" } else { b"," })?;
        }
        Ok(())
    }

    /// Adds to a counter of the step, which [`Stage::counter`](super::Stage::counter) reads.
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.totals.add(counter, amount);
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
