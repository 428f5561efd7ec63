//! Jobs of several stages: under faults, after a stop, and with input or tables that change between the stages.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use tallygram::internals::network;
use tallygram::mapreduce::{Flow, Stage, Step, Table, Values};
use tallygram::{Destination, ErrorKind, Existing, Location, Resources, Result, World};

use super::{Corpus, PATIENCE, faulty_network, lines, on_ranks, run_schedules};

/// The count of each word.
fn words(flow: &mut Flow<'_>, input: &Path) -> Result<Table<String, u64>> {
    let step = Step::<String, u64>::documents(|line, out| {
        line.text().split_ascii_whitespace().try_for_each(|word| out.emit(word, 1))
    });
    let step = step.combine(|total, more| *total += more).reduce_to_table::<u64>(|_, counts, out| {
        out.count("distinct words", 1);
        out.push(&counts.sum())
    });
    flow.run(step, &[input])
}

/// The words that follow each word, and how often they do.
fn followers(flow: &mut Flow<'_>, input: &Path) -> Result<Table<String, (String, u64)>> {
    let step = Step::<String, String>::documents(|line, out| {
        let words = Vec::from_iter(line.text().split_ascii_whitespace());
        words.windows(2).try_for_each(|pair| out.emit(pair[0], pair[1].to_owned()))
    });
    let step =
        step.reduce_to_table::<(String, u64)>(|_, next, out| next.distinct().try_for_each(|pair| out.push(&pair)));
    flow.run(step, &[input])
}

/// Writes each bigram with its count, the count of its first word, and the number of distinct words.
fn bigrams(flow: &mut Flow<'_>, words: &Table<String, u64>, followers: &Table<String, (String, u64)>) -> Result<Stage> {
    let distinct = words.counter("distinct words");
    let step = Step::<(String, String), (u64, u64)>::join(
        |first: String, count: Values<u64>, mut followers: Values<(String, u64)>, out| {
            let count = count.sum();
            followers.try_for_each(|(second, times)| out.emit(&(first.clone(), second), (times, count)))
        },
    );
    let step = step.reduce(move |(first, second), mut counts, out| {
        Ok(counts.try_for_each(|(times, count)| writeln!(out, "{first} {second} {times} {count} {distinct}"))?)
    });
    flow.finish(step, (words, followers))
}

/// Four stages. The table of words is copied first, because the copy has fewer parts than the other table.
fn whole_job(world: &mut World, input: &Path, output: &Path, memory: u64) -> Result<Stage> {
    let resources = Resources { memory: Some(memory), threads: Some(2), tmp: None, patience: PATIENCE };
    let flow = &mut Flow::new(world, "bigrams", Destination::folder(output), resources)?;
    let copy = Step::<String, u64>::table(|word: String, count: Values<u64>, out| out.emit(&word, count.sum()));
    let copy = copy.reduce_to_table::<u64>(|_, count, out| {
        out.count("distinct words", 1);
        out.push(&count.sum())
    });
    let words = words(flow, input)?;
    let (words, followers) = (flow.run(copy, &words)?, followers(flow, input)?);
    bigrams(flow, &words, &followers)
}

fn expected(corpus: &Corpus) -> String {
    let (mut words, mut pairs) = (BTreeMap::new(), BTreeMap::new());
    for line in corpus.documents.iter().flat_map(|document| document.split(['\n', '\r'])) {
        let line = Vec::from_iter(line.split_ascii_whitespace());
        line.iter().for_each(|&word| *words.entry(word).or_insert(0) += 1);
        line.windows(2).for_each(|pair| *pairs.entry((pair[0], pair[1])).or_insert(0) += 1);
    }
    let line = |((first, second), times)| format!("{first} {second} {times} {} {}\n", words[first], words.len());
    let mut lines = Vec::from_iter(pairs.into_iter().map(line));
    lines.sort_unstable();
    lines.concat()
}

