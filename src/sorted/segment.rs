//! Segments: the runs of one batch, a partition after another, and the shelf that holds them.

use std::sync::Mutex;

use super::merge::fan_in;
use super::{Encoder, Partition, Run, Space, Spool, merge_runs};
use crate::base::{Result, lock};

struct Segment {
    bytes: Run,
    /// Where each partition's run starts, and then where the last one ends.
    starts: Vec<u64>,
}

impl Segment {
    fn write(
        spool: &mut Spool,
        partitions: usize,
        mut fill: impl FnMut(Partition, &mut SegmentWriter<'_>) -> Result<()>,
    ) -> Result<Self> {
        let mut encoder = Encoder::new(&mut *spool);
        let mut starts = Vec::with_capacity(partitions + 1);
        for partition in 0..partitions {
            starts.push(encoder.cut());
            fill(Partition(partition), &mut encoder)?;
        }
        starts.push(encoder.cut());
        let longest_word = encoder.longest_word();
        encoder.finish()?;
        Ok(Self { bytes: spool.take(longest_word), starts })
    }

    fn run(&self, partition: Partition) -> Run {
        self.bytes.slice(self.starts[partition.0]..self.starts[partition.0 + 1])
    }
}

/// The sink that takes the records of a segment.
pub type SegmentWriter<'a> = Encoder<&'a mut Spool>;

/// Segments by level. When a level is full its segments are merged into one of the next, so the
/// number of segments grows only with the logarithm of the input.
pub struct Shelf {
    space: Space,
    partitions: usize,
    merge_memory: usize,
    level_size: usize,
    levels: Mutex<Vec<Vec<Segment>>>,
}

impl Shelf {
    /// An empty shelf, whose runs will be merged with those of `shelves - 1` others.
    pub fn new(space: Space, partitions: usize, merge_memory: usize, shelves: usize) -> Self {
        // Few enough for one merge at the reducer, and for an index within the merge's memory.
        let level_size = (fan_in(merge_memory, 0) / shelves).max(64).min(fan_in(merge_memory, 0));
        let level_size = level_size.min(merge_memory / 2 / (partitions + 1) / size_of::<u64>()).max(4);
        Self { space, partitions, merge_memory, level_size, levels: Mutex::default() }
    }

    /// Adds a segment, whose runs `fill` writes through `spool`.
    pub fn add(
        &self,
        spool: &mut Spool,
        fill: impl FnMut(Partition, &mut SegmentWriter<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut segment = Segment::write(spool, self.partitions, fill)?;
        let mut level = 0;
        while let Some(full) = self.put(level, segment) {
            // A spill file is freed only as a whole, so what outlives this level gets its own.
            *spool = Spool::new(self.space.clone());
            segment = Segment::write(&mut Spool::new(self.space.clone()), self.partitions, |partition, out| {
                let runs = full.iter().map(|segment| segment.run(partition)).collect();
                merge_runs(runs, Vec::new(), self.merge_memory, &self.space, out)
            })?;
            level += 1;
        }
        Ok(())
    }

    /// Puts a segment on a level, and takes the level's segments away if that fills it.
    fn put(&self, level: usize, segment: Segment) -> Option<Vec<Segment>> {
        let mut levels = lock(&self.levels);
        if levels.len() == level {
            levels.push(Vec::new());
        }
        levels[level].push(segment);
        (levels[level].len() >= self.level_size).then(|| std::mem::take(&mut levels[level]))
    }

    /// The runs of one partition.
    pub fn runs(&self, partition: Partition) -> Vec<Run> {
        let levels = lock(&self.levels);
        let runs = levels.iter().flatten().map(|segment| segment.run(partition));
        runs.filter(|run| run.size() > 0).collect()
    }

    /// The bytes of each partition's runs.
    pub fn sizes(&self) -> Vec<u64> {
        let mut sizes = vec![0; self.partitions];
        for segment in lock(&self.levels).iter().flatten() {
            for (size, ends) in sizes.iter_mut().zip(segment.starts.windows(2)) {
                *size += ends[1] - ends[0];
            }
        }
        sizes
    }
}
