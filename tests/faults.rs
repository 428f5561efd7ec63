//! The whole engine over the network in memory, with seeded faults at any message.

#[path = "faults/compression.rs"]
mod compression;
#[path = "faults/control.rs"]
mod control;
#[path = "support/oracle.rs"]
mod oracle;
#[path = "faults/stages.rs"]
mod stages;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tallygram::internals::{Endpoint, Fault, Rank, Transport, network};
use tallygram::mapreduce::{Flow, Step};
use tallygram::{CountOptions, Destination, ErrorKind, Existing, Inputs, Manifest, Resources, Scope, Setup, World};

const SECOND: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_millis(60);

/// Keeps the watchdog's test apart from the one that loads every core, which could make a rank miss its
/// short patience and be lost for silence.
static CORES: Mutex<()> = Mutex::new(());

/// Runs `body` on every rank, and returns what each returned. A rank that hangs fails the test.
fn on_ranks<T: Send + 'static, E: Transport + Send + 'static>(
    endpoints: Vec<E>,
    body: impl Fn(usize, &mut World) -> T + Clone + Send + 'static,
) -> Vec<T> {
    let start = |(rank, endpoint): (usize, E)| {
        let (body, (sender, receiver)) = (body.clone(), std::sync::mpsc::channel());
        std::thread::spawn(move || sender.send(body(rank, &mut World::over(Box::new(endpoint)))));
        receiver
    };
    let receivers: Vec<_> = endpoints.into_iter().enumerate().map(start).collect();
    receivers.iter().map(|receiver| receiver.recv_timeout(Duration::from_secs(120)).expect("a rank hangs")).collect()
}

fn lines(folder: &Path) -> String {
    let parts = Manifest::read(folder).unwrap().parts;
    let text: String =
        parts.iter().map(|part| std::fs::read_to_string(folder.join(&part.file.name)).unwrap()).collect();
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    lines.sort_unstable();
    lines.concat()
}

/// Ten tasks with only a little text.
struct Corpus {
    folder: tempfile::TempDir,
    documents: Vec<String>,
}

impl Corpus {
    fn new() -> Self {
        let (folder, documents) = (tempfile::tempdir().unwrap(), oracle::documents(0, 10, 30));
        for (number, document) in documents.iter().enumerate() {
            // A frame that zstd skips makes the file large enough to be a task of its own.
            let padding = [&0x184D_2A50_u32.to_le_bytes()[..], &300_000_u32.to_le_bytes(), &[0; 300_000]].concat();
            let text = zstd::encode_all(
                oracle::wiki(std::slice::from_ref(document)).replace("d000", &format!("d{number}")).as_bytes(),
                1,
            )
            .unwrap();
            std::fs::write(folder.path().join(format!("{number}.zst")), [text, padding].concat()).unwrap();
        }
        Self { folder, documents }
    }

    fn job(&self, output: PathBuf, scope: Scope, memory: u64) -> (CountOptions, Setup) {
        let mut options = CountOptions { orders: "1-3".parse().unwrap(), scope, ..CountOptions::default() };
        options.text.pretokenized = true;
        let resources = Resources { memory: Some(memory), threads: Some(2), tmp: None, patience: PATIENCE };
        let destination = Destination::Folder { path: output, existing: Existing::Refuse, parts: Some(10) };
        (options, Setup { inputs: Inputs::new([self.folder.path()]), destination, resources })
    }

    fn expected(&self, scope: Scope) -> String {
        let named = |(number, one)| {
            String::from_iter(oracle::tsv(one, 1..=3).lines().map(|line| format!("d{number}\t{line}\n")))
        };
        if scope == Scope::PerDoc {
            self.documents.chunks(1).enumerate().map(named).collect()
        } else {
            oracle::tsv(&self.documents, 1..=3)
        }
    }
}

/// Two to five ranks with up to four faults. Each comes within a number of messages that is one of `messages`.
fn faulty_network(rng: &mut fastrand::Rng, messages: [usize; 3]) -> Vec<Endpoint> {
    let size = rng.usize(2..6);
    let mut endpoints = network(size);
    for _ in 0..rng.usize(1..5) {
        let (rank, peer, time) = (rng.usize(..size), Rank(rng.usize(..size)), PATIENCE.mul_f64(rng.f64() * 3.0));
        let fault = match rng.u8(..8) {
            0..3 if rank != 0 || rng.u8(..4) == 0 => Fault::Death { noticed: rng.bool() },
            3 | 4 => Fault::Freeze(time),
            5 => Fault::Cut(peer),
            _ => Fault::Delay(peer, time),
        };
        let messages = rng.choice(messages).unwrap();
        endpoints[rank].schedule(rng.usize(..messages), fault);
    }
    endpoints
}

/// Runs the schedules with the first so many seeds, several at once. Returns how many lost a rank.
fn run_schedules(seeds: u64, run: fn(&Corpus, u64) -> bool) -> u64 {
    let _alone = CORES.lock();
    let (corpus, next, losses) = (Corpus::new(), AtomicU64::new(0), AtomicU64::new(0));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                while let seed = next.fetch_add(1, Relaxed)
                    && seed < seeds
                {
                    losses.fetch_add(run(&corpus, seed).into(), Relaxed);
                }
            });
        }
    });
    losses.into_inner()
}

