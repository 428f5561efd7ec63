//! The files of a part. A rank writes them in a folder of drafts, and rank 0 moves them out when it
//! accepts the part, so a rank that was given up for dead cannot touch the result.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::checksum::{FileSum, Sum};
use super::disk::remove_garbage;
use super::layout::{draft_path, drafts_folder};
use super::{Durability, Part, numbered};
use crate::base::{Error, Result, StopFlag, lock, printable};
use crate::transport::Launch;

/// Writes of this size, at multiples of it, let the system cache a file in large pages.
const WRITE_BYTES: usize = 256 << 10;
/// Each time that a file has grown by this much, the system is told to start writing it to the disk.
const WRITE_BEHIND_BYTES: u64 = 4 << 20;

/// Where one rank writes its parts: in the result folder, or to standard output.
#[derive(Clone)]
pub struct Target {
    folder: Option<PathBuf>,
    token: u64,
    rank: usize,
    durability: Durability,
    stop: StopFlag,
    written: Arc<AtomicU64>,
    /// The files that are written but not yet synced, by name. They stay open, because the system reports a
    /// failed write reliably only to a descriptor that was open at the time.
    unsynced: Arc<Mutex<HashMap<String, File>>>,
}

impl Target {
    /// The target of `rank` in the job with this token. Writing fails once `stop` is set.
    pub fn new(folder: Option<PathBuf>, token: u64, rank: usize, durability: Durability, stop: StopFlag) -> Self {
        let durability = if folder.is_some() { durability } else { Durability::Unsynced };
        Self { folder, token, rank, durability, stop, written: Arc::default(), unsynced: Arc::default() }
    }

    /// Fails unless the folder is the one that rank 0 has claimed.
    pub fn check(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        // Opening a folder makes NFS forget what it has cached of the names there.
        folder
            .ancestors()
            .take(3)
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .for_each(|folder| drop(Path::new(".").join(folder).read_dir()));
        if drafts_folder(folder, self.token).is_dir() {
            return Ok(());
        }
        Err(Error::data(format!(
            "{} is not the folder that rank 0 writes to. Put the output on a file system that every host mounts at the same path",
            folder.display()
        )))
    }

    /// Whether parts go to a folder.
    pub fn is_folder(&self) -> bool {
        self.folder.is_some()
    }

    /// The bytes written so far.
    pub fn written(&self) -> u64 {
        self.written.load(Relaxed)
    }

    fn draft(&self, name: String) -> Draft {
        let path = self.folder.as_ref().map(|folder| draft_path(folder, self.token, self.rank, &name));
        Draft { target: self.clone(), name, path, sum: Sum::default() }
    }

    /// Starts the file `name`.
    pub fn file(&self, name: String) -> Result<PartFile> {
        let draft = self.draft(name);
        let file = match &draft.path {
            Some(path) => File::create(path),
            None => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        };
        let file = file.map_err(|cause| self.failure(cause))?;
        // Open MPI gives a rank a terminal, wherever its output goes.
        let is_terminal = draft.path.is_none() && file.is_terminal() && !Launch::is_under_launcher();
        Ok(PartFile { file, is_terminal, draft, buffer: Vec::new(), on_its_way: 0 })
    }

    /// Starts the folder `name`.
    pub fn folder(&self, name: String) -> Result<PartFolder> {
        let draft = self.draft(name);
        let path = draft.path.clone().expect("a folder of files is not asked of standard output");
        let handle = fs::create_dir(&path).and_then(|()| File::open(&path)).map_err(|cause| self.failure(cause))?;
        Ok(PartFolder { draft, path, handle, file: None, files: 0 })
    }

    /// Waits until the files of a finished part are on the disk, and closes them. Only then can another host
    /// be sure to read them.
    pub fn close(&self, part: &Part) -> Result<()> {
        // Syncing the largest file first lets one commit of the file system's journal cover the others.
        for file in part.files().rev() {
            let file = lock(&self.unsynced).remove(&file.name).expect("a finished file is open");
            self.durability.close(file).map_err(|cause| self.failure(cause))?;
        }
        Ok(())
    }

