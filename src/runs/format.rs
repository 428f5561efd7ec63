//! What the rest of the program needs to know about a kind of record.

use super::{Run, RunStorage, RunWriter};
use crate::base::Result;

/// A kind of record: how runs of it are encoded, and how equal keys combine when runs are merged.
pub trait RunFormat {
    /// Takes records in sorted order, and writes their bytes.
    type Encoder<'a>: RunEncoder;

    fn encoder(out: &mut RunWriter) -> Self::Encoder<'_>;

    /// Merges runs into one, with buffers of `memory` bytes. Intermediate runs go to `storage`.
    fn merge(runs: Vec<Run>, memory: usize, storage: &RunStorage, out: &mut Self::Encoder<'_>) -> Result<()>;
}

/// Writes runs, one after another.
pub trait RunEncoder {
    /// Ends a run, so that a reader can start at the next record. Returns the bytes so far.
    fn end_run(&mut self) -> u64;

    /// Writes what is buffered. Returns a bound on the size of one record, which sets the size of a reader's buffer.
    fn close(self) -> Result<usize>;
}

/// Keeps the run whose records `fill` supplies.
pub fn write_run<F: RunFormat>(
    storage: &RunStorage,
    fill: impl FnOnce(&mut F::Encoder<'_>) -> Result<()>,
) -> Result<Run> {
    let mut writer = RunWriter::new(storage.clone());
    let mut encoder = F::encoder(&mut writer);
    fill(&mut encoder)?;
    let longest_record = encoder.close()?;
    Ok(writer.take(longest_record))
}

/// Merges the smallest runs into `storage` until at most `most` are left, which is at least 2.
pub fn merge_down<F: RunFormat>(
    mut runs: Vec<Run>,
    most: usize,
    memory: usize,
    storage: &RunStorage,
) -> Result<Vec<Run>> {
    runs.retain(|run| run.size() > 0);
    while runs.len() > most {
        runs.sort_by_key(|run| std::cmp::Reverse(run.size()));
        // The last of these merges takes only as many runs as it must.
        let smallest = runs.split_off((runs.len() - most).max(most - 1));
        runs.push(write_run::<F>(storage, |out| F::merge(smallest, memory, storage, out))?);
    }
    Ok(runs)
}
