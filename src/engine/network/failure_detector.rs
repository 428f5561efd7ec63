//! Decides when a silent peer is lost.
//!
//! Rank 0 watches every rank. Any other rank watches rank 0, and the ranks that it is fetching from. Silence is
//! counted in ticks of this rank's own, and not in wall time. So a job that is suspended as a whole (by Ctrl-Z, or
//! by a scheduler) loses no rank when it goes on.

use crate::transport::Rank;

/// The patience is divided into so many ticks.
pub const TICKS_OF_PATIENCE: u32 = 10;

/// What to do about a peer after a tick.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Ask it for a sign of life. Once is enough, because messages can be late, but are never dropped.
    Ping,
    Lost,
}

#[derive(Clone, Default)]
struct PeerHealth {
    silent_ticks: u32,
    is_lost: bool,
    unanswered_fetches: usize,
}

pub struct FailureDetector {
    own: Rank,
    peers: Vec<PeerHealth>,
}

impl FailureDetector {
    pub fn new(own: Rank, ranks: usize) -> Self {
        Self { own, peers: vec![PeerHealth::default(); ranks] }
    }

    pub fn note_fetch(&mut self, to: Rank) {
        self.peers[to.0].unanswered_fetches += 1;
    }

    pub fn forget_fetches(&mut self, to: Rank) {
        self.peers[to.0].unanswered_fetches = 0;
    }

    /// Notes a message from a peer. Returns whether the peer had been lost.
    pub fn note_message(&mut self, from: Rank, answers_fetch: bool) -> bool {
        let peer = &mut self.peers[from.0];
        peer.silent_ticks = 0;
        peer.unanswered_fetches = peer.unanswered_fetches.saturating_sub(answers_fetch.into());
        std::mem::take(&mut peer.is_lost)
    }

    /// Marks a peer as lost. Returns whether that is new.
    pub fn mark_lost(&mut self, peer: Rank) -> bool {
        !std::mem::replace(&mut self.peers[peer.0].is_lost, true)
    }

    pub fn tick(&mut self) -> Vec<(Rank, Verdict)> {
        let mut verdicts = Vec::new();
        for (peer, rank) in self.peers.iter_mut().zip((0..).map(Rank)) {
            // Rank 0 notices a loss first, so the others usually hear of it from there. It is itself the last to be
            // taken for lost, because that ends the job. It also pings first, which spares the others their pings.
            let (ping_at, limit) = match (self.own, rank) {
                _ if rank == self.own || peer.is_lost => continue,
                (Rank::LEADER, _) => (2, TICKS_OF_PATIENCE),
                (_, Rank::LEADER) => (4, 3 * TICKS_OF_PATIENCE),
                _ if peer.unanswered_fetches > 0 => (2, 2 * TICKS_OF_PATIENCE),
                _ => {
                    peer.silent_ticks = 0;
                    continue;
                }
            };
            peer.silent_ticks += 1;
            if peer.silent_ticks > limit {
                verdicts.push((rank, Verdict::Lost));
            } else if peer.silent_ticks == ping_at {
                verdicts.push((rank, Verdict::Ping));
            }
        }
        verdicts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tick, the peer and the verdict of each thing that happens in 100 silent ticks.
    fn silence(detector: &mut FailureDetector) -> Vec<(u32, usize, Verdict)> {
        let mut events = Vec::new();
        for tick in 1..=100 {
            for (rank, verdict) in detector.tick() {
                assert!(verdict == Verdict::Ping || detector.mark_lost(rank));
                events.push((tick, rank.0, verdict));
            }
        }
        events
    }

    #[test]
    fn rank_0_pings_a_silent_rank_once_and_loses_it_after_the_patience() {
        let mut detector = FailureDetector::new(Rank::LEADER, 2);
        assert_eq!(silence(&mut detector), [(2, 1, Verdict::Ping), (11, 1, Verdict::Lost)]);
        assert!(detector.note_message(Rank(1), false));
        assert_eq!(silence(&mut detector).len(), 2);
    }

    #[test]
    fn a_worker_watches_only_rank_0_and_those_that_owe_it_runs() {
        let mut detector = FailureDetector::new(Rank(1), 4);
        [2, 3].into_iter().for_each(|rank| detector.note_fetch(Rank(rank)));
        detector.note_message(Rank(3), true);
        let expected = [(2, 2, Verdict::Ping), (4, 0, Verdict::Ping), (21, 2, Verdict::Lost), (31, 0, Verdict::Lost)];
        assert_eq!(silence(&mut detector), expected);
    }
}
