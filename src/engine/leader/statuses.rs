//! The latest status of each rank, added up.

use crate::engine::network::Status;
use crate::engine::progress::Phase;
use crate::transport::Rank;

/// How far the current pass is.
#[derive(Clone, Copy)]
pub struct PassProgress {
    pub phase: Phase,
    pub done: u64,
    /// There is none while a stream is read.
    pub total: Option<u64>,
}

pub struct Statuses {
    by_rank: Vec<Status>,
    /// The bytes of input that one pass reads, unless some come from a stream.
    pub input_bytes: Option<u64>,
}

impl Statuses {
    pub fn new(ranks: usize, input_bytes: Option<u64>) -> Self {
        Self { by_rank: vec![Status::default(); ranks], input_bytes }
    }

    pub fn set(&mut self, rank: Rank, status: Status) {
        self.by_rank[rank.0] = status;
    }

    fn sum(&self, pass: usize, of: impl Fn(&Status) -> u64) -> u64 {
        self.by_rank.iter().filter(|status| status.pass == pass).map(of).sum()
    }

    /// The bytes of input that have been read in this pass.
    pub fn read(&self, pass: usize) -> u64 {
        self.sum(pass, |status| status.read)
    }

    /// The bytes of parts that have been written in all passes.
    pub fn written(&self) -> u64 {
        self.by_rank.iter().map(|status| status.written).sum()
    }

    /// `run_bytes` is the size of the pass's runs, once they have all been made.
    pub fn progress(&self, pass: usize, run_bytes: Option<u64>) -> PassProgress {
        let (phase, done, total) = match run_bytes {
            Some(total) => (Phase::Writing, self.sum(pass, |status| status.merged), Some(total)),
            None => (Phase::Reading, self.read(pass), self.input_bytes),
        };
        // Work that is done again after a loss is counted twice.
        PassProgress { phase, done: done.min(total.unwrap_or(done)), total }
    }
}

/// `bytes` times `by`, divided by `over`, with no overflow.
pub fn scale(bytes: u64, by: u64, over: u64) -> u64 {
    u64::try_from(u128::from(bytes) * u128::from(by) / u128::from(over.max(1))).unwrap_or(u64::MAX)
}
