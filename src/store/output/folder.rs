//! Rank 0's hold on the result folder, from the claim to the commit.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::commit::Commit;
use super::disk::{if_present, remove_garbage};
use super::journal::{Header, Journal};
use super::layout::{self, JOURNAL, MANIFEST, draft_path, drafts_folder, staging_folder};
use super::lock::Lock;
use super::stored::StoredFiles;
use super::{Checksum, Durability, Identity, Manifest, Part, Written, foreign, free_space};
use crate::base::{Error, ErrorKind, Result, Totals, in_parallel};
use crate::runs::Partition;

/// The log target of the line that tells `run/cluster` the id of the result that a launch is writing.
pub const SUPERVISOR_LOG: &str = "supervisor";

/// Whether a job has written, or is writing, to this folder.
pub fn is_result_folder(folder: &Path) -> bool {
    folder.join(JOURNAL).exists() || (folder.join(MANIFEST).exists() && Manifest::read(folder).is_ok())
}

/// What a job does about a result that is in its folder already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Fail, and also if the folder holds other files.
    Refuse,
    /// Replace it, and leave other files alone.
    Replace,
    /// Keep it if the same job made it from the same files, and else replace it.
    Reuse,
}

/// What a job finds in its folder.
pub enum Claim {
    /// The job may write here.
    Open(Box<Folder>),
    /// An earlier launch of the same job has committed this result.
    Done(Box<Manifest>),
}

/// A result folder that this process has locked. If it is dropped unfinished, it keeps the parts that a
/// resume can use and nothing else.
pub struct Folder {
    path: PathBuf,
    /// Names this launch's drafts.
    token: u64,
    durability: Durability,
    /// The folders that this launch had to create, from the innermost.
    created: Vec<PathBuf>,
    lock: Option<Lock>,
    header: Header,
    /// The result that the commit will replace.
    old: Option<Manifest>,
    parts: Vec<Written>,
    journal: Option<Journal>,
    /// The staging folder and the journal are this job's, and the commit has not begun.
    is_writing: bool,
}

impl Folder {
    /// Locks the folder, and checks the parts that an earlier launch of the same job left.
    pub fn claim(
        path: &Path,
        identity: Identity,
        existing: Existing,
        token: u64,
        durability: Durability,
    ) -> Result<Claim> {
        let mut folder = Self::lock(path, identity, token, durability)?;
        let has_manifest = path.join(MANIFEST).try_exists().map_err(|cause| Error::io("read", path, &cause))?;
        let result = has_manifest.then(|| Manifest::read(path)).transpose()?;
        let mut unfinished = Journal::read(path)?;
        if let Some(result) = result {
            let was_cut_short = unfinished.take_if(|(header, _)| result.id == Some(Checksum(header.id))).is_some()
                || result.files(path).is_staged();
            if was_cut_short {
                Commit::new(path, token, &result, durability).complete()?;
            }
            let is_same_job = result.job.is_some() && result.job == folder.header.identity.fingerprint();
            if is_same_job && (was_cut_short || existing == Existing::Reuse) && result.verify(path).is_ok() {
                folder.sync_parts(&result.files(path), &result.parts)?;
                folder.unlock_and_sync()?;
                return Ok(Claim::Done(Box::new(result)));
            }
            if existing == Existing::Refuse {
                return Err(holds_a_result(path));
            }
            foreign::check_folder(&result.files(path), &result.parts)?;
            folder.old = Some(result);
        }
        folder.examine_unfinished(unfinished, existing)?;
        Ok(Claim::Open(Box::new(folder)))
    }

