//! How the threads of a rank send messages, to other ranks and to each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};

use super::protocol::{Command, Data, Fetch, Packet, Report};
use crate::transport::Rank;

/// What the leader hears of a rank.
pub enum LeaderEvent {
    Report(Report),
    /// It has died, or does not answer.
    Lost,
    /// It was lost, and answers again.
    Returned,
}

/// What a worker hears.
pub enum WorkerEvent {
    Command(Command),
    Fetch(Rank, Fetch),
    Data(Rank, Data),
    /// This rank has died, or does not answer.
    Lost(Rank),
    /// One of the worker's own threads has added a segment.
    SegmentAdded,
}

/// What the network thread is asked to do.
pub(super) enum Outgoing {
    Packet { to: Rank, bytes: Vec<u8>, is_fetch: bool },
    Disconnect(Rank),
    Close,
}

/// The receiving ends of an [`Outbox`].
pub struct Inboxes {
    pub leader: Receiver<(Rank, LeaderEvent)>,
    pub worker: Receiver<WorkerEvent>,
}

/// Sends messages from any thread, and never blocks. A message to a thread that has ended is dropped.
#[derive(Clone)]
pub struct Outbox {
    pub rank: Rank,
    pub ranks: usize,
    leader: Sender<(Rank, LeaderEvent)>,
    worker: Sender<WorkerEvent>,
    network: Sender<Outgoing>,
    sent: Arc<AtomicU64>,
}

impl Outbox {
    pub(super) fn new(rank: Rank, ranks: usize) -> (Self, Inboxes, Receiver<Outgoing>) {
        let (leader, worker, network) = (channel(), channel(), channel());
        let outbox = Self { rank, ranks, leader: leader.0, worker: worker.0, network: network.0, sent: Arc::default() };
        (outbox, Inboxes { leader: leader.1, worker: worker.1 }, network.1)
    }

    pub fn send(&self, to: Rank, packet: Packet) {
        if to == self.rank {
            return self.deliver(to, packet);
        }
        let is_fetch = matches!(packet, Packet::Fetch(_));
        let bytes = packet.encode();
        self.sent.fetch_add(bytes.len() as u64, Relaxed);
        let _ = self.network.send(Outgoing::Packet { to, bytes, is_fetch });
    }

    pub fn command(&self, to: Rank, command: Command) {
        self.send(to, Packet::Command(command));
    }

    pub fn report(&self, report: Report) {
        self.send(Rank::LEADER, Packet::Report(report));
    }

    pub fn tell_worker(&self, event: WorkerEvent) {
        let _ = self.worker.send(event);
    }

    pub(super) fn tell_leader(&self, about: Rank, event: LeaderEvent) {
        let _ = self.leader.send((about, event));
    }

    /// Tells whoever must react that a peer is lost: the leader on rank 0, and else the worker.
    pub(super) fn tell_of_loss(&self, peer: Rank) {
        match self.rank {
            Rank::LEADER => self.tell_leader(peer, LeaderEvent::Lost),
            _ => self.tell_worker(WorkerEvent::Lost(peer)),
        }
    }

    /// Stops waiting for runs from a peer, and sending to it.
    pub fn disconnect(&self, peer: Rank) {
        let _ = self.network.send(Outgoing::Disconnect(peer));
    }

    /// Ends the network thread, once it has sent all earlier messages.
    pub fn close(&self) {
        let _ = self.network.send(Outgoing::Close);
    }

    pub fn bytes_sent(&self) -> u64 {
        self.sent.load(Relaxed)
    }

    /// Hands a packet to the thread of this rank that it is for.
    pub(super) fn deliver(&self, from: Rank, packet: Packet) {
        match packet {
            Packet::Command(command) => self.tell_worker(WorkerEvent::Command(command)),
            Packet::Report(report) => self.tell_leader(from, LeaderEvent::Report(report)),
            Packet::Fetch(fetch) => self.tell_worker(WorkerEvent::Fetch(from, fetch)),
            Packet::Data(data) => self.tell_worker(WorkerEvent::Data(from, data)),
            Packet::Ping | Packet::Pong => {}
        }
    }
}
