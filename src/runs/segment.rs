//! The output of the map phase. A *segment* is the runs of one batch: one run for each partition, end to end.

use std::sync::Mutex;

use super::{Partition, Run, RunEncoder, RunFormat, RunStorage, RunWriter, fan_in};
use crate::base::{Result, lock};

struct Segment {
    bytes: Run,
    /// Where each partition's run starts, and then where the last one ends.
    starts: Vec<u64>,
}

impl Segment {
    fn write<F: RunFormat>(
        writer: &mut RunWriter,
        partitions: usize,
        mut fill: impl FnMut(Partition, &mut F::Encoder<'_>) -> Result<()>,
    ) -> Result<Self> {
        let mut encoder = F::encoder(writer);
        let mut starts = Vec::with_capacity(partitions + 1);
        for partition in 0..partitions {
            starts.push(encoder.end_run());
            fill(Partition(partition), &mut encoder)?;
        }
        starts.push(encoder.end_run());
        let longest_record = encoder.close()?;
        Ok(Self { bytes: writer.take(longest_record), starts })
    }

    fn run(&self, partition: Partition) -> Run {
        self.bytes.slice(self.starts[partition.0]..self.starts[partition.0 + 1])
    }
}

/// Segments, in levels as in a log-structured merge tree. When a level is full, its segments are merged into one
/// of the next level. So the number of segments grows only with the logarithm of the input.
pub struct Segments {
    storage: RunStorage,
    partitions: usize,
    merge_memory: usize,
    level_size: usize,
    levels: Mutex<Vec<Vec<Segment>>>,
}

impl Segments {
    /// No segments yet. A reducer will merge their runs with those of `ranks - 1` other ranks.
    pub fn new(storage: RunStorage, partitions: usize, merge_memory: usize, ranks: usize) -> Self {
        // Few enough for one merge at the reducer, and for their offsets to fit in the merge's memory.
        let level_size = (fan_in(merge_memory, 0) / ranks).max(64).min(fan_in(merge_memory, 0));
        let level_size = level_size.min(merge_memory / 2 / (partitions + 1) / size_of::<u64>()).max(4);
        Self { storage, partitions, merge_memory, level_size, levels: Mutex::default() }
    }

    /// Adds a segment, whose runs `fill` writes through `writer`. All segments must have the same format.
    pub fn add<F: RunFormat>(
        &self,
        writer: &mut RunWriter,
        fill: impl FnMut(Partition, &mut F::Encoder<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut segment = Segment::write::<F>(writer, self.partitions, fill)?;
        let mut level = 0;
        while let Some(full) = self.put(level, segment) {
            // A spill file is freed only as a whole, so runs that outlive this level go to other files.
            *writer = RunWriter::new(self.storage.clone());
            let mut merged = RunWriter::new(self.storage.clone());
            segment = Segment::write::<F>(&mut merged, self.partitions, |partition, out| {
                let runs = full.iter().map(|segment| segment.run(partition)).collect();
                F::merge(runs, self.merge_memory, &self.storage, out)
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
