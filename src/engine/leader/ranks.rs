//! Rank 0's view of all ranks: which of them answer, and what each has done.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crate::base::{Error, ErrorKind, Location, Result};
use crate::engine::cancel::Cancellation;
use crate::engine::network::{Command, LeaderEvent, Outbox, Report};
use crate::store::output::RankReport;
use crate::transport::Rank;

/// The longest wait for one event. The leader checks for cancellation, and reports progress, this often.
pub const TICK: Duration = Duration::from_millis(50);
pub const NO_ANSWER: &str = "it does not answer";

pub struct Ranks {
    outbox: Outbox,
    inbox: Receiver<(Rank, LeaderEvent)>,
    pub cancellation: Cancellation,
    answering: BTreeSet<Rank>,
    /// The ranks that missed the end of an earlier stage. They can never catch up, so all that they say is ignored.
    departed: BTreeSet<Rank>,
    /// The ranks that have said hello. A rank that was lost for a while may first send reports on the stage before.
    greeted: BTreeSet<Rank>,
    reports: Vec<RankReport>,
}

impl Ranks {
    pub fn new(
        outbox: Outbox,
        inbox: Receiver<(Rank, LeaderEvent)>,
        cancellation: Cancellation,
        departed: BTreeSet<Rank>,
    ) -> Self {
        let answering = (0..outbox.ranks).map(Rank).collect();
        let reports = (0..outbox.ranks).map(|rank| RankReport { rank, ..RankReport::default() }).collect();
        let mut ranks = Self {
            outbox,
            inbox,
            cancellation,
            answering,
            departed: departed.clone(),
            greeted: BTreeSet::new(),
            reports,
        };
        departed.into_iter().for_each(|rank| ranks.note_lost(rank));
        ranks
    }

    pub(super) fn len(&self) -> usize {
        self.outbox.ranks
    }

    pub(super) fn answering(&self) -> &BTreeSet<Rank> {
        &self.answering
    }

    pub(super) fn reports(&self) -> &[RankReport] {
        &self.reports
    }

    pub(super) fn set_host(&mut self, rank: Rank, host: &str) {
        host.clone_into(&mut self.reports[rank.0].host);
    }

    pub(super) fn send(&self, rank: Rank, command: Command) {
        self.outbox.command(rank, command);
    }

    pub(super) fn send_to_all(&self, command: &Command) {
        self.answering.iter().for_each(|&rank| self.send(rank, command.clone()));
    }

    /// Adds the rank and its host to an error, if there are several ranks.
    pub(super) fn locate(&self, rank: Rank, error: Error) -> Error {
        let host = self.reports[rank.0].host.clone();
        if self.len() == 1 { error } else { error.within(Location::Rank { rank: rank.0, host }) }
    }

    fn note_lost(&mut self, rank: Rank) {
        self.answering.remove(&rank);
        self.reports[rank.0].lost.get_or_insert_with(|| NO_ANSWER.to_owned());
    }

    /// Records why a rank takes no further part in the stage, and stops it if it still answers.
    pub(super) fn exclude(&mut self, rank: Rank, reason: Error) {
        let reason = reason.without_remedies();
        self.reports[rank.0].lost = Some(reason.to_string());
        // A host's error may still end the job, and should then be the only message.
        let level = if reason.kind() == ErrorKind::Host { log::Level::Debug } else { log::Level::Warn };
        log::log!(level, "{}. Other ranks take over its work", self.locate(rank, reason));
        if self.answering.contains(&rank) {
            self.send(rank, Command::Stop);
        }
    }

    /// Waits up to a tick for the next event. A rank with no report has been lost.
    pub(super) fn next_event(&mut self) -> Option<(Rank, Option<Report>)> {
        let (rank, event) = self.inbox.recv_timeout(TICK).ok().filter(|(rank, _)| !self.departed.contains(rank))?;
        match event {
            LeaderEvent::Report(report) => {
                if matches!(report, Report::Hello(_)) {
                    self.greeted.insert(rank);
                }
                self.greeted.get(&rank)?;
                if let Report::Stopped(own) = &report {
                    let RankReport { host, lost, .. } = std::mem::take(&mut self.reports[rank.0]);
                    self.reports[rank.0] = RankReport { rank: rank.0, host, lost, ..*own.clone() };
                }
                Some((rank, Some(report)))
            }
            LeaderEvent::Lost => {
                self.note_lost(rank);
                Some((rank, None))
            }
            // Its work has gone to others. It can take part in the next stage.
            LeaderEvent::Returned => {
                self.answering.insert(rank);
                self.send(rank, Command::Stop);
                None
            }
        }
    }

    /// Waits until each of `ranks` has answered or is lost, and returns the answers. `answer` picks them from the
    /// reports. A failure that it does not pick ends the stage.
    pub(super) fn collect<T>(
        &mut self,
        mut ranks: BTreeSet<Rank>,
        answer: impl Fn(Rank, &Report) -> Option<T>,
    ) -> Result<BTreeMap<Rank, T>> {
        let mut answers = BTreeMap::new();
        while !ranks.is_empty() {
            self.cancellation.check()?;
            match self.next_event() {
                Some((rank, Some(report))) => match (answer(rank, &report), report) {
                    (Some(answer), _) => answers.extend(ranks.remove(&rank).then_some((rank, answer))),
                    (None, Report::Failed(_, error)) => return Err(self.locate(rank, error)),
                    (None, _) => {}
                },
                Some((rank, None)) => {
                    log::warn!("{rank} does not answer, so the job goes on without it");
                    ranks.remove(&rank);
                    answers.remove(&rank);
                }
                None => {}
            }
        }
        Ok(answers)
    }

    /// Has every rank that still works remove its unfinished files, and report what it did.
    pub(super) fn stop_all(&mut self, patience: Duration) {
        let is_working = |rank: &Rank| self.reports[rank.0].lost.is_none();
        let mut working = BTreeSet::from_iter(self.answering.iter().copied().filter(is_working));
        working.iter().for_each(|&rank| self.send(rank, Command::Stop));
        // A signal that stops rank 0 has often killed the others, and the launcher will soon kill rank 0 too.
        let is_signalled = self.cancellation.by_signal.is_cancelled();
        let (limit, since) = (if is_signalled { Duration::from_millis(600) } else { patience * 2 }, Instant::now());
        while !working.is_empty() && since.elapsed() < limit {
            if let Some((rank, None | Some(Report::Stopped(_)))) = self.next_event() {
                working.remove(&rank);
            }
        }
        working.into_iter().filter(|&rank| rank != Rank::LEADER).for_each(|rank| self.note_lost(rank));
    }

    /// Ends the stage on all ranks that answer, and returns the others.
    pub(super) fn end_stage(&self, succeeded: bool) -> BTreeSet<Rank> {
        let departed = BTreeSet::from_iter((0..self.len()).map(Rank).filter(|rank| !self.answering.contains(rank)));
        self.send_to_all(&Command::End { succeeded, all_alive: departed.is_empty() });
        departed
    }
}
