//! The event loop of a stage's map and reduce phases. It does the I/O for the coordinator.

use std::collections::BTreeMap;
use std::time::Instant;

use super::coordinator::{Action, Coordinator};
use super::passes;
use super::ranks::{NO_ANSWER, Ranks, TICK};
use super::result_size::SizeEstimate;
use super::statuses::{PassProgress, Statuses};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::engine::network::{Command, Report};
use crate::engine::operator::{Operator, Plan};
use crate::engine::progress::{Observer, Phase, Progress};
use crate::runs::Partition;
use crate::store::input::{TaskId, check_unchanged};
use crate::store::output::{Folder, Written};
use crate::transport::Rank;

pub struct Dispatcher<'a> {
    plan: &'a Plan,
    coordinator: &'a mut Coordinator,
    ranks: &'a mut Ranks,
    folder: Option<&'a mut Folder>,
    /// The finished parts, of this attempt and of earlier ones.
    parts: &'a mut BTreeMap<Partition, Written>,
    statuses: Statuses,
    /// Tasks have gone out since the input files were last seen to be unchanged.
    has_unchecked_input: bool,
}

impl<'a> Dispatcher<'a> {
    pub fn new(
        plan: &'a Plan,
        coordinator: &'a mut Coordinator,
        ranks: &'a mut Ranks,
        folder: Option<&'a mut Folder>,
        parts: &'a mut BTreeMap<Partition, Written>,
    ) -> Self {
        // With no exchange, a task whose part exists is not read again.
        let is_read = |task: &TaskId| plan.has_exchange() || !parts.contains_key(&Partition(task.0));
        let known_size = |task| plan.tasks.weight(task).map(|_| plan.tasks.bytes(task));
        let statuses = Statuses::new(ranks.len(), plan.tasks.ids().filter(is_read).map(known_size).sum());
        Self { plan, coordinator, ranks, folder, parts, statuses, has_unchecked_input: false }
    }

    /// Runs until all parts are written, and returns the counters of the map phase.
    pub fn run(mut self, operator: &impl Operator, stage: usize, observer: &mut Observer) -> Result<Totals> {
        let totals = self.run_loop(operator, stage, observer);
        // A file that changes can cause any error in reading it. The change is then the error to report.
        if totals.as_ref().err().is_none_or(|error| matches!(error.kind(), ErrorKind::Data | ErrorKind::Host)) {
            self.check_input()?;
        }
        totals
    }

    fn run_loop(&mut self, operator: &impl Operator, stage: usize, observer: &mut Observer) -> Result<Totals> {
        let mut estimate = self.folder.as_deref().map(|folder| SizeEstimate::new(folder, self.plan));
        let mut last_shown = Instant::now();
        loop {
            self.coordinator.actions().into_iter().try_for_each(|action| self.perform(action))?;
            if let Some(totals) = self.coordinator.outcome() {
                return Ok(totals.clone());
            }
            if let Some((estimate, folder)) = estimate.as_mut().zip(self.folder.as_deref()) {
                estimate.check(&self.statuses, self.coordinator, folder, operator)?;
            }
            if last_shown.elapsed() >= TICK {
                last_shown = Instant::now();
                observer(&self.progress(stage));
            }
            self.ranks.cancellation.check()?;
            if let Some((rank, report)) = self.ranks.next_event() {
                self.handle(rank, report)?;
            }
        }
    }

    fn progress(&self, stage: usize) -> Progress {
        let pass = self.coordinator.pass();
        let PassProgress { phase, done, total } = self.statuses.progress(pass, self.coordinator.run_bytes());
        let prints = self.folder.is_none() && (!self.plan.has_exchange() || phase == Phase::Writing);
        Progress { stage, pass, phase, done, total, prints }
    }

    /// Takes in a rank's report or, with none, its loss.
    fn handle(&mut self, rank: Rank, report: Option<Report>) -> Result<()> {
        let outcome = match report {
            Some(Report::Status(status)) => {
                self.statuses.set(rank, status);
                passes::check(rank, status, &self.statuses, self.coordinator)
            }
            Some(Report::Failed(work, error)) if matches!(error.kind(), ErrorKind::Host | ErrorKind::Bug) => {
                self.coordinator.report(rank, Report::Failed(work, error))
            }
            // Any other error would be the same on every rank, so it does not name this one.
            Some(report) => return self.coordinator.report(rank, report),
            None => self.coordinator.exclude(rank, Error::new(ErrorKind::Interrupted, NO_ANSWER)),
        };
        outcome.map_err(|error| self.ranks.locate(rank, error))
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Send(rank, command) => {
                if matches!(command, Command::Reduce { .. }) {
                    self.check_input()?;
                }
                self.ranks.send(rank, command);
            }
            Action::Assign(rank, task) => {
                self.has_unchecked_input = true;
                self.ranks.send(rank, Command::Map(self.plan.tasks.task(task)));
            }
            Action::Accept(rank, written) => {
                self.folder.as_mut().map_or(Ok(()), |folder| folder.accept(rank.0, &written))?;
                log::debug!("{rank} wrote {}", written.part.file.name);
                self.parts.insert(written.partition, *written);
            }
            Action::Exclude(rank, reason) => self.ranks.exclude(rank, reason),
        }
        Ok(())
    }

    /// Fails if an input file has changed since it was listed. Different ranks, or passes, may then have read
    /// different versions of it, so no part so far can be trusted.
    fn check_input(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.has_unchecked_input) {
            return Ok(());
        }
        let checked = check_unchanged(self.plan.tasks.files());
        checked.inspect_err(|_| self.folder.iter_mut().for_each(|folder| folder.discard_parts()))
    }
}
