//! Input in every form, encoding and compression, through the whole program.

mod columns;
mod kinds;

use std::io::Write;
use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};

use crate::oracle;
use crate::sandbox::{Sandbox, assert_same};

fn compress(extension: &str, bytes: &[u8]) -> Vec<u8> {
    fn through<W: Write>(mut encoder: W, bytes: &[u8], finish: impl FnOnce(W) -> std::io::Result<Vec<u8>>) -> Vec<u8> {
        encoder.write_all(bytes).unwrap();
        finish(encoder).unwrap()
    }
    match extension {
        "gz" => {
            through(flate2::write::GzEncoder::new(Vec::new(), Default::default()), bytes, |encoder| encoder.finish())
        }
        "bz2" => {
            through(bzip2::write::BzEncoder::new(Vec::new(), Default::default()), bytes, |encoder| encoder.finish())
        }
        "xz" => through(liblzma::write::XzEncoder::new(Vec::new(), 1), bytes, |encoder| encoder.finish()),
        _ => {
            let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
            encoder.include_checksum(true).and_then(|()| encoder.window_log(30)).unwrap();
            through(encoder, bytes, |encoder| encoder.finish())
        }
    }
}

/// Row groups of a few rows, with an empty text as a null.
fn parquet(documents: &[String]) -> Vec<u8> {
    let schema =
        parquet::schema::parser::parse_message_type("message m { required int64 id; optional binary text (STRING); }")
            .unwrap();
    let mut file =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), Arc::new(schema), Default::default()).unwrap();
    for (rows, first) in documents.chunks(37).zip((0..).step_by(37)) {
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&Vec::from_iter((first..).take(rows.len())), None, None).unwrap();
        column.close().unwrap();
        let texts: Vec<ByteArray> =
            rows.iter().filter(|text| !text.is_empty()).map(|text| text.as_str().into()).collect();
        let levels: Vec<_> = rows.iter().map(|text| i16::from(!text.is_empty())).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&texts, Some(&levels), None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn every_form_and_compression_gives_the_same_stream() {
    let (sandbox, documents) = Sandbox::with_documents(5, 600, 100);
    let wiki = oracle::wiki(&documents);
    let jsonl: String =
        documents.iter().map(|text| serde_json::json!({"url": "x", "text": text}).to_string() + "\n").collect();
    let table = |delimiter: &str| {
        let rows = documents.iter().map(|text| format!("1{delimiter}\"{}\"\r\n", text.replace('"', "\"\"")));
        format!("\u{FEFF}n{delimiter}body\r\n{}", rows.collect::<String>())
    };
    let mut forms = vec![
        ("a.JSONL".to_owned(), jsonl.clone().into_bytes(), ""),
        ("wiki_00".to_owned(), jsonl.clone().into_bytes(), ""),
        ("c4.json.GZ".to_owned(), compress("gz", jsonl.as_bytes()), ""),
        ("a.csv".to_owned(), table(",").into_bytes(), "--text-field body"),
        ("a.tsv".to_owned(), table("\t").replace(" \t", " ").into_bytes(), "--text-field body"),
        ("a.dat".to_owned(), table(";").into_bytes(), "--text-field body --input-format csv --delimiter ';'"),
        ("a.parquet".to_owned(), parquet(&documents), ""),
        ("cr.txt".to_owned(), wiki.replace('\n', "\r").into_bytes(), ""),
        ("16.txt".to_owned(), format!("\u{FEFF}{wiki}").encode_utf16().flat_map(u16::to_be_bytes).collect(), ""),
        ("gb.txt".to_owned(), encoding_rs::GB18030.encode(&wiki).0.into_owned(), "--encoding gb18030"),
    ];
    for extension in ["gz", "zst", "bz2", "xz"] {
        let streams = wiki.as_bytes().chunks(700_001).flat_map(|piece| compress(extension, piece));
        forms.push((format!("a.{extension}"), streams.collect(), ""));
    }
    assert!(wiki.len() > 1 << 20, "the files are to be cut into tasks");
    let count = "count --pretokenized -n 1-2 --doc-freq";
    let expected = sandbox.run(&format!("{count} in.txt")).ok();
    for (name, bytes, flags) in forms {
        sandbox.write(&name, bytes);
        sandbox.run(&format!("{count} {name} {flags} -o out --overwrite")).ok();
        assert_same(&sandbox.lines("out"), &expected, &name);
        assert_eq!(sandbox.manifest("out")["input"]["counts"]["documents"], 600, "{name}");
    }
    documents
        .iter()
        .enumerate()
        .for_each(|(number, text)| sandbox.write(format!("many/{}/{number}", number % 7), text));
    for input in ["many", "< a.zst", "<(cat a.gz)"] {
        assert_same(&sandbox.run(&format!("{count} {input}")).ok(), &expected, input);
    }
    sandbox.run("count a.parquet --pretokenized --per-doc -n 1 -o by-doc").ok();
    assert_same(&sandbox.run("merge by-doc --doc 599").ok(), &oracle::tsv(&documents[599..], 1..=1), "the last row");
}

