//! One file of the input, as rank 0 saw it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::base::{Error, ErrorKind, Result};
use crate::store::backend::ReadStore;
use crate::store::object::PathStatus;
use crate::store::paths::is_stdin;
use crate::store::select::store_to_read;
use crate::store::version::Version;

/// How much of a file's start is prefetched.
const PREFETCH_BYTES: u64 = 128 << 10;

const COMPRESSED_EXTENSIONS: [&str; 7] = ["gz", "gzip", "bgz", "zst", "zstd", "bz2", "xz"];

/// One file of the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    path: OsString,
    /// The offset in `path` of the part below the input folder.
    name_start: usize,
    /// The size in bytes. A stream (standard input or a pipe) has none. It is read once, by rank 0.
    pub size: Option<u64>,
    /// It is all zeros for a stream or a placeholder.
    version: Version,
    /// Whether this process found the file by listing the input.
    #[serde(skip)]
    is_listed: bool,
    /// For a stream, its first bytes once this process has read them. Clones share them.
    #[serde(skip)]
    stream_start: Option<Arc<OnceLock<Vec<u8>>>>,
}

impl InputFile {
    /// A file that the listing has found. A stream has no version.
    pub(super) fn listed(path: PathBuf, name_start: usize, version: Option<Version>) -> Self {
        Self {
            path: path.into(),
            name_start,
            size: version.map(|version| version.size),
            version: version.unwrap_or_default(),
            is_listed: true,
            stream_start: version.is_none().then(Arc::default),
        }
    }

    /// The file at `path`, or standard input for `-`.
    pub fn at(path: &Path) -> Result<Self> {
        let version = if is_stdin(path) { None } else { status_of_input(store_to_read(path)?, path)?.file_version() };
        Ok(Self { is_listed: false, ..Self::listed(path.into(), 0, version) })
    }

    /// A stand-in, in a task, for `size` bytes that the job reads by other means. It is never opened.
    pub fn placeholder(path: PathBuf, size: u64) -> Self {
        Self { size: Some(size), is_listed: false, ..Self::listed(path, 0, None) }
    }

    /// The version that rank 0 saw.
    pub(in crate::store) fn version(&self) -> &Version {
        &self.version
    }

    /// Whether this is a regular file that this process found by listing the input.
    pub(super) fn is_listed_file(&self) -> bool {
        self.is_listed && !self.is_stream()
    }

    /// The first bytes of a stream that this process has read.
    pub fn stream_start(&self) -> Option<&[u8]> {
        self.stream_start.as_ref()?.get().map(Vec::as_slice)
    }

    pub(super) fn record_stream_start(&self, head: &[u8]) {
        if let Some(start) = &self.stream_start {
            start.get_or_init(|| head.to_vec());
        }
    }

    /// Whether this is standard input or a pipe, which can be read only once.
    pub fn is_stream(&self) -> bool {
        self.size.is_none()
    }

    /// The path to open.
    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Whether this is standard input.
    pub fn is_stdin(&self) -> bool {
        is_stdin(self.path())
    }

    /// The path below the input folder, or the whole path of a file that the user named directly.
    pub fn name(&self) -> &[u8] {
        &self.path.as_encoded_bytes()[self.name_start..]
    }

    /// The extension that names the file's format, in lower case, and whether the extension of a compression
    /// follows it. For `a.JSONL.gz` this is `("jsonl", true)`.
    pub fn extension(&self) -> (String, bool) {
        let of = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match of(self.path()) {
            last if COMPRESSED_EXTENSIONS.contains(&&*last) => (of(&self.path().with_extension("")), true),
            last => (last, false),
        }
    }

    /// An estimate of how many bytes of text each byte of the file holds.
    pub fn expansion(&self) -> u64 {
        match self.extension() {
            (_, true) => 3,
            (extension, _) if extension == "parquet" => 2,
            _ => 1,
        }
    }

    /// Advises the store that the start of the file will soon be read.
    pub fn prefetch(&self) {
        if !self.is_stream()
            && let Ok(store) = store_to_read(self.path())
        {
            store.prefetch(self.path(), PREFETCH_BYTES);
        }
    }

    /// Fails unless `found`, which is the size that this host sees now, is the size that rank 0 saw.
    pub(super) fn check_size(&self, found: u64) -> Result<()> {
        let Some(listed) = self.size.filter(|&listed| listed != found) else { return Ok(()) };
        Err(Error::new(ErrorKind::Host, "the size differs from when rank 0 listed the file")
            .mismatch(format_args!("{listed} bytes"), found)
            .in_file(self.path())
            .remedy("count files that are not being written, and are the same on every host"))
    }
}

impl std::fmt::Display for InputFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_stdin() { f.write_str("standard input") } else { self.path().display().fmt(f) }
    }
}

/// The status of an input. A missing input is the user's mistake, so the error is not one to retry on another host.
pub(super) fn status_of_input(store: &dyn ReadStore, path: &Path) -> Result<PathStatus> {
    store.status(path).map_err(|cause| Error::io("read", path, &cause).with_kind(ErrorKind::Data))
}
