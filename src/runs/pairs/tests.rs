use std::collections::BTreeMap;
use std::io::Cursor;

use super::*;
use crate::base::{Result, StopFlag};
use crate::runs::{Partition, RunStorage, RunWriter, Segments, SpillFolder};

type Groups = BTreeMap<Vec<u8>, BTreeMap<Vec<u8>, u64>>;

/// Bytes that often tie in their sort prefix, and whose sizes need headers of one, two and three bytes.
fn random_bytes(rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = vec![b'x'; rng.choice([0, 0, 0, 6, 7, 8, 30, 31, 5000]).unwrap()];
    bytes.extend((0..rng.usize(..3)).map(|_| rng.choice([0, b'x', 255]).unwrap()));
    bytes
}

/// A key, a value, and how often that occurs.
type Pair = (Vec<u8>, Vec<u8>, u64);

fn read_all(mut merger: PairMerger) -> Result<Vec<Pair>> {
    let (mut key, mut value, mut all) = (Vec::new(), Vec::new(), Vec::new());
    while merger.next_key(&mut key)? {
        while let Some(times) = merger.take_distinct_value(&mut value)? {
            all.push((key.clone(), value.clone(), times));
        }
    }
    Ok(all)
}

#[test]
fn merged_runs_give_each_key_once_with_its_values_in_order_whatever_the_memory() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let allowance = rng.choice([0, 20_000, 1 << 30]).unwrap();
        let storage = RunStorage::new(&SpillFolder::new(std::env::temp_dir()), allowance, StopFlag::default());
        let memory = rng.choice([0, 50_000, 1 << 20]).unwrap();
        let (segments, mut writer) = (Segments::new(storage.clone(), 1, memory, 1), RunWriter::new(storage.clone()));
        let mut expected = Groups::new();
        for _ in 0..rng.usize(..30) {
            let mut batch = Groups::new();
            for _ in 0..rng.usize(..40) {
                let (key, value) = (random_bytes(&mut rng), random_bytes(&mut rng));
                let times = rng.choice([1, 1, 1, 2, 1 << 40]).unwrap();
                for groups in [&mut batch, &mut expected] {
                    *groups.entry(key.clone()).or_default().entry(value.clone()).or_default() += times;
                }
            }
            let added = segments.add::<Pairs>(&mut writer, |_, out| {
                batch.iter().try_for_each(|(key, values)| {
                    out.key(key)?;
                    values.iter().try_for_each(|(value, &times)| out.value(value, times))
                })
            });
            added.unwrap();
        }
        let merger = || PairMerger::new(segments.runs(Partition(0)), memory, &storage).unwrap();
        let flat = expected.iter().flat_map(|(key, all)| all.iter().map(|(value, &n)| (key.clone(), value.clone(), n)));
        assert!(read_all(merger()).unwrap() == Vec::from_iter(flat), "seed {seed}");

        // A reducer may leave values unread.
        let (mut merger, mut key, mut keys) = (merger(), Vec::new(), Vec::new());
        while merger.next_key(&mut key).unwrap() {
            (0..rng.usize(..3)).for_each(|_| merger.skip_value().unwrap());
            keys.push(key.clone());
        }
        assert!(keys.iter().eq(expected.keys()), "seed {seed}");
    }
}

#[test]
fn the_documented_example_has_those_bytes_and_is_an_error_when_cut_inside_an_item() {
    let mut encoder = PairEncoder::new(Vec::new());
    encoder.key(b"to").and(encoder.value(b"a", 1)).and(encoder.value(b"bc", 2)).unwrap();
    let bytes = encoder.finish().unwrap();
    assert_eq!(bytes, b"\x08to\x05a\x0a\x02bc");
    for end in 0..=bytes.len() {
        let read = PairMerger::of_one(Box::new(Cursor::new(bytes[..end].to_vec()))).and_then(read_all);
        assert_eq!(read.is_ok(), [0, 5, 9].contains(&end), "cut at {end}");
    }
}
