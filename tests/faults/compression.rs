//! Over a slow network, runs travel compressed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tallygram::internals::{Arrival, Endpoint, Rank, Transport, network};
use tallygram::{CountOptions, Destination, Existing, Manifest, Setup, World};

use crate::{on_ranks, oracle};

const BYTES_A_SECOND: f64 = 2e6;

/// An endpoint that receives slowly, and counts the bytes that came as zstd frames.
struct Slow {
    endpoint: Endpoint,
    free_from: Instant,
    compressed: Arc<AtomicUsize>,
}

impl Transport for Slow {
    fn poll(&mut self) -> Option<(Rank, Arrival)> {
        let (from, arrival) = (self.free_from <= Instant::now()).then(|| self.endpoint.poll())??;
        if let Arrival::Message(bytes) = &arrival {
            self.free_from = Instant::now() + Duration::from_secs_f64(bytes.len() as f64 / BYTES_A_SECOND);
            self.compressed.fetch_add(zstd::zstd_safe::find_frame_compressed_size(bytes).unwrap_or(0), Relaxed);
        }
        Some((from, arrival))
    }

    fn rank(&self) -> Rank {
        self.endpoint.rank()
    }

    fn size(&self) -> usize {
        self.endpoint.size()
    }

    fn host(&self) -> String {
        self.endpoint.host()
    }

    fn send(&mut self, to: Rank, message: Vec<u8>) {
        self.endpoint.send(to, message);
    }

    fn suspend(&mut self, peer: Rank, suspended: bool) {
        self.endpoint.suspend(peer, suspended);
    }

    fn is_busy(&self) -> bool {
        self.endpoint.is_busy()
    }

    fn close(self: Box<Self>, _alive: bool, _status: i32) {}
}

#[test]
fn runs_that_travel_compressed_give_the_same_bytes() {
    let scratch = tempfile::tempdir().unwrap();
    let path = |name: &str| scratch.path().join(name);
    std::fs::write(path("in.txt"), oracle::wiki(&oracle::documents(1, 900, 400))).unwrap();
    let mut options = CountOptions { orders: "1-8".parse().unwrap(), ..CountOptions::default() };
    options.text.pretokenized = true;
    let setup = |name| Setup {
        destination: Destination::Folder { path: path(name), existing: Existing::Refuse, parts: Some(32) },
        ..Setup::new([path("in.txt")], "")
    };
    tallygram::count(&mut World::alone(), &options, &setup("alone")).unwrap();

    let (compressed, slow_setup) = (Arc::new(AtomicUsize::new(0)), setup("slow"));
    let slow = |endpoint| Slow { endpoint, free_from: Instant::now(), compressed: Arc::clone(&compressed) };
    let endpoints = network(2).into_iter().map(slow).collect();
    let mut outcomes = on_ranks(endpoints, move |_, world| tallygram::count(world, &options, &slow_setup));
    let manifest: Manifest = outcomes.remove(0).unwrap().unwrap();
    assert!(manifest.ranks.iter().all(|rank| rank.lost.is_none()));
    assert!(compressed.load(Relaxed) > 1_000_000, "{compressed:?} bytes were compressed: {:?}", manifest.ranks);
    for part in &manifest.parts {
        let [slow, alone] = ["slow", "alone"].map(|name| std::fs::read(path(name).join(&part.file.name)).unwrap());
        assert!(slow == alone, "{}", part.file.name);
    }
}
