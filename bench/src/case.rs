//! A case: what one backend is asked to count, on which data set and on how many workers.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::numbers::with_noun;

/// How a data set is divided into files. The paper has the same two kinds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, ValueEnum, Serialize, Deserialize)]
#[value(rename_all = "UPPER")]
pub enum Kind {
    /// One file for each article
    A,
    /// Four large files
    B,
}

impl Kind {
    /// The kind in words, for a report.
    pub fn label(self) -> &'static str {
        if self == Self::A { "one file for each article" } else { "four large files" }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Job {
    /// Counts for the whole data set
    Corpus,
    /// Counts for each article
    PerArticle,
}

impl Job {
    /// The job that the paper runs on a kind.
    pub fn of(kind: Kind) -> Self {
        if kind == Kind::A { Self::PerArticle } else { Self::Corpus }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Corpus { "corpus" } else { "per-article" }
    }
}

/// Where the workers are.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Platform {
    /// Each worker is a core of this machine.
    Local,
    /// Each worker is an emulated host of `run/testbed`.
    Emulated,
    /// Each worker is a host of the user's cluster.
    Cluster,
}

/// The lengths of the n-grams to count, from `least` to `most` words.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Orders {
    pub least: u32,
    pub most: u32,
}

impl Orders {
    /// Stands for "no upper bound". It is larger than any sentence that tallygram accepts.
    const UNBOUNDED: u32 = 1 << 20;
    pub const ONE_TO_FIVE: Self = Self { least: 1, most: 5 };
    pub const ALL: Self = Self { least: 1, most: Self::UNBOUNDED };

    /// The orders in words, for the title of a plot.
    pub fn label(self) -> String {
        match (self.least, self.most) {
            (1, Self::UNBOUNDED) => "all n-grams".into(),
            (least, Self::UNBOUNDED) => format!("n-grams of {least} or more words"),
            (least, most) if least == most => format!("{least}-grams"),
            (least, most) => format!("n-grams of {least} to {most} words"),
        }
    }
}

impl FromStr for Orders {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (least, most) = if text == "all" { ("1", "") } else { text.split_once('-').unwrap_or((text, text)) };
        match (least.parse(), if most.is_empty() { Ok(Self::UNBOUNDED) } else { most.parse() }) {
            (Ok(least), Ok(most)) if 0 < least && least <= most => Ok(Self { least, most }),
            _ => Err("give orders such as 3, 1-5, 2- or all"),
        }
    }
}

impl fmt::Display for Orders {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.least, self.most) {
            (1, Self::UNBOUNDED) => write!(out, "all"),
            (least, Self::UNBOUNDED) => write!(out, "{least}-"),
            (least, most) => write!(out, "{least}-{most}"),
        }
    }
}

impl TryFrom<String> for Orders {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Orders> for String {
    fn from(orders: Orders) -> Self {
        orders.to_string()
    }
}

/// What a backend is to count.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Counting {
    pub job: Job,
    pub orders: Orders,
    pub min_count: u64,
}

impl Counting {
    /// The arguments that the program of every peer takes after its input and output paths.
    pub fn arguments(self) -> Vec<String> {
        let Self { job, orders, min_count } = self;
        vec![job.name().into(), orders.least.to_string(), orders.most.to_string(), min_count.to_string()]
    }
}

impl fmt::Display for Counting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let job = if self.job == Job::Corpus { "the whole corpus" } else { "each article" };
        write!(out, "{job}, -n {}", self.orders)?;
        if self.min_count > 1 { write!(out, " --min-count {}", self.min_count) } else { Ok(()) }
    }
}

/// One measurement, which may be repeated in several runs. Cases are sorted by their fields, in this order.
#[derive(Clone, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Case {
    #[serde(rename = "place")]
    pub platform: Platform,
    pub orders: Orders,
    pub min_count: u64,
    pub kind: Kind,
    pub job: Job,
    pub volume_mb: f64,
    /// The speed of the emulated network links, if it is limited.
    pub link: Option<String>,
    pub backend: String,
    pub workers: usize,
}

impl Case {
    pub fn counting(&self) -> Counting {
        Counting { job: self.job, orders: self.orders, min_count: self.min_count }
    }

    /// Cases with the same key must write the same lines, whatever their backend, kind and workers.
    pub fn result_key(&self) -> (Counting, f64) {
        (self.counting(), self.volume_mb)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { backend, kind, volume_mb, workers, .. } = self;
        write!(
            out,
            "{backend}, {volume_mb} MB of kind {kind:?}, {}, {}",
            self.counting(),
            with_noun(*workers, "worker")
        )
    }
}
