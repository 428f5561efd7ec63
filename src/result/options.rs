//! What is counted, and in what form it is written. The manifest keeps all of it.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{Error, Message, Result, Setting, message};
use crate::corpus::ReadOptions;
use crate::runs::Partition;
use crate::text::TextOptions;

/// The lengths of the n-grams: `3`, `1-5`, `2-` or `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Orders {
    min: usize,
    max: usize,
}

impl Orders {
    /// The full model.
    pub const ALL: Self = Self { min: 1, max: usize::MAX };

    /// The orders from `min` to `max`, if those are any.
    pub fn new(min: usize, max: usize) -> Option<Self> {
        (1..=max).contains(&min).then_some(Self { min, max })
    }

    /// The lowest order.
    pub fn min(self) -> usize {
        self.min
    }

    /// The highest order, which is `usize::MAX` if there is no bound.
    pub fn max(self) -> usize {
        self.max
    }

    /// Whether `order` is one of these.
    #[inline(always)]
    pub fn contains(self, order: usize) -> bool {
        order.wrapping_sub(self.min) <= self.max - self.min
    }

    /// These orders of a result that has `counted`. An open end reaches as far as the result does.
    pub fn within(self, counted: Self) -> Result<Self> {
        let asked = if self == Self::ALL { counted } else { self };
        let max = if asked.max == usize::MAX { counted.max } else { asked.max };
        if counted.contains(asked.min) && counted.contains(max) {
            return Ok(Self { min: asked.min, max });
        }
        Err(Error::data(format!(
            "it holds the orders {counted}, and not {self}. Count again with -n, or ask for those"
        )))
    }
}

impl FromStr for Orders {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok();
        let bounds = match text.split_once('-') {
            _ if text.eq_ignore_ascii_case("all") => return Ok(Self::ALL),
            None => number(text).map(|order| (order, order)),
            Some((min, "")) => number(min).map(|min| (min, usize::MAX)),
            Some((min, max)) => number(min).zip(number(max)),
        };
        bounds
            .and_then(|(min, max)| Self::new(min, max))
            .ok_or_else(|| "write an order from 1 (3), a rising range (1-5, 2-), or all".to_owned())
    }
}

impl Display for Orders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (1, usize::MAX) => f.write_str("all"),
            (min, usize::MAX) => write!(f, "{min}-"),
            (min, max) if min == max => write!(f, "{min}"),
            (min, max) => write!(f, "{min}-{max}"),
        }
    }
}

impl From<Orders> for String {
    fn from(orders: Orders) -> Self {
        orders.to_string()
    }
}

impl TryFrom<String> for Orders {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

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

    pub(crate) fn is_lines(self) -> bool {
        matches!(self, Self::Tsv | Self::TsvGz | Self::TsvZst)
    }
}

/// Whose n-grams a result holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// One model of the corpus.
    #[default]
    Corpus,
    /// One model of the corpus, with how many documents hold each n-gram.
    DocFreq,
    /// A model for each document, with its name in front of each line.
    PerDoc,
    /// A model for each document, in a file of its own.
    OneFileEach,
}

impl Scope {
    /// Whether there is a model for each document.
    pub fn is_per_doc(self) -> bool {
        matches!(self, Self::PerDoc | Self::OneFileEach)
    }
}

/// What to count. The default is the orders 1 to 5 of ordinary text, as TSV.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CountOptions {
    /// The lengths of the n-grams.
    pub orders: Orders,
    /// N-grams with a lower count are left out. Both 0 and 1 keep all.
    pub min_count: u64,
    /// Whose n-grams.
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
            orders: Orders { min: 1, max: 5 },
            min_count: 1,
            scope: Scope::default(),
            format: Format::default(),
            text: TextOptions::default(),
            read: ReadOptions::default(),
        }
    }
}

impl CountOptions {
    /// Whether each row has the number of documents that contain its n-gram.
    pub(crate) fn has_doc_freq(&self) -> bool {
        self.scope == Scope::DocFreq
    }

    /// Fails if such a result cannot be written to a folder or, without one, printed.
    pub fn check(&self, to_folder: bool) -> Result<()> {
        let format = self.format.name();
        let problem = match self.scope {
            Scope::OneFileEach if !to_folder => "--one-file-each needs a folder: add -o DIR".to_owned(),
            Scope::OneFileEach if !self.format.is_lines() => {
                format!("--one-file-each writes tsv, tsv.gz or tsv.zst, and not {format}")
            }
            _ if !to_folder && !self.format.is_lines() => format!("--format {format} needs a folder: add -o DIR"),
            _ => return Ok(()),
        };
        Err(Error::usage(problem))
    }

    /// What to suggest when the result will not fit on its disk.
    pub(crate) fn ways_to_shrink(&self) -> Vec<Message> {
        let smaller_format = (self.format != Format::Model).then(|| message!["use ", Setting::Format.set_to("model")]);
        let fewer_rows =
            [message!["use ", Setting::MinCount.set_to(2)], message!["count fewer orders with ", Setting::Orders]];
        smaller_format.into_iter().chain(fewer_rows).collect()
    }

    /// The options as the manifest keeps them.
    pub fn to_json(&self) -> Value {
        serde_json::to_value(Self { min_count: self.min_count.max(1), ..self.clone() }).expect("options are plain data")
    }

    /// Reads the options in a manifest, apart from the `ignored` ones. It fails if this version does not know
    /// an option or its value, because the result would then be misread.
    pub(crate) fn from_manifest(stored: &Value, ignored: &[&str]) -> Result<Self> {
        let Some(fields) = stored.as_object().filter(|fields| fields.contains_key("orders")) else {
            return Err(Error::data(
                "it is the result of another job, and holds no n-gram counts. Read its parts as text",
            ));
        };
        // An option is known if it is written back as it was read. Each is tried alone, among the defaults,
        // because serde's error does not name the field.
        for (name, value) in fields.iter().filter(|(name, _)| !ignored.contains(&name.as_str())) {
            let mut alone = Self::default().to_json();
            alone[name] = value.clone();
            let written_back = Self::deserialize(alone).and_then(serde_json::to_value);
            if !written_back.is_ok_and(|options| options.get(name) == Some(value)) {
                return Err(Error::data(format!(
                    "it was made with the option {name:?} set to {:.200}, which this tallygram does not know. Install a newer one",
                    value.to_string()
                )));
            }
        }
        let options = Self::deserialize(stored).map_err(|cause| {
            Error::data(format!("this tallygram cannot read its options ({cause}). Install a newer one"))
        })?;
        Ok(Self { min_count: options.min_count.max(1), ..options })
    }

    /// How many partitions suit this much text. High orders make far more of each byte.
    pub fn partitions_for(&self, text_bytes: Option<u64>) -> usize {
        Partition::count_for(text_bytes.map(|bytes| if self.orders.max > 10 { bytes * 4 } else { bytes }))
    }
}
