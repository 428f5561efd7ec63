//! What is counted, and in what form it is written. The manifest keeps all of it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::orders::Orders;
use super::scope::{Columns, FileLayout, Grouping, Scope};
use crate::base::{Error, ErrorKind, Message, Result, Setting, message};
use crate::corpus::ReadOptions;
use crate::runs::Partition;
use crate::text::TextOptions;

/// The options that a merge adds to the manifest. They say what was merged, and not how to read the result.
pub const MERGE_OPTIONS: [&str; 2] = [SOURCES_OPTION, DOCUMENT_OPTION];
pub const SOURCES_OPTION: &str = "sources";
pub const DOCUMENT_OPTION: &str = "document";

/// The format of a result's parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// Text: an n-gram, a tab and its count on each line, as in SRILM
    #[default]
    #[serde(rename = "tsv")]
    Tsv,
    /// The same text, compressed with gzip
    #[serde(rename = "tsv.gz")]
    #[cfg_attr(feature = "cli", value(name = "tsv.gz"))]
    TsvGz,
    /// The same text, compressed with zstd
    #[serde(rename = "tsv.zst")]
    #[cfg_attr(feature = "cli", value(name = "tsv.zst"))]
    TsvZst,
    /// Columns ngram, n and count, for data frames and SQL
    #[serde(rename = "parquet")]
    Parquet,
    /// Binary: the smallest, and the fastest for high orders. Only tallygram reads it
    #[serde(rename = "model")]
    Model,
}

impl Format {
    /// The format's name, which is also the extension of its parts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tsv => "tsv",
            Self::TsvGz => "tsv.gz",
            Self::TsvZst => "tsv.zst",
            Self::Parquet => "parquet",
            Self::Model => "model",
        }
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Tsv | Self::TsvGz | Self::TsvZst)
    }
}

/// What to count. The default is the orders 1 to 5 of ordinary text, as TSV.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountOptions {
    /// The lengths of the n-grams.
    pub orders: Orders,
    /// N-grams with a lower count are left out. Both 0 and 1 keep all.
    pub min_count: u64,
    /// Whether the corpus is counted as a whole, or each document.
    pub scope: Scope,
    /// The format of the parts.
    pub format: Format,
    /// How text is split.
    #[serde(flatten)]
    pub text: TextOptions,
    /// How files become documents.
    #[serde(flatten)]
    pub read: ReadOptions,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self {
            orders: Orders::new(1, 5).expect("the range is valid"),
            min_count: 1,
            scope: Scope::default(),
            format: Format::default(),
            text: TextOptions::default(),
            read: ReadOptions::default(),
        }
    }
}

impl CountOptions {
    pub(crate) fn grouping(&self) -> Grouping {
        self.scope.choices().grouping
    }

    /// Whether each row has the number of documents that contain its n-gram.
    pub(crate) fn has_doc_freq(&self) -> bool {
        self.scope.choices().doc_freq
    }

    pub(crate) fn file_layout(&self) -> FileLayout {
        self.scope.choices().file_layout
    }

    pub(super) fn columns(&self) -> Columns {
        let name = self.grouping() == Grouping::Document && self.file_layout() == FileLayout::FilePerPart;
        Columns { name, doc_freq: self.has_doc_freq() }
    }

    /// Fails if a result with these options cannot be written to a folder or, if `to_folder` is false, printed.
    pub fn check(&self, to_folder: bool) -> Result<()> {
        let (format, has_many_files) = (self.format.name(), self.file_layout() == FileLayout::FilePerDocument);
        let needs_folder = |setting: Message| {
            Err(Error::of(ErrorKind::Usage, message![setting, " needs a folder"])
                .remedy(message!["name one with ", Setting::Output.set_to("DIR")]))
        };
        if has_many_files && !to_folder {
            return needs_folder(Setting::OneFileEach.into());
        }
        if has_many_files && !self.format.is_text() {
            let problem = message![Setting::OneFileEach, format!(" writes tsv, tsv.gz or tsv.zst, and not {format}")];
            return Err(Error::of(ErrorKind::Usage, problem));
        }
        if to_folder || self.format.is_text() { Ok(()) } else { needs_folder(Setting::Format.set_to(format)) }
    }

    /// The options as the manifest keeps them.
    pub fn to_json(&self) -> Value {
        serde_json::to_value(Self { min_count: self.min_count.max(1), ..self.clone() }).expect("options are plain data")
    }

    /// Reads the options in a manifest, apart from the `ignored` ones. It fails if this version does not know
    /// an option or its value, because the result would then be misread.
    pub(crate) fn from_manifest(stored: &Value, ignored: &[&str]) -> Result<Self> {
        let Some(fields) = stored.as_object().filter(|fields| fields.contains_key("orders")) else {
            return Err(Error::data("it is the result of another job, and holds no n-gram counts")
                .remedy("read its parts as text"));
        };
        // An option is known if it is written back as it was read. Each is tried alone, among the defaults,
        // because serde's error does not name the field.
        for (name, value) in fields.iter().filter(|(name, _)| !ignored.contains(&name.as_str())) {
            let mut alone = Self::default().to_json();
            alone[name] = value.clone();
            let written_back = Self::deserialize(alone).and_then(serde_json::to_value);
            if !written_back.is_ok_and(|options| options.get(name) == Some(value)) {
                return Err(Error::data(format!(
                    "it was made with the option {name:?} set to {:.200}, which this tallygram does not know",
                    value.to_string()
                ))
                .remedy("install a newer one"));
            }
        }
        let options = Self::deserialize(stored).map_err(|cause| {
            Error::data(format!("this tallygram cannot read its options ({cause})")).remedy("install a newer one")
        })?;
        Ok(Self { min_count: options.min_count.max(1), ..options })
    }

    /// How many partitions suit this much text. High orders give far more output for each byte of text.
    pub fn partitions_for(&self, text_bytes: Option<u64>) -> usize {
        Partition::count_for(text_bytes.map(|bytes| if self.orders.max() > 10 { bytes * 4 } else { bytes }))
    }
}
