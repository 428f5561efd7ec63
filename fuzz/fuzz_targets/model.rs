//! Stores any bytes as a block of a `model` part, or as its index, with checksums that match. Queries may then
//! fail, but must not panic or use much memory.

#![no_main]

use std::sync::LazyLock;

use tallygram::{Checksum, FileSum};
use tallygram::{CountOptions, Counts, Format, Manifest, Orders, Ranking, Setup, World};
use tempfile::TempDir;

static EMPTY: LazyLock<(TempDir, Manifest)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let options = CountOptions { format: Format::Model, orders: Orders::ALL, ..CountOptions::default() };
    let manifest = tallygram::count(&mut World::alone(), &options, &Setup::new([""; 0], folder.path()));
    (folder, manifest.unwrap().unwrap())
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((mode, data)) = data.split_first() else { return };
    let (folder, mut manifest) = (EMPTY.0.path(), EMPTY.1.clone());
    let block = if mode % 4 == 0 { data.to_vec() } else { zstd::bulk::compress(data, -5).unwrap() };
    let line = format!("0\t{}\t0\t9\t{}\ta\n", block.len(), String::from(Checksum::of(&block)));
    let index = [line.as_bytes(), if mode % 4 == 1 { data } else { &[] }].concat();
    let store = |file: &mut FileSum, bytes: &[u8]| {
        (file.bytes, file.checksum) = (bytes.len() as u64, Checksum::of(bytes));
        std::fs::write(folder.join(&file.name), bytes).unwrap();
    };
    store(&mut manifest.parts[0].file, &block);
    store(&mut manifest.parts[0].indexes[0], &index);
    std::fs::write(folder.join("_manifest.json"), manifest.to_json()).unwrap();

    let counts = Counts::open(folder).unwrap();
    let _ = counts.top(3, Orders::ALL, Ranking::Count);
    let _ = counts.lookup(&["a", "a b", "z"]);
    let _ = counts.extensions("a", |_, _| Ok(()));
});