fn job_with_faults(corpus: &Corpus, seed: u64) -> bool {
    let (mut rng, scratch) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
    let endpoints = faulty_network(&mut rng, [40, 150, 400]);
    let (input, output) = (corpus.folder.path().to_owned(), scratch.path().join("out"));
    let memory = rng.choice([64 << 10, 64 << 20]).unwrap();
    let mut outcomes = on_ranks(endpoints, move |_, world| whole_job(world, &input, &output, memory));
    let result = outcomes.swap_remove(0).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    assert!(lines(result.as_ref()) == expected(corpus), "seed {seed}");
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 1, "seed {seed}");
    result.manifest().ranks.iter().any(|rank| rank.lost.is_some())
}

#[test]
fn three_hundred_schedules_of_faults_in_a_job_of_four_stages_end_with_the_exact_result() {
    let losses = run_schedules(300, job_with_faults);
    assert!(losses > 100, "only {losses} schedules lost a rank");
}

fn flow<'a>(world: &'a mut World, output: &Path) -> Flow<'a> {
    Flow::new(world, "bigrams", Destination::folder(output), Resources::default()).unwrap()
}

#[test]
fn a_damaged_table_is_an_error_that_names_it_and_is_made_again_by_the_next_run() {
    let (corpus, scratch, world) = (Corpus::new(), tempfile::tempdir().unwrap(), &mut World::alone());
    let (input, output) = (corpus.folder.path(), scratch.path().join("out"));
    let part = scratch.path().join("out.steps/0002/part-00003.table");
    for seed in 0..30 {
        let flow = &mut flow(world, &output);
        let (words, followers) = (words(flow, input).unwrap(), followers(flow, input).unwrap());
        let (mut bytes, mut rng) = (std::fs::read(&part).unwrap(), fastrand::Rng::with_seed(seed));
        let at = rng.usize(..bytes.len());
        bytes[at] ^= 1 << rng.u8(..8);
        std::fs::write(&part, bytes).unwrap();
        for error in [bigrams(flow, &words, &followers).unwrap_err(), followers.to_vec().unwrap_err()] {
            assert_eq!(error.locations(), [Location::File { path: part.clone().into(), line: None }], "{error}");
            assert!(error.problem().contains("damaged"), "seed {seed}: {error}");
        }
    }
    let flow = &mut flow(world, &output);
    let (words, followers) = (words(flow, input).unwrap(), followers(flow, input).unwrap());
    assert!(lines(bigrams(flow, &words, &followers).unwrap().as_ref()) == expected(&corpus));
}

#[test]
fn input_that_changes_between_two_stages_is_an_error() {
    for (changed, problem) in [("a.txt", "changed from 4 to 6 bytes"), ("b.txt", "gained or lost a file")] {
        let (scratch, world) = (tempfile::tempdir().unwrap(), &mut World::alone());
        let (input, flow) = (scratch.path().join("in"), &mut flow(world, &scratch.path().join("out")));
        std::fs::create_dir(&input).and_then(|()| std::fs::write(input.join("a.txt"), "a b\n")).unwrap();
        words(flow, &input).unwrap();
        std::fs::write(input.join(changed), "a b c\n").unwrap();
        let error = followers(flow, &input).err().unwrap();
        assert!(error.kind() == ErrorKind::Host && error.problem().contains(problem), "{error}");
    }
}

#[test]
fn a_stage_is_run_again_if_an_earlier_one_has_other_output() {
    let (scratch, world) = (tempfile::tempdir().unwrap(), &mut World::alone());
    let input = scratch.path().join("in.txt");
    // The two tables of words have the same size.
    for (text, word) in [("a a\n", "a"), ("b b\n", "b")] {
        std::fs::write(&input, text).unwrap();
        let flow = &mut flow(world, &scratch.path().join("out"));
        let words = words(flow, &input).unwrap();
        let invert = Step::<u64, String>::table(|word: String, count: Values<u64>, out| out.emit(&count.sum(), word));
        let invert = invert.reduce_to_table::<String>(|_, mut words, out| words.try_for_each(|word| out.push(&word)));
        assert_eq!(flow.run(invert, &words).unwrap().to_vec().unwrap(), [(2, word.to_owned())]);
    }
}

