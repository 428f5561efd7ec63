//! The all-to-all exchange: each reducer pulls its partition's runs from every rank that has any.
//!
//! A request names a range of bytes, so the serving rank keeps no state for it, and several can be on their way.
//! Their number and size are bounded, and so is the memory for messages at both ends.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::base::{Error, ErrorKind, Result, index};
use crate::engine::context::Context;
use crate::engine::network::{Data, Fetch, Packet};
use crate::engine::scheduler::ThreadStats;
use crate::runs::{Partition, Run, RunWriter};
use crate::transport::Rank;

const LARGEST_REQUEST: usize = 512 << 10;
const COMPRESSION_LEVEL: i32 = 1;

/// The runs that one other rank holds of a partition.
struct RemoteRuns {
    source: Rank,
    size: u64,
    requested: u64,
    /// All the runs end to end, as far as they have come.
    received: Run,
    run_sizes: Vec<u64>,
}

/// A partition that is being fetched.
struct Download {
    id: u64,
    partition: Partition,
    remotes: Vec<RemoteRuns>,
    writer: RunWriter,
}

impl Download {
    /// Whether bytes are still to come from this source or, with `None`, from any.
    fn waits_for(&self, source: Option<Rank>) -> bool {
        let is_asked = |remote: &RemoteRuns| source.is_none_or(|source| source == remote.source);
        self.remotes.iter().any(|remote| remote.received.size() < remote.size && is_asked(remote))
    }
}

/// Measures how fast runs arrive while any are requested, by their uncompressed size.
#[derive(Default)]
struct Throughput {
    bytes: usize,
    time: Duration,
    since: Option<Instant>,
}

impl Throughput {
    fn add(&mut self, bytes: usize, more_to_come: bool) {
        self.bytes += bytes;
        self.time += self.since.map_or(Duration::ZERO, |since| since.elapsed());
        self.since = more_to_come.then(Instant::now);
    }

    /// In bytes a second, once so much has come that latency no longer dominates.
    fn rate(&self) -> Option<f64> {
        (self.bytes >= 8 * LARGEST_REQUEST).then(|| self.bytes as f64 / self.time.as_secs_f64())
    }
}

/// One rank's side of the exchange.
pub struct Exchange {
    downloads: VecDeque<Download>,
    /// For each rank, the requests that it has not answered. There are at most `window`.
    unanswered: Vec<usize>,
    window: usize,
    request_bytes: usize,
    neighbours: Vec<Rank>,
    attempt: u64,
    last_id: u64,
    throughput: Throughput,
    compressor: Option<zstd::bulk::Compressor<'static>>,
}

impl Exchange {
    /// `attempt` differs from stage to stage. Ids count up from it, so a late answer is never taken for a new one.
    pub fn new(context: &Context, neighbours: Vec<Rank>, attempt: u64) -> Self {
        let ranks = context.outbox.ranks;
        let window = (16 / ranks).max(2);
        Self {
            downloads: VecDeque::new(),
            unanswered: vec![0; ranks],
            window,
            request_bytes: (context.budget().messages / (window * ranks)).clamp(4096, LARGEST_REQUEST),
            neighbours,
            attempt,
            last_id: attempt,
            throughput: Throughput::default(),
            compressor: None,
        }
    }

    pub fn is_fetching(&self) -> bool {
        !self.downloads.is_empty()
    }

    pub fn needs(&self, source: Rank) -> bool {
        self.downloads.iter().any(|download| download.waits_for(Some(source)))
    }

    /// Starts to fetch a partition: so many bytes from each source.
    pub fn fetch(&mut self, partition: Partition, sources: &[(Rank, u64)], context: &Context) {
        let remotes = (sources.iter().filter(|(source, _)| *source != context.outbox.rank))
            .map(|&(source, size)| RemoteRuns {
                source,
                size,
                requested: 0,
                received: Run::default(),
                run_sizes: Vec::new(),
            })
            .collect();
        self.last_id = self.last_id.wrapping_add(1);
        let writer = RunWriter::new(context.reduce_storage().clone());
        self.downloads.push_back(Download { id: self.last_id, partition, remotes, writer });
    }

    /// Whether to ask for compressed runs. Compressing takes about as long as merging. So it pays only if the threads
    /// have waited much for runs, and those come well below the rate at which one thread merges them.
    fn is_network_bound(&self, stats: &ThreadStats) -> bool {
        let rate = |bytes: u64, time: Duration| (bytes > 0).then(|| bytes as f64 / time.as_secs_f64());
        // Until a partition has been merged, the rate of the map phase stands in.
        let merge_rate = rate(stats.bytes_reduced, stats.reduce_time).or(rate(stats.bytes_mapped, stats.map_time));
        stats.exchange_time >= stats.reduce_time / 6
            && self.throughput.rate().zip(merge_rate).is_some_and(|(arriving, merging)| arriving < merging * 2.0 / 3.0)
    }

