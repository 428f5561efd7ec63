//! All that ranks say to each other.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, Totals};
use crate::runs::Partition;
use crate::store::input::{ListingDigest, StreamStart, Task, TaskId};
use crate::store::output::{Durability, RankReport, Written};
use crate::transport::Rank;

/// Builds that differ in this do not work together. `Greet` and `Hello` stay first in their enums,
/// and keep their fields, so that any two builds can find that out.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 2)");

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Order(Order),
    Report(Report),
    Ping,
    Pong,
    Fetch(Fetch),
    Data(Data),
}

/// On the wire a message is the bytes of its runs if it has any, all else, and the size of that
/// else. So runs are not copied to make a message or to read one.
impl Message {
    /// Room for all else in a usual message with runs.
    pub const ENVELOPE_BYTES: usize = 1024;

    pub fn encode(mut self) -> Vec<u8> {
        let mut bytes = if let Self::Data(data) = &mut self { std::mem::take(&mut data.bytes) } else { Vec::new() };
        let envelope = bincode::serialize(&self).expect("a message is plain data");
        bytes.reserve_exact(envelope.len() + size_of::<usize>());
        bytes.extend(envelope.iter().chain(&envelope.len().to_le_bytes()));
        bytes
    }

    pub fn decode(mut bytes: Vec<u8>) -> Option<Self> {
        let (rest, size) = bytes.split_last_chunk()?;
        let start = rest.len().checked_sub(usize::from_le_bytes(*size))?;
        let mut message = bincode::deserialize(&rest[start..]).ok()?;
        if let Self::Data(data) = &mut message {
            bytes.truncate(start);
            data.bytes = bytes;
        }
        Some(message)
    }
}

/// From the leader to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Greet,
    /// The job is over. `alive` says whether every rank still answers.
    End {
        succeeded: bool,
        alive: bool,
    },
    Start(Box<Start>),
    /// Drop all runs, and keep those of these partitions from now on.
    Pass {
        number: usize,
        wanted: Vec<Partition>,
    },
    /// The pass is given up: end its tasks as soon as can be, and keep nothing more.
    Skip,
    Map(Task),
    /// Finish the tasks at hand, and put all their records on the shelf.
    Seal,
    /// Fetch so many bytes from each source, and write the part.
    Reduce {
        partition: Partition,
        sources: Vec<(Rank, u64)>,
    },
    /// Stop fetching from this rank, and serving it.
    Forget(Rank),
    /// Check that this rank was not given other text in these streams.
    CompareStreams(Vec<StreamStart>),
    /// Stop all work, and drop all runs.
    Stop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// Tells this launch's files and lock from all others.
    pub token: u64,
    pub partitions: usize,
    pub durability: Durability,
    /// A guess at the bytes of text, unless some come from a stream.
    pub weight: Option<u64>,
    /// The input files, which every rank must see.
    pub listing: ListingDigest,
    /// The ranks on the worker's host, and how many of them share its cores.
    pub neighbours: Vec<Rank>,
    pub on_cores: usize,
}

/// From a worker to the leader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Report {
    Hello(Hello),
    Ready {
        threads: usize,
    },
    Status(Status),
    Mapped(TaskId),
    /// The bytes of each partition on the shelf, and all the input that went into them.
    Sealed {
        sizes: Vec<u64>,
        totals: Totals,
    },
    /// The part is written, and the thread that wrote it is free.
    Syncing(Partition),
    /// The part is on the disk.
    Written(Box<Written>),
    /// A source was forgotten before all had been fetched from it.
    Abandoned(Partition),
    /// A source does not answer this worker.
    Unreachable(Rank),
    /// The worker has stopped, and dropped its runs.
    Failed(Option<Work>, Error),
    Compared(Result<()>),
    Stopped(Box<RankReport>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: String,
    pub host: String,
    pub cores: String,
    /// The job's options and input, or why the rank cannot take part.
    pub options: Result<String, String>,
}

impl Hello {
    /// Fails unless a worker that says this can work with a leader that says `leader`.
    pub fn check(&self, leader: &Self) -> Result<()> {
        if self.version != leader.version {
            let (own, other) = (&self.version, &leader.version);
            return Err(Error::data(format!(
                "this is tallygram {own}, and rank 0 runs {other}. Install one version on every host"
            )));
        }
        if let Err(problem) = &self.options {
            return Err(Error::data(problem));
        }
        if self.options != leader.options {
            return Err(Error::data(
                "the inputs or the options differ from those of rank 0. Give every rank the same arguments, with all the inputs: rank 0 shares them out",
            ));
        }
        Ok(())
    }
}

/// How far a worker is. All but `written` count from the start of the pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub pass: usize,
    /// Bytes of input read, of runs merged, and of parts written.
    pub read: u64,
    pub merged: u64,
    pub written: u64,
    /// The bytes on the shelf, and the room for more.
    pub shelved: u64,
    pub room: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Work {
    Task(TaskId),
    Partition(Partition),
}

/// Asks for a range of a partition's runs, laid end to end.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fetch {
    pub ticket: u64,
    pub partition: Partition,
    pub range: std::ops::Range<u64>,
    pub compress: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Data {
    pub ticket: u64,
    /// With the first range: the size of each run, and the longest word in any.
    pub runs: Vec<u64>,
    pub longest_record: usize,
    pub compressed: bool,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}
