//! What `reduce` writes to: text, or a table.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::marker::PhantomData;

use serde::Serialize;

use super::datum::{Datum, encode};
use super::outcome::Outcome;
use crate::base::Totals;
use crate::runs::pairs::PairEncoder;
use crate::store::output::PartFile;

/// The part that `reduce` writes to, with `writeln!` or the methods here.
pub struct Output {
    pub(super) file: PartFile,
    pub(super) counters: Totals,
}

impl Output {
    /// Writes a line of JSON.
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
        self.counters.add(counter, amount);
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

/// The part of a table that is being written.
pub(super) struct TablePart {
    pub encoder: PairEncoder<PartFile>,
    pub counters: Totals,
    /// The key that is being reduced. It is written with its first value, so a key with none is left out.
    pub key: Vec<u8>,
    pub is_key_written: bool,
    pub scratch: Vec<u8>,
}

/// Takes the values that a [`Table`](super::Table) is to have for the key that is being reduced.
pub struct TableOutput<'a, T> {
    pub(super) part: &'a mut TablePart,
    pub(super) value: PhantomData<T>,
}

impl<T: Datum> TableOutput<'_, T> {
    /// Adds a value. It is borrowed, so a `&str` serves for a `String`.
    #[inline]
    pub fn push<Q: Serialize + ?Sized>(&mut self, value: &Q) -> Outcome
    where
        T: Borrow<Q>,
    {
        let TablePart { encoder, key, is_key_written, scratch, .. } = self.part;
        scratch.clear();
        encode(value, scratch)?;
        if !std::mem::replace(is_key_written, true) {
            encoder.key(key)?;
        }
        Ok(encoder.value(scratch, 1)?)
    }

    /// Adds to a counter of the step, which [`Table::counter`](super::Table::counter) reads.
    pub fn count(&mut self, counter: &str, amount: u64) {
        self.part.counters.add(counter, amount);
    }
}
