//! What a job must say, and what it is given.

use std::path::PathBuf;

use super::{Context, Resources, SourceGuard};
use crate::base::{Message, Result, Totals};
use crate::runs::{Partition, Run};
use crate::store::input::{InputFile, Inputs, Task, Tasks};
use crate::store::output::{Existing, Manifest, Written};

/// A map-reduce job. Every rank has its own copy, made from the same options.
///
/// A task may be read more than once, by any rank, and must give the same records each time.
pub trait Operator: Send + Sync + 'static {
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
    fn map(&self, mapper: &mut Self::Mapper, source: SourceGuard<'_, Self::Source>, context: &Context) -> Result<()>;

    /// Puts all that the mapper still holds on the shelf, and returns what it has seen.
    fn flush(&self, _mapper: Self::Mapper, _context: &Context) -> Result<Totals> {
        Ok(Totals::default())
    }

    /// Writes the part of one partition. Only a job that plans no partitions can do without.
    fn reduce(&self, _partition: Partition, _runs: Vec<Run>, _context: &Context) -> Result<Written> {
        unreachable!("a job that plans partitions must reduce them")
    }

    /// Adds the [statistics](Written::statistics) of one part to the manifest.
    fn add_statistics(&self, _statistics: &str, _manifest: &mut Manifest) {}

    /// Whether the input of this result was empty. Such a result never replaces another one. Fails if the
    /// result is not worth keeping at all.
    fn input_was_empty(&self, _result: &Manifest) -> Result<bool> {
        Ok(false)
    }

    /// A low estimate of the size of the result, if that follows from `earlier`, which it is to replace.
    fn least_size(&self, _earlier: &Manifest, _tasks: &Tasks) -> Option<u64> {
        None
    }

    /// What to suggest when the result will not fit on its disk.
    fn ways_to_shrink(&self) -> Vec<Message> {
        Vec::new()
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
