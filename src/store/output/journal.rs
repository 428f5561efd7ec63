//! What an unfinished job keeps for a resume: a line on the job, and a line for each finished part.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::disk::if_present;
use super::foreign::not_ours;
use super::layout::{JOURNAL, is_part_name};
use super::{Checksum, Durability, FORMAT_VERSION, Part};
use crate::base::{Error, Result, Totals};
use crate::runs::Partition;
use crate::store::input::InputFile;

/// All that decides the bytes of a job's parts. Parts of jobs that differ in this are never mixed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    version: String,
    options: serde_json::Value,
    parts: usize,
    files: usize,
    /// Of the path, size and time of each file. A stream has none, and cannot be resumed.
    input: Option<Checksum>,
    /// Of the time of each file's last change of any kind. It shows a file that was replaced with its time set back.
    #[serde(default)]
    changed: u64,
}

impl Identity {
    /// The identity of a job that writes this many parts from these files.
    pub fn new(options: &serde_json::Value, parts: usize, files: &[InputFile]) -> Self {
        let input = files.iter().try_fold(0_u64, |before, file| {
            let numbers = [before, file.size?, file.modified.0.cast_unsigned(), file.modified.1.cast_unsigned()];
            Some(
                Checksum::of(
                    &[
                        numbers.map(u64::to_le_bytes).as_flattened(),
                        file.path().as_os_str().as_encoded_bytes(),
                        file.name(),
                    ]
                    .concat(),
                )
                .0,
            )
        });
        let version = format!("{} format {FORMAT_VERSION}", env!("CARGO_PKG_VERSION"));
        let changed = files.iter().fold(0_u64, |before, file| before.wrapping_mul(31).wrapping_add(file.changed));
        Self { changed, version, options: options.clone(), parts, files: files.len(), input: input.map(Checksum) }
    }

    /// A checksum of all of it, unless the input cannot be known again.
    pub fn fingerprint(&self) -> Option<Checksum> {
        self.input.map(|_| Checksum::of(&serde_json::to_vec(self).expect("it is plain data")))
    }

    pub(super) fn options(&self) -> &serde_json::Value {
        &self.options
    }

    pub(super) fn can_be_resumed(&self) -> bool {
        self.input.is_some()
    }

    /// Whether nothing at all has been done to the input files since `earlier`.
    pub(super) fn is_untouched_since(&self, earlier: &Self) -> bool {
        self.changed == earlier.changed
    }

    /// Why this job cannot go on from `earlier`.
    pub(super) fn difference(&self, earlier: &Self) -> Option<String> {
        if self.version != earlier.version {
            Some(format!("it was started by tallygram {}", earlier.version))
        } else if let Some(change) = changed_option("", &earlier.options, &self.options) {
            Some(format!("the options have changed ({change})"))
        } else if !self.can_be_resumed() || !earlier.can_be_resumed() {
            Some("standard input and pipes cannot be resumed".to_owned())
        } else if (self.files, self.input) != (earlier.files, earlier.input) {
            Some("the input has changed (a file's name, size or time)".to_owned())
        } else {
            (self.parts != earlier.parts).then(|| format!("the options have changed (it has {} parts)", earlier.parts))
        }
    }
}

fn changed_option(name: &str, earlier: &serde_json::Value, now: &serde_json::Value) -> Option<String> {
    let inner = earlier
        .as_object()
        .and_then(|fields| fields.iter().find_map(|(name, value)| changed_option(name, value, &now[name])));
    inner.or_else(|| (earlier != now).then(|| format!("{name} was {earlier} and is {now}")))
}

/// A finished part, and what it adds to the manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    /// The part's partition.
    pub partition: Partition,
    /// Its files.
    pub part: Part,
    /// What the job wants to remember about the part for the manifest, in a form of its own choice.
    pub statistics: String,
    /// The input that went into this part alone, where the job has no exchange.
    pub totals: Totals,
}

/// The first line of a journal.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The id of the result that the job is writing.
    #[serde(default)]
    pub id: u64,
    #[serde(flatten)]
    pub identity: Identity,
}

pub(super) struct Journal(File);

impl Journal {
    /// Replaces the journal in one step, by way of `temporary`.
    pub fn create(folder: &Path, temporary: &Path, header: &Header, parts: &[Written]) -> io::Result<Self> {
        let mut journal = Self(File::create(temporary)?);
        journal.add(header)?;
        parts.iter().try_for_each(|part| journal.add(part))?;
        std::fs::rename(temporary, folder.join(JOURNAL))?;
        Ok(journal)
    }

    pub fn add(&mut self, entry: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }

    pub fn close(self, durability: Durability) -> io::Result<()> {
        durability.close(self.0)
    }

    /// The unfinished job in `folder`, and the parts that it says it finished.
    ///
    /// A journal is synced only for the commit. So a crash may have cut a line, or left the file blank. That
    /// loses work and nothing else, because a resume checks each part against its checksum.
    pub fn read(folder: &Path) -> Result<Option<(Header, Vec<Written>)>> {
        let path = folder.join(JOURNAL);
        let bytes = if_present(std::fs::read(&path)).map_err(|cause| Error::io("read", &path, &cause))?;
        let Some(bytes) = bytes.filter(|bytes| bytes.first().is_some_and(|&byte| byte != 0)) else { return Ok(None) };
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let header = lines.next().and_then(|line| serde_json::from_slice(line).ok()).ok_or_else(|| not_ours(&path))?;
        let parts = lines.filter_map(|line| serde_json::from_slice::<Written>(line).ok());
        Ok(Some((header, parts.filter(|written| written.part.files().all(|file| is_part_name(&file.name))).collect())))
    }
}
