//! Corpus-wide inputs to one sorted stream. The indexes cut the n-grams into ranges, and each
//! thread merges a range of every part.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::inputs::{Merged, Source};
use crate::base::{Result, Totals, in_parallel};
use crate::engine::{Context, Operator, Plan, SourceGuard};
use crate::result::read::SpanReader;
use crate::result::statistics;
use crate::result::write::{Turns, Writer};
use crate::runs::Partition;
use crate::runs::trie::merge_runs;
use crate::store::input::{InputFile, Task, Tasks};
use crate::store::output::Manifest;

/// A range has at least this many rows, and this many blocks for each part, one of which is read
/// for the next range too.
const RANGE_ROWS: u64 = 400_000;
const RANGE_BLOCKS: usize = 3;

pub struct Print(pub Merged);

pub struct Ranges {
    turns: Turns,
    /// The key at which each range that is left starts.
    starts: VecDeque<Vec<u8>>,
}

impl Print {
    fn range_starts(&self) -> Result<VecDeque<Vec<u8>>> {
        let mut starts = VecDeque::from([Vec::new()]);
        let spans =
            self.0.sources.iter().map(|source| if let Source::Span(span, ..) = source { Some(span) } else { None });
        // A counts file has no index, so it can only be read from its start.
        let Some(spans) = spans.collect::<Option<Vec<_>>>() else { return Ok(starts) };
        let mut readers = in_parallel(&spans, |span| span.reader())?;
        // The indexes are merged by key. The heap holds the next block of each span.
        let mut heap = BinaryHeap::new();
        let after = |reader: &mut SpanReader<'_>, span: usize, block: u64| -> Result<_> {
            let entry = (block + 1 < reader.blocks.end).then(|| reader.entry(block + 1)).transpose()?;
            Ok(entry.map(|entry| Reverse((entry.key, span, block + 1, entry.rows.end - entry.rows.start))))
        };
        for (span, reader) in readers.iter_mut().enumerate() {
            heap.extend(after(reader, span, reader.blocks.start)?);
        }
        let (mut rows, mut count) = (0, 0);
        while let Some(Reverse((key, span, block, block_rows))) = heap.pop() {
            heap.extend(after(&mut readers[span], span, block)?);
            (rows, count) = (rows + block_rows, count + 1);
            if rows >= RANGE_ROWS && count >= RANGE_BLOCKS * spans.len() {
                starts.push_back(key.into());
                (rows, count) = (0, 0);
            }
        }
        Ok(starts)
    }
}

impl Operator for Print {
    type Source = Ranges;
    type Mapper = ();

    fn options(&self) -> serde_json::Value {
        self.0.to_json()
    }

    fn plan(&self, _files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        Ok(Plan { tasks: Tasks::new(Vec::new(), parts, |_| false), partitions: None })
    }

    fn add_statistics(&self, statistics: &str, manifest: &mut Manifest) {
        statistics::add_to_manifest(statistics, manifest);
    }

    fn open(&self, _task: Task, context: &Context) -> Result<Ranges> {
        Ok(Ranges { starts: self.range_starts()?, turns: Turns::new(&self.0.options, Partition(0), context)? })
    }

    fn mapper(&self, _context: &Context) {}

    fn map(&self, (): &mut (), mut ranges: SourceGuard<'_, Ranges>, context: &Context) -> Result<()> {
        let mut turn = ranges.turns.take(context);
        let (from, to) = (ranges.starts.pop_front().expect("a range is left"), ranges.starts.front().cloned());
        match to {
            Some(_) => ranges.share(),
            None => drop(ranges.finish()),
        }
        let mut writer = Writer::new(&self.0.options, &mut turn)?;
        let streams = self.0.sources.iter().map(|source| self.0.stream(source, &from, to.as_deref())).collect();
        merge_runs(Vec::new(), streams, context.budget().batch / 3, context.storage(), &mut writer)?;
        let orders = writer.finish()?;
        let totals = if to.is_none() { self.0.totals.clone() } else { Totals::default() };
        turn.finish(&orders, &totals, to.is_none())
    }
}
