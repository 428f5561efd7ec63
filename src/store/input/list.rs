//! Lists the files of a job in a stable order, each file once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::file::{InputFile, status_of_input};
use super::globs::Globs;
use super::inputs::Inputs;
use super::path_list::read_path_list;
use super::skipped::{SkipReason, Skipped};
use crate::base::{Error, ErrorKind, Result, Setting, Totals, in_parallel, message};
use crate::store::backend::{ReadStore, WalkStep};
use crate::store::local::stdio;
use crate::store::object::{PathKind, PathStatus};
use crate::store::paths::{is_stdin, try_canonical};
use crate::store::select::store_to_read;
use crate::store::stored::manifest::is_result_folder;

/// The walk collects this many files, and then gets their statuses on all cores.
const FILES_AT_ONCE: usize = 8192;

/// The files of a job's input.
#[derive(Default)]
pub struct Listing {
    /// The files, in order.
    pub files: Vec<InputFile>,
    /// Counts and notes on what was found in folders but is not read.
    pub skipped: Totals,
    /// A named folder that is completely empty. The mount point of a disk that is not mounted looks like this.
    pub empty_folder: Option<PathBuf>,
}

impl Inputs {
    /// Lists the files. In folders it skips hidden names, a data set's metadata, the `output` folder, and the
    /// folders that hold a result.
    pub(crate) fn list_files(&self, output: Option<&Path>) -> Result<Listing> {
        Lister::new(self, output, is_result_folder)?.list()
    }

    /// Lists the files as a job does, except that `holds_result` decides which folders are results.
    #[doc(hidden)]
    pub fn list(&self, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<Vec<InputFile>> {
        Ok(Lister::new(self, output, holds_result)?.list()?.files)
    }
}

struct Lister<'a> {
    inputs: &'a Inputs,
    include: Globs,
    exclude: Globs,
    /// The id of the file that standard output is redirected to.
    stdout_id: Option<(u64, u64)>,
    /// The canonical path of the result folder, if it exists.
    output_folder: Option<PathBuf>,
    holds_result: fn(&Path) -> bool,
    /// The id of each file so far. Hard links share an id, but count as separate files, because a backup tool may
    /// have linked files with equal content. So a file that has them is also identified by its canonical path.
    seen: HashSet<((u64, u64), Option<PathBuf>)>,
    has_excluded: bool,
    files: Vec<InputFile>,
    skipped: Skipped,
    empty_folder: Option<PathBuf>,
}

impl<'a> Lister<'a> {
    fn new(inputs: &'a Inputs, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<Self> {
        Ok(Self {
            inputs,
            include: Globs::new(&inputs.include)?,
            exclude: Globs::new(&inputs.exclude)?,
            stdout_id: stdio::stdout_status()
                .ok()
                .filter(|status| status.kind == PathKind::File)
                .map(|status| status.id),
            output_folder: output.and_then(try_canonical),
            holds_result,
            seen: HashSet::new(),
            has_excluded: false,
            files: Vec::new(),
            skipped: Skipped::default(),
            empty_folder: None,
        })
    }

    fn list(mut self) -> Result<Listing> {
        let Inputs { paths, files_from, include, exclude } = self.inputs;
        for path in paths {
            self.add_named(path)?;
        }
        if let Some(list) = files_from {
            for (line, path) in read_path_list(list)? {
                self.add_named(&path).map_err(|error| error.at_line(list, line))?;
            }
        }
        match (&self.files[..], &include[..]) {
            ([], []) if self.skipped.has(SkipReason::Metadata) => {
                return Err(Error::data(format!("there is no file to read: {}", self.skipped.summary()))
                    .remedy("name the files as inputs")
                    .remedy(message!["match them with ", Setting::Include]));
            }
            ([], []) => log::warn!("the input has no files"),
            ([], globs) => {
                let problem = message!["no file matches ", Setting::Include, format!(" {}", globs.join(", "))];
                return Err(Error::of(ErrorKind::Usage, problem).remedy("write a glob in quotes, such as '*.txt'"));
            }
            _ => self.empty_folder.iter().for_each(|folder| log::warn!("the input {} is empty", folder.display())),
        }
        if !self.has_excluded && !exclude.is_empty() {
            log::warn!("nothing was excluded, because nothing in an input folder matches {}", exclude.join(", "));
        }
        Ok(Listing { files: self.files, skipped: self.skipped.totals(), empty_folder: self.empty_folder })
    }

