//! Any bytes as a file of each input form. Reading may fail, but must not panic, hang or take much memory.
//!
//! The first byte chooses the form and the options. `FORM=xml` in the environment fixes the form.

#![no_main]

use std::sync::LazyLock;

use tallygram::internals::{Corpus, Document, DocumentSink, InputFile, LineLayout, TextError};
use tallygram::{BadInput, ReadOptions, TextOptions};
use tempfile::TempDir;

/// The form of a `.txt` file is detected from its content.
const EXTENSIONS: [&str; 13] =
    ["txt", "jsonl", "json", "csv", "parquet", "arrow", "wet", "html", "xml", "srt", "vtt", "conllu", "vert"];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static FORM: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("FORM").ok());

/// Checks that no words come before the first document.
struct Checker {
    has_begun: bool,
}

impl DocumentSink for Checker {
    fn begin(&mut self, document: &Document<'_>) -> tallygram::Result<()> {
        self.has_begun = true;
        document.name().map(|name| assert!(!name.is_empty()))
    }

    fn text(&mut self, text: &str, _: LineLayout, _: bool) -> Result<(), TextError> {
        assert!(self.has_begun || text.trim_ascii().is_empty(), "{text:?} is in no document");
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(
    // The readers of Parquet and Arrow catch their libraries' panics. One that nothing catches still aborts.
    init: std::panic::set_hook(Box::new(|panic| eprintln!("{panic}"))),
    |data: &[u8]| {
        let Some((&mode, data)) = data.split_first() else { return };
        let extension = FORM.as_deref().unwrap_or(EXTENSIONS[usize::from(mode & 15) % EXTENSIONS.len()]);
        let options = ReadOptions {
            bad_input: [BadInput::Stop, BadInput::Stop, BadInput::Replace, BadInput::Skip][usize::from(mode >> 4 & 3)],
            text_field: [None, None, Some("messages[].content"), Some("lemma")][usize::from(mode >> 6)].map(String::from),
            ..ReadOptions::default()
        };
        let path = FOLDER.path().join(format!("a.{extension}"));
        std::fs::write(&path, data).unwrap();
        let corpus = Corpus::new(&options, &TextOptions::default(), mode & 1 == 1).unwrap();
        let _ = corpus.read_file(InputFile::at(&path).unwrap(), &mut Checker { has_begun: false });
    }
);
