//! `Counts::rows`, compared with what the command prints.

use tallygram::{Counts, ErrorKind, Orders, RowBatch};

use crate::sandbox::{Sandbox, assert_same};

/// The rows of a batch, as `merge` prints them.
fn lines(batch: &RowBatch) -> Vec<String> {
    let line = |(row, ngram): (usize, &str)| {
        assert_eq!(batch.orders[row] as usize, ngram.split(' ').count());
        let name = batch.documents.get(row).map(|&document| format!("{}\t", &batch.document_names[document as usize]));
        let frequency = batch.document_frequencies.get(row).map(|documents| format!("\t{documents}"));
        format!("{}{ngram}\t{}{}\n", name.unwrap_or_default(), batch.counts[row], frequency.unwrap_or_default())
    };
    assert_eq!([batch.orders.len(), batch.counts.len()], [batch.ngrams.len(); 2]);
    assert!(!batch.ngrams.is_empty());
    batch.ngrams.iter().enumerate().map(line).collect()
}

/// Reads all batches on another thread, after the `Counts` is gone.
fn batches(counts: Counts, orders: &str) -> Vec<RowBatch> {
    let rows = counts.rows(orders.parse().unwrap()).unwrap();
    drop(counts);
    std::thread::spawn(|| rows.map(Result::unwrap).collect()).join().unwrap()
}

fn sorted_lines(batches: &[RowBatch]) -> String {
    let mut all = Vec::from_iter(batches.iter().flat_map(lines));
    all.sort();
    all.concat()
}

#[test]
fn the_rows_equal_the_printed_output_in_every_format_and_scope() {
    let (sandbox, _) = Sandbox::with_documents(40, 30, 200);
    let open = || Counts::open(sandbox.path("out")).unwrap();
    for scope in ["", "--doc-freq", "--per-doc", "--per-doc --one-file-each"] {
        let formats = ["tsv", "tsv.gz", "tsv.zst", "parquet", "model"];
        for format in &formats[..if scope.contains("one-file") { 3 } else { 5 }] {
            let case = format!("{scope} --format {format}");
            sandbox.run(&format!("count in.txt --pretokenized --parts 3 {case} -o out --overwrite --no-sync")).ok();
            let all = batches(open(), "all");
            assert!(all.len() > 1, "{case}");
            assert_same(&sorted_lines(&all), &sandbox.run("merge out").ok(), &case);
            assert_same(&sorted_lines(&batches(open(), "2-3")), &sandbox.run("merge out -n 2-3").ok(), &case);
            if scope.contains("per-doc") {
                let one = batches(open().document("d017").unwrap(), "2-");
                assert_same(&sorted_lines(&one), &sandbox.run("merge out --doc d017 -n 2-").ok(), &case);
            }
        }
    }
}

#[test]
fn rows_come_in_the_stored_order_and_numbers_distinguish_documents_of_one_name() {
    let sandbox = Sandbox::new();
    for (file, texts) in [("a", ["b a", "", "c"]), ("b", ["", "d", ""])] {
        let records = texts.map(|text| format!("{{\"id\": \"same\", \"text\": \"{text}\"}}\n"));
        sandbox.write(format!("{file}.jsonl"), records.concat());
    }
    sandbox.run("count a.jsonl b.jsonl --per-doc -n 1 --parts 2 -o out").ok();
    assert_eq!(sandbox.run("info out --docs").ok(), "same\n".repeat(6));
    let [batch] = batches(Counts::open(sandbox.path("out")).unwrap(), "1").try_into().unwrap();
    assert_eq!((batch.documents, batch.document_numbers), (vec![0, 0, 1, 2], vec![0, 2, 4]));
    assert_eq!(batch.ngrams.into_parts(), ("abcd".to_owned(), vec![0, 1, 2, 3, 4]));
}

#[test]
fn a_block_that_expands_to_much_text_is_split_between_batches() {
    let sandbox = Sandbox::new();
    // 40 MB of bigrams with the same first word, which the model format stores once.
    let long_word = "w".repeat(20_000);
    sandbox.write("in.txt", String::from_iter((0..2000).map(|number| format!("{long_word} {number}\n"))));
    for scope in ["", "--per-doc"] {
        sandbox
            .run(&format!("count in.txt --pretokenized -n 2 {scope} --format model --parts 1 -o out --overwrite"))
            .ok();
        let all = batches(Counts::open(sandbox.path("out")).unwrap(), "all");
        let largest = all.iter().map(|batch| batch.ngrams.iter().map(str::len).sum::<usize>()).max().unwrap();
        assert!((15 << 20..17 << 20).contains(&largest), "{largest}");
        assert!(sorted_lines(&all) == sandbox.run("merge out").ok(), "{scope}");
    }
}

#[test]
fn damage_is_one_error_and_ends_the_rows() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a b", "count -n 1 --parts 1 -o out").ok();
    sandbox.write("out/part-00000.tsv", "a\t1\nb\t2\n");
    let counts = Counts::open(sandbox.path("out")).unwrap();
    assert!(counts.rows("2".parse().unwrap()).is_err());
    let mut rows = counts.rows(Orders::ALL).unwrap();
    assert_eq!(rows.next().unwrap().unwrap_err().kind(), ErrorKind::Data);
    assert!(rows.next().is_none());
}

#[test]
fn an_empty_result_has_no_batches() {
    let sandbox = Sandbox::new();
    sandbox.pipe("a", "count -n 2 --parts 2 --format parquet -o out").ok();
    assert_eq!(batches(Counts::open(sandbox.path("out")).unwrap(), "2"), []);
}
