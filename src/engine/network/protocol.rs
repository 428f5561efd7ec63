//! All that ranks say to each other. This is the only file that names `bincode`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::hello::Hello;
use crate::base::{Error, Result, Totals};
use crate::runs::Partition;
use crate::store::input::{ListingDigest, StreamStart, Task, TaskId};
use crate::store::output::{Durability, RankReport, Written};
use crate::transport::Rank;

/// One message. `Command::Greet`, `Command::End` and `Report::Hello` keep their places in their enums, so that two
/// different versions can find out that they differ.
#[derive(Debug, Serialize, Deserialize)]
pub enum Packet {
    Command(Command),
    Report(Report),
    Ping,
    Pong,
    Fetch(Fetch),
    Data(Data),
}

/// On the wire a packet is the bytes of its runs (if any), then all its other fields, then the size of those
/// fields. With the runs first, neither side has to copy them.
impl Packet {
    /// Room for the other fields of a usual packet with runs.
    pub const FIELD_BYTES: usize = 1024;

    pub fn encode(mut self) -> Vec<u8> {
        let mut bytes = if let Self::Data(data) = &mut self { std::mem::take(&mut data.bytes) } else { Vec::new() };
        let fields = bincode::serialize(&self).expect("a packet is plain data");
        bytes.reserve_exact(fields.len() + size_of::<usize>());
        bytes.extend(fields.iter().chain(&fields.len().to_le_bytes()));
        bytes
    }

    pub fn decode(mut bytes: Vec<u8>) -> Option<Self> {
        let (rest, size) = bytes.split_last_chunk()?;
        let start = rest.len().checked_sub(usize::from_le_bytes(*size))?;
        let mut packet = bincode::deserialize(&rest[start..]).ok()?;
        if let Self::Data(data) = &mut packet {
            bytes.truncate(start);
            data.bytes = bytes;
        }
        Some(packet)
    }
}

/// From the leader to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Send a [`Hello`].
    Greet,
    /// The stage is over.
    End {
        succeeded: bool,
        all_alive: bool,
    },
    Start(Box<Start>),
    /// Drop all runs, and keep only those of these partitions from now on.
    BeginPass {
        number: usize,
        wanted: Vec<Partition>,
    },
    /// End the tasks of this pass as soon as possible, and keep no more of their records.
    AbortPass,
    Map(Task),
    /// Finish the current tasks, write all their records to segments, and report the sizes.
    Seal,
    /// Fetch so many bytes from each rank, and write the part.
    Reduce {
        partition: Partition,
        sources: Vec<(Rank, u64)>,
    },
    /// Stop fetching from this rank, and serving it.
    Disconnect(Rank),
    /// Check that this rank was not given different data in these streams.
    CompareStreams(Vec<StreamStart>),
    /// Stop all work, and drop all runs.
    Stop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// A random number that tells this attempt at the stage from all others.
    pub attempt: u64,
    pub partitions: usize,
    pub durability: Durability,
    /// An estimate of the uncompressed size of the input, unless some comes from a stream.
    pub input_bytes: Option<u64>,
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
    /// The task has been read to its end.
    Mapped(TaskId),
    /// The bytes of each partition in the rank's segments, and the counters of all input that went into them.
    Sealed {
        sizes: Vec<u64>,
        totals: Totals,
    },
    /// The part is written, and the thread that wrote it is free.
    Syncing(Partition),
    /// The part is on the disk.
    Written(Box<Written>),
    /// A source of this partition was disconnected before all its runs had come.
    FetchAborted(Partition),
    /// This source does not answer the worker.
    Unreachable(Rank),
    /// The worker has stopped, and dropped its runs.
    Failed(Option<Work>, Error),
    Compared(Result<()>),
    Stopped(Box<RankReport>),
}

/// How far a worker is. All but `written` count from the start of the pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub pass: usize,
    /// Bytes of input read, of runs merged, and of parts written.
    pub read: u64,
    pub merged: u64,
    pub written: u64,
    /// The bytes in its segments, and the room for more. Both are 0 unless a segment has just been added.
    pub map_output: u64,
    pub room: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Work {
    Task(TaskId),
    Partition(Partition),
}

/// Asks for a range of a partition's runs, as if they were laid end to end.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fetch {
    /// See [`Start::attempt`]. A request from a rank that has stalled can arrive in the next stage.
    pub attempt: u64,
    /// Comes back with the answer.
    pub id: u64,
    pub partition: Partition,
    pub range: Range<u64>,
    pub compress: bool,
}

/// The answer to a [`Fetch`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Data {
    pub id: u64,
    /// The size of each run. It comes with the first range only.
    pub run_sizes: Vec<u64>,
    pub longest_record: usize,
    pub compressed: bool,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}
