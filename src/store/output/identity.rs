//! Decides whether two launches run the same job on the same input.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::input::InputFile;
use crate::store::stored::checksum::Checksum;
use crate::store::stored::manifest::FORMAT_VERSION;
use crate::store::stored::numbered;

/// Everything that determines the bytes of a job's parts. Parts of jobs that differ in this are never mixed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    version: String,
    options: Value,
    parts: usize,
    files: usize,
    /// A checksum of the path, size and modification time of each file. There is none if the input has a stream,
    /// and such a job cannot be resumed.
    input: Option<Checksum>,
    /// The combined change tags of the files. They reveal a file that was replaced with its time set back. They
    /// also change for harmless reasons, so a difference makes the job start again, and is not an error.
    #[serde(default, rename = "changed")]
    change_tags: u64,
}

impl Identity {
    /// The identity of a job that writes this many parts from these files.
    pub fn new(options: &Value, parts: usize, files: &[InputFile]) -> Self {
        let add_file = |before: u64, file: &InputFile| {
            let (seconds, nanoseconds) = file.version().modified;
            let numbers = [before, file.size?, seconds.cast_unsigned(), nanoseconds.cast_unsigned()];
            let (numbers, path) = (numbers.map(u64::to_le_bytes), file.path().as_os_str().as_encoded_bytes());
            Some(Checksum::of(&[numbers.as_flattened(), path, file.name()].concat()).0)
        };
        let add_tag = |before: u64, file: &InputFile| before.wrapping_mul(31).wrapping_add(file.version().change_tag);
        Self {
            version: format!("{} format {FORMAT_VERSION}", env!("CARGO_PKG_VERSION")),
            options: options.clone(),
            parts,
            files: files.len(),
            input: files.iter().try_fold(0, add_file).map(Checksum),
            change_tags: files.iter().fold(0, add_tag),
        }
    }

    /// A checksum of the whole identity, or `None` if the input has a stream.
    pub fn fingerprint(&self) -> Option<Checksum> {
        self.input.map(|_| Checksum::of(&serde_json::to_vec(self).expect("it is plain data")))
    }

    /// The extension of the files in a part that is a folder.
    pub(super) fn file_extension(&self) -> &str {
        numbered::extension_in(&self.options)
    }

    pub(super) fn can_be_resumed(&self) -> bool {
        self.input.is_some()
    }

    /// Whether nothing at all has been done to the input files since `earlier`.
    pub(super) fn is_input_untouched_since(&self, earlier: &Self) -> bool {
        self.change_tags == earlier.change_tags
    }

    /// Why this job cannot resume from `earlier`, or `None` if it is the same job.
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

/// Describes the first difference between two values of the option `name`, naming the innermost field that differs.
fn changed_option(name: &str, earlier: &Value, now: &Value) -> Option<String> {
    let inner = earlier
        .as_object()
        .and_then(|fields| fields.iter().find_map(|(name, value)| changed_option(name, value, &now[name])));
    inner.or_else(|| (earlier != now).then(|| format!("{name} was {earlier} and is {now}")))
}
