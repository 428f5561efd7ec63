//! How a corpus is read.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};

/// The form of a file, once it is decompressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum InputFormat {
    /// Plain text: a file is a document
    Text,
    /// WikiExtractor's form: a line that starts with "<doc " starts a document
    Wiki,
    /// JSON Lines: an object on each line
    Jsonl,
    /// A JSON array of records, or records that each span several lines
    Json,
    /// Comma-separated values, with a header
    Csv,
    /// Tab-separated values, with a header
    Tsv,
    /// Apache Parquet
    Parquet,
    /// Apache Arrow IPC, as a stream or a file (Feather)
    Arrow,
    /// Common Crawl's extracted text: a record is a document
    Wet,
    /// HTML: the text that a page shows
    Html,
    /// TEI or any other XML: the text of its elements
    Xml,
    /// SubRip subtitles
    Srt,
    /// WebVTT subtitles
    Vtt,
    /// CoNLL-U: a word on each line, and a blank line after each sentence
    Conllu,
    /// A vertical file: a word on each line, between tags for sentences and documents
    Vertical,
}

impl InputFormat {
    pub(super) fn is_json(self) -> bool {
        matches!(self, Self::Jsonl | Self::Json)
    }

    pub(super) fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    /// Whether the file is binary, and has rows but no lines.
    pub(super) fn is_columnar(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }

    /// Whether a parser extracts the text, which is then read like a plain text file.
    pub(super) fn is_markup(self) -> bool {
        matches!(self, Self::Html | Self::Xml | Self::Srt | Self::Vtt)
    }

    /// Whether the file gives the words and the sentences.
    pub(super) fn is_tokenized(self) -> bool {
        matches!(self, Self::Conllu | Self::Vertical)
    }

    /// The name that `--input-format` takes.
    pub(super) fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).expect("no form is hidden").get_name().to_owned()
    }
}

/// What to do with input that cannot be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BadInput {
    /// Stop the job.
    #[default]
    Stop,
    /// Replace bytes that do not decode with U+FFFD, and stop for anything else.
    Replace,
    /// Skip the bad file or record.
    Skip,
}

/// How files become documents. The default detects each file's form from its name and its start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// The form of every file.
    pub input_format: Option<InputFormat>,
    /// The field or column that holds the text, if it is not `text`. It may be a path, such as
    /// `messages[].content`.
    pub text_field: Option<String>,
    /// The field or column that names each record. Without it, `id` is used where there is one.
    pub id_field: Option<String>,
    /// What separates the columns of CSV or TSV.
    pub delimiter: Option<char>,
    /// Quotation marks in CSV or TSV are ordinary characters.
    pub no_quoting: bool,
    /// Each line of plain text is a document.
    pub doc_per_line: bool,
    /// The encoding of files with no byte order mark, if it is not UTF-8.
    pub encoding: Option<String>,
    /// What to do with input that cannot be read.
    pub bad_input: BadInput,
}

impl ReadOptions {
    pub(super) fn text_field(&self) -> &str {
        self.text_field.as_deref().unwrap_or("text")
    }

    pub(super) fn id_field(&self) -> &str {
        self.id_field.as_deref().unwrap_or("id")
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let Some(label) = &self.encoding else { return Ok(None) };
        // Python spells some of the labels `latin-1` and `utf_16_le`.
        let spellings = [
            label.clone(),
            label.replace('_', "-"),
            label.replace(['-', '_'], ""),
            label.replace(['-', '_'], "").replace("utf", "utf-"),
        ];
        let known = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        known.map(Some).ok_or_else(|| {
            Error::usage(format!(
                "--encoding {label} is not known. Use a label of the WHATWG Encoding Standard, such as latin1, \
                 windows-1251, utf-16le, shift_jis or gb18030"
            ))
        })
    }

    /// Whether a file of this form is one document, which is counted or skipped whole.
    pub(super) fn is_one_document(&self, format: InputFormat) -> bool {
        format.is_markup() || (format == InputFormat::Text && !self.doc_per_line)
    }

    pub(super) fn skips(&self) -> bool {
        self.bad_input == BadInput::Skip
    }
}
