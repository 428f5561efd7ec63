//! Cancelling a job, watching its progress, and misusing the library. None of these hangs.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc::channel;
use std::time::Duration;

use tallygram::internals::{Arrival, Endpoint, Rank, Transport, network};
use tallygram::mapreduce::{Flow, Outcome, Stage, Step, Values};
use tallygram::{CancelToken, Destination, ErrorKind, Phase, Resources, Result, Scope, World};

use super::{Corpus, PATIENCE, SECOND, lines, on_ranks, oracle};

/// Counts the lines of the input in two stages. Each calls `in_stage` with its number for each record.
fn count_lines(
    world: &mut World,
    input: &Path,
    output: &Path,
    in_stage: impl Fn(usize) -> Outcome + Clone + Send + Sync + 'static,
) -> Result<Stage> {
    let resources = Resources { patience: 5 * SECOND, threads: Some(1), ..Resources::default() };
    let (mut flow, in_second) = (Flow::new(world, "lines", Destination::folder(output), resources)?, in_stage.clone());
    let first = Step::<(), u64>::lines(move |_, out| in_stage(1).and_then(|()| out.emit(&(), 1)));
    let table = flow.run(first.reduce_to_table::<u64>(|(), ones, out| out.push(&ones.sum())), &[input])?;
    let second = Step::<(), u64>::table(move |(), sum: Values<u64>, out| in_second(2).and(out.emit(&(), sum.sum())));
    flow.finish(second.reduce(|(), sum, out| Ok(writeln!(out, "{}", sum.sum::<u64>())?)), &table)
}

#[test]
fn a_job_that_is_cancelled_on_any_rank_stops_on_all_and_the_same_world_then_finishes_it() {
    for cancelling in [0, 2] {
        let (corpus, scratch) = (Corpus::new(), tempfile::tempdir().unwrap());
        let (input, output) = (corpus.folder.path().to_owned(), scratch.path().join("out"));
        let outcomes = on_ranks(network(3), move |rank, world| {
            let token = CancelToken::new();
            world.cancel_with(token.clone());
            let cancel = move |_| {
                if rank == cancelling && !token.is_cancelled() {
                    token.cancel();
                    std::thread::sleep(SECOND / 2);
                }
                Ok(())
            };
            let error = count_lines(world, &input, &output, cancel).unwrap_err();
            world.cancel_with(CancelToken::new());
            (error.kind(), count_lines(world, &input, &output, |_| Ok(())).unwrap())
        });
        let kinds = Vec::from_iter(outcomes.iter().map(|(kind, _)| *kind));
        assert_eq!(kinds, [ErrorKind::Interrupted, ErrorKind::Elsewhere, ErrorKind::Elsewhere]);
        assert_eq!(outcomes[2].1.lines().unwrap(), [oracle::wiki(&corpus.documents).lines().count().to_string()]);
        assert!(outcomes[0].1.manifest().ranks.iter().all(|rank| rank.lost.is_none()));
    }
}

#[test]
fn progress_names_each_stage_and_a_panic_in_the_observer_is_an_error() {
    let (corpus, scratch, world) = (Corpus::new(), tempfile::tempdir().unwrap(), &mut World::alone());
    let slow = |stage| {
        std::thread::sleep(if stage == 1 { Duration::from_millis(2) } else { SECOND / 2 });
        Ok(())
    };
    world.on_progress(|_| panic!("on purpose"));
    let error = count_lines(world, corpus.folder.path(), &scratch.path().join("out"), slow).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Bug);

    let (sender, received) = channel();
    world.on_progress(move |progress| sender.send(*progress).unwrap());
    count_lines(world, corpus.folder.path(), &scratch.path().join("out"), slow).unwrap();
    let reading = Vec::from_iter(received.try_iter().filter(|progress| progress.phase == Phase::Reading));
    assert!(reading.is_sorted_by_key(|progress| (progress.stage, progress.done)));
    assert_eq!([reading[0].stage, reading[reading.len() - 1].stage], [1, 2]);
    assert!(reading.iter().any(|progress| progress.done > 0 && Some(progress.done) < progress.total));
}

#[test]
fn absurd_resources_still_give_the_exact_result() {
    let corpus = Corpus::new();
    for (memory, threads, patience) in [(0, usize::MAX, Duration::ZERO), (u64::MAX, 0, Duration::MAX)] {
        let scratch = tempfile::tempdir().unwrap();
        let (options, mut setup) = corpus.job(scratch.path().join("out"), Scope::Corpus, 0);
        setup.resources = Resources { memory: Some(memory), threads: Some(threads), tmp: None, patience };
        on_ranks(network(2), move |_, world| tallygram::count(world, &options, &setup)).remove(0).unwrap();
        assert!(lines(&scratch.path().join("out")) == corpus.expected(Scope::Corpus));
    }
}

#[test]
fn ranks_that_run_different_numbers_of_jobs_do_not_hang() {
    let corpus = Corpus::new();
    for absent in [0, 1] {
        let scratch = tempfile::tempdir().unwrap();
        let (options, setup) = corpus.job(scratch.path().join("out"), Scope::Corpus, 1 << 20);
        let mut outcomes = on_ranks(network(2), move |rank, world| {
            (rank != absent).then(|| tallygram::count(world, &options, &setup).map(drop).map_err(|error| error.kind()))
        });
        assert_eq!(outcomes.remove(1 - absent), Some(if absent == 0 { Err(ErrorKind::Interrupted) } else { Ok(()) }));
    }
}

/// A transport that panics when it has sent so many messages.
struct Panicking(Endpoint, usize);

impl Transport for Panicking {
    fn rank(&self) -> Rank {
        self.0.rank()
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn host(&self) -> String {
        self.0.host()
    }

    fn send(&mut self, to: Rank, message: Vec<u8>) {
        self.1 = self.1.checked_sub(1).expect("on purpose");
        self.0.send(to, message);
    }

    fn poll(&mut self) -> Option<(Rank, Arrival)> {
        self.0.poll()
    }

    fn suspend(&mut self, _peer: Rank, _suspended: bool) {}

    fn is_busy(&self) -> bool {
        self.0.is_busy()
    }

    fn close(self: Box<Self>, _alive: bool, _status: i32) {}
}

#[test]
fn a_panic_in_the_transport_loses_the_network_and_does_not_abort_the_process() {
    let corpus = Corpus::new();
    for broken in [0, 1] {
        let scratch = tempfile::tempdir().unwrap();
        let (options, mut setup) = corpus.job(scratch.path().join("out"), Scope::Corpus, 1 << 20);
        setup.resources.patience = 3 * PATIENCE;
        let limit = |(endpoint, rank)| Panicking(endpoint, if rank == broken { 5 } else { usize::MAX });
        let endpoints = network(2).into_iter().zip(0..).map(limit).collect();
        let outcomes = on_ranks(endpoints, move |_, world| tallygram::count(world, &options, &setup).is_ok());
        assert_eq!(outcomes, [true, false]);
        assert!(lines(&scratch.path().join("out")) == corpus.expected(Scope::Corpus));
    }
}
