//! The all-to-all exchange: each reducer pulls its partition's runs from every rank that has any.
//!
//! A request names a range of bytes, so a source keeps no state for it, and many can be on their
//! way. How many is bounded, and so is the memory for messages at both ends.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Context;
use super::message::{Data, Fetch, Message};
use crate::base::{Error, Result, index};
use crate::runs::{Partition, Run, RunWriter};
use crate::transport::Rank;

const LARGEST_REQUEST: usize = 512 << 10;
const COMPRESSION_LEVEL: i32 = 1;

/// What one source holds of a partition.
struct Share {
    source: Rank,
    size: u64,
    requested: u64,
    received: Run,
    runs: Vec<u64>,
}

struct Gathering {
    ticket: u64,
    partition: Partition,
    shares: Vec<Share>,
    run_writer: RunWriter,
}

impl Gathering {
    fn lacks(&self, source: Option<Rank>) -> bool {
        self.shares
            .iter()
            .any(|share| share.received.size() < share.size && source.is_none_or(|source| source == share.source))
    }
}

/// How fast runs come while any are asked for, by their size when they are not compressed.
#[derive(Default)]
struct Inflow {
    bytes: usize,
    time: Duration,
    since: Option<Instant>,
}

impl Inflow {
    fn add(&mut self, bytes: usize, more_to_come: bool) {
        self.bytes += bytes;
        self.time += self.since.map_or(Duration::ZERO, |since| since.elapsed());
        self.since = more_to_come.then(Instant::now);
    }

    /// In bytes a second, once so much has come that it tells more than the latency.
    fn rate(&self) -> Option<f64> {
        (self.bytes >= 8 * LARGEST_REQUEST).then(|| self.bytes as f64 / self.time.as_secs_f64())
    }
}

/// One rank's side of the exchange.
pub struct Exchange {
    gatherings: VecDeque<Gathering>,
    /// For each rank, the requests that it has not answered.
    owed: Vec<usize>,
    window: usize,
    request_bytes: usize,
    neighbours: Vec<Rank>,
    next_ticket: u64,
    inflow: Inflow,
    compressor: Option<zstd::bulk::Compressor<'static>>,
}

impl Exchange {
    /// `first_ticket` differs from job to job, so that a late answer is never taken for a new one.
    pub fn new(context: &Context, neighbours: Vec<Rank>, first_ticket: u64) -> Self {
        let ranks = context.post.size;
        let window = (16 / ranks).max(2);
        let request_bytes = (context.budget().messages / (window * ranks)).clamp(4096, LARGEST_REQUEST);
        Self {
            gatherings: VecDeque::new(),
            owed: vec![0; ranks],
            window,
            request_bytes,
            neighbours,
            next_ticket: first_ticket,
            inflow: Inflow::default(),
            compressor: None,
        }
    }

    pub fn is_fetching(&self) -> bool {
        !self.gatherings.is_empty()
    }

    pub fn gather(&mut self, partition: Partition, sources: &[(Rank, u64)], context: &Context) {
        let others = sources.iter().filter(|(source, _)| *source != context.post.rank);
        let shares = others.map(|&(source, size)| Share {
            source,
            size,
            requested: 0,
            received: Run::default(),
            runs: Vec::new(),
        });
        let run_writer = RunWriter::new(context.exchange_space.clone());
        self.next_ticket = self.next_ticket.wrapping_add(1);
        self.gatherings.push_back(Gathering {
            ticket: self.next_ticket,
            partition,
            shares: shares.collect(),
            run_writer,
        });
    }

