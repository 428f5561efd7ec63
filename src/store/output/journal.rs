//! The journal, from which an unfinished job resumes. It has a line of JSON that describes the job, and then one
//! for each finished part.

use std::io;

use serde::{Deserialize, Serialize};

use super::identity::Identity;
use super::locked::LockedFolder;
use super::user_files::not_ours;
use crate::base::{Error, Result, Totals};
use crate::runs::Partition;
use crate::store::backend::{WriteHandle, if_present};
use crate::store::stored::layout::JOURNAL;
use crate::store::stored::manifest::Part;

/// A finished part, and what it adds to the manifest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    /// The part's partition.
    pub partition: Partition,
    /// Its files.
    pub part: Part,
    /// What the job needs to know about the part for the manifest, in a format that the job chooses.
    pub statistics: String,
    /// The input that went into this part alone, if the job has no exchange.
    pub totals: Totals,
}

/// The first line of a journal.
#[derive(Serialize, Deserialize)]
pub struct Header {
    /// The id of the result that the job is writing.
    #[serde(default)]
    pub id: u64,
    #[serde(flatten)]
    pub identity: Identity,
}

/// The contents of a journal.
pub struct UnfinishedJob {
    pub header: Header,
    /// The parts that the job has recorded as finished. They may have been lost or damaged since.
    pub parts: Vec<Written>,
}

/// A journal that is being written.
pub struct Journal(Box<dyn WriteHandle>);

impl Journal {
    /// Starts a journal that lists `parts`. It is written as a draft, and replaces any earlier one in one step.
    pub fn create(folder: &LockedFolder, header: &Header, parts: &[Written]) -> io::Result<Self> {
        let draft = folder.drafts().join(JOURNAL);
        let mut journal = Self(folder.store.create_file(&draft, folder.durability)?);
        journal.add(header)?;
        parts.iter().try_for_each(|part| journal.add(part))?;
        folder.store.rename(&draft, &folder.path.join(JOURNAL))?;
        Ok(journal)
    }

    pub fn add(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.0.write_all(&line)
    }

    pub fn close(self) -> io::Result<()> {
        self.0.close()
    }

    /// Reads the journal in `folder`, if there is one.
    ///
    /// A journal is synced only for the commit. So a crash may have cut off a line, or left the file blank. That
    /// only loses work, because a resume checks each part against its checksum.
    pub fn read(folder: &LockedFolder) -> Result<Option<UnfinishedJob>> {
        let path = folder.path.join(JOURNAL);
        let bytes = if_present(folder.store.read(&path)).map_err(|cause| Error::io("read", &path, &cause))?;
        let Some(bytes) = bytes.filter(|bytes| bytes.first().is_some_and(|&byte| byte != 0)) else { return Ok(None) };
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let header = lines.next().and_then(|line| serde_json::from_slice(line).ok()).ok_or_else(|| not_ours(&path))?;
        let parts = lines.filter_map(|line| serde_json::from_slice::<Written>(line).ok());
        Ok(Some(UnfinishedJob { header, parts: parts.filter(|written| written.part.has_valid_names()).collect() }))
    }
}
