//! Rank 0's hold on the result folder, from the claim to the manifest.
//!
//! A file is ours only if the manifest or the journal lists it. So a part goes into the journal
//! before it gets its name, and leaves the journal only after it has been removed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::files::{TEMPORARY, draft_path, drafts_folder, remove_temporary};
use super::journal::{JOURNAL, Journal};
use super::lock::{LOCK, Lock};
use super::{Identity, MANIFEST, Manifest, Part, Written, free_space, numbered};
use crate::base::{Error, Result, in_parallel};

const OLD_MANIFEST: &str = "replaced.json";

/// Whether a job has written, or is writing, to this folder.
pub fn is_result_folder(folder: &Path) -> bool {
    folder.join(JOURNAL).exists() || (folder.join(MANIFEST).exists() && Manifest::read(folder).is_ok())
}

/// A result folder that this process has locked. If it is dropped unfinished, it keeps the parts
/// that a resume can use and nothing else.
pub struct Folder {
    path: PathBuf,
    token: u64,
    created: bool,
    lock: Option<Lock>,
    /// `None` until the folder is known to be ours to write, and once the manifest is written.
    journal: Option<Journal>,
    parts: Vec<Written>,
    /// The parts that are in the way.
    stale: Vec<Written>,
    identity: Identity,
    /// The stale parts are a whole result, whose manifest lies among the drafts.
    set_aside: bool,
}

impl Folder {
    /// Locks the folder, and checks the parts that an earlier launch of the same job left. It
    /// changes nothing of a result.
    pub fn claim(path: &Path, identity: &Identity, overwrite: bool, token: u64) -> Result<Self> {
        let created = !path.exists();
        if !created && !path.is_dir() {
            return Err(Error::data(format!(
                "{} is a file, and -o takes a folder. Choose another name",
                path.display()
            )));
        }
        fs::create_dir_all(path).map_err(|cause| Error::io("create", path, &cause))?;
        let mut folder = Self {
            path: path.to_owned(),
            token,
            created,
            lock: None,
            journal: None,
            parts: Vec::new(),
            stale: Vec::new(),
            identity: identity.clone(),
            set_aside: false,
        };
        folder.lock = Some(Lock::take(path)?);
        (folder.parts, folder.stale) = folder.examine(identity, overwrite)?;
        folder.remove_temporaries();
        fs::create_dir(drafts_folder(path, token)).map_err(|cause| Error::io("write in", path, &cause))?;
        Ok(folder)
    }

    /// Fails if there is a result at `path`.
    pub fn refuse_result(path: &Path) -> Result<()> {
        Manifest::read(path).map_or(Ok(()), |_| Err(holds_a_result(path)))
    }

    /// The result at `path`, if this very job made it and it is still as it was written.
    pub fn reusable(path: &Path, identity: &Identity) -> Option<Manifest> {
        let manifest = Manifest::read(path)
            .ok()
            .filter(|manifest| manifest.job.is_some() && manifest.job == identity.fingerprint())?;
        manifest.verify(path).ok().map(|()| manifest)
    }

    /// Removes our own files from a result folder, and then the folder if that empties it.
    pub fn remove_result(path: &Path) -> Result<()> {
        let no_job = Identity::new(&serde_json::Value::Null, 0, &[]);
        let mut folder = Self::claim(path, &no_job, true, 0)?;
        folder.created = true;
        folder.begin()?;
        folder.clear_the_way().map_err(|cause| folder.failure(&cause))
    }

