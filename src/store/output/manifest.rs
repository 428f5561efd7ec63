//! `_manifest.json`, which exists if and only if the result is complete.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::layout::{JOURNAL, MANIFEST, is_part_name};
use super::stored::StoredFiles;
use super::{Checksum, FileSum, Snapshot};
use crate::base::{Error, Result, Totals, refuse_url};
use crate::runs::Partition;

/// The version of the result folder and of every format in it.
pub const FORMAT_VERSION: u32 = 2;

/// What a result holds, and how it was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The version of the program that wrote the result.
    pub tallygram: String,
    /// A random number that tells this result from all others. Format version 1 has none.
    pub id: Option<Checksum>,
    /// The job's options: all that bears on the bytes of the parts.
    pub options: Value,
    /// Stands for the options and the input files, unless some were streams.
    pub job: Option<Checksum>,
    /// What was read.
    pub input: Totals,
    /// The n-grams of each order that has any.
    pub orders: Vec<OrderStats>,
    /// The parts, by partition.
    pub parts: Vec<Part>,
    /// The wall time of the launch that finished the result.
    pub seconds: f64,
    /// How often that launch read the input.
    pub passes: usize,
    /// How many parts it kept from earlier launches.
    pub resumed_parts: usize,
    /// What each of its ranks did.
    pub ranks: Vec<RankReport>,
}

/// The n-grams of one order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderStats {
    /// The order.
    pub n: usize,
    /// How many lines there are.
    pub distinct: u64,
    /// The sum of their counts.
    pub total: u64,
    /// How many have a count of 1.
    pub once: u64,
}

impl OrderStats {
    /// Adds `more` to `all`, which stays sorted by order.
    pub fn add_all(all: &mut Vec<Self>, more: &[Self]) {
        for more in more {
            match all.binary_search_by_key(&more.n, |stats| stats.n) {
                Err(place) => all.insert(place, *more),
                Ok(place) => {
                    all[place].distinct += more.distinct;
                    all[place].total = all[place].total.saturating_add(more.total);
                    all[place].once += more.once;
                }
            }
        }
    }
}

/// The file of one partition, and the files that index it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The part itself.
    pub file: FileSum,
    /// Its indexes, whose names start with `_`.
    pub indexes: Vec<FileSum>,
}

impl Part {
    /// The part's indexes, and then the part.
    pub fn files(&self) -> impl DoubleEndedIterator<Item = &FileSum> {
        self.indexes.iter().chain([&self.file])
    }
}

/// The name of a partition's part, without an extension.
pub fn part_name(partition: Partition) -> String {
    format!("part-{:05}", partition.0)
}

/// What one rank did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RankReport {
    /// The rank's number.
    pub rank: usize,
    /// The name of its host.
    pub host: String,
    /// Why it was given up, if it was. Others then did its work again.
    pub lost: Option<String>,
    /// Its threads for computing.
    pub threads: usize,
    /// The tasks that it read.
    pub tasks: u64,
    /// The parts that it wrote.
    pub parts: u64,
    /// The time that a thread spent reading and counting, on average.
    pub map_seconds: f64,
    /// The time that a thread spent waiting for runs, on average.
    pub exchange_seconds: f64,
    /// The time that a thread spent merging and writing, on average.
    pub reduce_seconds: f64,
    /// The processor time of the whole process during the job.
    pub cpu_seconds: f64,
    /// The bytes sent to other ranks.
    pub bytes_sent: u64,
    /// The bytes written to spill files.
    pub bytes_spilled: u64,
    /// The budget, in bytes.
    pub memory_budget: u64,
    /// The most memory that the process had resident, in bytes.
    pub peak_memory: u64,
}

/// The checksum of all that answers depend on, as one compact array with sorted keys.
fn seal(manifest: &Value) -> String {
    let sealed = ["options", "input", "orders", "parts"].map(|field| &manifest[field]);
    Checksum::of(&serde_json::to_vec(&sealed).expect("it was JSON")).into()
}

impl Manifest {
    /// Reads the manifest of the result in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        refuse_url(folder)?;
        let (path, shown) = (folder.join(MANIFEST), folder.display());
        let bytes = std::fs::read(&path).map_err(|cause| {
            Error::data(if folder.join(JOURNAL).exists() {
                format!("{shown} is not complete: it has no {MANIFEST}. Run the command that started it again to finish it")
            } else if folder.is_file() {
                format!("{shown} is a file, and a result is a folder. To make one of a counts file: tallygram merge {shown} -o DIR")
            } else if folder.exists() && !path.exists() {
                format!("{shown} is not a complete result: it has no {MANIFEST}. Name a folder that `tallygram count -o` wrote")
            } else {
                Error::io("read", if folder.exists() { &path } else { folder }, &cause).to_string()
            })
        })?;
        Self::parse(&bytes, &path)
    }

    /// Parses and checks the bytes of the file at `path`.
    pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::data(format!(
                "{} is damaged ({cause}). Restore it, or count again into an empty folder",
                path.display()
            ))
        };
        let json: Value = serde_json::from_slice(bytes).map_err(|cause| damaged(&cause))?;
        if let Some(version) = json["format_version"].as_u64().filter(|&version| version > FORMAT_VERSION.into()) {
            return Err(Error::data(format!(
                "{} has format version {version}, and this tallygram reads up to {FORMAT_VERSION}. Install a newer one",
                path.display()
            )));
        }
        let is_sealed = json["checksum"] == seal(&json);
        let manifest = Self::deserialize(json).map_err(|cause| damaged(&cause))?;
        if !is_sealed
            || manifest.parts.is_empty()
            || !manifest.parts.iter().flat_map(Part::files).all(|file| is_part_name(&file.name))
        {
            return Err(damaged(&"it does not match its checksum"));
        }
        Ok(manifest)
    }

    /// The manifest as it is stored.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Sealed<'a> {
            #[serde(flatten)]
            manifest: &'a Manifest,
            checksum: String,
        }
        let checksum = seal(&serde_json::to_value(self).expect("a manifest is plain data"));
        serde_json::to_string_pretty(&Sealed { manifest: self, checksum }).expect("a manifest is plain data") + "\n"
    }

    /// Reads every file of the result in `folder`, on all cores, and fails unless each is as it
    /// was written.
    pub fn verify(&self, folder: &Path) -> Result<()> {
        Snapshot::of(self.clone(), folder).verify()
    }

    pub(super) fn files(&self, folder: &Path) -> StoredFiles {
        StoredFiles::new(folder, self.id.map(|id| id.0), &self.options)
    }

    /// The size of all parts.
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.file.bytes).sum()
    }

    /// The number of lines in all parts.
    pub fn distinct(&self) -> u64 {
        self.orders.iter().map(|order| order.distinct).sum()
    }
}