#[test]
fn a_step_reads_the_text_of_an_earlier_one() {
    let (scratch, world) = (tempfile::tempdir().unwrap(), &mut World::alone());
    let (input, flow) = (scratch.path().join("in.txt"), &mut flow(world, &scratch.path().join("out")));
    std::fs::write(&input, "b\na\nb\n").unwrap();
    let count = Step::<String, ()>::lines(|line, out| out.emit(line.text(), ()));
    let counts = flow.run(count.reduce(|word, all, out| out.json(&(word, all.count()))), &[input]).unwrap();
    let invert = Step::<u64, String>::lines(|line, out| line.json().and_then(|(word, count)| out.emit(&count, word)));
    let invert = invert.reduce(|count, words, out| out.csv(&[count.to_string(), words.collect()]));
    assert_eq!(flow.finish(invert, &[counts]).unwrap().lines().unwrap(), ["1,a", "2,b"]);
}

#[test]
fn a_second_flow_to_the_same_folder_is_refused_between_the_stages_of_the_first() {
    let (corpus, scratch) = (Corpus::new(), tempfile::tempdir().unwrap());
    let (input, output, [first, second]) =
        (corpus.folder.path(), scratch.path().join("out"), &mut [(); 2].map(|()| World::alone()));
    let first = &mut flow(first, &output);
    let table = words(first, input).unwrap();
    let error = followers(&mut flow(second, &output), input).err().unwrap();
    assert!(error.problem().contains("another job is writing"), "{error}");
    let followers = followers(first, input).unwrap();
    assert!(lines(bigrams(first, &table, &followers).unwrap().as_ref()) == expected(&corpus));
}

#[test]
fn an_output_path_that_ends_in_two_dots_loses_no_result_inside_it() {
    let (corpus, scratch, world) = (Corpus::new(), tempfile::tempdir().unwrap(), &mut World::alone());
    let (input, kept) = (corpus.folder.path(), scratch.path().join("out/0001"));
    whole_job(world, input, &kept, 1 << 20).unwrap();
    let destination = Destination::Folder { path: kept.join(".."), existing: Existing::Replace, parts: None };
    let flow = &mut Flow::new(world, "other", destination, Resources::default()).unwrap();
    let (words, followers) = (words(flow, input).unwrap(), followers(flow, input).unwrap());
    bigrams(flow, &words, &followers).unwrap();
    assert!(lines(&kept) == expected(&corpus) && lines(&scratch.path().join("out")) == expected(&corpus));
}

#[test]
fn a_rank_that_cannot_start_a_later_stage_is_excluded_from_it() {
    let (corpus, scratch) = (Corpus::new(), tempfile::tempdir().unwrap());
    let (input, output) = (corpus.folder.path().to_owned(), scratch.path().join("out"));
    let results = on_ranks(network(3), move |rank, world| {
        let tmp = tempfile::tempdir().unwrap();
        let resources = Resources { tmp: Some(tmp.path().to_owned()), ..Resources::default() };
        let flow = &mut Flow::new(world, "bigrams", Destination::folder(&output), resources).unwrap();
        let words = words(flow, &input).unwrap();
        let _kept = (rank == 2).then_some(tmp);
        let followers = followers(flow, &input).unwrap();
        bigrams(flow, &words, &followers).unwrap()
    });
    assert!(lines(results[0].as_ref()) == expected(&corpus));
    let is_lost = Vec::from_iter(results[0].manifest().ranks.iter().map(|rank| rank.lost.is_some()));
    assert_eq!(is_lost, [true, true, false]);
}
