//! Prints the sum of corpus-wide inputs as one sorted stream.
//!
//! The keys in the indexes divide all n-grams into intervals. Each thread merges one interval of every part.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::inputs::{MergeInputs, MergeSource};
use crate::base::{Result, Totals, in_parallel};
use crate::engine::{Context, Operator, Plan, ResultKind, SourceGuard};
use crate::result::read::RangeReader;
use crate::result::write::{RowWriter, SharedPart};
use crate::runs::Partition;
use crate::runs::trie::merge_runs;
use crate::store::input::{InputFile, Task, Tasks};

/// An interval has at least this many rows, and this many blocks for each part. A block that lies in two intervals is
/// read twice, so an interval should have several.
const INTERVAL_ROWS: u64 = 400_000;
const INTERVAL_BLOCKS: usize = 3;

pub struct Print(pub MergeInputs);

pub struct Intervals {
    part: SharedPart,
    /// The key at which each remaining interval starts.
    starts: VecDeque<Vec<u8>>,
}

impl Print {
    fn interval_starts(&self) -> Result<VecDeque<Vec<u8>>> {
        let mut starts = VecDeque::from([Vec::new()]);
        let ranges = self
            .0
            .sources
            .iter()
            .map(|source| if let MergeSource::Part(range, ..) = source { Some(range) } else { None });
        // A counts file has no index, so it can only be read from its start.
        let Some(ranges) = ranges.collect::<Option<Vec<_>>>() else { return Ok(starts) };
        let mut readers = in_parallel(&ranges, |range| range.reader())?;
        // The indexes are merged by key. The heap holds the next block of each part.
        let mut heap = BinaryHeap::new();
        let after = |reader: &mut RangeReader<'_>, range: usize, block: u64| -> Result<_> {
            let entry = (block + 1 < reader.blocks.end).then(|| reader.entry(block + 1)).transpose()?;
            Ok(entry.map(|entry| Reverse((entry.key, range, block + 1, entry.rows.end - entry.rows.start))))
        };
        for (range, reader) in readers.iter_mut().enumerate() {
            heap.extend(after(reader, range, reader.blocks.start)?);
        }
        let (mut rows, mut count) = (0, 0);
        while let Some(Reverse((key, range, block, block_rows))) = heap.pop() {
            heap.extend(after(&mut readers[range], range, block)?);
            (rows, count) = (rows + block_rows, count + 1);
            if rows >= INTERVAL_ROWS && count >= INTERVAL_BLOCKS * ranges.len() {
                starts.push_back(key.into());
                (rows, count) = (0, 0);
            }
        }
        Ok(starts)
    }
}

impl Operator for Print {
    type Source = Intervals;
    type Mapper = ();

    fn options(&self) -> serde_json::Value {
        self.0.to_json()
    }

    fn result_kind(&self) -> &dyn ResultKind {
        &self.0.options
    }

    fn plan(&self, _files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan> {
        Ok(Plan { tasks: Tasks::new(Vec::new(), parts, |_| false), partitions: None })
    }

    fn open(&self, _task: Task, context: &Context) -> Result<Intervals> {
        Ok(Intervals {
            starts: self.interval_starts()?,
            part: SharedPart::new(&self.0.options, Partition(0), context)?,
        })
    }

    fn mapper(&self, _context: &Context) {}

    fn map(&self, (): &mut (), mut intervals: SourceGuard<'_, Intervals>, context: &Context) -> Result<()> {
        let mut section = intervals.part.next_section(context);
        let (from, to) =
            (intervals.starts.pop_front().expect("an interval is left"), intervals.starts.front().cloned());
        match to {
            Some(_) => intervals.share(),
            None => drop(intervals.finish()),
        }
        let mut writer = RowWriter::new(&self.0.options, &mut section)?;
        let streams = self.0.sources.iter().map(|source| self.0.stream(source, &from, to.as_deref())).collect();
        merge_runs(Vec::new(), streams, context.budget().batch / 3, context.storage(), &mut writer)?;
        let orders = writer.finish()?;
        let totals = if to.is_none() { self.0.totals.clone() } else { Totals::default() };
        section.finish(&orders, &totals, to.is_none())
    }
}
