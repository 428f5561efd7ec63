//! The finished parts that wait to be synced to the disk.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use rustix::process::{Resource, getrlimit};

use crate::base::{index, lock};
use crate::store::output::Written;

/// A bounded queue to the sync thread. When it is full, the threads that compute wait for the disk too.
#[derive(Default)]
pub struct SyncQueue {
    sender: Mutex<Option<SyncSender<Written>>>,
    pushed: AtomicU64,
    synced: AtomicU64,
}

impl SyncQueue {
    pub fn open(&self) -> Receiver<Written> {
        // Each part in the queue keeps up to three files open.
        let capacity = getrlimit(Resource::Nofile).current.map_or(32, |files| (files / 32).min(32));
        let (sender, receiver) = sync_channel(index(capacity));
        *lock(&self.sender) = Some(sender);
        receiver
    }

    /// Ends the sync thread. Later parts are dropped.
    pub fn close(&self) {
        lock(&self.sender).take();
    }

    pub fn push(&self, written: Written) {
        self.pushed.fetch_add(1, Relaxed);
        let sender = lock(&self.sender).clone();
        if let Some(sender) = sender {
            let _ = sender.send(written);
        }
    }

    pub fn note_synced(&self) {
        self.synced.fetch_add(1, Relaxed);
    }

    /// How many parts have been synced.
    pub fn synced(&self) -> u64 {
        self.synced.load(Relaxed)
    }

    /// Whether a part is waiting, or is being synced.
    pub fn is_busy(&self) -> bool {
        self.pushed.load(Relaxed) > self.synced()
    }
}