    /// Sends the requests that there is room for.
    pub fn send_requests(&mut self, stats: &ThreadStats, context: &Context) {
        let is_network_bound = self.is_network_bound(stats);
        for &mut Download { id, partition, ref mut remotes, .. } in &mut self.downloads {
            for remote in remotes {
                while remote.requested < remote.size && self.unanswered[remote.source.0] < self.window {
                    let range = remote.requested..remote.size.min(remote.requested + self.request_bytes as u64);
                    remote.requested = range.end;
                    self.unanswered[remote.source.0] += 1;
                    self.throughput.since.get_or_insert_with(Instant::now);
                    let compress = is_network_bound && !self.neighbours.contains(&remote.source);
                    context.outbox.send(
                        remote.source,
                        Packet::Fetch(Fetch { attempt: self.attempt, id, partition, range, compress }),
                    );
                }
            }
        }
    }

    /// Whether a request is from this stage.
    pub fn is_current(&self, fetch: &Fetch) -> bool {
        fetch.attempt == self.attempt
    }

    /// Answers another rank's request.
    pub fn serve(&mut self, fetch: &Fetch, context: &Context) -> Result<Data> {
        let (runs, is_first) = (context.runs(fetch.partition), fetch.range.start == 0);
        if is_first {
            runs.iter().for_each(Run::read_ahead);
        }
        let mut all = Run::default();
        runs.iter().for_each(|run| all.append(run));
        let wanted = all.slice(fetch.range.clone());
        let mut bytes = Vec::with_capacity(index(wanted.size()) + Packet::FIELD_BYTES);
        wanted.append_to(&mut bytes)?;
        if fetch.compress {
            let compressor = match &mut self.compressor {
                Some(compressor) => compressor,
                none => none.insert(zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?),
            };
            bytes = compressor.compress(&bytes)?;
        }
        let run_sizes = runs.iter().map(Run::size).filter(|_| is_first).collect();
        Ok(Data { id: fetch.id, run_sizes, longest_record: all.longest_record(), compressed: fetch.compress, bytes })
    }

    pub fn receive(&mut self, source: Rank, data: Data) -> Result<()> {
        self.unanswered[source.0] = self.unanswered[source.0].saturating_sub(1);
        let Some(download) = self.downloads.iter_mut().find(|download| download.id == data.id) else {
            return Ok(());
        };
        let remote =
            download.remotes.iter_mut().find(|remote| remote.source == source).expect("only a source is asked");
        let expected = index(remote.size - remote.received.size()).min(self.request_bytes);
        let bytes = if data.compressed { zstd::bulk::decompress(&data.bytes, expected)? } else { data.bytes };
        if bytes.len() != expected {
            let problem = format!("{source} sent the wrong number of bytes");
            return Err(Error::new(ErrorKind::Bug, problem).mismatch(expected, bytes.len()));
        }
        self.throughput.add(bytes.len(), self.unanswered.iter().any(|&requests| requests > 0));
        remote.run_sizes.extend(data.run_sizes);
        download.writer.adopt(bytes)?;
        remote.received.append(&download.writer.take(data.longest_record));
        Ok(())
    }

    /// Takes a partition whose runs have all come, together with this rank's own.
    pub fn take_complete(&mut self, context: &Context) -> Option<(Partition, Vec<Run>)> {
        let position = self.downloads.iter().position(|download| !download.waits_for(None))?;
        let Download { partition, remotes, .. } = self.downloads.remove(position)?;
        let mut runs = context.runs(partition);
        for remote in remotes {
            let mut start = 0;
            for size in remote.run_sizes {
                runs.push(remote.received.slice(start..start + size));
                start += size;
            }
        }
        runs.iter().for_each(Run::read_ahead);
        Some((partition, runs))
    }

    /// Drops the partitions that wait for this source or, with `None`, for any. Returns them.
    pub fn abort(&mut self, source: Option<Rank>) -> Vec<Partition> {
        let waiting = self.downloads.iter().filter(|download| download.waits_for(source));
        let aborted = waiting.map(|download| download.partition).collect();
        self.downloads.retain(|download| !download.waits_for(source));
        if let Some(source) = source {
            (self.unanswered[source.0], self.throughput) = (0, Throughput::default());
        }
        aborted
    }
}
