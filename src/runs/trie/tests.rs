use std::collections::BTreeMap;

use super::cursor::Cursor;
use super::*;
use crate::base::{PaddedBytes, StopFlag};
use crate::runs::{Partition, RunStorage, RunWriter, Segments, SpillFolder};

type Keys = BTreeMap<Vec<Vec<u8>>, Tally>;

/// Keys with all their prefixes, from words whose merge keys tie in every possible way.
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

/// The keys as a run. With `chains`, words that have no space are joined where possible.
fn encode(keys: &Keys, chains: bool) -> RecordWriter {
    let mut sink = RecordWriter::default();
    let pushed = keys.iter().try_for_each(|(key, &tally)| match &key[key.len() - 1][..] {
        word if chains && !word.contains(&b' ') => sink.push_word(key.len(), word.into(), tally),
        word => sink.push(key.len(), word.into(), tally),
    });
    pushed.map(|()| sink).unwrap()
}

/// The n-grams of a sentence, up to the order `longest`.
fn ngrams(sentence: &str, longest: usize) -> Keys {
    let (words, mut keys) = (Vec::from_iter(sentence.split(' ').map(Vec::from)), Keys::new());
    for ngram in (1..=longest).flat_map(|order| words.windows(order)) {
        *keys.entry(ngram.to_vec()).or_default() += Tally::of(1);
    }
    keys
}

#[test]
fn the_example_of_the_encoding_has_the_documented_bytes() {
    let run = encode(&ngrams("to be or not to be", 3), true);
    assert_eq!(run.encoded(), b"\x92\x02be\xA1\x06or not\x91\x09not to be\x91\x09or not to\x92\x05to be\xB1\x02or");
    assert_eq!(run.size(), 45);
    let frequent = Keys::from([(vec![b"be".to_vec()], Tally::of(300))]);
    assert_eq!(encode(&frequent, true).encoded(), b"\x9E\xAC\x02\x02be");
}

#[test]
fn the_example_of_the_merge_takes_the_documented_steps() {
    struct Steps(Vec<String>);
    impl RecordSink for Steps {
        fn push(&mut self, depth: usize, words: PaddedBytes<'_>, tally: Tally) -> crate::Result<()> {
            self.0.push(format!("{depth} {}: {}", words.bytes().escape_ascii(), tally.count));
            Ok(())
        }

        fn push_chain(&mut self, depth: usize, chain: PaddedBytes<'_>, tally: Tally) -> crate::Result<()> {
            self.push(depth, chain, tally)
        }
    }
    let runs = ["be it", "let it be"].map(|sentence| encode(&ngrams(sentence, 2), true));
    let mut steps = Steps(Vec::new());
    tournament::merge(runs.iter().map(|run| Cursor::new(run.encoded(), 100)).collect(), &mut steps).unwrap();
    assert_eq!(steps.0, ["1 be: 2", "2 it: 1", "1 it: 2", "2 be: 1", "1 let it: 1"]);
}

#[test]
fn merged_runs_are_the_sorted_sum_whatever_the_memory() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let storage = RunStorage::new(
            &SpillFolder::new(std::env::temp_dir()),
            rng.choice([0, 20_000, 1 << 30]).unwrap(),
            StopFlag::default(),
        );
        let memory = rng.choice([0, 50_000, 1 << 20]).unwrap();
        let segments = Segments::new(storage.clone(), 1, memory, 1);
        let mut run_writer = RunWriter::new(storage.clone());
        let mut expected = Keys::new();
        for _ in 0..rng.usize(..40) {
            let keys = random_keys(&mut rng);
            let run = encode(&keys, rng.u8(..4) > 0);
            segments
                .add::<Trie>(&mut run_writer, |_, out| out.push_encoded(run.encoded(), run.longest_record()))
                .unwrap();
            for (key, tally) in keys {
                *expected.entry(key).or_default() += tally;
            }
        }
        let (mut key, mut merged) = (Vec::new(), Vec::new());
        let mut sink = |depth: usize, word: PaddedBytes<'_>, tally| {
            key.truncate(depth - 1);
            key.push(word.bytes().to_vec());
            merged.push((key.clone(), tally));
            Ok(())
        };
        merge_runs(segments.runs(Partition(0)), Vec::new(), memory, &storage, &mut sink).unwrap();
        assert!(merged == Vec::from_iter(expected), "seed {seed}");
    }
}

#[test]
fn a_run_that_is_cut_inside_a_record_is_an_error() {
    let run = encode(&Keys::from([(vec![b"word".to_vec()], Tally::of(1000))]), false);
    let bytes = run.encoded();
    for end in 1..bytes.len() {
        assert!(Cursor::new(&bytes[..end], 0).skip_record().is_err(), "cut at {end}");
    }
}

#[test]
fn memory_comes_back_when_its_runs_are_dropped() {
    let storage = RunStorage::new(&SpillFolder::new(std::env::temp_dir()), 10_000, StopFlag::default());
    let mut run_writer = RunWriter::new(storage.clone());
    run_writer.adopt(vec![0; 6000]).unwrap();
    run_writer.adopt(vec![0; 6000]).unwrap();
    let run = run_writer.take(0);
    assert_eq!((run.size(), storage.free()), (12_000, 4000));
    drop(run);
    assert_eq!(storage.free(), 10_000);
}
