//! Merges the runs of a partition, within the budget of a reducer.

use crate::base::Result;
use crate::engine::Context;
use crate::runs::Run;
use crate::runs::trie::{Sink, Stream, merge_runs, relayed};

/// Merges the runs into `sink`.
pub fn merge_partition(runs: Vec<Run>, context: &Context, sink: &mut impl Sink) -> Result<()> {
    // With few partitions, as when the result is printed, threads are free to merge while others write.
    if 2 * context.partitions() <= context.budget().threads {
        return relayed(sink, |relay| merge_partition_with(runs, Vec::new(), context, relay));
    }
    merge_partition_with(runs, Vec::new(), context, sink)
}

/// Merges the runs and some streams into `sink`.
pub fn merge_partition_with(
    runs: Vec<Run>,
    streams: Vec<Stream<'_>>,
    context: &Context,
    sink: &mut dyn Sink,
) -> Result<()> {
    merge_runs(runs, streams, context.budget().reduce, context.reduce_storage(), sink)
}
