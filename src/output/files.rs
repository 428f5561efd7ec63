//! The files of a part. A rank writes them in a folder of drafts, and rank 0 moves them out when it
//! accepts the part, so a rank that was given up for dead cannot touch the result.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::checksum::{FileSum, Sum};
use super::drain::Drain;
use super::numbered;
use super::reserve::Reserve;
use crate::base::{Error, Result};
use crate::sorted::Pool;

pub(super) const TEMPORARY: &str = "_tmp-";

/// Writes of this size, at multiples of it, let the system cache a file in large pages.
const WRITE_BYTES: usize = 256 << 10;

/// Where one rank writes its parts: in the result folder, or to standard output.
#[derive(Clone)]
pub struct Target {
    folder: Option<PathBuf>,
    token: u64,
    rank: usize,
    pool: Arc<Pool>,
    written: Arc<AtomicU64>,
    ext4: (Reserve, Drain),
}

/// The folder for the unfinished files of the launch with this token.
pub(super) fn drafts_folder(folder: &Path, token: u64) -> PathBuf {
    folder.join(format!("{TEMPORARY}{token:016x}"))
}

pub(super) fn draft_path(folder: &Path, token: u64, rank: usize, name: &str) -> PathBuf {
    drafts_folder(folder, token).join(format!("{rank}-{name}"))
}

impl Target {
    /// The target of `rank` in the job with this token and so many `parts`. Writing fails once the pool has stopped.
    pub fn new(folder: Option<PathBuf>, token: u64, rank: usize, parts: usize, pool: &Arc<Pool>) -> Self {
        let ext4 = (Reserve::default(), Drain::new(parts));
        Self { folder, token, rank, pool: Arc::clone(pool), written: Arc::default(), ext4 }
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
        let file = file.map_err(|cause| draft.failure(cause))?;
        // An index is small, and wanted in the cache.
        let is_part = draft.path.is_some() && !draft.name.starts_with('_');
        let ext4 = (is_part && is_on_ext4(&file)).then(|| self.ext4.clone());
        Ok(PartFile { ext4, file, draft, buffer: Vec::new() })
    }

    /// Starts the folder `name`.
    pub fn folder(&self, name: String) -> Result<PartFolder> {
        let draft = self.draft(name);
        let path = draft.path.clone().expect("a folder of files is not asked of standard output");
        fs::create_dir(&path).map_err(|cause| draft.failure(cause))?;
        Ok(PartFolder { draft, path, file: None, files: 0 })
    }
}

/// That of this thread.
fn processor_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

fn is_on_ext4(file: &File) -> bool {
    const EXT4: u32 = 0xEF53;
    cfg!(target_os = "linux")
        && rustix::fs::fstatfs(file).is_ok_and(|system| i128::from(system.f_type) == i128::from(EXT4))
}

/// Something under its temporary name, which is removed unless it is finished.
struct Draft {
    target: Target,
    name: String,
    path: Option<PathBuf>,
    sum: Sum,
}

impl Draft {
    fn failure(&self, cause: io::Error) -> Error {
        match &self.target.folder {
            Some(folder) => Error::io("write in", folder, &cause),
            None => Error::from(cause).at("cannot write to standard output"),
        }
    }

    fn write(&mut self, file: &mut File, bytes: &[u8]) -> Result<()> {
        self.target.pool.check()?;
        self.sum.add(bytes);
        self.target.written.fetch_add(bytes.len() as u64, Relaxed);
        file.write_all(bytes).map_err(|cause| self.failure(cause))
    }

    /// A network file system may report a failed write only when the file is closed, which
    /// dropping it would not tell.
    fn close(&self, file: File) -> Result<()> {
        use std::os::fd::IntoRawFd;
        // SAFETY: the descriptor is open, and `into_raw_fd` leaves it with no other owner.
        unsafe { rustix::io::try_close(file.into_raw_fd()) }.map_err(|cause| self.failure(cause.into()))
    }

    fn finish(mut self) -> FileSum {
        self.path = None;
        self.sum.finish(std::mem::take(&mut self.name))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            remove_temporary(path);
        }
    }
}

/// What cannot be removed now is removed by the next job in the folder.
pub(super) fn remove_temporary(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// A file that is being written. It buffers, and keeps its checksum.
pub struct PartFile {
    draft: Draft,
    file: File,
    /// What speeds up writing on ext4, and might slow it elsewhere.
    ext4: Option<(Reserve, Drain)>,
    buffer: Vec<u8>,
}

impl PartFile {
    fn write_buffer(&mut self) -> Result<()> {
        let Some((reserve, drain)) = &mut self.ext4 else { return self.draft.write(&mut self.file, &self.buffer) };
        reserve.stay_ahead(&self.file, self.draft.sum.bytes);
        let before = processor_time();
        self.draft.write(&mut self.file, &self.buffer)?;
        drain.follow(&self.file, self.draft.sum.bytes, processor_time().saturating_sub(before));
        Ok(())
    }

    /// Writes what is left, and returns the file's entry for the manifest.
    pub fn finish(mut self) -> Result<FileSum> {
        self.draft.write(&mut self.file, &self.buffer)?;
        if let Some((reserve, mut drain)) = self.ext4 {
            reserve.release(&self.file, self.draft.sum.bytes).map_err(|cause| self.draft.failure(cause))?;
            drain.end_stretch(&self.file);
        }
        self.draft.close(self.file)?;
        Ok(self.draft.finish())
    }
}

impl Write for PartFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let size = bytes.len().min(WRITE_BYTES - self.buffer.len());
        self.buffer.extend_from_slice(&bytes[..size]);
        if self.buffer.len() == WRITE_BYTES {
            self.write_buffer()?;
            self.buffer.clear();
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
    file: Option<File>,
    files: u64,
}

impl PartFolder {
    /// Starts the next file.
    pub fn begin(&mut self, label: &str, extension: &str) -> Result<()> {
        self.file.take().map_or(Ok(()), |file| self.draft.close(file))?;
        let path = self.path.join(numbered::file_name(self.files, label, extension));
        self.file = Some(File::create(path).map_err(|cause| self.draft.failure(cause))?);
        self.files += 1;
        Ok(())
    }

    /// Adds to the last file.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.draft.write(self.file.as_mut().expect("a file has begun"), bytes)
    }

    /// Returns the folder's entry for the manifest.
    pub fn finish(mut self) -> Result<FileSum> {
        self.file.take().map_or(Ok(()), |file| self.draft.close(file))?;
        Ok(self.draft.finish())
    }
}
