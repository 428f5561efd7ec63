//! What a job must say, and what it is given.

use std::path::PathBuf;

use super::{Context, Lease, Resources};
use crate::base::{Result, Totals};
use crate::input::{InputFile, Inputs, Task, Tasks};
use crate::output::{Existing, Manifest, Written};
use crate::sorted::{Cursor, Partition, Run, Sink, Stream, merge_runs, relayed};

/// A map-reduce job. Every rank has its own copy, made from the same options.
///
/// A task may be read more than once, by any rank, and must give the same records each time.
pub trait Job: Send + Sync + 'static {
    /// A task that is open. Threads take turns at it, so that one task can keep them all busy.
    type Source: Send;
    /// What one thread keeps from one turn to the next.
    type Mapper;

    /// All that bears on the bytes of the parts. It goes into the manifest.
    fn options(&self) -> serde_json::Value;

    /// Cuts the input into tasks, on rank 0. `parts` is how many parts there are to be, if the job
    /// is not to choose.
    fn plan(&self, files: Vec<InputFile>, parts: Option<usize>) -> Result<Plan>;

    /// Opens a task.
    fn open(&self, task: Task, context: &Context) -> Result<Self::Source>;

    /// Makes a thread's mapper.
    fn mapper(&self, context: &Context) -> Self::Mapper;

    /// Takes a turn: reads some of the source, lets go of it, and maps what was read.
    fn map(&self, mapper: &mut Self::Mapper, source: Lease<'_, Self::Source>, context: &Context) -> Result<()>;

    /// Puts all that the mapper still holds on the shelf, and returns what it has seen.
    fn flush(&self, _mapper: Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(Totals::default())
    }

    /// Writes the part of one partition. Only a job that plans no partitions can do without.
    fn reduce(&self, _partition: Partition, _runs: Runs<'_>, _context: &Context) -> Result<Written> {
        unreachable!("a job that plans partitions must reduce them")
    }

    /// Whether the input of this result was empty. Such a result never replaces another one.
    fn has_read_nothing(&self, result: &Manifest) -> bool {
        result.input.counts.get("words").map_or(result.distinct(), |&words| words) == 0
    }

    /// A low estimate of the size of the result, if that follows from `earlier`, which it is to replace.
    fn least_size(&self, _earlier: &Manifest, _tasks: &Tasks) -> Option<u64> {
        None
    }

    /// What to suggest when the result will not fit on its disk.
    fn ways_to_shrink(&self) -> &'static str {
        ""
    }
}

/// The work of a job.
pub struct Plan {
    /// The tasks.
    pub tasks: Tasks,
    /// The number of partitions. With none there is no exchange: each task writes the part with its
    /// own number, and hands it to [`Context::commit`].
    pub partitions: Option<usize>,
}

/// Where the result goes.
#[derive(Clone, Debug, Default)]
pub enum Destination {
    /// One part, printed by a world of one rank.
    #[default]
    Stdout,
    /// A result folder.
    Folder {
        /// The folder, which is made if need be.
        path: PathBuf,
        /// What to do about a result that is there.
        existing: Existing,
        /// How many parts to write, if not as many as suit the input.
        parts: Option<usize>,
    },
}

impl Destination {
    /// A folder that holds nothing yet, or the same job unfinished.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self::Folder { path: path.into(), existing: Existing::Refuse, parts: None }
    }

    /// The folder, if there is one.
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Stdout => None,
            Self::Folder { path, .. } => Some(path),
        }
    }
}

/// What a job reads, where it writes, and what it may use.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The input.
    pub inputs: Inputs,
    /// The output.
    pub destination: Destination,
    /// Memory, threads and the spill folder.
    pub resources: Resources,
}

impl Setup {
    /// From these files and folders to a result folder, with the default resources.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>, output: impl Into<PathBuf>) -> Self {
        Self { inputs: Inputs::new(inputs), destination: Destination::folder(output), resources: Resources::default() }
    }
}

/// The runs of one partition, from every rank.
pub struct Runs<'a> {
    pub(super) runs: Vec<Run>,
    pub(super) context: &'a Context,
}

impl Runs<'_> {
    /// Merges the runs into `sink`.
    pub fn merge_into(self, sink: &mut impl Sink) -> Result<()> {
        // With few partitions, as when the result is printed, threads are free to merge while others write.
        if 2 * self.context.partitions() <= self.context.budget().threads {
            return relayed(sink, |relay| self.merge_with(Vec::new(), relay));
        }
        self.merge_with(Vec::new(), sink)
    }

    /// Merges the runs into one, for a reducer that would rather ask for records than be given them.
    pub fn into_cursor(self) -> Result<Cursor<'static>> {
        let space = self.context.exchange_space.clone();
        Ok(Cursor::new(space.write_run(|out| self.merge_into(out))?, 16 << 10))
    }

    /// Merges the runs and some more into `sink`.
    pub fn merge_with(self, streams: Vec<Stream<'_>>, sink: &mut dyn Sink) -> Result<()> {
        let Self { mut runs, context } = self;
        runs.iter_mut().for_each(|run| run.count_reads_in(&context.merged));
        merge_runs(runs, streams, context.budget().reduce, &context.exchange_space, sink)
    }
}
