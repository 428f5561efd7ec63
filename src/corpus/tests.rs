use super::*;
use crate::base::Totals;
use crate::input::{Inputs, Slice, Task, TaskId};
use crate::text::{Fault, Layout, TextOptions};

/// Each document's name and its words, with `|` for each line end between them.
#[derive(Default)]
struct Collected(Vec<(String, String)>);

impl Documents for Collected {
    fn begin(&mut self, document: &Document<'_>) -> crate::Result<()> {
        self.0.push((String::from_utf8(document.name()?.into_owned()).unwrap(), String::new()));
        Ok(())
    }

    fn text(&mut self, text: &str, _layout: Layout, complete: bool) -> Result<(), Fault> {
        match self.0.last_mut() {
            Some(last) => last.1.extend([text, if complete { "\n" } else { "" }]),
            None => assert_eq!(text.trim(), ""),
        }
        Ok(())
    }
}

fn tidy(text: &str) -> String {
    text.split(['\n', '\r']).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("|")
}

/// Reads a file in chunks of a random size and, where it can be cut, in random ranges.
fn read(
    rng: &mut fastrand::Rng,
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    whole: bool,
) -> crate::Result<Vec<(String, String)>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let file = Inputs::new([folder.path()]).list(None, |_| false)?.remove(0);
    let mut corpus = Corpus::new(options, &TextOptions::default(), whole)?;
    corpus.chunk_bytes = rng.usize(60..200);
    let size = bytes.len() as u64;
    let mut ranges = vec![None];
    if size > 0 && corpus.can_be_cut(&file) {
        let cuts: std::collections::BTreeSet<_> =
            (0..rng.usize(..12)).map(|_| rng.u64(..size)).chain([0, size]).collect();
        ranges = cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| Some(start..end)).collect();
    }
    let (mut chunk, mut documents, mut progress) = (Chunk::default(), Collected::default(), 0);
    for range in ranges {
        let mut source =
            Source::new(Task { id: TaskId(0), slices: vec![Slice { file: file.clone(), number: 0, range }] });
        let mut rest = Rest::Apart;
        while rest != Rest::Nothing {
            let read;
            (rest, read) = source.read(&corpus, &mut chunk)?;
            progress += read;
            chunk.parse(&corpus, &mut documents, &mut Totals::default())?;
        }
    }
    assert_eq!(progress, size);
    Ok(documents.0.into_iter().map(|(name, text)| (name, tidy(&text))).collect())
}

fn random_documents(rng: &mut fastrand::Rng, newline: &str) -> Vec<(String, String)> {
    let atoms = ["word ", "é", "語", "😀", "\"", ",", "\t", "x<doc ", "</doc>x", "\\", newline];
    let text =
        |rng: &mut fastrand::Rng| (0..rng.choice([0, 5, 200]).unwrap()).map(|_| rng.choice(atoms).unwrap()).collect();
    (0..rng.usize(1..8)).map(|number| (format!("A & \"{number}\""), text(rng))).collect()
}

fn encode(rng: &mut fastrand::Rng, text: &str) -> Vec<u8> {
    let marked = format!("\u{FEFF}{text}");
    match rng.u8(..5) {
        0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        2 => marked.into_bytes(),
        _ => text.into(),
    }
}

