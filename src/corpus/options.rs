//! The options that say how files become documents.
//!
//! With the feature `cli` these are also the flags of the command line, and the doc comments are their help texts.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::base::{Error, ErrorKind, Result, Setting, message};
use crate::text::TextOptions;

/// The form of a file, after it is decompressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum InputFormat {
    /// Plain text: each file is a document
    Text,
    /// The output of WikiExtractor: a line that starts with "<doc " starts a document
    Wiki,
    /// JSON Lines: one object on each line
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
    /// Common Crawl's extracted text: each record is a document
    Wet,
    /// HTML: the text that a browser shows
    Html,
    /// TEI or any other XML: the text of its elements
    Xml,
    /// SubRip subtitles
    Srt,
    /// WebVTT subtitles
    Vtt,
    /// CoNLL-U: one word on each line, and a blank line after each sentence
    Conllu,
    /// A vertical file: one word on each line, with tags around sentences and documents
    Vertical,
}

impl InputFormat {
    /// The name of the form in messages and manifests.
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// What to do with input that cannot be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BadInput {
    /// Stop the job.
    #[default]
    Stop,
    /// Replace bytes that do not decode with U+FFFD, and stop for any other problem.
    Replace,
    /// Skip the bad file or record.
    Skip,
}

/// How files become documents. By default, the form of each file is detected from its name and its first bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Input", about = None, long_about = None))]
pub struct ReadOptions {
    /// The form of every file [default: detected from its extension and its first bytes]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FORM", ignore_case = true))]
    pub input_format: Option<InputFormat>,
    /// The field or column that holds the text, or a path such as 'messages[].content' [default: text]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub text_field: Option<String>,
    /// The field or column that names each document, or a path such as meta.url [default: id, if it exists]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub id_field: Option<String>,
    /// The character that separates the columns of CSV or TSV, such as ';' or a tab
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHAR", value_parser = parse_delimiter))]
    pub delimiter: Option<char>,
    /// Treat quotation marks in CSV or TSV as ordinary characters
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_quoting: bool,
    /// Make each line of plain text a document
    #[cfg_attr(feature = "cli", arg(long))]
    pub doc_per_line: bool,
    /// The encoding of files that have no byte order mark, such as latin1 [default: utf-8, or what HTML or XML declares]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL"))]
    pub encoding: Option<String>,
    /// What to do with input that cannot be read.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub bad_input: BadInput,
}

#[cfg(feature = "cli")]
fn parse_delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "write one character, or tab"),
    }
}

impl ReadOptions {
    /// Fails if an option has a bad value, or if two options, here or in `text`, contradict each other.
    pub(super) fn validate(&self, text: &TextOptions) -> Result<()> {
        text.validate()?;
        self.encoding()?;
        if self.delimiter.is_some_and(|delimiter| !delimiter.is_ascii() || "\"\n\r".contains(delimiter)) {
            let rule = " takes one ASCII character, other than a quotation mark or a line end";
            return Err(Error::of(ErrorKind::Usage, message![Setting::Delimiter, rule]));
        }
        if self.doc_per_line && text.unwrap == Some(true) {
            let reason = ", because a sentence cannot continue in the next document";
            let problem = message![Setting::Unwrap, " cannot be used with ", Setting::DocPerLine, reason];
            return Err(Error::of(ErrorKind::Usage, problem).remedy("remove one of the two"));
        }
        Ok(())
    }

    /// The settings that are given here and that only some forms use.
    pub(super) fn form_specific_settings(&self) -> Vec<Setting> {
        let settings = [
            (self.text_field.is_some(), Setting::TextField),
            (self.id_field.is_some(), Setting::IdField),
            (self.delimiter.is_some(), Setting::Delimiter),
            (self.no_quoting, Setting::NoQuoting),
            (self.doc_per_line, Setting::DocPerLine),
        ];
        settings.into_iter().filter_map(|(is_given, setting)| is_given.then_some(setting)).collect()
    }

    pub(super) fn text_field(&self) -> &str {
        self.text_field.as_deref().unwrap_or("text")
    }

    pub(super) fn id_field(&self) -> &str {
        self.id_field.as_deref().unwrap_or("id")
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let Some(label) = &self.encoding else { return Ok(None) };
        // Also accept Python's spellings, such as `latin-1` and `utf_16_le`.
        let spellings = [
            label.clone(),
            label.replace('_', "-"),
            label.replace(['-', '_'], ""),
            label.replace(['-', '_'], "").replace("utf", "utf-"),
        ];
        let known = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        known.map(Some).ok_or_else(|| {
            Error::of(ErrorKind::Usage, message![Setting::Encoding.set_to(label), " is not a known encoding"]).remedy(
                "use a label of the WHATWG Encoding Standard, such as latin1, windows-1251, utf-16le, shift_jis or \
                 gb18030",
            )
        })
    }

    /// Whether bad files and records are skipped.
    pub(super) fn skips(&self) -> bool {
        self.bad_input == BadInput::Skip
    }
}
