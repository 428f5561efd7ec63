//! Merges the runs of a partition, within the budget of a reducer.

use crate::base::Result;
use crate::engine::Context;
use crate::runs::Run;
use crate::runs::trie::{RecordSink, RunStream, merge_runs, pipelined};

/// Merges the runs into `sink`.
pub fn merge_partition(runs: Vec<Run>, context: &Context, sink: &mut impl RecordSink) -> Result<()> {
    // With few partitions, as when the result is printed, each can have one thread that merges and one that writes.
    if 2 * context.partitions() <= context.budget().threads {
        return pipelined(sink, |channel| merge_partition_with(runs, Vec::new(), context, channel));
    }
    merge_partition_with(runs, Vec::new(), context, sink)
}

/// Merges the runs and some streams into `sink`.
pub fn merge_partition_with(
    runs: Vec<Run>,
    streams: Vec<RunStream<'_>>,
    context: &Context,
    sink: &mut dyn RecordSink,
) -> Result<()> {
    merge_runs(runs, streams, context.budget().reduce, context.reduce_storage(), sink)
}