    /// The parts to keep and the parts to remove, if the job may write here.
    fn examine(&self, identity: &Identity, overwrite: bool) -> Result<(Vec<Written>, Vec<Written>)> {
        let shown = self.path.display();
        let result = Manifest::read(&self.path).ok();
        let (earlier, mut parts) =
            Journal::read(&self.path).map_or((None, Vec::new()), |(job, parts)| (Some(job), parts));
        let difference = earlier.as_ref().and_then(|earlier| identity.difference(earlier));
        if result.is_some() && !overwrite {
            return Err(holds_a_result(&self.path));
        }
        if let Some(difference) = difference.as_ref().filter(|_| !overwrite && !parts.is_empty()) {
            return Err(Error::data(format!(
                "{shown} holds an unfinished job that this one cannot resume: {difference}. Pass --overwrite to start afresh, or choose another folder"
            )));
        }
        let finished = result.iter().flat_map(|result| &result.parts);
        parts.extend(finished.map(|part| Written::stale(part.clone())));
        let mut ours: BTreeSet<OsString> =
            parts.iter().flat_map(|written| written.part.files()).map(|file| file.name.clone().into()).collect();
        ours.extend(
            [Some(LOCK), earlier.as_ref().map(|_| JOURNAL), result.as_ref().map(|_| MANIFEST)]
                .into_iter()
                .flatten()
                .map(OsString::from),
        );
        self.refuse_others(&ours, overwrite, earlier.is_some())?;
        for folder in parts.iter().map(|written| self.path.join(&written.part.file.name)).filter(|path| path.is_dir()) {
            let unreadable = |cause| Error::io("read", &folder, &cause);
            let mut names = fs::read_dir(&folder).map_err(unreadable)?.flatten().map(|entry| entry.file_name());
            if let Some(name) = names.find(|name| numbered::number_of(name).is_none()) {
                return Err(Error::data(format!(
                    "{} holds {name:?}, which tallygram did not write. Move it, or choose another folder",
                    folder.display()
                )));
            }
        }
        if result.is_some() || difference.is_some() {
            return Ok((Vec::new(), parts));
        }
        let sound =
            in_parallel(&parts, |written| Ok(written.part.files().all(|file| file.verify(&self.path).is_ok())))?;
        let (mut kept, mut stale) = (BTreeMap::new(), Vec::new());
        for (written, sound) in parts.into_iter().zip(sound) {
            if sound && written.partition.0 < identity.parts() {
                kept.insert(written.partition, written);
            } else {
                stale.push(written);
            }
        }
        stale.retain(|written| {
            kept.get(&written.partition).is_none_or(|kept| kept.part.file.name != written.part.file.name)
        });
        Ok((kept.into_values().collect(), stale))
    }

    /// Files of others stop a job that was not asked to write beside them, and any job that might
    /// write over them.
    fn refuse_others(&self, ours: &BTreeSet<OsString>, overwrite: bool, resuming: bool) -> Result<()> {
        let mut names = self.names().map_err(|cause| Error::io("read", &self.path, &cause))?;
        names.retain(|name| !ours.contains(name) && !is_temporary(name));
        names.sort();
        let shown = self.path.display();
        let in_the_way = |name: &&OsString| {
            *name == MANIFEST || *name == JOURNAL || name.to_string_lossy().trim_start_matches('_').starts_with("part-")
        };
        if let Some(name) = names.iter().find(in_the_way) {
            return Err(Error::data(format!(
                "{shown} holds {name:?}, which is not from tallygram or is from a damaged result, and which a new result would write over or be mixed with. Move it, or choose another folder"
            )));
        }
        match names.first().filter(|_| !overwrite && !resuming) {
            Some(name) => Err(Error::data(format!(
                "{shown} holds {name:?}, which tallygram did not write. Choose an empty folder, or pass --overwrite to write beside it"
            ))),
            None => Ok(()),
        }
    }

