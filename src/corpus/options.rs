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
    /// Comma-separated values, with a header
    Csv,
    /// Tab-separated values, with a header
    Tsv,
    /// Apache Parquet
    Parquet,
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
    /// Leave out the bad file or record.
    Skip,
}

/// How files become documents. The default tells each file's form from its name and its start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// The form of every file.
    pub input_format: Option<InputFormat>,
    /// The field or column that holds the text, if it is not `text`.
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

    /// The places of the text and of the id among `fields`.
    pub(super) fn find_fields(&self, fields: &[String], more_help: &str) -> Result<(usize, Option<usize>)> {
        let find = |name: &str| find_column(fields, name);
        let text = find(self.text_field())
            .ok_or_else(|| missing_field(self.text_field(), "--text-field", fields, more_help))?;
        if fields[text + 1..].contains(&fields[text]) {
            return Err(Error::data(format!(
                "two columns are named {:?}. Rename the one that is not to be counted",
                fields[text]
            )));
        }
        match (find(self.id_field()), &self.id_field) {
            (None, Some(name)) => Err(missing_field(name, "--id-field", fields, "")),
            (id, _) => Ok((text, id)),
        }
    }
}

/// The place of a column. A spreadsheet's header may differ from `name` in case and in spaces.
pub fn find_column(columns: &[String], name: &str) -> Option<usize> {
    let exact = columns.iter().position(|column| column == name);
    exact.or_else(|| columns.iter().position(|column| column.trim().eq_ignore_ascii_case(name.trim())))
}

pub(super) fn missing_field(name: &str, flag: &str, fields: &[String], more_help: &str) -> Error {
    let shown: Vec<_> =
        fields.iter().take(40).map(|field| format!("{:?}", &field[..field.floor_char_boundary(80)])).collect();
    let present =
        if shown.is_empty() { "there are none".to_owned() } else { format!("the fields are {}", shown.join(", ")) };
    Error::data(format!("there is no field {name:?}: {present}. Choose one with {flag}{more_help}"))
}
