//! What a step leaves: text for people and other programs, or a table for later steps.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use super::datum::{Datum, decode};
use super::values::GroupReader;
use crate::base::Result;
use crate::engine::StageOutput;
use crate::runs::Partition;
use crate::runs::pairs::PairMerger;
use crate::store::input::read_text;
use crate::store::output::{Manifest, Snapshot};

/// The text that a step has written. It is a path, so it can be the input of a later step.
#[derive(Clone, Debug)]
pub struct Stage {
    folder: PathBuf,
    manifest: Manifest,
    pub(super) parts: Vec<PathBuf>,
}

impl Stage {
    pub(super) fn new(result: &Snapshot) -> Self {
        let parts = result.manifest().parts.iter().map(|part| result.path(&part.file)).collect();
        Self { folder: result.folder().to_owned(), manifest: result.manifest().clone(), parts }
    }

    /// The sum of what `map` and `reduce` added to this counter, on all ranks.
    pub fn counter(&self, name: &str) -> u64 {
        self.manifest.input.get(name)
    }

    /// The manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// All lines of the result, for use as shared data. They must fit in every rank's memory.
    pub fn lines(&self) -> Result<Vec<String>> {
        let texts: Vec<_> = self.parts.iter().map(|part| read_text(part)).collect::<Result<_>>()?;
        Ok(texts.iter().flat_map(|text| text.lines()).map(str::to_owned).collect())
    }
}

impl AsRef<Path> for Stage {
    fn as_ref(&self) -> &Path {
        &self.folder
    }
}

/// The binary output of a step: keys `K`, each with any number of values `T`. It is on the disk, so it can have any
/// size, and it lasts until its flow finishes.
///
/// [`Step::table`](super::Step::table) reads one table, and [`Step::join`](super::Step::join) two with the same keys.
///
/// ```
/// use tallygram::mapreduce::{Flow, Step, Values};
/// use tallygram::{Destination, Resources, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = Destination::folder(scratch.path().join("result"));
/// let mut world = World::join()?;
/// let mut flow = Flow::new(&mut world, "frequencies of frequencies", folder, Resources::default())?;
///
/// let count = Step::<String, u64>::lines(|line, out| line.text().split_whitespace().try_for_each(|word| out.emit(word, 1)))
///     .reduce_to_table::<u64>(|_, ones, out| out.push(&ones.sum()));
/// let words = flow.run(count, &["samples"])?;
///
/// let by_count = Step::<u64, ()>::table(|_: String, mut count: Values<u64>, out| count.try_for_each(|n| out.emit(&n, ())))
///     .reduce_to_table::<usize>(|_, words, out| out.push(&words.count()));
/// let spectrum = flow.run(by_count, &words)?.to_vec()?;
/// assert_eq!(spectrum.iter().map(|(_, words)| words).sum::<usize>(), words.to_vec()?.len());
/// # Ok::<(), tallygram::Error>(())
/// ```
pub struct Table<K, T> {
    pub(super) output: StageOutput,
    types: PhantomData<fn() -> (K, T)>,
}

impl<K: Datum, T: Datum> Table<K, T> {
    pub(super) fn new(output: StageOutput) -> Self {
        Self { output, types: PhantomData }
    }

    /// The sum of what `map` and `reduce` added to this counter, on all ranks.
    pub fn counter(&self, name: &str) -> u64 {
        self.output.manifest().input.get(name)
    }

    /// Each value with its key, for use as shared data. They must fit in every rank's memory. Their order is the same
    /// on all ranks.
    pub fn to_vec(&self) -> Result<Vec<(K, T)>> {
        let (mut pairs, mut key) = (Vec::new(), Vec::new());
        for partition in (0..self.output.manifest().parts.len()).map(Partition) {
            self.output.read_with(partition, |part| {
                let mut groups = GroupReader::new(PairMerger::of_one(part)?);
                while groups.merger.next_key(&mut key)? {
                    groups.values().try_for_each(|value| decode(&key).map(|key| pairs.push((key, value))))?;
                    groups.check()?;
                }
                Ok(())
            })?;
        }
        Ok(pairs)
    }
}

impl<K, T> Clone for Table<K, T> {
    fn clone(&self) -> Self {
        Self { output: self.output.clone(), types: PhantomData }
    }
}