/// Returns whether a rank was lost.
fn count_with_faults(corpus: &Corpus, seed: u64) -> bool {
    let (mut rng, scratch) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
    let endpoints = faulty_network(&mut rng, [15, 40, 120]);
    let (output, scope) =
        (scratch.path().join("out"), if seed.is_multiple_of(4) { Scope::PerDoc } else { Scope::Corpus });
    let (options, setup) = corpus.job(output.clone(), scope, rng.choice([64 << 10, 64 << 20]).unwrap());
    let outcomes = on_ranks(endpoints, move |_, world| tallygram::count(world, &options, &setup));
    // A rank 0 that is cut off from all others takes them for dead, and finishes alone.
    let manifest = outcomes[0].clone().unwrap_or_else(|error| panic!("seed {seed}: {error}")).unwrap();
    assert!(lines(&output) == corpus.expected(scope), "seed {seed}");
    assert_eq!(
        manifest.input.get("words"),
        corpus.documents.concat().split_ascii_whitespace().count() as u64,
        "seed {seed}"
    );
    let files = manifest.parts.iter().flat_map(|part| part.files()).count();
    assert_eq!(std::fs::read_dir(&output).unwrap().count(), files + 1, "seed {seed}");
    manifest.ranks.iter().any(|rank| rank.lost.is_some())
}

#[test]
fn a_thousand_schedules_of_deaths_delays_and_late_returns_end_with_the_exact_result() {
    let losses = run_schedules(1000, count_with_faults);
    assert!(losses > 400, "only {losses} schedules lost a rank");
}

/// Counts lines on three ranks. `trouble` is called with the rank at each line.
fn troubled_flow(
    patience: Duration,
    trouble: fn(usize) -> tallygram::mapreduce::Outcome,
) -> (tallygram::Result<Manifest>, tempfile::TempDir) {
    let (corpus, scratch) = (Corpus::new(), tempfile::tempdir().unwrap());
    let (input, output) = (corpus.folder.path().to_owned(), scratch.path().join("out"));
    let mut outcomes = on_ranks(network(3), move |rank, world| {
        let step = Step::<(), u64>::lines(move |_, out| trouble(rank).and_then(|()| out.emit(&(), 1)));
        let step = step.reduce(|(), ones, out| Ok(writeln!(out, "{}", ones.count())?));
        let resources = Resources { patience, threads: Some(1), ..Resources::default() };
        Flow::new(world, "lines", Destination::folder(&output), resources)?
            .finish(step, &[&input])
            .map(|stage| stage.manifest().clone())
    });
    if outcomes[0].is_ok() {
        assert_eq!(
            lines(&scratch.path().join("out")),
            format!("{}\n", oracle::wiki(&corpus.documents).lines().count())
        );
    }
    (outcomes.remove(0), scratch)
}

fn full_disk() -> tallygram::mapreduce::Outcome {
    Err(tallygram::Error::new(ErrorKind::Host, "the disk is full").into())
}

#[test]
fn a_task_that_fails_on_one_host_is_done_by_another_and_one_that_fails_on_all_ends_the_job() {
    for (rank, trouble) in [
        (0, (|rank| if rank == 0 { full_disk() } else { Ok(()) }) as fn(_) -> _),
        (2, |rank| if rank == 2 { full_disk() } else { Ok(()) }),
    ] {
        assert!(
            troubled_flow(SECOND, trouble).0.unwrap().ranks[rank].lost.as_ref().unwrap().contains("the disk is full")
        );
    }
    assert!(troubled_flow(SECOND, |_| full_disk()).0.unwrap_err().to_string().contains("the disk is full"));
}

#[test]
fn an_error_of_any_kind_in_a_jobs_own_code_ends_the_job() {
    let (outcome, _) = troubled_flow(SECOND, |_| Err(tallygram::Error::new(ErrorKind::Elsewhere, "on purpose").into()));
    assert!(format!("{:?}", outcome.unwrap_err()).ends_with(": on purpose (Data)"));
}

#[test]
fn a_panic_on_any_rank_ends_the_job_and_leaves_nothing() {
    let (outcome, scratch) = troubled_flow(SECOND, |rank| if rank == 1 { panic!("on purpose") } else { Ok(()) });
    assert!(outcome.unwrap_err().to_string().starts_with("rank 1 on memory-1: a thread panicked: on purpose"));
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 0);
}

#[test]
fn a_slow_worker_is_not_a_dead_one() {
    static NAP: std::sync::Once = std::sync::Once::new();
    let (outcome, _) = troubled_flow(SECOND, |rank| {
        if rank == 1 {
            NAP.call_once(|| std::thread::sleep(Duration::from_secs(4)));
        }
        Ok(())
    });
    assert!(NAP.is_completed() && outcome.unwrap().ranks.iter().all(|rank| rank.lost.is_none()));
}

#[test]
fn a_worker_that_hangs_on_its_disk_is_excluded() {
    let hang = |rank| {
        while rank == 1 && !DONE.is_completed() {
            std::thread::sleep(PATIENCE);
        }
        Ok(())
    };
    static DONE: std::sync::Once = std::sync::Once::new();
    let _alone = CORES.lock();
    let (outcome, _) = troubled_flow(PATIENCE * 3, hang);
    DONE.call_once(|| ());
    let lost: Vec<_> = outcome.unwrap().ranks.into_iter().map(|rank| rank.lost.unwrap_or_default()).collect();
    assert!(lost[1].contains("nothing was read or written") && lost[0].is_empty() && lost[2].is_empty(), "{lost:?}");
}
