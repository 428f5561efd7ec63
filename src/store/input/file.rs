//! One file of the input, as rank 0 saw it.

use std::ffi::OsString;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::version::Version;
use crate::base::{Error, Result, read_ahead, refuse_url, table_hash};

const COMPRESSED_EXTENSIONS: [&str; 7] = ["gz", "gzip", "bgz", "zst", "zstd", "bz2", "xz"];

/// One file of the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    path: OsString,
    /// Where in the path the part below the input folder starts.
    name_start: usize,
    /// The size in bytes. A stream (standard input, a pipe) has none: it is read once, by rank 0.
    pub size: Option<u64>,
    /// When the file last changed, in seconds and nanoseconds.
    pub modified: (i64, i64),
    /// A hash of the time of the last change of any kind, which no program can set back.
    pub changed: u64,
    /// For a stream, its first bytes once this process has read them. Clones share them.
    #[serde(skip)]
    pub(super) stream_start: Option<Arc<OnceLock<Vec<u8>>>>,
    /// The version that this process found, if the file is from its listing of the input.
    #[serde(skip)]
    pub(super) listed: Option<Version>,
}

impl InputFile {
    pub(super) fn new(path: PathBuf, name_start: usize, metadata: Option<&Metadata>) -> Self {
        let regular = metadata.filter(|metadata| metadata.is_file());
        let modified = regular.map_or((0, 0), |metadata| (metadata.mtime(), metadata.mtime_nsec()));
        Self {
            path: path.into(),
            name_start,
            size: regular.map(Metadata::len),
            modified,
            changed: regular.map_or(0, |metadata| table_hash(&(metadata.ctime(), metadata.ctime_nsec()))),
            stream_start: regular.is_none().then(Arc::default),
            listed: regular.and_then(Version::of),
        }
    }

    /// The file at `path`, or standard input for `-`.
    pub fn at(path: &Path) -> Result<Self> {
        let metadata = (path != Path::new("-")).then(|| metadata(path)).transpose()?;
        Ok(Self { listed: None, ..Self::new(path.into(), 0, metadata.as_ref()) })
    }

    /// Stands in a task for `size` bytes that the job reads by other means. It is never opened.
    pub fn placeholder(path: PathBuf, size: u64) -> Self {
        Self { size: Some(size), ..Self::new(path, 0, None) }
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
        self.path == "-"
    }

    /// The path below the input folder, or the whole path of a file that was named itself.
    pub fn name(&self) -> &[u8] {
        &self.path.as_bytes()[self.name_start..]
    }

    /// The last extension in lower case, not counting one that names a compression, and whether
    /// there is such a one.
    pub fn extension(&self) -> (String, bool) {
        let of = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match of(self.path()) {
            last if COMPRESSED_EXTENSIONS.contains(&&*last) => (of(&self.path().with_extension("")), true),
            last => (last, false),
        }
    }

    /// A guess at how many bytes of text each byte of the file holds.
    pub fn expansion(&self) -> u64 {
        match self.extension() {
            (_, true) => 3,
            (extension, _) if extension == "parquet" => 2,
            _ => 1,
        }
    }

    /// Tells the system that the start of the file will soon be read.
    pub fn announce(&self) {
        self.prefetch();
    }

    /// Tells the store that the start of the file will soon be read.
    pub fn prefetch(&self) {
        if cfg!(target_os = "linux")
            && let Some(Ok(file)) = self.size.map(|_| std::fs::File::open(self.path()))
        {
            read_ahead(&file, 0..128 << 10);
        }
    }

    /// Fails unless this host sees the file as rank 0 saw it.
    pub fn check(&self, metadata: std::io::Result<Metadata>) -> Result<()> {
        self.check_size(metadata.map_err(|cause| Error::io("read", self.path(), &cause))?.len())
    }

    pub(super) fn check_size(&self, size: u64) -> Result<()> {
        match self.size {
            Some(listed) if listed != size => Err(Error::new(
                crate::ErrorKind::Host,
                format!(
                    "{self} has {size} bytes, but had {listed} when rank 0 listed it. Count files that are not being written, and are the same on every host"
                ),
            )),
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for InputFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_stdin() { f.write_str("standard input") } else { self.path().display().fmt(f) }
    }
}

pub(super) fn metadata(path: &Path) -> Result<Metadata> {
    refuse_url(path)?;
    path.metadata().map_err(|cause| Error::data(Error::io("read", path, &cause)))
}
