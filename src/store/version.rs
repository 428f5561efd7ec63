//! The version of a file: what its store reports about it, from which we detect that it has changed.

use serde::{Deserialize, Serialize};

use crate::base::table_hash;

/// One state of a file or a folder. All checks for changed input compare these: the check while a file is read,
/// the check before a resume, and the check that all ranks see the same folder.
///
/// Apart from the size and the modification time, the numbers are only ever compared for equality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// The size in bytes.
    pub size: u64,
    /// The modification time, in seconds and nanoseconds. A program can set it to any value.
    pub modified: (i64, i64),
    /// A number that is different after any change, and that no program can set back.
    pub change_tag: u64,
    /// A number that is different if another file has been moved to the same path.
    pub file_number: u64,
    /// A hash of the properties that can change while the content stays the same, such as the permissions.
    pub attributes: u64,
}

/// How the content of a file may have changed between two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Resized,
    /// It has a new modification time, or it is another file.
    Rewritten,
    /// Only the change tag is new. This is how a file looks after `cp -p` has overwritten it.
    Touched,
}

impl Version {
    /// How the file has changed since `earlier`, or `None` if its content is still the same.
    pub fn change_since(&self, earlier: &Self) -> Option<Change> {
        if self.size != earlier.size {
            Some(Change::Resized)
        } else if self.modified != earlier.modified {
            Some(Change::Rewritten)
        } else if self.change_tag == earlier.change_tag {
            // Some file systems renumber their files from time to time, so a new number alone is not a change.
            None
        } else if self.file_number != earlier.file_number {
            Some(Change::Rewritten)
        } else if self.attributes == earlier.attributes {
            Some(Change::Touched)
        } else {
            // `chmod` or `ln` explains the new change tag, and neither changes the content.
            None
        }
    }

    /// A number that two hosts agree on only if they see the same file or folder, and not two copies of it.
    pub fn fingerprint(&self) -> u64 {
        table_hash(&(self.file_number, self.change_tag))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_that_can_affect_the_content_are_reported() {
        let old = Version::default();
        let cases = [
            (old, None),
            (Version { size: 1, ..old }, Some(Change::Resized)),
            (Version { modified: (0, 1), ..old }, Some(Change::Rewritten)),
            (Version { file_number: 1, ..old }, None),
            (Version { change_tag: 1, ..old }, Some(Change::Touched)),
            (Version { change_tag: 1, attributes: 1, ..old }, None),
            (Version { change_tag: 1, attributes: 1, file_number: 1, ..old }, Some(Change::Rewritten)),
        ];
        for (new, expected) in cases {
            assert_eq!(new.change_since(&old), expected, "{new:?}");
        }
    }
}
