//! How a rank's memory is divided.

use std::path::PathBuf;
use std::time::Duration;

use super::machine::memory::{self, MappingLimit};
use crate::base::{ByteSize, Error, ErrorKind, Result, cores, index};

const MIB: usize = 1 << 20;

/// What each rank may use.
#[derive(Clone, Debug)]
pub struct Resources {
    /// The budget of the process in bytes. By default the ranks on a host share half of what is free,
    /// and each stays within `ulimit -v` and `ulimit -d`.
    pub memory: Option<u64>,
    /// The threads that compute. By default the ranks on a host share its cores.
    pub threads: Option<usize>,
    /// The folder for spill files. By default it is the system's.
    pub tmp: Option<PathBuf>,
    /// How long a rank may be silent before its work goes to others.
    pub patience: Duration,
}

impl Default for Resources {
    fn default() -> Self {
        Self { memory: None, threads: None, tmp: None, patience: Duration::from_secs(10) }
    }
}

impl Resources {
    /// The folder for spill files.
    pub fn spill_folder(&self) -> PathBuf {
        self.tmp.clone().unwrap_or_else(super::machine::spill_folder)
    }
}

/// The shares of one rank's budget, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The whole.
    pub total: usize,
    /// The threads that compute. A small budget has fewer than were asked for.
    pub threads: usize,
    /// For each thread's batch.
    pub batch: usize,
    /// For each thread's merges while it maps, and for output that waits for its turn.
    pub merge: usize,
    /// For each thread's merge when it reduces.
    pub reduce: usize,
    /// For the runs that the rank has made.
    pub(super) shelf: usize,
    /// For the runs that it has fetched, which take the place of the batches.
    pub(super) fetched: usize,
    /// For messages on their way, in each direction.
    pub(super) messages: usize,
}

/// The bytes of the whole budget, for one of `on_host` ranks.
fn total(asked: Option<u64>, on_host: usize) -> Result<u64> {
    /// Below this, a job under a limit is not worth starting.
    const SMALLEST: u64 = 4 * MIB as u64;
    let wanted = asked.unwrap_or_else(|| memory::free() / 2 / on_host as u64);
    let Some(MappingLimit { command, bytes, room }) = memory::mapping_limit() else { return Ok(wanted) };
    // A job maps more than it touches: thread stacks, and the unused ends of buffers. The default also
    // leaves room for what comes on top of the budget, such as a decompressor's window.
    let room = room.saturating_sub(24 * MIB as u64);
    let most = if asked.is_some() { room / 5 * 4 } else { room / 2 };
    let problem = match asked {
        _ if wanted <= most => return Ok(wanted),
        _ if most < SMALLEST => "leaves too little memory for a job. Raise that limit".to_owned(),
        None => return Ok(most),
        Some(_) => {
            format!("leaves room for at most --memory {}M. Omit --memory, lower it, or raise that limit", most >> 20)
        }
    };
    Err(Error::new(ErrorKind::Host, format!("`{command}` limits this process to {}, which {problem}", ByteSize(bytes))))
}

impl Budget {
    /// Keeps the allocator from using up `ulimit -v`. It works best before any thread has started.
    pub(crate) fn prepare_allocator() {
        memory::limit_malloc_arenas();
    }

    /// The budget of one of `on_host` ranks, of which `on_cores` share its cores.
    pub(super) fn new(resources: &Resources, on_host: usize, on_cores: usize, alone: bool) -> Result<Self> {
        let total = index(total(resources.memory, on_host)?);
        // The program's own code and stacks.
        let usable = total - (total / 4).min(8 * MIB);
        let threads = resources.threads.unwrap_or_else(|| cores() / on_cores).clamp(1, (usable / (24 * MIB)).max(2));
        let work = (usable / 8 * 7 / threads).min(128 * MIB);
        // A decompressor's window, and the buffers of a chunk.
        let reading = (work / 3).min(10 * MIB);
        let merge = (work - reading) / 6;
        let spare = usable - work * threads;
        // Larger batches save more time than runs that stay in memory do.
        let extra_for_batch = (spare / 3 / threads).min(256 * MIB);
        let spare = spare - extra_for_batch * threads;
        let extra_for_fetched = if alone { 0 } else { spare / 3 };
        Ok(Self {
            total,
            threads,
            batch: work - reading - merge + extra_for_batch,
            merge,
            reduce: work / 4,
            shelf: spare - extra_for_fetched,
            fetched: work * threads / 3 + extra_for_fetched,
            messages: work * threads / 12,
        })
    }
}