#[test]
fn a_cut_or_damaged_file_is_an_error_or_is_skipped_whole() {
    let (sandbox, documents) = Sandbox::with_documents(6, 200, 100);
    sandbox.write("good.txt", "good\n");
    let mut rng = fastrand::Rng::with_seed(6);
    for extension in ["gz", "zst", "bz2", "xz", "parquet"] {
        let whole = if extension == "parquet" {
            parquet(&documents)
        } else {
            compress(extension, documents.concat().as_bytes())
        };
        let mut flipped = whole.clone();
        flipped[whole.len() - if extension == "parquet" { 5 } else { whole.len() / 3 }] ^= 0x55;
        let name = format!("bad.{extension}");
        for bytes in [&whole[..0], &whole[..1], &whole[..rng.usize(..whole.len())], &whole[..whole.len() - 1], &flipped]
        {
            sandbox.write(&name, bytes);
            sandbox.run(&format!("count {name}")).fails(1, &[&name]);
            sandbox.run(&format!("count {name} good.txt --skip-bad -o out --overwrite")).ok();
            assert_eq!(sandbox.lines("out"), "good\t1\n");
            assert_eq!(sandbox.manifest("out")["input"]["counts"]["skipped_files"], 1);
        }
    }
}

#[test]
fn bytes_that_do_not_decode_stop_the_job_unless_it_is_told_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", ["ok\n".repeat(200_000).as_bytes(), b"caf\xE9\n"].concat());
    sandbox.write("b.jsonl", b"{\"text\": \"fine\"}\n{\"text\": \"caf\xE9\"}\n{broken\n");
    sandbox.run("count a.txt -o out").fails(1, &["a.txt:200001:", "--encoding", "--lossy", "--skip-bad"]);
    assert_eq!(sandbox.run("count a.txt --encoding latin-1").ok(), "café\t1\nok\t200000\n");
    sandbox.run("count a.txt --pretokenized --lossy -o lossy").ok();
    assert_eq!(sandbox.lines("lossy"), "caf\u{FFFD}\t1\nok\t200000\n");
    assert_eq!(sandbox.manifest("lossy")["input"]["counts"]["replaced"], 1);
    sandbox.run("count a.txt b.jsonl --skip-bad -o skipped").ok();
    assert_eq!(sandbox.lines("skipped"), "fine\t1\n");
    let input = &sandbox.manifest("skipped")["input"];
    assert_eq!([&input["counts"]["skipped_files"], &input["counts"]["skipped_records"]], [1, 2]);
    assert!(input["notes"][1].as_str().unwrap().starts_with("skipped b.jsonl:2: these bytes are not"), "{input}");
}