    fn failure(&self, cause: io::Error) -> Error {
        match &self.folder {
            Some(folder) => Error::io("write in", folder, &cause),
            None => Error::from(cause).at("cannot write to standard output"),
        }
    }
}

/// Something under its temporary name, which is removed unless it is finished.
struct Draft {
    target: Target,
    name: String,
    path: Option<PathBuf>,
    sum: Sum,
}

impl Draft {
    fn write(&mut self, file: &mut File, bytes: &[u8]) -> Result<()> {
        self.target.stop.check()?;
        self.sum.add(bytes);
        self.target.written.fetch_add(bytes.len() as u64, Relaxed);
        file.write_all(bytes).map_err(|cause| self.target.failure(cause))
    }

    /// Keeps `file` for [`Target::close`].
    fn finish(mut self, file: File) -> FileSum {
        self.path = None;
        lock(&self.target.unsynced).insert(self.name.clone(), file);
        self.sum.finish(std::mem::take(&mut self.name))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            remove_garbage(path);
        }
    }
}

/// A file that is being written. It buffers, and keeps its checksum.
pub struct PartFile {
    draft: Draft,
    file: File,
    is_terminal: bool,
    buffer: Vec<u8>,
    /// How many bytes the system has been told to write to the disk.
    on_its_way: u64,
}

impl PartFile {
    /// Writes the buffer, and starts the write-behind if at least `least_bytes` wait for it.
    fn write_buffer(&mut self, least_bytes: u64) -> Result<()> {
        self.draft.write(&mut self.file, &self.buffer)?;
        self.buffer.clear();
        let size = self.draft.sum.bytes;
        if size - self.on_its_way >= least_bytes {
            self.draft.target.durability.start_writing(&self.file, self.on_its_way..size);
            self.on_its_way = size;
        }
        Ok(())
    }

    /// Writes whole lines to a terminal, with the control characters in their fields escaped.
    #[cold]
    fn show(&mut self, lines: &[u8]) -> io::Result<()> {
        for field in String::from_utf8_lossy(lines).split_inclusive(['\t', '\n']) {
            let text = field.trim_end_matches(['\t', '\n']);
            self.buffer.extend(printable(text).bytes().chain(field[text.len()..].bytes()));
        }
        Ok(self.write_buffer(u64::MAX)?)
    }

    /// Writes what is left, and returns the file's entry for the manifest.
    pub fn finish(mut self) -> Result<FileSum> {
        self.write_buffer(0)?;
        Ok(self.draft.finish(self.file))
    }
}

impl Write for PartFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_terminal {
            return self.show(bytes).map(|()| bytes.len());
        }
        let size = bytes.len().min(WRITE_BYTES - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..size]);
        if self.buffer.len() == WRITE_BYTES {
            self.write_buffer(WRITE_BEHIND_BYTES)?;
        }
        Ok(size)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A part that is a folder of numbered files.
pub struct PartFolder {
    draft: Draft,
    path: PathBuf,
    /// The open folder.
    handle: File,
    file: Option<File>,
    files: u64,
}

impl PartFolder {
    /// Starts the next file.
    pub fn begin(&mut self, label: &str, extension: &str) -> Result<()> {
        self.close_file()?;
        let path = self.path.join(numbered::file_name(self.files, label, extension));
        self.file = Some(File::create(path).map_err(|cause| self.draft.target.failure(cause))?);
        self.files += 1;
        Ok(())
    }

    /// Adds to the last file.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft.write(self.file.as_mut().expect("a file has begun"), bytes)
    }

    /// The files are synced all at once, with their folder.
    fn close_file(&mut self) -> Result<()> {
        let closed = self.file.take().map_or(Ok(()), |file| Durability::Unsynced.close(file));
        closed.map_err(|cause| self.draft.target.failure(cause))
    }

    /// Returns the folder's entry for the manifest.
    pub fn finish(mut self) -> Result<FileSum> {
        self.close_file()?;
        Ok(self.draft.finish(self.handle))
    }
}
