//! Partitions: the shares into which a stage's keys are divided. Each stage has its own rule for that.

use serde::{Deserialize, Serialize};

use crate::base::index;

/// The most partitions of one stage.
pub const MAX_PARTITIONS: usize = 4096;

/// The number of a partition, and of the part that is written for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Partition(pub usize);

impl Partition {
    /// How many partitions suit an input of this size, if it is known. It is a power of two.
    pub fn count_for(bytes: Option<u64>) -> usize {
        let megabytes = bytes.map_or(usize::MAX, |bytes| index(bytes >> 20));
        // Each partition adds a run to each segment. But the smaller partitions are, the less a rank holds at
        // once, and the less it waits at the start and the end of the exchange.
        megabytes.min(16).max(megabytes / 4).clamp(1, 256).next_power_of_two()
    }

    /// The partition of a key with this hash, which is chosen by the hash's high bits. So partitions nest:
    /// partitions 6 and 7 of 8 hold just the keys of partition 3 of 4.
    #[inline(always)]
    pub fn of_hash(hash: u64, partitions: usize) -> Self {
        Self((index(hash >> 32) * partitions) >> 32)
    }
}
