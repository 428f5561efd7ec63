//! Ranks as threads of one process, with scheduled faults for tests. A world of one rank also uses this.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::{Arrival, Rank, Transport, host_name};

/// A failure that a test injects into a rank.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// It never sends or receives again. If `noticed`, the others are told at once, as some MPIs do.
    Death {
        /// Whether the others are told.
        noticed: bool,
    },
    /// It sends and receives nothing for this long. No message is lost.
    Freeze(Duration),
    /// What it sends to one peer is delayed for this long.
    Delay(Rank, Duration),
    /// Nothing more that it sends to one peer arrives.
    Cut(Rank),
}

struct Peer {
    inbox: Sender<(Rank, Arrival)>,
    held: VecDeque<Vec<u8>>,
    /// When messages to this peer are delivered again. `None` means never.
    open_from: Option<Instant>,
}

/// One rank's end of a network in memory.
pub struct Endpoint {
    rank: Rank,
    inbox: Receiver<(Rank, Arrival)>,
    peers: Vec<Peer>,
    /// When this rank sends and receives again. `None` means never.
    awake_from: Option<Instant>,
    /// How many messages the rank has sent and received.
    messages: usize,
    /// The faults that are still to come, each with the number of the message that triggers it.
    scheduled: Vec<(usize, Fault)>,
}

/// A network of `size` ranks, each on a host of its own.
pub fn network(size: usize) -> Vec<Endpoint> {
    let (senders, inboxes): (Vec<_>, Vec<_>) = (0..size).map(|_| channel()).unzip();
    let now = Some(Instant::now());
    let endpoint = |(rank, inbox)| Endpoint {
        rank: Rank(rank),
        inbox,
        peers: senders
            .iter()
            .map(|inbox| Peer { inbox: inbox.clone(), held: VecDeque::new(), open_from: now })
            .collect(),
        awake_from: now,
        messages: 0,
        scheduled: Vec::new(),
    };
    inboxes.into_iter().enumerate().map(endpoint).collect()
}

impl Endpoint {
    /// Injects `fault` just before the rank sends or receives its message with this number.
    pub fn schedule(&mut self, message: usize, fault: Fault) {
        self.scheduled.push((message, fault));
    }

    fn count_message(&mut self) {
        let later = |time: &mut Option<Instant>, by: Option<Duration>| {
            *time = time.zip(by).map(|(time, by)| time.max(Instant::now() + by))
        };
        for (_, fault) in self.scheduled.extract_if(.., |(message, _)| *message == self.messages) {
            match fault {
                Fault::Death { noticed } => {
                    self.awake_from = None;
                    for peer in self.peers.iter().filter(|_| noticed) {
                        let _ = peer.inbox.send((self.rank, Arrival::Broken));
                    }
                }
                Fault::Freeze(time) => later(&mut self.awake_from, Some(time)),
                Fault::Delay(peer, time) => later(&mut self.peers[peer.0].open_from, Some(time)),
                Fault::Cut(peer) => later(&mut self.peers[peer.0].open_from, None),
            }
        }
        self.messages += 1;
    }
}

fn is_due(time: Option<Instant>) -> bool {
    time.is_some_and(|time| time <= Instant::now())
}

impl Transport for Endpoint {
    fn rank(&self) -> Rank {
        self.rank
    }

    fn size(&self) -> usize {
        self.peers.len()
    }

    fn host(&self) -> String {
        if self.size() == 1 { host_name() } else { format!("memory-{}", self.rank.0) }
    }

    fn send(&mut self, to: Rank, message: Vec<u8>) {
        self.count_message();
        self.peers[to.0].held.push_back(message);
    }

    fn poll(&mut self) -> Option<(Rank, Arrival)> {
        if !is_due(self.awake_from) {
            return None;
        }
        for peer in self.peers.iter_mut().filter(|peer| !peer.held.is_empty() && is_due(peer.open_from)) {
            for message in peer.held.drain(..) {
                // This fails only if the peer has left, and then it needs no more messages.
                let _ = peer.inbox.send((self.rank, Arrival::Message(message)));
            }
        }
        self.inbox.try_recv().ok().inspect(|_| self.count_message())
    }

    fn suspend(&mut self, _peer: Rank, _suspended: bool) {}

    fn is_busy(&self) -> bool {
        self.awake_from.is_some() && self.peers.iter().any(|peer| peer.open_from.is_some() && !peer.held.is_empty())
    }

    fn close(self: Box<Self>, _alive: bool, _status: i32) {}
}
