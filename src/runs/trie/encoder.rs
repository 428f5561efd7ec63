//! Writes runs to memory or to a spill file.

use std::io::Write;

use super::buffer::RecordBuffer;
use super::sink::RecordSink;
use super::tally::Tally;
use super::writer::RecordWriter;
use crate::base::{PaddedBytes, Result};
use crate::runs::{RunEncoder, RunWriter};

/// Records are passed to the [`RunWriter`] in pieces of about this size.
const BUFFER_BYTES: usize = 64 << 10;

/// A [`RecordSink`] that writes runs, one after another.
pub struct Encoder<'a> {
    out: &'a mut RunWriter,
    pending: RecordWriter,
    /// The bytes that `out` has received.
    written: u64,
    /// The longest word or chain among the records that came already encoded.
    longest_copied: usize,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(out: &'a mut RunWriter) -> Self {
        Self { out, pending: RecordWriter::default(), written: 0, longest_copied: 0 }
    }

    /// Adds whole records from a [`RecordWriter`], none of which is longer than `longest_record`.
    pub fn push_encoded(&mut self, records: &[u8], longest_record: usize) -> Result<()> {
        self.longest_copied = self.longest_copied.max(longest_record);
        if self.pending.size() + records.len() > BUFFER_BYTES {
            self.flush()?;
        }
        if records.len() > BUFFER_BYTES {
            self.out.write_all(records)?;
            self.written += records.len() as u64;
        } else {
            self.pending.add_encoded(records);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.out.write_all(self.pending.encoded())?;
        self.written += self.pending.size() as u64;
        self.pending.clear();
        Ok(())
    }
}

impl RecordSink for Encoder<'_> {
    #[inline(always)]
    fn push(&mut self, depth: usize, word: PaddedBytes<'_>, tally: Tally) -> Result<()> {
        if self.pending.size() >= BUFFER_BYTES {
            self.flush()?;
        }
        self.pending.push(depth, word, tally)
    }

    fn push_buffer(&mut self, buffer: &RecordBuffer) -> Result<()> {
        self.push_encoded(buffer.encoded(), buffer.longest_record())
    }
}

impl RunEncoder for Encoder<'_> {
    fn end_run(&mut self) -> u64 {
        self.written + self.pending.size() as u64
    }

    fn close(mut self) -> Result<usize> {
        self.flush()?;
        Ok(self.longest_copied.max(self.pending.longest_record()))
    }
}
