//! Finds, opens and checks the files of one result.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::checksum::{FileSum, RunningSum};
use super::layout::staging_folder;
use super::manifest::{Manifest, Part};
use super::numbered;
use crate::store::backend::{ReadStore, if_present};
use crate::store::object::{Object, PathKind};

/// How many files all results of this process keep open.
static KEPT_OPEN: AtomicU64 = AtomicU64::new(0);

/// The files of one result. Each is in the result's staging folder, or else has been moved from there into
/// the result folder.
pub struct StoredFiles {
    store: &'static dyn ReadStore,
    folder: PathBuf,
    staging: Option<PathBuf>,
    /// The extension of the files in a part that is a folder.
    extension: String,
    kept_open: HashMap<String, Object>,
}

impl StoredFiles {
    /// The files of the result with this id. With no id, only those in the result folder itself are found.
    pub fn new(store: &'static dyn ReadStore, folder: &Path, id: Option<u64>, extension: &str) -> Self {
        let staging = id.map(|id| staging_folder(folder, id));
        Self {
            store,
            folder: folder.to_owned(),
            staging: staging.filter(|path| store.try_exists(path).unwrap_or(true)),
            extension: extension.to_owned(),
            kept_open: HashMap::new(),
        }
    }

    /// The files of a committed result.
    pub fn of(store: &'static dyn ReadStore, folder: &Path, manifest: &Manifest) -> Self {
        Self::new(store, folder, manifest.id.map(|id| id.0), numbered::extension_in(&manifest.options))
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
        staged.filter(|path| self.store.exists(path)).unwrap_or_else(|| self.folder.join(name))
    }

    /// Opens a file. The staging folder is tried first, so a file that is being moved is not missed.
    pub fn open(&self, name: &str) -> io::Result<Object> {
        if let Some(object) = self.kept_open.get(name) {
            return Ok(object.clone());
        }
        if let Some(staging) = &self.staging
            && let Some(object) = if_present(self.store.open(&staging.join(name)))?
        {
            return Ok(object);
        }
        self.store.open(&self.folder.join(name))
    }

    /// Opens a file, and keeps it open, so that it can still be read after it has been deleted. All results of the
    /// process together keep at most `limit` files open.
    pub fn keep_open(&mut self, name: &str, limit: u64) -> io::Result<Object> {
        let object = self.open(name)?;
        if KEPT_OPEN.load(Relaxed) < limit && self.kept_open.insert(name.into(), object.clone()).is_none() {
            KEPT_OPEN.fetch_add(1, Relaxed);
        }
        Ok(object)
    }

    /// The names of the files that were written in a part that is a folder, in order. They are derived from the
    /// part's list of documents, in which each line starts with a document's name.
    pub fn names_in(&self, part: &Part) -> io::Result<impl Iterator<Item = io::Result<String>>> {
        let list = part.indexes.iter().find(|index| index.name.ends_with(".names")).ok_or(io::ErrorKind::NotFound)?;
        let lines = BufReader::new(self.open(&list.name)?.reader_at(0)).split(b'\n');
        Ok(lines.zip(0..).map(|(line, number)| {
            let line = line?;
            let document = line.split(|&byte| byte == b'\t').next().unwrap_or_default();
            Ok(numbered::file_name(number, &String::from_utf8_lossy(document), &self.extension))
        }))
    }

    /// Reads `file`, which is one of the files of `part`, and returns whether its size and checksum are right.
    pub fn is_intact(&self, part: &Part, file: &FileSum) -> io::Result<bool> {
        let (mut sum, mut buffer) = (RunningSum::default(), vec![0; 256 << 10]);
        let mut add = |object: Object| {
            let mut bytes = object.reader_at(0);
            while let size @ 1.. = bytes.read(&mut buffer)? {
                sum.add(&buffer[..size]);
            }
            io::Result::Ok(())
        };
        let object = self.open(&file.name)?;
        if object.status_when_opened().kind == PathKind::Folder {
            self.names_in(part)?.try_for_each(|name| add(self.open(&format!("{}/{}", file.name, name?))?))?;
        } else {
            add(object)?;
        }
        Ok(sum.matches(file))
    }
}

impl Drop for StoredFiles {
    fn drop(&mut self) {
        KEPT_OPEN.fetch_sub(self.kept_open.len() as u64, Relaxed);
    }
}
