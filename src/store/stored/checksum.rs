//! The sizes and checksums of a result's files.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

/// An XXH3-64 hash. In JSON it is in hexadecimal, as `xxhsum -H3` shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Checksum(pub u64);

impl Checksum {
    /// The checksum of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes))
    }
}

impl From<Checksum> for String {
    fn from(checksum: Checksum) -> Self {
        format!("{:016x}", checksum.0)
    }
}

impl TryFrom<String> for Checksum {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

/// The name, size and checksum of a file of a result. For a part that is a folder, the size and the checksum are
/// those of all its files, joined in the order of their numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSum {
    /// The name in the result folder.
    pub name: String,
    /// The size.
    pub bytes: u64,
    /// The checksum.
    pub checksum: Checksum,
}

/// The size and the checksum of the bytes so far.
#[derive(Default)]
pub struct RunningSum {
    hasher: XxHash3_64,
    pub bytes: u64,
}

impl RunningSum {
    pub fn add(&mut self, bytes: &[u8]) {
        self.hasher.write(bytes);
        self.bytes += bytes.len() as u64;
    }

    pub fn matches(&self, file: &FileSum) -> bool {
        (self.bytes, Checksum(self.hasher.finish())) == (file.bytes, file.checksum)
    }

    pub fn finish(&self, name: String) -> FileSum {
        FileSum { name, bytes: self.bytes, checksum: Checksum(self.hasher.finish()) }
    }
}
