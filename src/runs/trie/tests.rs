use std::collections::BTreeMap;

use super::*;
use crate::base::StopFlag;
use crate::runs::{Partition, RunStorage, RunWriter, Segments, SpillFolder};

type Keys = BTreeMap<Vec<Vec<u8>>, Tally>;

/// Keys with all their prefixes, from words that tie in every way that a place can.
fn random_keys(rng: &mut fastrand::Rng) -> Keys {
    let mut keys = Keys::new();
    for _ in 0..rng.usize(..40) {
        let mut key = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let mut word = vec![b'x'; rng.choice([0, 0, 0, 0, 0, 0, 5, 10, 11, 12, 15, 46, 126, 253, 3000]).unwrap()];
            word.extend((0..rng.usize(..3)).map(|_| rng.choice([0, b' ', b'x', b'x', 255]).unwrap()));
            key.push(word);
            let count = rng.choice([0, 1, 1, 1, 1, 1, 1, 1, 13, 14, 1 << 40]).unwrap();
            keys.insert(key.clone(), Tally { count, repeats: if rng.u8(..8) == 0 { count / 2 } else { 0 } });
        }
    }
    keys
}

/// Words with no space may join in chains.
fn write(keys: &Keys, chains: bool, sink: &mut impl Sink) -> crate::Result<()> {
    keys.iter().try_for_each(|(key, &tally)| match &key[key.len() - 1][..] {
        word if chains && !word.contains(&b' ') => sink.push_word(key.len(), word.into(), tally),
        word => sink.push(key.len(), word.into(), tally),
    })
}

#[test]
fn merged_runs_are_the_sorted_sum_whatever_the_memory() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let space = RunStorage::new(
            &SpillFolder::new(std::env::temp_dir()),
            rng.choice([0, 20_000, 1 << 30]).unwrap(),
            StopFlag::default(),
        );
        let memory = rng.choice([0, 50_000, 1 << 20]).unwrap();
        let shelf = Segments::new(space.clone(), 1, memory, 1);
        let mut run_writer = RunWriter::new(space.clone());
        let mut expected = Keys::new();
        for _ in 0..rng.usize(..40) {
            let keys = random_keys(&mut rng);
            shelf.add::<Trie>(&mut run_writer, |_, out| write(&keys, rng.u8(..4) > 0, out)).unwrap();
            for (key, tally) in keys {
                *expected.entry(key).or_default() += tally;
            }
        }
        let (mut key, mut merged) = (Vec::new(), Vec::new());
        let mut sink = |depth: usize, word: Word<'_>, tally| {
            key.truncate(depth - 1);
            key.push(word.bytes().to_vec());
            merged.push((key.clone(), tally));
            Ok(())
        };
        merge_runs(shelf.runs(Partition(0)), Vec::new(), memory, &space, &mut sink).unwrap();
        assert!(merged == Vec::from_iter(expected), "seed {seed}");
    }
}

#[test]
fn a_run_that_is_cut_inside_a_record_is_an_error() {
    let mut encoder = Encoder::new(Vec::new());
    encoder.push(1, b"word"[..].into(), Tally::of(1000)).unwrap();
    let bytes = encoder.finish().unwrap();
    for end in 1..bytes.len() {
        assert!(Cursor::new(&bytes[..end], 0).advance().is_err(), "cut at {end}");
    }
}

#[test]
fn memory_comes_back_when_its_runs_are_dropped() {
    let space = RunStorage::new(&SpillFolder::new(std::env::temp_dir()), 10_000, StopFlag::default());
    let mut run_writer = RunWriter::new(space.clone());
    run_writer.adopt(vec![0; 6000]).unwrap();
    run_writer.adopt(vec![0; 6000]).unwrap();
    let run = run_writer.take(0);
    assert_eq!((run.size(), space.free()), (12_000, 4000));
    drop(run);
    assert_eq!(space.free(), 10_000);
}
