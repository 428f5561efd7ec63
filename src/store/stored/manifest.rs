//! `_manifest.json`, which exists if and only if the result is complete.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checksum::{Checksum, FileSum};
use super::layout::{JOURNAL, MANIFEST, is_part_name};
use crate::base::{Error, ErrorKind, Result, Totals};
use crate::runs::Partition;
use crate::store::backend::ReadStore;
use crate::store::object::PathKind;
use crate::store::select::store_to_read;

/// The version of the result folder and of every format in it.
pub const FORMAT_VERSION: u32 = 2;

/// What a result holds, and how it was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the result folder's format.
    pub format_version: u32,
    /// The version of the program that wrote the result.
    pub tallygram: String,
    /// A random number that identifies this result. Format version 1 has none.
    pub id: Option<Checksum>,
    /// The job's options: everything that affects the bytes of the parts.
    pub options: Value,
    /// A checksum of the options and of the list of input files. There is none if the input had a stream.
    pub job: Option<Checksum>,
    /// What was read.
    pub input: Totals,
    /// Statistics for each order that has any n-grams. The stored format has this field for every job.
    pub orders: Vec<OrderStats>,
    /// The parts, by partition.
    pub parts: Vec<Part>,
    /// The wall time of the launch that finished the result.
    pub seconds: f64,
    /// How many times that launch read the input.
    pub passes: usize,
    /// How many parts it kept from earlier launches.
    pub resumed_parts: usize,
    /// What each of its ranks did.
    pub ranks: Vec<RankReport>,
}

/// Statistics on the n-grams of one order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OrderStats {
    /// The order.
    pub n: usize,
    /// The number of rows.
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

    /// Whether all its files have names that a job could have given them. This keeps a damaged manifest or journal
    /// from making us read or delete any other path.
    pub(in crate::store) fn has_valid_names(&self) -> bool {
        self.files().all(|file| is_part_name(&file.name))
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
    /// Why it was declared lost, if it was. Other ranks then did its work again.
    pub lost: Option<String>,
    /// The number of its compute threads.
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
    /// Its memory budget, in bytes.
    pub memory_budget: u64,
    /// The most memory that the process had resident, in bytes.
    pub peak_memory: u64,
}

/// The checksum of the fields that answers to queries depend on. It is computed from one compact JSON array with
/// sorted keys, so that the formatting of the file does not matter.
fn checksum_of(manifest: &Value) -> String {
    let fields = ["options", "input", "orders", "parts"].map(|field| &manifest[field]);
    Checksum::of(&serde_json::to_vec(&fields).expect("it was JSON")).into()
}

/// Whether a job has written, or is writing, to this folder.
pub fn is_result_folder(folder: &Path) -> bool {
    store_to_read(folder).is_ok_and(|store| {
        store.exists(&folder.join(JOURNAL)) || (store.exists(&folder.join(MANIFEST)) && Manifest::read(folder).is_ok())
    })
}

/// Explains why the manifest in `folder` could not be read.
fn unreadable(store: &dyn ReadStore, folder: &Path, cause: &std::io::Error) -> Error {
    let (path, shown) = (folder.join(MANIFEST), folder.display());
    match store.kind(folder) {
        _ if store.exists(&folder.join(JOURNAL)) => {
            Error::data(format!("{shown} is not complete: it has no {MANIFEST}"))
                .remedy("to finish it, repeat the command that started it")
        }
        Some(PathKind::File) => Error::data(format!("{shown} is a file, but a result is a folder"))
            .remedy("if it holds counts, first turn it into a result with `tallygram merge FILE -o DIR`"),
        Some(_) if !store.exists(&path) => {
            Error::data(format!("{shown} is not a complete result: it has no {MANIFEST}"))
                .remedy("name a folder that `tallygram count` or another job wrote")
        }
        Some(_) => Error::io("read", &path, cause).with_kind(ErrorKind::Data),
        None => Error::io("read", folder, cause).with_kind(ErrorKind::Data),
    }
}

impl Manifest {
    /// Reads the manifest of the result in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let (store, path) = (store_to_read(folder)?, folder.join(MANIFEST));
        let bytes = store.read(&path).map_err(|cause| unreadable(store, folder, &cause))?;
        Self::parse(&bytes, &path)
    }

    /// Parses and checks the bytes of the file at `path`.
    pub(in crate::store) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::data(format!("the manifest is damaged ({cause})"))
                .in_file(path)
                .remedy("restore it")
                .remedy("count again into an empty folder")
        };
        let json: Value = serde_json::from_slice(bytes).map_err(|cause| damaged(&cause))?;
        if let Some(version) = json["format_version"].as_u64().filter(|&version| version > FORMAT_VERSION.into()) {
            return Err(Error::data("this version of tallygram is too old to read the result")
                .mismatch(format_args!("format version {FORMAT_VERSION} or lower"), version)
                .in_file(path)
                .remedy("install a newer one"));
        }
        let matches_checksum = json["checksum"] == checksum_of(&json);
        let manifest = Self::deserialize(json).map_err(|cause| damaged(&cause))?;
        if !matches_checksum || manifest.parts.is_empty() || !manifest.parts.iter().all(Part::has_valid_names) {
            return Err(damaged(&"it does not match its checksum"));
        }
        Ok(manifest)
    }

    /// The manifest as it is stored.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            manifest: &'a Manifest,
            checksum: String,
        }
        let checksum = checksum_of(&serde_json::to_value(self).expect("a manifest is plain data"));
        serde_json::to_string_pretty(&Stored { manifest: self, checksum }).expect("a manifest is plain data") + "\n"
    }

    /// The size of all parts, in bytes.
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.file.bytes).sum()
    }

    /// The number of rows in all parts.
    pub fn distinct(&self) -> u64 {
        self.orders.iter().map(|order| order.distinct).sum()
    }
}
