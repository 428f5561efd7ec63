//! The thread that does all of a rank's messaging.
//!
//! It never computes and never touches a file. So a slow rank still answers, and is not taken for dead.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::failure_detector::{FailureDetector, TICKS_OF_PATIENCE, Verdict};
use super::outbox::{Inboxes, LeaderEvent, Outbox, Outgoing};
use super::protocol::{Command, Packet, Report};
use crate::base::Error;
use crate::transport::{Arrival, Rank, Transport};

const SHORTEST_SLEEP: Duration = Duration::from_micros(200);
/// The longest sleeps, with messages under way and with none.
const BUSY_SLEEP: Duration = Duration::from_millis(12);
const IDLE_SLEEP: Duration = Duration::from_millis(40);

pub struct Network<'a> {
    transport: &'a mut dyn Transport,
    outbox: Outbox,
    outgoing: Receiver<Outgoing>,
    detector: FailureDetector,
    patience: Duration,
    /// Rank 0 has ended the stage. Later messages belong to the next stage, and stay in the transport.
    has_ended: bool,
}

impl<'a> Network<'a> {
    pub fn new(transport: &'a mut dyn Transport, patience: Duration) -> (Self, Outbox, Inboxes) {
        let (outbox, inboxes, outgoing) = Outbox::new(transport.rank(), transport.size());
        let detector = FailureDetector::new(outbox.rank, outbox.ranks);
        (Self { transport, outbox: outbox.clone(), outgoing, detector, patience, has_ended: false }, outbox, inboxes)
    }

    /// Carries messages until the outbox is closed.
    pub fn run(mut self) {
        let outcome = Error::catching(|| {
            self.carry_messages();
            Ok(())
        });
        // The rank's other threads would wait for messages for ever. So they hear that all peers are lost: rank 0
        // then finishes alone, and any other rank leaves.
        if let Err(error) = outcome {
            log::error!("{} cannot use the network: {}", self.outbox.rank, error.problem());
            let peers = (0..self.outbox.ranks).map(Rank).filter(|&peer| peer != self.outbox.rank);
            peers.for_each(|peer| self.outbox.tell_of_loss(peer));
        }
    }

    fn carry_messages(&mut self) {
        let tick = self.patience / TICKS_OF_PATIENCE;
        let (mut last_tick, mut last_traffic) = (Instant::now(), Instant::now());
        let mut closed: Option<Instant> = None;
        loop {
            while !self.has_ended
                && let Some((from, arrival)) = self.transport.poll()
            {
                if self.receive(from, arrival) {
                    last_traffic = Instant::now();
                }
            }
            let is_busy = self.transport.is_busy();
            if closed.is_some_and(|since| self.has_ended || !is_busy || since.elapsed() > self.patience) {
                return;
            }
            if last_tick.elapsed() >= tick {
                last_tick = Instant::now();
                self.tick();
            }
            // MPI's blocking receive spins on a core. So this thread polls, and sleeps longer the less happens.
            let sleep = match self.outbox.ranks {
                1 => tick,
                _ => (last_traffic.elapsed() / 4).clamp(SHORTEST_SLEEP, if is_busy { BUSY_SLEEP } else { IDLE_SLEEP }),
            };
            for outgoing in self.outgoing.recv_timeout(sleep.min(tick / 2)).into_iter().chain(self.outgoing.try_iter())
            {
                match outgoing {
                    Outgoing::Packet { to, bytes, is_fetch } => {
                        if is_fetch {
                            self.detector.note_fetch(to);
                        }
                        self.transport.send(to, bytes);
                        last_traffic = Instant::now();
                    }
                    Outgoing::Disconnect(peer) => {
                        self.detector.forget_fetches(peer);
                        if peer != Rank::LEADER && self.outbox.rank != Rank::LEADER {
                            self.transport.suspend(peer, true);
                        }
                    }
                    Outgoing::Close => closed = Some(Instant::now()),
                }
            }
        }
    }

    /// Returns whether more messages are likely to follow soon.
    fn receive(&mut self, from: Rank, arrival: Arrival) -> bool {
        let Some(packet) = (match arrival {
            Arrival::Message(bytes) => Packet::decode(bytes),
            Arrival::Broken => None,
        }) else {
            self.lose(from);
            return false;
        };
        if self.detector.note_message(from, matches!(packet, Packet::Data(_))) {
            self.outbox.tell_leader(from, LeaderEvent::Returned);
        }
        match packet {
            Packet::Ping => self.transport.send(from, Packet::Pong.encode()),
            Packet::Command(Command::End { all_alive, .. }) => {
                self.has_ended = true;
                if all_alive {
                    (0..self.outbox.ranks).for_each(|peer| self.transport.suspend(Rank(peer), false));
                }
            }
            _ => {}
        }
        let is_routine = matches!(packet, Packet::Ping | Packet::Pong | Packet::Report(Report::Status(_)));
        self.outbox.deliver(from, packet);
        !is_routine
    }

    fn tick(&mut self) {
        for (peer, verdict) in self.detector.tick() {
            match verdict {
                Verdict::Ping => self.transport.send(peer, Packet::Ping.encode()),
                Verdict::Lost => self.lose(peer),
            }
        }
    }

    fn lose(&mut self, peer: Rank) {
        if self.detector.mark_lost(peer) {
            self.transport.suspend(peer, true);
            self.outbox.tell_of_loss(peer);
        }
    }
}