    /// Sends the requests that there is room for. A thread compresses about as fast as one merges,
    /// so compression is asked for only while runs come well below a waiting thread's `appetite`.
    pub fn request(&mut self, appetite: Option<f64>, context: &Context) {
        let is_slow = self.inflow.rate().zip(appetite).is_some_and(|(rate, appetite)| rate < appetite * 2.0 / 3.0);
        for Gathering { ticket, partition, shares, .. } in &mut self.gatherings {
            for share in shares {
                while share.requested < share.size && self.owed[share.source.0] < self.window {
                    let range = share.requested..share.size.min(share.requested + self.request_bytes as u64);
                    share.requested = range.end;
                    self.owed[share.source.0] += 1;
                    self.inflow.since.get_or_insert_with(Instant::now);
                    let compress = is_slow && !self.neighbours.contains(&share.source);
                    context.post.send(
                        share.source,
                        Message::Fetch(Fetch { ticket: *ticket, partition: *partition, range, compress }),
                    );
                }
            }
        }
    }

    pub fn serve(&mut self, fetch: &Fetch, context: &Context) -> Result<Data> {
        let runs = context.runs(fetch.partition);
        if fetch.range.start == 0 {
            runs.iter().for_each(Run::read_ahead);
        }
        let mut all = Run::default();
        runs.iter().for_each(|run| all.append(run));
        let wanted = all.slice(fetch.range.clone());
        let mut bytes = Vec::with_capacity(index(wanted.size()) + Message::ENVELOPE_BYTES);
        wanted.append_to(&mut bytes)?;
        if fetch.compress {
            let compressor = match &mut self.compressor {
                Some(compressor) => compressor,
                none => none.insert(zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?),
            };
            bytes = compressor.compress(&bytes)?;
        }
        let sizes = runs.iter().map(Run::size).filter(|_| fetch.range.start == 0).collect();
        Ok(Data {
            ticket: fetch.ticket,
            runs: sizes,
            longest_record: all.longest_record(),
            compressed: fetch.compress,
            bytes,
        })
    }

    pub fn receive(&mut self, source: Rank, data: Data) -> Result<()> {
        self.owed[source.0] = self.owed[source.0].saturating_sub(1);
        let Some(gathering) = self.gatherings.iter_mut().find(|gathering| gathering.ticket == data.ticket) else {
            return Ok(());
        };
        let share = gathering.shares.iter_mut().find(|share| share.source == source).expect("only a source is asked");
        let expected = index(share.size - share.received.size()).min(self.request_bytes);
        let bytes = if data.compressed { zstd::bulk::decompress(&data.bytes, expected)? } else { data.bytes };
        if bytes.len() != expected {
            return Err(Error::new(
                crate::ErrorKind::Bug,
                format!("{source} sent {} bytes of runs in place of {expected}", bytes.len()),
            ));
        }
        self.inflow.add(bytes.len(), self.owed.iter().any(|&owed| owed > 0));
        share.runs.extend(data.runs);
        gathering.run_writer.adopt(bytes)?;
        share.received.append(&gathering.run_writer.take(data.longest_record));
        Ok(())
    }

    /// Takes a partition whose runs have all come, with this rank's own.
    pub fn take_complete(&mut self, context: &Context) -> Option<(Partition, Vec<Run>)> {
        let place = self.gatherings.iter().position(|gathering| !gathering.lacks(None))?;
        let Gathering { partition, shares, .. } = self.gatherings.remove(place)?;
        let mut runs = context.runs(partition);
        for share in shares {
            let mut start = 0;
            for size in share.runs {
                runs.push(share.received.slice(start..start + size));
                start += size;
            }
        }
        runs.iter().for_each(Run::read_ahead);
        Some((partition, runs))
    }

    /// Gives up the partitions that still need `source`, and returns them.
    pub fn forget(&mut self, source: Option<Rank>) -> Vec<Partition> {
        let abandoned = self
            .gatherings
            .iter()
            .filter(|gathering| gathering.lacks(source))
            .map(|gathering| gathering.partition)
            .collect();
        self.gatherings.retain(|gathering| !gathering.lacks(source));
        if let Some(source) = source {
            (self.owed[source.0], self.inflow) = (0, Inflow::default());
        }
        abandoned
    }

    pub fn needs(&self, source: Rank) -> bool {
        self.gatherings.iter().any(|gathering| gathering.lacks(Some(source)))
    }
}
