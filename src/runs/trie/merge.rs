//! Merges any number of runs within a fixed amount of memory.

use super::cursor::Cursor;
use super::encoder::Encoder;
use super::sink::RecordSink;
use super::tournament::merge;
use crate::base::{Result, index};
use crate::runs::{MOST_RUNS, Run, RunFormat, RunStorage, RunWriter, fan_in, merge_down, write_run};

/// A run whose bytes are produced while it is read, for example from the rows of a stored result.
pub type RunStream<'a> = Box<dyn std::io::Read + 'a>;

/// The memory that a [`RunStream`] is assumed to need.
const STREAM_BYTES: usize = 64 << 10;

/// Merges any number of runs and `streams` with buffers of `memory` bytes in all. If there are too many for one
/// merge, some are first merged into intermediate runs in `storage`.
pub fn merge_runs(
    mut runs: Vec<Run>,
    mut streams: Vec<RunStream<'_>>,
    memory: usize,
    storage: &RunStorage,
    sink: &mut dyn RecordSink,
) -> Result<()> {
    let most = fan_in(memory, STREAM_BYTES).min(MOST_RUNS / 2);
    while streams.len() > most {
        let some = cursors(Vec::new(), streams.split_off(streams.len() - most), memory);
        runs.push(write_run::<Trie>(storage, |out| merge(some, out))?);
    }
    runs.retain(|run| run.size() > 0);
    let most = fan_in(memory, runs.iter().map(Run::longest_record).max().unwrap_or(0)).min(MOST_RUNS - streams.len());
    let runs = merge_down::<Trie>(runs, most, memory, storage)?;
    merge(cursors(runs, streams, memory), sink)
}

/// The format of n-gram counts, in which the tallies of equal keys add up.
pub struct Trie;

impl RunFormat for Trie {
    type Encoder<'a> = Encoder<'a>;

    fn encoder(out: &mut RunWriter) -> Self::Encoder<'_> {
        Encoder::new(out)
    }

    fn merge(runs: Vec<Run>, memory: usize, storage: &RunStorage, out: &mut Self::Encoder<'_>) -> Result<()> {
        merge_runs(runs, Vec::new(), memory, storage, out)
    }
}

fn cursors(runs: Vec<Run>, streams: Vec<RunStream<'_>>, memory: usize) -> Vec<Cursor<'_>> {
    // The buffers of a merge of few runs all fit in the second-level cache.
    let share = (memory / (runs.len() + streams.len()).max(1)).clamp(1 << 10, 16 << 10);
    let cursor = |run: Run| {
        let bytes = share.min(index(run.size()));
        Cursor::new(run, bytes)
    };
    runs.into_iter().map(cursor).chain(streams.into_iter().map(|stream| Cursor::new(stream, share))).collect()
}