    /// Creates and locks the folder, and shuts out the ranks of earlier launches.
    fn lock(path: &Path, identity: Identity, token: u64, durability: Durability) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            let path = path.display();
            return Err(Error::data(format!("{path} is a file, and -o takes a folder. Choose another name")));
        }
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && matches!(path.try_exists(), Ok(false));
        let mut folder = Self {
            path: path.to_owned(),
            token,
            durability,
            created: path.ancestors().take_while(is_missing).map(Path::to_owned).collect(),
            lock: None,
            header: Header { id: token, identity },
            old: None,
            parts: Vec::new(),
            journal: None,
            is_writing: false,
        };
        fs::create_dir_all(path).map_err(|cause| Error::io("create", path, &cause))?;
        folder.lock = Some(Lock::take(path)?);
        for name in foreign::names(path)?.iter().filter(|name| layout::is_drafts_folder(name)) {
            remove_drafts(&path.join(name));
        }
        fs::create_dir(drafts_folder(path, token)).map_err(|cause| folder.failure(&cause))?;
        Ok(folder)
    }

    /// Takes over the sound parts of an unfinished job if it is this job, and else checks that it may be dropped.
    fn examine_unfinished(&mut self, unfinished: Option<(Header, Vec<Written>)>, existing: Existing) -> Result<()> {
        let shown = self.path.display();
        let Some((earlier, written)) = unfinished else {
            let files = StoredFiles::new(&self.path, None, self.header.identity.options());
            let other = if self.old.is_none() { foreign::check_folder(&files, &[])? } else { None };
            return other.filter(|_| existing == Existing::Refuse).map_or(Ok(()), |name| {
                Err(Error::data(format!(
                    "{shown} holds {name:?}, which tallygram did not write. Choose an empty folder, or pass --overwrite to write beside it"
                )))
            });
        };
        let difference = self.header.identity.difference(&earlier.identity);
        let has_value = !written.is_empty() && earlier.identity.can_be_resumed();
        if let Some(difference) = difference.as_ref().filter(|_| has_value && existing == Existing::Refuse) {
            return Err(Error::data(format!(
                "{shown} holds an unfinished job that this one cannot resume: {difference}. Pass --overwrite to start again, or choose another folder"
            )));
        }
        let staging = staging_folder(&self.path, earlier.id);
        fs::create_dir_all(&staging).map_err(|cause| self.failure(&cause))?;
        let files = StoredFiles::new(&self.path, Some(earlier.id), earlier.identity.options());
        if self.old.is_none() {
            // The job may have been stopped while it moved its parts into place.
            let parts = Vec::from_iter(written.iter().map(|written| written.part.clone()));
            foreign::check_folder(&files, &parts)?;
            self.move_parts(&parts, &staging)?;
        }
        if difference.is_none() && !self.header.identity.is_untouched_since(&earlier.identity) {
            log::info!("starting again: an input file has been copied, moved or touched, and so may hold other text");
        } else if difference.is_none() {
            let is_sound = |part: &Part| {
                part.files()
                    .all(|file| staging.join(&file.name).exists() && files.is_intact(part, file).unwrap_or(false))
            };
            let sound = in_parallel(&written, |written| Ok(is_sound(&written.part).then(|| written.clone())))?;
            let kept: BTreeMap<_, _> =
                sound.into_iter().flatten().map(|written| (written.partition, written)).collect();
            self.sync_parts(&files, kept.values().map(|written| &written.part))?;
            (self.header.id, self.parts) = (earlier.id, kept.into_values().collect());
        }
        Ok(())
    }

    /// Moves those of the parts' files that are in the result folder to the folder `to`.
    fn move_parts(&self, parts: &[Part], to: &Path) -> Result<()> {
        for file in parts.iter().flat_map(Part::files).rev() {
            if_present(fs::rename(self.path.join(&file.name), to.join(&file.name)))
                .map_err(|cause| self.failure(&cause))?;
        }
        Ok(())
    }

    /// Syncs parts from an earlier launch, which may have had `--no-sync`.
    fn sync_parts<'a>(&self, files: &StoredFiles, parts: impl IntoIterator<Item = &'a Part>) -> Result<()> {
        let sync = |name: &str| self.durability.sync_part(&*files.open(name)?);
        let mut all = parts.into_iter().flat_map(Part::files);
        all.try_for_each(|file| sync(&file.name)).map_err(|cause| self.failure(&cause))
    }

    /// Fails if there is a finished result at `path`.
    pub fn refuse_result(path: &Path) -> Result<()> {
        if path.join(JOURNAL).exists() || Manifest::read(path).is_err() { Ok(()) } else { Err(holds_a_result(path)) }
    }

    /// Removes our own files from a result folder, and then the folder if that empties it.
    pub fn remove_result(path: &Path) -> Result<()> {
        let no_job = Identity::new(&serde_json::Value::Null, 0, &[]);
        let Claim::Open(mut folder) = Self::claim(path, no_job, Existing::Replace, 0, Durability::Unsynced)? else {
            unreachable!("no result is from a job with no options")
        };
        folder.created = vec![path.to_owned()];
        let parts = folder.old.take().map_or(Vec::new(), |result| result.parts);
        // The journal lists the parts, so that they are still known to be ours after a crash.
        let listed = |part: &Part| Written {
            partition: Partition(0),
            part: part.clone(),
            statistics: String::new(),
            totals: Totals::default(),
        };
        folder.parts = parts.iter().map(listed).collect();
        folder.begin()?;
        if_present(fs::remove_file(path.join(MANIFEST))).map_err(|cause| folder.failure(&cause))?;
        folder.move_parts(&parts, &folder.staging())?;
        folder.discard_parts();
        Ok(())
    }

    /// Removes what other unfinished jobs have left, and starts the journal.
    pub fn begin(&mut self) -> Result<()> {
        self.check_lock()?;
        let staging = self.staging();
        for name in foreign::names(&self.path)?.iter().filter(|name| layout::is_staging_folder(name)) {
            if Some(&**name) != staging.file_name() {
                remove_garbage(&self.path.join(name));
            }
        }
        fs::create_dir_all(&staging).map_err(|cause| self.failure(&cause))?;
        let mut unsound = foreign::names(&staging)?;
        for file in self.parts.iter().flat_map(|written| written.part.files()) {
            unsound.remove(OsStr::new(&file.name));
        }
        unsound.iter().for_each(|name| remove_garbage(&staging.join(name)));
        self.is_writing = true;
        log::trace!(target: SUPERVISOR_LOG, "tallygram-result {}", String::from(self.id()));
        let temporary = drafts_folder(&self.path, self.token).join(JOURNAL);
        let journal = Journal::create(&self.path, &temporary, &self.header, &self.parts);
        self.journal = Some(journal.map_err(|cause| self.failure(&cause))?);
        Ok(())
    }

    /// Takes a part that `rank` has written into the staging folder, once this host can read all of it.
    pub fn accept(&mut self, rank: usize, written: &Written) -> Result<()> {
        let staging = self.staging();
        let mut accept = || {
            for file in written.part.files() {
                let draft = draft_path(&self.path, self.token, rank, &file.name);
                let found = File::open(&draft)?.metadata()?;
                if found.is_file() && found.len() != file.bytes {
                    let (name, written, found) = (&file.name, file.bytes, found.len());
                    return Err(io::Error::other(format!(
                        "rank {rank} wrote {written} bytes to {name}, but rank 0 finds {found}. Check the file system"
                    )));
                }
                fs::rename(draft, staging.join(&file.name))?;
            }
            self.journal.as_mut().expect("the job has begun").add(written)
        };
        accept().map_err(|cause| self.failure(&cause))?;
        self.parts.push(written.clone());
        Ok(())
    }

    /// Commits the result, whose parts have all been accepted. `manifest` must have the folder's [id](Self::id).
    pub fn finish(mut self, manifest: &Manifest) -> Result<()> {
        self.check_lock()?;
        // The user may have saved a file here while the job ran.
        let old_parts = self.old.as_ref().map_or(&[][..], |old| &old.parts);
        foreign::check_folder(&self.old.as_ref().unwrap_or(manifest).files(&self.path), old_parts)?;
        let path = self.path.clone();
        let commit = Commit::new(&path, self.token, manifest, self.durability);
        let journal = self.journal.take().expect("the job has begun");
        let prepared = journal.close(self.durability).and_then(|()| commit.prepare(self.old.as_ref()));
        prepared.map_err(|cause| self.failure(&cause))?;
        // From here on the staging folder may be part of the result, even if a step reports an error.
        self.is_writing = false;
        commit.switch(self.old.take().is_some()).map_err(|cause| self.failure(&cause))?;
        commit.complete()?;
        self.unlock_and_sync()
    }

    /// Ends a job that has succeeded: syncs the folder, and the folders that hold its name.
    fn unlock_and_sync(&mut self) -> Result<()> {
        self.unlock();
        self.durability.sync_names(&self.path).map_err(|cause| self.failure(&cause))?;
        // An earlier launch may have created the folder, so its parent is always synced.
        for folder in self.created.iter().skip(1).chain([&self.path]) {
            match self.durability.sync_names(&folder.join("..")) {
                Err(cause) if cause.kind() != io::ErrorKind::PermissionDenied => return Err(self.failure(&cause)),
                _ => {}
            }
        }
        Ok(())
    }

    fn unlock(&mut self) {
        if let Some(_lock) = self.lock.take() {
            remove_drafts(&drafts_folder(&self.path, self.token));
        }
    }

    /// Fails if another job has taken the folder over, because this one seemed dead.
    pub fn check_lock(&self) -> Result<()> {
        if !self.lock.as_ref().is_some_and(Lock::is_lost) {
            return Ok(());
        }
        let message = format!(
            "{} has been removed, or another job has taken it over. Give each job a folder of its own",
            self.path.display()
        );
        Err(Error::new(ErrorKind::Host, message))
    }

    /// Makes sure that no later launch resumes from the parts so far.
    pub fn discard_parts(&mut self) {
        self.parts.clear();
    }

    fn failure(&self, cause: &io::Error) -> Error {
        self.check_lock().err().unwrap_or_else(|| Error::io("write in", &self.path, cause))
    }

    fn staging(&self) -> PathBuf {
        staging_folder(&self.path, self.header.id)
    }

    /// The id of the new result.
    pub fn id(&self) -> Checksum {
        Checksum(self.header.id)
    }

    /// The result that the new one will replace.
    pub fn old_result(&self) -> Option<&Manifest> {
        self.old.as_ref()
    }

    /// The bytes that new parts may take.
    pub fn room(&self) -> u64 {
        free_space(&self.path).unwrap_or(u64::MAX / 2)
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The finished parts.
    pub fn parts(&self) -> &[Written] {
        &self.parts
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.is_writing && self.check_lock().is_ok() {
            let path = self.path.display();
            if self.old.is_some() {
                log::info!("{path} still holds the earlier result");
            }
            if self.header.identity.can_be_resumed() && !self.parts.is_empty() {
                log::info!(
                    "{} finished part(s) stay in {path}, and the same command resumes from them",
                    self.parts.len()
                );
            } else {
                self.journal = None;
                remove_garbage(&self.staging());
                remove_garbage(&self.path.join(JOURNAL));
            }
        }
        self.unlock();
        // This fails, as it should, unless the folder is empty.
        let _ = self.created.iter().try_for_each(fs::remove_dir);
    }
}

fn remove_drafts(path: &Path) {
    // Under another name, the folder takes no new drafts from a rank that is still running.
    let closed = path.with_extension(layout::CLOSED);
    remove_garbage(if fs::rename(path, &closed).is_ok() { &closed } else { path });
}

fn holds_a_result(path: &Path) -> Error {
    let shown = path.display();
    Error::data(format!("{shown} already holds a result. Pass --overwrite to replace it, or choose another folder"))
}
