//! These tests pin the stored bytes. If one fails, results on users' disks would no longer be read or reproduced.

use super::*;

type Rows = Vec<(String, Tally)>;

/// The decompressed blocks of these rows.
fn encode(rows: &Rows) -> Vec<Vec<u8>> {
    let (mut encoder, mut key, mut frames) = (ModelEncoder::new().unwrap(), KeyBuffer::default(), Vec::new());
    for (ngram, tally) in rows {
        key.set_text(ngram.as_bytes().into()).unwrap();
        if encoder.add(&mut key, *tally).unwrap() {
            frames.push(encoder.finish_block().unwrap());
            key.set_sent(0);
        }
    }
    frames.push(encoder.finish_block().unwrap());
    frames.iter().map(|frame| zstd::decode_all(&frame[..]).unwrap()).collect()
}

fn decode(block: &[u8]) -> Option<Rows> {
    let mut rows = Rows::new();
    let is_well_formed = visit_rows(block, 0, usize::MAX, |row| {
        assert_eq!(index(row.number), rows.len());
        rows.push((String::from_utf8(row.ngram.bytes().into()).unwrap(), row.tally));
        Ok(true)
    });
    is_well_formed.unwrap().then_some(rows)
}

#[track_caller]
fn assert_stored_as(rows: &[(&str, u64, u64)], bytes: &[&[u8]]) {
    let rows = Rows::from_iter(rows.iter().map(|&(ngram, count, repeats)| (ngram.into(), Tally { count, repeats })));
    assert_eq!(encode(&rows), [bytes.concat()]);
    assert_eq!(decode(&bytes.concat()), Some(rows));
}

#[test]
fn each_field_has_its_documented_bytes() {
    assert_stored_as(&[("to be", 2, 0), ("to go", 1, 0)], &[b"\x10\x02to\xA2\x02be\xA1\x02go"]);
    assert_stored_as(&[("x", 13, 0), ("y", 14, 0), ("z", 300, 0)], &[b"\x9D\x01x\x9E\x0E\x01y\x9E\xAC\x02\x01z"]);
    assert_stored_as(&[("x", 3, 2), ("x y", 3, 2), ("x y z", 3, 1)], &[b"\x9F\x03\x02\x03x y\xBF\x03\x01\x01z"]);
    assert_stored_as(&[("x", u64::MAX - 1, 0)], &[b"\x9E\xFE", &[0xFF; 8], b"\x01\x01x"]);
    assert_stored_as(
        &[("p q r s t u v", 2, 0), ("p q r s t u v w", 1, 0)],
        &[b"\x10\x01p\x20\x01q\x30\x01r\x40\x01s\x50\x01t\x60\x01u\xF2\x01v\x81\x08\x01w"],
    );
}

#[test]
fn words_are_joined_up_to_254_bytes() {
    let [fits, too_long, alone] = [252, 253, 255].map(|size| "w".repeat(size));
    assert_stored_as(&[(&fits, 1, 0), (&format!("{fits} x"), 1, 0)], &[b"\x91\xFE", fits.as_bytes(), b" x"]);
    assert_stored_as(
        &[(&too_long, 1, 0), (&format!("{too_long} x"), 1, 0)],
        &[b"\x91\xFD", too_long.as_bytes(), b"\xA1\x01x"],
    );
    assert_stored_as(&[(&alone, 1, 0)], &[b"\x91\xFF\xFF\x01", alone.as_bytes()]);
}

#[test]
fn a_block_ends_at_64_kib_and_the_next_repeats_the_prefix() {
    let rows = Rows::from_iter((0..8193).map(|number| (format!("prefix {number:06}"), Tally::of(1))));
    let blocks = encode(&rows);
    assert_eq!((blocks.len(), blocks[0].len()), (2, 65536));
    assert_eq!(blocks[1], b"\x10\x06prefix\xA1\x06008191\xA1\x06008192");
}

#[test]
fn the_rows_of_stored_parts_are_written_as_the_same_records() {
    for name in ["1/corpus-model/part-00000", "2/corpus-model/part-00000", "2/corpus-model/part-00001"] {
        let part = std::fs::read(format!("{}/tests/stored/{name}.model", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let block = zstd::decode_all(part.strip_prefix(MAGIC).unwrap()).unwrap();
        assert_eq!(encode(&decode(&block).unwrap()), [block], "{name}");
    }
}

#[test]
fn records_that_are_cut_or_have_no_prefix_or_too_many_words_are_refused() {
    let record = b"\x9F\xAC\x02\x02\x03x y";
    assert!(decode(record).is_some());
    assert!((1..record.len()).all(|end| decode(&record[..end]).is_none()));
    assert_eq!(decode(b"\x91\x01x\xB1\x01y"), None);
    assert_eq!(decode(b"\x81\x00\x01x"), None);
    assert_eq!(decode(&[&b"\x91\xFF\xFF\x1F"[..], &b"x ".repeat(2047), b"x"].concat()), None);
}
