//! Tests of the readers, in which files are cut into ranges and chunks at any byte.

mod cuts;
mod errors;
mod layouts;
mod markup;
mod records;

use std::sync::Arc;

use super::chunk::Rest;
use super::*;
use crate::base::Totals;
use crate::store::input::{InputFile, Slice, Task, TaskId};
use crate::text::{LineLayout, TextError, TextOptions};

/// The sample that decides a layout is small here, so that documents are cut inside.
const SAMPLE_BYTES: usize = 1500;

/// A document as a job gets it.
#[derive(Default)]
struct Found {
    name: String,
    /// With a form feed after each text that was marked as complete.
    text: String,
    layouts: Vec<LineLayout>,
}

#[derive(Default)]
struct Collected {
    documents: Vec<Found>,
    totals: Totals,
    /// How many chunks any thread could have taken.
    independent_chunks: usize,
}

impl DocumentSink for Collected {
    fn begin(&mut self, document: &Document<'_>) -> crate::Result<()> {
        let name = String::from_utf8(document.name()?.into_owned()).unwrap();
        self.documents.push(Found { name, ..Found::default() });
        Ok(())
    }

    fn text(&mut self, text: &str, layout: LineLayout, complete: bool) -> Result<(), TextError> {
        match self.documents.last_mut() {
            Some(last) => {
                last.text.extend([text, if complete { "\x0C" } else { "" }]);
                last.layouts.extend((!text.trim().is_empty()).then_some(layout));
            }
            None => assert_eq!(text.trim(), ""),
        }
        Ok(())
    }
}

/// The lines of a text, with `|` between them.
fn tidy(text: &str) -> String {
    let lines = text.split(['\n', '\r', '\x0C']).map(|line| line.trim_matches(' '));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("|")
}

/// Reads a file in chunks of a random size and, where it can be cut, in random ranges.
fn collect(rng: &mut fastrand::Rng, name: &str, bytes: &[u8], mut corpus: Corpus) -> crate::Result<Collected> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let file = InputFile::at(&folder.path().join(name))?;
    corpus.chunk_bytes = rng.usize(60..200);
    Arc::make_mut(&mut corpus.config.layouts).sample_bytes = SAMPLE_BYTES;
    let size = bytes.len() as u64;
    let mut ranges = vec![None];
    if size > 0 && corpus.can_be_cut(&file) {
        let cuts: std::collections::BTreeSet<_> =
            (0..rng.usize(..12)).map(|_| rng.u64(..size)).chain([0, size]).collect();
        ranges = cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| Some(start..end)).collect();
    }
    let (mut chunk, mut found, mut totals, mut progress) =
        (Chunk::default(), Collected::default(), Totals::default(), 0);
    for range in ranges {
        let slices = vec![Slice { file: file.clone(), number: 0, range }];
        let (mut source, mut rest) = (TaskReader::new(Task { id: TaskId(0), slices }), Rest::AnyThread);
        while rest != Rest::Nothing {
            let read;
            (rest, read) = source.read(&corpus, &mut chunk)?;
            progress += read;
            found.independent_chunks += usize::from(rest != Rest::SameThread);
            chunk.parse(&corpus.config, &mut found, &mut totals)?;
        }
    }
    assert_eq!(progress, size);
    let folder = format!("{}/", folder.path().display());
    found.documents.iter_mut().for_each(|document| document.name = document.name.replace(&folder, ""));
    totals.notes = totals.notes.iter().map(|note| note.replace(&folder, "")).collect();
    Ok(Collected { totals, ..found })
}

/// Each document's name and its lines.
fn read(
    rng: &mut fastrand::Rng,
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    whole: bool,
) -> crate::Result<Vec<(String, String)>> {
    let found = collect(rng, name, bytes, Corpus::of_lines(options, whole)?)?;
    Ok(found.documents.into_iter().map(|document| (document.name, tidy(&document.text))).collect())
}

/// The documents of a file, as `name: line|line`, which must be the same however it is cut.
#[track_caller]
fn shown(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    let results = (0..4).map(|seed| {
        match read(&mut fastrand::Rng::with_seed(seed), name, bytes.as_ref(), options, seed % 2 == 0) {
            Ok(found) => found.iter().map(|(name, text)| format!("{name}: {text}")).collect::<Vec<_>>().join("\n"),
            Err(error) => {
                // Settings are shown by their plain names, in angle brackets.
                let text = error.describe(|setting, _| Some(format!("<{}>", setting.name())));
                format!("error: {}", &text[text.find(name).unwrap()..])
            }
        }
    });
    results.reduce(|first, other| Some(first).filter(|first| *first == other).expect("cuts change nothing")).unwrap()
}

fn totals(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Totals {
    let corpus = Corpus::new(options, &TextOptions::default(), false).unwrap();
    collect(&mut fastrand::Rng::with_seed(0), name, bytes.as_ref(), corpus).unwrap().totals
}

fn with_text_field(path: &str) -> ReadOptions {
    ReadOptions { text_field: Some(path.into()), ..ReadOptions::default() }
}

fn on_bad_input(bad_input: BadInput) -> ReadOptions {
    ReadOptions { bad_input, ..ReadOptions::default() }
}

/// The text in UTF-8 or UTF-16, with a byte order mark where it needs one.
fn encode(rng: &mut fastrand::Rng, text: &str) -> Vec<u8> {
    let marked = format!("\u{FEFF}{text}");
    match rng.u8(..5) {
        0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        2 => marked.into_bytes(),
        _ => text.into(),
    }
}
