//! Detects an input file that changes while a job reads it.

use std::fs::{File, Metadata};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

use super::InputFile;
use crate::base::{Error, ErrorKind, Result, in_parallel, table_hash};

/// What the system says about one version of a file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub size: u64,
    inode: u64,
    modified: (i64, i64),
    /// The time of the last change of any kind. Unlike `modified`, a program cannot set it back.
    changed: (i64, i64),
    /// A hash of the permissions, the owner and the number of links.
    attributes: u64,
}

impl Version {
    /// The version of a regular file. A pipe has none.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            attributes: table_hash(&(metadata.mode(), metadata.uid(), metadata.gid(), metadata.nlink())),
        })
    }

    /// Fails unless `file`, of which the system now says `metadata`, still has this version.
    pub fn check(self, file: &InputFile, metadata: std::io::Result<Metadata>) -> Result<()> {
        let now = match metadata {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Err(changed(file, "was removed")),
            metadata => Self::of(&metadata.map_err(|cause| Error::io("read", file.path(), &cause))?),
        };
        match now {
            Some(now) if now.size != self.size => {
                Err(changed(file, &format!("changed from {} to {} bytes", self.size, now.size)))
            }
            // Some file systems give a file another inode number from time to time, so that alone means nothing.
            Some(now) if (now.modified, now.changed) == (self.modified, self.changed) => Ok(()),
            Some(now) if (now.modified, now.inode) == (self.modified, self.inode) => {
                match now.attributes == self.attributes {
                    // `chmod` and `ln` also move the time of the last change, and do no harm.
                    false => Ok(()),
                    true => Err(changed(file, "was touched, and may have been rewritten with its time set back,")),
                }
            }
            _ => Err(changed(file, "was rewritten or replaced")),
        }
    }
}

/// The kind of this error keeps `--skip-bad` from skipping the file, some of which may have been counted.
fn changed(file: &InputFile, how: &str) -> Error {
    Error::new(
        ErrorKind::Host,
        format!(
            "{file} {how} while the job read its input. Run the job again when nothing writes to the file, or count a copy"
        ),
    )
}

/// Fails if any of the files that this process has listed is no longer as it was then.
pub fn check_unchanged(files: &[InputFile]) -> Result<()> {
    // Opening a file makes NFS fetch its size and times again. The flag is for a file that has become a pipe.
    let look =
        |file: &InputFile| File::options().read(true).custom_flags(libc::O_NONBLOCK).open(file.path())?.metadata();
    let check = |file: &InputFile| file.listed.map_or(Ok(()), |version| version.check(file, look(file)));
    in_parallel(&Vec::from_iter(files.chunks(256)), |files| files.iter().try_for_each(check)).map(drop)
}
