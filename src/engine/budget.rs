//! How a rank's memory is divided.

use super::machine::memory::{self, MappingLimit};
use super::resources::Resources;
use crate::base::{ByteSize, Error, ErrorKind, Result, Setting, cores, index, message};

const MIB: usize = 1 << 20;

/// The shares of one rank's budget, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The whole.
    pub total: usize,
    /// The threads that compute. A small budget has fewer than were asked for.
    pub threads: usize,
    /// For each thread's batch.
    pub batch: usize,
    /// For each thread's merges while it maps, and for output that waits for an earlier thread's.
    pub merge: usize,
    /// For each thread's merge when it reduces.
    pub reduce: usize,
    /// For the runs that the rank has made.
    pub(super) map_output: usize,
    /// For the runs that it has fetched. By then the batches have been freed, so this reuses their memory.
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
    let limited = |consequence: &str| {
        let problem = format!("`{command}` limits this process to {}, which {consequence}", ByteSize(bytes));
        Error::new(ErrorKind::Host, problem)
    };
    match asked {
        _ if wanted <= most => Ok(wanted),
        _ if most < SMALLEST => Err(limited("leaves too little memory for a job").remedy("raise that limit")),
        None => Ok(most),
        Some(_) => Err(limited("leaves no room for that budget")
            .remedy(message!["use at most ", Setting::Memory.set_to(format_args!("{}M", most >> 20))])
            .remedy("raise that limit")),
    }
}

impl Budget {
    /// Keeps the allocator from using up `ulimit -v`. It works best before any thread has started.
    pub(crate) fn prepare_allocator() {
        memory::limit_malloc_arenas();
    }

    /// The budget of one of `on_host` ranks, of which `on_cores` share its cores.
    pub(super) fn new(resources: &Resources, on_host: usize, on_cores: usize, alone: bool) -> Result<Self> {
        let total = index(total(resources.memory, on_host)?);
        // The rest is for the program's own code and stacks.
        let usable = total - (total / 4).min(8 * MIB);
        let threads = resources.threads.unwrap_or_else(|| cores() / on_cores).clamp(1, (usable / (24 * MIB)).max(2));
        let work = (usable / 8 * 7 / threads).min(128 * MIB);
        // This much of each thread's share is for reading: a decompressor's window, and the input buffers.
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
            map_output: spare - extra_for_fetched,
            fetched: work * threads / 3 + extra_for_fetched,
            messages: work * threads / 12,
        })
    }
}