    /// Starts the journal. A result that is to be replaced is only set aside, where the disk has room to
    /// spare, so that it can come back if the job fails before it has a part.
    pub fn begin(&mut self) -> Result<()> {
        let mut begin = || {
            self.start_journal()?;
            match fs::rename(self.path.join(MANIFEST), self.temporary(0, OLD_MANIFEST)) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                renamed => self.set_aside = renamed.is_ok() && self.room() / 3 > self.stale_bytes(),
            }
            if self.set_aside { Ok(()) } else { self.clear_the_way() }
        };
        begin().map_err(|cause| self.failure(&cause))
    }

    fn start_journal(&mut self) -> io::Result<()> {
        let stale = self.stale.iter().map(|written| Written::stale(written.part.clone()));
        let listed = Vec::from_iter(self.parts.iter().cloned().chain(stale));
        self.journal = Some(Journal::create(&self.path, &self.temporary(0, JOURNAL), &self.identity, &listed)?);
        Ok(())
    }

    fn clear_the_way(&mut self) -> io::Result<()> {
        self.set_aside = false;
        if !self.stale.is_empty() {
            self.stale.iter().try_for_each(|written| self.remove_part(&written.part))?;
            self.stale.clear();
            self.start_journal()?;
        }
        Ok(())
    }

    fn failure(&self, cause: &io::Error) -> Error {
        Error::io("write in", &self.path, cause)
    }

    fn stale_bytes(&self) -> u64 {
        self.stale.iter().map(|written| written.part.file.bytes).sum()
    }

    /// The bytes that new parts may take.
    pub fn room(&self) -> u64 {
        free_space(&self.path).map_or(u64::MAX / 2, |free| free + self.stale_bytes())
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The finished parts.
    pub fn parts(&self) -> &[Written] {
        &self.parts
    }

    fn temporary(&self, rank: usize, name: &str) -> PathBuf {
        draft_path(&self.path, self.token, rank, name)
    }

    /// Takes a part that `rank` has written into the result.
    pub fn commit(&mut self, rank: usize, written: &Written) -> Result<()> {
        self.clear_the_way().map_err(|cause| self.failure(&cause))?;
        let journal = self.journal.as_mut().expect("the folder is claimed");
        let committed = journal.add(written).and_then(|()| {
            self.parts.push(written.clone());
            written
                .part
                .files()
                .try_for_each(|file| fs::rename(self.temporary(rank, &file.name), self.path.join(&file.name)))
        });
        committed.map_err(|cause| self.failure(&cause))
    }

    /// Writes the manifest, which makes the result complete.
    pub fn finish(mut self, manifest: &Manifest) -> Result<()> {
        let temporary = self.temporary(0, MANIFEST);
        let written =
            fs::write(&temporary, manifest.to_json()).and_then(|()| fs::rename(&temporary, self.path.join(MANIFEST)));
        written.map_err(|cause| self.failure(&cause))?;
        self.journal = None;
        let _ = remove(&self.path.join(JOURNAL));
        Ok(())
    }

    fn names(&self) -> io::Result<Vec<OsString>> {
        fs::read_dir(&self.path)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn remove_temporaries(&self) {
        for name in self.names().unwrap_or_default().iter().filter(|name| is_temporary(name)) {
            // Under another name, the folder takes no new drafts from a rank that is still running.
            let (path, closed) = (self.path.join(name), self.path.join(name).with_extension("closed"));
            remove_temporary(if fs::rename(&path, &closed).is_ok() { &closed } else { &path });
        }
    }

    fn remove_part(&self, part: &Part) -> io::Result<()> {
        for path in part.files().map(|file| self.path.join(&file.name)) {
            if path.is_dir() {
                numbered::files_in(&path)?.iter().try_for_each(|file| remove(file))?;
                fs::remove_dir(path)?;
            } else {
                remove(&path)?;
            }
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.set_aside && fs::rename(self.temporary(0, OLD_MANIFEST), self.path.join(MANIFEST)).is_ok() {
            log::info!("{} still holds the earlier result", self.path.display());
            self.stale.clear();
        }
        if self.lock.is_some() {
            self.remove_temporaries();
        }
        let unfinished = self.journal.take().is_some();
        if unfinished && self.identity.can_be_resumed() && !self.parts.is_empty() {
            log::info!(
                "{} finished part(s) stay in {}, and the same command goes on from them",
                self.parts.len(),
                self.path.display()
            );
        } else if unfinished
            && self.stale.is_empty()
            && self.parts.iter().all(|written| self.remove_part(&written.part).is_ok())
        {
            let _ = remove(&self.path.join(JOURNAL));
        }
        self.lock = None;
        if self.created {
            // This fails, as it should, unless the folder is empty.
            let _ = fs::remove_dir(&self.path);
        }
    }
}

fn is_temporary(name: &OsString) -> bool {
    let token = name.to_str().and_then(|name| name.trim_end_matches(".closed").strip_prefix(TEMPORARY));
    token.is_some_and(|token| token.len() == 16 && u64::from_str_radix(token, 16).is_ok())
}

fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file).or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

fn holds_a_result(path: &Path) -> Error {
    let shown = path.display();
    Error::data(format!("{shown} already holds a result. Pass --overwrite to replace it, or choose another folder"))
}
