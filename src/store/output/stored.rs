//! Finds, opens and checks the files of one result.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::checksum::Sum;
use super::disk::if_present;
use super::layout::staging_folder;
use super::{FileSum, Part, numbered};

/// How many files all results of this process keep open.
static KEPT_OPEN: AtomicU64 = AtomicU64::new(0);

/// The files of one result. Each is in the result's staging folder, or else has been moved from there into
/// the result folder.
pub struct StoredFiles {
    folder: PathBuf,
    staging: Option<PathBuf>,
    /// The extension of the files in a part that is a folder.
    extension: String,
    kept_open: HashMap<String, Arc<File>>,
}

impl StoredFiles {
    /// The files of the result with this id and these options.
    pub fn new(folder: &Path, id: Option<u64>, options: &serde_json::Value) -> Self {
        Self {
            folder: folder.to_owned(),
            staging: id.map(|id| staging_folder(folder, id)).filter(|path| !matches!(path.try_exists(), Ok(false))),
            extension: options["format"].as_str().unwrap_or_default().to_owned(),
            kept_open: HashMap::new(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the staging folder still exists.
    pub fn is_staged(&self) -> bool {
        self.staging.is_some()
    }

    /// Where the file `name` is now.
    pub fn path(&self, name: &str) -> PathBuf {
        let staged = self.staging.as_ref().map(|staging| staging.join(name));
        staged.filter(|path| path.exists()).unwrap_or_else(|| self.folder.join(name))
    }

    /// Opens a file. The staging folder is tried first, so a file that is being moved is not missed.
    pub fn open(&self, name: &str) -> io::Result<Arc<File>> {
        if let Some(file) = self.kept_open.get(name) {
            return Ok(Arc::clone(file));
        }
        let staged = self.staging.as_ref().map_or(Ok(None), |staging| if_present(File::open(staging.join(name))))?;
        staged.map_or_else(|| File::open(self.folder.join(name)), Ok).map(Arc::new)
    }

    /// Opens a file, and keeps it open, so that it can still be read after it has been deleted. The results
    /// of a process take at most half of the files that it may have open.
    pub fn keep_open(&mut self, name: &str, file_limit: u64) -> io::Result<Arc<File>> {
        let file = self.open(name)?;
        if KEPT_OPEN.load(Relaxed) < file_limit / 2 && self.kept_open.insert(name.into(), Arc::clone(&file)).is_none() {
            KEPT_OPEN.fetch_add(1, Relaxed);
        }
        Ok(file)
    }

    /// The names of the files that were written in a part that is a folder, in order. They follow from the
    /// part's list of documents.
    pub fn names_in(&self, part: &Part) -> io::Result<impl Iterator<Item = io::Result<String>>> {
        let list = part.indexes.iter().find(|index| index.name.ends_with(".names")).ok_or(io::ErrorKind::NotFound)?;
        let lines = BufReader::new(FromStart(self.open(&list.name)?, 0)).split(b'\n');
        Ok(lines.zip(0..).map(|(line, number)| {
            let line = line?;
            let document = line.split(|&byte| byte == b'\t').next().unwrap_or_default();
            Ok(numbered::file_name(number, &String::from_utf8_lossy(document), &self.extension))
        }))
    }

    /// Reads `file`, which is one of the files of `part`, and returns whether it is as it was written.
    pub fn is_intact(&self, part: &Part, file: &FileSum) -> io::Result<bool> {
        let (mut sum, mut buffer) = (Sum::default(), vec![0; 256 << 10]);
        let mut add = |file: Arc<File>| {
            let mut bytes = FromStart(file, 0);
            while let size @ 1.. = bytes.read(&mut buffer)? {
                sum.add(&buffer[..size]);
            }
            io::Result::Ok(())
        };
        let opened = self.open(&file.name)?;
        if opened.metadata()?.is_dir() {
            self.names_in(part)?.try_for_each(|name| add(self.open(&format!("{}/{}", file.name, name?))?))?;
        } else {
            add(opened)?;
        }
        Ok(sum.finish(file.name.clone()) == *file)
    }
}

impl Drop for StoredFiles {
    fn drop(&mut self) {
        KEPT_OPEN.fetch_sub(self.kept_open.len() as u64, Relaxed);
    }
}

/// Reads a shared file from its start, at an offset of its own.
struct FromStart(Arc<File>, u64);

impl Read for FromStart {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&size| self.1 += size as u64)
    }
}