#[test]
fn what_is_not_text_is_refused_with_a_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("text", "hello");
    sandbox.shell("tar cf a.tar text && tar czf a.tgz text").ok();
    sandbox.write("a.pdf", "%PDF-1.4\n1 0 obj\n");
    sandbox.write("a.png", b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR");
    sandbox.write("a.zip", b"PK\x03\x04\x14\0\0\0\0\0");
    sandbox.write("a.xml", "<?xml version=\"1.0\"?>\n<mediawiki xmlns=\"x\">\n");
    sandbox.write("16.txt", Vec::from_iter("привет мир, как дела".encode_utf16().flat_map(u16::to_le_bytes)));
    sandbox.write("b.jsonl", "{\"body\": \"a\", \"url\": 1}");
    sandbox.write("a.csv", "id;text\n1;a\n");
    sandbox.write("c.csv", "sep=,\nid,text\n1,a\n");
    sandbox.write("b.csv", "text\nhello, world\n");
    for (name, remedy) in [
        ("a.tar", "Unpack it"),
        ("a.tgz", "Unpack it"),
        ("a.zip", "Unpack it"),
        ("a.pdf", "pdftotext"),
        ("a.png", "--exclude"),
        ("a.xml", "WikiExtractor"),
        ("16.txt", "--encoding utf-16le"),
        ("b.jsonl", "--text-field: 'body'"),
        ("a.csv", "--delimiter"),
        ("c.csv", "Excel"),
        ("16.txt --encoding latin1", "--encoding utf-16le"),
        ("text --text-field body", "--input-format"),
        ("b.csv", "b.csv:2: the row does not have as many fields as the header (expected 1, found 2)"),
    ] {
        sandbox.run(&format!("count {name}")).fails(1, &[name.split(' ').next().unwrap(), remedy]);
    }
    for start in ["BMW", "MZ", "BZh9", "ID3", "PAR1", "GIF89a"] {
        assert_eq!(
            sandbox.pipe(&format!("{start} is a word here"), "tokenize").ok(),
            format!("{start} is a word here\n")
        );
    }
}

#[test]
fn folders_are_walked_in_order_with_each_file_once() {
    let sandbox = Sandbox::new();
    for name in ["b.txt", "a/c.txt", "a/d.md", ".hidden", ".git/e.txt", "old/f.txt"] {
        sandbox.write(format!("in/{name}"), name.replace('/', "-"));
    }
    sandbox.write("elsewhere/g.txt", "g.txt");
    sandbox.shell("ln -s .. in/a/loop && ln -s ../elsewhere in/link && ln -s b.txt in/twin.txt").ok();
    let names = |arguments: &str| sandbox.run(&format!("tokenize --pretokenized {arguments}")).ok().replace('\n', " ");
    assert_eq!(names("in ./in/b.txt in/a"), "a-c.txt a-d.md b.txt g.txt old-f.txt ");
    assert_eq!(names("in --include '*.txt' --exclude old --exclude 'link/*'"), "a-c.txt b.txt ");
    sandbox.shell("ln in/old/f.txt in/old/hard.txt").ok();
    assert_eq!(names("in/old in/old/f.txt"), "old-f.txt old-f.txt ");
    assert_eq!(names("in --exclude in/old --exclude ./a"), "b.txt g.txt ");
    sandbox.shell("mv in/old/hard.txt 'in/old/!.txt'").ok();
    assert_eq!(names("in/old in/b.txt --exclude '!.txt'"), "old-f.txt b.txt ");
    sandbox.shell("rm 'in/old/!.txt'").ok();
    sandbox.run("count in/b.txt >> in/b.txt").fails(2, &["also the output"]);
    sandbox.write("list", "\u{FEFF}in/old\r\n\r\nin/b.txt\r\n");
    assert_eq!(names("--files-from list"), "old-f.txt b.txt ");
    sandbox.write("list", "in/b.txt\ngone.txt\n");
    sandbox.run("count --files-from list").fails(1, &["list:2", "gone.txt"]);
}

#[test]
fn text_options_change_what_a_document_and_a_sentence_are() {
    let sandbox = Sandbox::new();
    sandbox.write("own.txt", "\u{FEFF}# German\r\nbzw. usw\r\n");
    assert_eq!(sandbox.pipe("Hund bzw. Katze", "tokenize").ok(), "Hund bzw\nKatze\n");
    assert_eq!(sandbox.pipe("Hund bzw. Katze", "tokenize --abbreviations own.txt").ok(), "Hund bzw Katze\n");
    assert_eq!(sandbox.pipe("It was\nlate.\n\nEnd\n", "tokenize --unwrap").ok(), "It was late\nEnd\n");
    assert_eq!(sandbox.pipe("<doc id=\"1\">\nx\n</doc>", "tokenize --input-format text").ok(), "doc id 1\nx\ndoc\n");
    assert_eq!(sandbox.pipe("a\n\na a\n", "count --doc-per-line --per-doc -n 1").ok(), "-:1\ta\t1\n-:3\ta\t2\n");
}