#[test]
fn every_form_gives_its_documents_wherever_it_is_cut() {
    for seed in 0..600 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let newline = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let mut documents = random_documents(&mut rng, newline);
        let mut options = ReadOptions::default();
        let quote = |field: &str| format!("\"{}\"", field.replace('"', "\"\""));
        let (name, mut lines): (_, Vec<_>) = match seed % 6 {
            0 => (
                "wiki_00",
                documents
                    .iter()
                    .flat_map(|(name, text)| [opening_line(name), text.clone(), CLOSING_LINE.into()])
                    .collect(),
            ),
            1 => (
                "a.JSONL",
                documents
                    .iter()
                    .map(|(id, text)| serde_json::json!({"id": id, "text": text, "n": [1]}).to_string())
                    .collect(),
            ),
            2 | 3 => {
                let (name, delimiter) = ("a.csv", if seed % 6 == 2 { "," } else { "\t" });
                options.delimiter = delimiter.parse().ok();
                let rows = documents.iter().map(|(id, text)| [quote(id), quote(text)].join(delimiter));
                (name, [["id", "text"].join(delimiter)].into_iter().chain(rows).collect())
            }
            4 => {
                documents = vec![("a.txt".into(), documents.into_iter().map(|(_, text)| text).collect())];
                ("a.txt", vec![documents[0].1.clone()])
            }
            _ => {
                options.doc_per_line = true;
                documents = documents
                    .iter()
                    .zip(1..)
                    .map(|((_, text), line)| (format!("a.txt:{line}"), text.replace(newline, "") + "."))
                    .collect();
                ("a.txt", documents.iter().map(|(_, text)| text.clone()).collect())
            }
        };
        lines.extend(rng.bool().then(String::new));
        let bytes = encode(&mut rng, &lines.join(newline));
        let expected: Vec<_> = documents.into_iter().map(|(name, text)| (name, tidy(&text))).collect();
        let whole = rng.bool();
        assert_eq!(read(&mut rng, name, &bytes, &options, whole).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn an_error_names_its_line_wherever_the_file_is_cut() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let newline = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let (name, first, line) = rng
            .choice([
                ("a.txt", "one", "some words"),
                ("a.txt", "<doc id=\"1\">", "some words"),
                ("a.csv", "text", "\"some words\""),
                ("a.jsonl", "", "{\"text\": \"some\\nwords\"}"),
            ])
            .unwrap();
        let bad = rng.usize(2..80);
        let lines = (2..80).map(|number| if number == bad { line.replace("some", "\x01") } else { line.into() });
        let text = [first.to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join(newline);
        let bytes: Vec<_> = text.bytes().map(|byte| if byte == 1 { 0xE9 } else { byte }).collect();
        let error = read(&mut rng, name, &bytes, &ReadOptions::default(), false).unwrap_err().to_string();
        assert!(error.contains(&format!("{name}:{bad}: these bytes are not UTF-8")), "seed {seed}: {error}");
    }
}

#[test]
fn a_stray_quotation_mark_swallows_no_rows() {
    let mut rng = fastrand::Rng::with_seed(0);
    for rows in ["1\t\"Stop\n2\tgo\n", "1\t\"Stop\n2\tgo\" now\n", "1\t\"Stop\" he said\n"] {
        let text = format!("id\ttext\n{rows}");
        let error = read(&mut rng, "a.tsv", text.as_bytes(), &ReadOptions::default(), false).unwrap_err();
        assert!(error.to_string().contains("a.tsv:2: a field starts with a quotation mark"), "{error}");
        let unquoted = ReadOptions { no_quoting: true, ..ReadOptions::default() };
        assert_eq!(read(&mut rng, "a.tsv", text.as_bytes(), &unquoted, false).unwrap().len(), rows.lines().count());
    }
}

#[test]
fn rows_that_could_be_read_in_two_ways_are_refused() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (name, text, problem) in [
        ("a.csv", "id,text,year\n1,first half\nsecond half,2020\n", "a.csv:2: the row has 2"),
        ("a.csv", "id,text,year\n1,hello, world,\n", "a.csv:2: the row has 4"),
        ("a.tsv", "id\ttext\n1\t\"Hello\n2\tmiddle\n3\tbye\"\n", "a.tsv:2: a quoted field spans lines"),
    ] {
        let error = read(&mut rng, name, text.as_bytes(), &ReadOptions::default(), false).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn files_that_were_joined_keep_their_documents() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (name, one) in [
        ("a.csv", "\u{FEFF}id,text\n18446744073709551616,a\n"),
        ("a.jsonl", "\u{FEFF}{\"id\": 18446744073709551616, \"text\": \"a\"}\n"),
        ("wiki", "\u{FEFF}<doc title=\"18446744073709551616\">\na\n</doc>"),
    ] {
        let found = read(&mut rng, name, one.repeat(9).as_bytes(), &ReadOptions::default(), true).unwrap();
        assert_eq!(found, vec![("18446744073709551616".to_owned(), "a".to_owned()); 9], "{name}");
    }
}
