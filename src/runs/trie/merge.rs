//! Merges any number of runs within a fixed amount of memory.

use super::tournament::merge;
use super::{Cursor, Encoder, Sink};
use crate::base::{Result, index};
use crate::runs::{MOST_RUNS, Run, RunEncoder, RunFormat, RunStorage, RunWriter, fan_in};

/// The bytes of a run that is made while it is read.
pub type Stream<'a> = Box<dyn std::io::Read + 'a>;

/// The memory that a [`Stream`] is taken to need.
const STREAM_BYTES: usize = 64 << 10;

/// Merges any number of runs and `streams` with buffers of `memory` bytes in all. Where there are
/// too many for that, some are merged into `space` first.
pub fn merge_runs(
    mut runs: Vec<Run>,
    mut streams: Vec<Stream<'_>>,
    memory: usize,
    space: &RunStorage,
    sink: &mut dyn Sink,
) -> Result<()> {
    let into_run = |cursors| space.write_run::<Trie>(|out| merge(cursors, out));
    let most = fan_in(memory, STREAM_BYTES).min(MOST_RUNS / 2);
    while streams.len() > most {
        runs.push(into_run(cursors(Vec::new(), streams.split_off(streams.len() - most), memory))?);
    }
    runs.retain(|run| run.size() > 0);
    let most = fan_in(memory, runs.iter().map(Run::longest_record).max().unwrap_or(0)).min(MOST_RUNS - streams.len());
    while runs.len() > most {
        runs.sort_by_key(|run| std::cmp::Reverse(run.size()));
        let smallest = runs.split_off((runs.len() - most).max(most - 1));
        runs.push(into_run(cursors(smallest, Vec::new(), memory))?);
    }
    merge(cursors(runs, streams, memory), sink)
}

/// The format of n-gram counts, in which the tallies of equal keys add up.
pub struct Trie;

impl RunFormat for Trie {
    type Encoder<'a> = Encoder<&'a mut RunWriter>;

    fn encoder(out: &mut RunWriter) -> Self::Encoder<'_> {
        Encoder::new(out)
    }

    fn merge(runs: Vec<Run>, memory: usize, storage: &RunStorage, out: &mut Self::Encoder<'_>) -> Result<()> {
        merge_runs(runs, Vec::new(), memory, storage, out)
    }
}

impl RunEncoder for Encoder<&mut RunWriter> {
    fn end_run(&mut self) -> u64 {
        self.cut()
    }

    fn close(self) -> Result<usize> {
        let longest_record = self.longest_record();
        self.finish().map(|_| longest_record)
    }
}

fn cursors(runs: Vec<Run>, streams: Vec<Stream<'_>>, memory: usize) -> Vec<Cursor<'_>> {
    // The buffers of a narrow merge all fit in the second-level cache.
    let share = (memory / (runs.len() + streams.len()).max(1)).clamp(1 << 10, 16 << 10);
    let cursor = |run: Run| {
        let bytes = share.min(index(run.size()));
        Cursor::new(run, bytes)
    };
    runs.into_iter().map(cursor).chain(streams.into_iter().map(|stream| Cursor::new(stream, share))).collect()
}
