//! Writes results through the store alone, with no engine.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::base::{Error, StopFlag, Totals};
use crate::runs::Partition;

const TEXT: &[u8] = b"0123456789";
const PART: &str = "part-00000.bin";

/// Commits a result whose one part holds [`TEXT`].
fn write_result(path: &Path) {
    let (options, token) = (serde_json::json!({"job": "test"}), 7);
    let claim = Folder::claim(path, Identity::new(&options, 1, &[]), Existing::Refuse, token, Durability::Unsynced);
    let Claim::Open(mut folder) = claim.unwrap() else { panic!("the folder is new") };
    folder.begin().unwrap();

    let target = Target::new(Some(path.to_owned()), token, 0, Durability::Unsynced, StopFlag::default());
    let mut file = target.file(PART.to_owned()).unwrap();
    file.write_all(TEXT).unwrap();
    let part = Part { file: file.finish().unwrap(), indexes: Vec::new() };
    target.close(&part).unwrap();

    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        tallygram: String::new(),
        id: Some(folder.id()),
        options,
        job: None,
        input: Totals::default(),
        orders: Vec::new(),
        parts: vec![part.clone()],
        seconds: 0.0,
        passes: 1,
        resumed_parts: 0,
        ranks: Vec::new(),
    };
    let written = Written { partition: Partition(0), part, statistics: String::new(), totals: Totals::default() };
    folder.accept(0, &written).unwrap();
    folder.finish(&manifest).unwrap();
}

fn open_result(path: &Path) -> (Arc<Snapshot>, FileSum) {
    let snapshot = Arc::new(Snapshot::open(path).unwrap());
    let file = snapshot.manifest().parts[0].file.clone();
    (snapshot, file)
}

#[test]
fn readers_of_one_object_have_their_own_positions() {
    let folder = tempfile::tempdir().unwrap();
    write_result(folder.path());
    let (snapshot, file) = open_result(folder.path());
    let object = snapshot.object(&file).unwrap();
    let (mut first, mut second) = (object.reader_at(2), object.reader_at(0));
    assert_eq!(second.seek(SeekFrom::End(-3)).unwrap(), 7);
    assert!(second.seek(SeekFrom::Current(-8)).is_err());
    assert_eq!(std::io::read_to_string(&mut first).unwrap(), "23456789");
    assert_eq!(std::io::read_to_string(&mut second).unwrap(), "789");
    assert_eq!(object.read_exact_at(&mut [0; 2], 9).unwrap_err().kind(), std::io::ErrorKind::UnexpectedEof);
}

#[test]
fn a_verified_reader_detects_damage_even_if_only_the_expected_bytes_are_read() {
    let folder = tempfile::tempdir().unwrap();
    write_result(folder.path());
    let (snapshot, file) = open_result(folder.path());
    assert_eq!(std::io::read_to_string(snapshot.reader(&file).unwrap()).unwrap().as_bytes(), TEXT);
    for (damaged, wanted) in [("0123456780", 10), ("012345678", 10), ("", 10), ("0123456789A", 11)] {
        std::fs::write(folder.path().join(PART), damaged).unwrap();
        let error = Error::from(snapshot.reader(&file).unwrap().read_exact(&mut vec![0; wanted]).unwrap_err());
        assert!(error.problem().contains("is damaged"), "{damaged}: {error}");
    }
}

#[test]
fn stage_results_are_removed_and_the_users_files_among_them_stay() {
    let parent = tempfile::tempdir().unwrap();
    let (result, steps) = (parent.path().join("out/"), parent.path().join("out.steps"));
    StagesLock::take(&result, Durability::Unsynced).and_then(StagesLock::remove_results).unwrap();

    let stages = [1, 2].map(|number| stage_folder(&result, number).unwrap());
    assert_eq!(stages, [steps.join("0001"), steps.join("0002")]);
    stages.iter().for_each(|stage| write_result(stage));
    std::fs::write(stages[1].join("notes.txt"), "mine").unwrap();
    StagesLock::take(&result, Durability::Unsynced).and_then(StagesLock::remove_results).unwrap();
    assert!(!stages[0].exists());
    assert_eq!(Vec::from_iter(stages[1].read_dir().unwrap().map(|entry| entry.unwrap().file_name())), ["notes.txt"]);

    std::fs::remove_dir_all(&stages[1]).unwrap();
    write_result(&stages[0]);
    StagesLock::take(&result, Durability::Unsynced).and_then(StagesLock::remove_results).unwrap();
    assert!(!steps.exists());
}