    /// Adds a path that the user has named. Globs and the rules for skipping do not apply to it.
    fn add_named(&mut self, path: &Path) -> Result<()> {
        if is_stdin(path) {
            if !self.files.iter().any(InputFile::is_stdin) {
                self.files.push(InputFile::listed(path.into(), 0, None));
            }
            return Ok(());
        }
        let store = store_to_read(path)?;
        let status = status_of_input(store, path)?;
        let refuse = |problem: &str| Error::usage(format!("the input {} {problem}", path.display()));
        if self.is_in_output_folder(path) {
            return Err(refuse("is in the output folder").remedy("choose another folder for the output"));
        }
        match status.kind {
            PathKind::Folder if (self.holds_result)(path) => Err(refuse("is a result, not text")
                .remedy("remove it from the input")
                .remedy(message!["make it the output with ", Setting::Output.set_to(path.display())])),
            PathKind::Folder => self.add_folder(store, path),
            _ if self.stdout_id == Some(status.id) => {
                Err(refuse("is also the output").remedy("send the output to another file"))
            }
            _ => {
                self.add_file(path.into(), 0, &status);
                Ok(())
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, name_start: usize, status: &PathStatus) {
        let canonical = status.has_hard_links.then(|| try_canonical(&path)).flatten();
        if self.seen.insert((status.id, canonical)) {
            self.files.push(InputFile::listed(path, name_start, status.file_version()));
        } else {
            self.skipped.add(SkipReason::Duplicate, &path);
        }
    }

    fn add_folder(&mut self, store: &dyn ReadStore, root: &Path) -> Result<()> {
        // This is the length of `root` with exactly the separator that the walk puts after it.
        let name_start = root.join("x").as_os_str().len() - 1;
        let (mut pending, mut is_empty) = (Vec::new(), true);
        store.walk(root, &mut |found| {
            is_empty = false;
            match found {
                WalkStep::Loop(path) => self.skipped.add(SkipReason::Duplicate, &path),
                WalkStep::Unreadable(path, cause) if path == root || self.wants(&path, name_start, None) => {
                    let error = Error::io("read", &path, &cause).with_kind(ErrorKind::Data);
                    return Err(error.remedy(message!["skip it with ", Setting::Exclude]));
                }
                WalkStep::Unreadable(..) => {}
                WalkStep::Item(path, kind) if !self.wants(&path, name_start, Some(kind)) => {}
                WalkStep::Item(_, PathKind::Folder) => return Ok(true),
                WalkStep::Item(path, _) => pending.push(path),
            }
            if pending.len() == FILES_AT_ONCE {
                self.add_pending(store, &mut pending, name_start)?;
            }
            Ok(false)
        })?;
        if is_empty {
            self.empty_folder = Some(root.to_owned());
        }
        self.add_pending(store, &mut pending, name_start)
    }

    fn add_pending(&mut self, store: &dyn ReadStore, pending: &mut Vec<PathBuf>, name_start: usize) -> Result<()> {
        let statuses = in_parallel(&Vec::from_iter(pending.chunks(256)), |paths| {
            paths.iter().map(|path| status_of_input(store, path)).collect::<Result<Vec<_>>>()
        })?;
        for (path, status) in pending.drain(..).zip(statuses.iter().flatten()) {
            if self.stdout_id != Some(status.id) {
                self.add_file(path, name_start, status);
            }
        }
        Ok(())
    }

    fn is_in_output_folder(&self, path: &Path) -> bool {
        let is_below = |folder| try_canonical(path).is_some_and(|path| path.starts_with(folder));
        self.output_folder.as_ref().is_some_and(is_below)
    }

    /// Whether to read a file, or to enter a folder, that the walk has found. `kind` is `None` if it is unreadable.
    ///
    /// What the user's globs leave out is skipped silently. What our own rules skip is recorded for the summary.
    fn wants(&mut self, path: &Path, name_start: usize, kind: Option<PathKind>) -> bool {
        let (name, is_folder) = (path.file_name().unwrap_or_default(), kind == Some(PathKind::Folder));
        if self.exclude.matches(path, name_start) {
            self.has_excluded = true;
            return false;
        }
        let is_included =
            if is_folder { self.include.names_folder(name) } else { self.include.matches(path, name_start) };
        let is_filtered = kind.is_some() && !is_folder && !is_included && !self.include.is_empty();
        if is_filtered || (is_folder && self.is_in_output_folder(path)) {
            return false;
        }
        let starts_with = |prefix: &[u8]| name.as_encoded_bytes().starts_with(prefix);
        let reason = SkipReason::of_name(name)
            // A matching glob overrides the name. But macOS puts a binary `._a.txt` beside each `a.txt`, and a user
            // who includes `*.txt` does not mean that file.
            .filter(|_| !is_included || starts_with(b"._"))
            // A folder named `license` may well hold the text.
            .filter(|_| !is_folder || starts_with(b".") || starts_with(b"_"))
            .or_else(|| (is_folder && (self.holds_result)(path)).then_some(SkipReason::Result))
            .or((kind == Some(PathKind::Stream)).then_some(SkipReason::Special));
        reason.inspect(|&reason| self.skipped.add(reason, path)).is_none()
    }
}
