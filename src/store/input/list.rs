//! The files of a job, in a stable order, each once.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, FileType, WalkDir};

use super::InputFile;
use super::file::metadata;
use super::globs::Globs;
use super::skipped::{Reason, Skipped};
use crate::base::{Error, Result, Totals, in_parallel, refuse_url, table_hash};

/// So many files of a folder are looked at together, on all cores.
const FILES_AT_ONCE: usize = 8192;

/// The files that a job reads.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None, next_help_heading = "Input"))]
pub struct Inputs {
    /// Files, folders (with their subfolders), or `-` for standard input.
    #[cfg_attr(feature = "cli", arg(value_name = "INPUT", help_heading = "Arguments"))]
    #[cfg_attr(
        feature = "cli",
        arg(help = "Files, folders (with their subfolders), or - for standard input, which is also the default")
    )]
    pub paths: Vec<PathBuf>,
    /// A file that lists more files and folders to read, one on each line (- is standard input).
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub files_from: Option<PathBuf>,
    /// In folders, read only files whose name or path matches, such as '*.txt'.
    #[cfg_attr(feature = "cli", arg(long, value_name = "GLOB"))]
    pub include: Vec<String>,
    /// In folders, skip files and folders whose name or path matches.
    #[cfg_attr(feature = "cli", arg(long, value_name = "GLOB"))]
    pub exclude: Vec<String>,
}

/// The files of a job's input.
pub struct Listing {
    /// The files, in order.
    pub files: Vec<InputFile>,
    /// Counts and notes on what was found in folders, and is not read.
    pub skipped: Totals,
    /// A folder that was named and holds nothing at all, as where a disk is not mounted.
    pub empty_folder: Option<PathBuf>,
}

impl Inputs {
    /// These files and folders, with nothing filtered out.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// A hash of these arguments, for ranks to compare.
    pub(crate) fn checksum(&self) -> u64 {
        table_hash(&(&self.paths, &self.files_from, &self.include, &self.exclude))
    }

    /// Lists the files. A walk skips hidden names, a data set's metadata, the `output` folder, and folders
    /// that hold a result.
    pub fn list(&self, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<Vec<InputFile>> {
        self.listing(output, holds_result).map(|listing| listing.files)
    }

    pub(crate) fn list_files(&self, output: Option<&Path>) -> Result<Listing> {
        self.listing(output, crate::store::output::is_result_folder)
    }

    /// The same, with what was skipped.
    pub(crate) fn listing(&self, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<Listing> {
        let stdout = std::io::stdout().as_fd().try_clone_to_owned().and_then(|fd| std::fs::File::from(fd).metadata());
        let mut walk = Walk {
            include: Globs::new(&self.include)?,
            exclude: Globs::new(&self.exclude)?,
            seen: HashSet::new(),
            output: stdout.ok().filter(Metadata::is_file),
            excluded_any: false,
            output_folder: output.and_then(|folder| folder.canonicalize().ok()),
            holds_result,
            files: Vec::new(),
            skipped: Skipped::default(),
            empty_folder: None,
        };
        for path in &self.paths {
            walk.add(path)?;
        }
        if let Some(list) = &self.files_from {
            for (line, path) in read_list(list)? {
                walk.add(&path).map_err(|error| error.at(format_args!("{}:{line}", list.display())))?;
            }
        }
        let skipped = walk.skipped.totals();
        match (&walk.files[..], &self.include[..]) {
            ([], []) if walk.skipped.has(Reason::Metadata) => {
                let notes = Vec::from_iter(skipped.notes).join("; ");
                return Err(Error::data(format!("there is no file to read: {notes}")));
            }
            ([], []) => log::warn!("the input has no files"),
            ([], globs) => {
                let globs = globs.join(", ");
                return Err(Error::usage(format!(
                    "no file matches --include {globs}. Write a glob in quotes, such as '*.txt'"
                )));
            }
            _ => walk.empty_folder.iter().for_each(|folder| log::warn!("the input {} is empty", folder.display())),
        }
        if !walk.excluded_any && !self.exclude.is_empty() {
            log::warn!("nothing in a folder matches --exclude {}", self.exclude.join(", "));
        }
        Ok(Listing { files: walk.files, skipped, empty_folder: walk.empty_folder })
    }
}

/// The paths in a list, with their line numbers. NULs separate them if there are any.
fn read_list(list: &Path) -> Result<Vec<(usize, PathBuf)>> {
    refuse_url(list)?;
    let mut bytes = Vec::new();
    let read = match list == Path::new("-") {
        true => std::io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(list).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|cause| Error::data(Error::io("read", list, &cause)))?;
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&bytes) {
        bytes = encoding.decode_with_bom_removal(&bytes).0.into_owned().into_bytes();
    }
    let separator = [0, b'\n'].into_iter().find(|byte| bytes.contains(byte)).unwrap_or(b'\r');
    let lines = bytes.split(|&byte| byte == separator).map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Ok((1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty())
        .map(|(number, line)| (number, OsStr::from_bytes(line).into()))
        .collect())
}

struct Walk {
    include: Globs,
    exclude: Globs,
    /// The device and inode of each file so far. Hard links are files of their own, so where there
    /// are any, the real path counts too.
    seen: HashSet<(u64, u64, Option<PathBuf>)>,
    /// The file that standard output is redirected to.
    output: Option<Metadata>,
    output_folder: Option<PathBuf>,
    holds_result: fn(&Path) -> bool,
    excluded_any: bool,
    files: Vec<InputFile>,
    skipped: Skipped,
    empty_folder: Option<PathBuf>,
}

impl Walk {
    fn is_new(&mut self, path: &Path, metadata: &Metadata) -> bool {
        let real_path = (metadata.nlink() > 1).then(|| path.canonicalize().ok()).flatten();
        let is_new = self.seen.insert((metadata.dev(), metadata.ino(), real_path));
        if !is_new {
            self.skipped.add(Reason::Duplicate, path);
        }
        is_new
    }

    fn is_in_output(&self, path: &Path) -> bool {
        self.output_folder.as_ref().is_some_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
    }

    fn is_output(&self, metadata: &Metadata) -> bool {
        self.output.as_ref().is_some_and(|output| (output.dev(), output.ino()) == (metadata.dev(), metadata.ino()))
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new("-") {
            if !self.files.iter().any(InputFile::is_stdin) {
                self.files.push(InputFile::new(path.into(), 0, None));
            }
            return Ok(());
        }
        let metadata = metadata(path)?;
        if self.is_in_output(path) {
            return Err(Error::usage(format!(
                "the input {} is in the output folder. Choose another folder for the output",
                path.display()
            )));
        } else if metadata.is_dir() && (self.holds_result)(path) {
            let path = path.display();
            return Err(Error::usage(format!(
                "the input {path} is a result, and not text. If it is to be the output, write -o {path}"
            )));
        } else if metadata.is_dir() {
            self.add_folder(path)?;
        } else if self.is_output(&metadata) {
            return Err(Error::usage(format!(
                "the input {} is also the output. Send the output to another file",
                path.display()
            )));
        } else if self.is_new(path, &metadata) {
            self.files.push(InputFile::new(path.into(), 0, Some(&metadata)));
        }
        Ok(())
    }

    fn add_folder(&mut self, root: &Path) -> Result<()> {
        let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
        let mut entries = WalkDir::new(root).follow_links(true).min_depth(1).sort_by(by_name).into_iter();
        let name_start = root.join("x").as_os_str().len() - 1;
        let (mut found, mut is_empty) = (Vec::new(), true);
        while let Some(entry) = entries.next() {
            is_empty = false;
            let entry = match entry {
                Err(error) if error.loop_ancestor().is_some() => {
                    self.skipped.add(Reason::Duplicate, error.path().unwrap_or(root));
                    continue;
                }
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    if path != root && !self.wants(&path, name_start, None) {
                        continue;
                    }
                    let error = Error::io("read", &path, &error.into_io_error().expect("it is no loop"));
                    return Err(Error::data(format!("{error}, or skip it with --exclude")));
                }
                Ok(entry) => entry,
            };
            let path = entry.path();
            let kind = entry.file_type();
            if !self.wants(path, name_start, Some(kind)) {
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            } else if kind.is_file() {
                found.push(entry.into_path());
                if found.len() == FILES_AT_ONCE {
                    self.add_found(&mut found, name_start)?;
                }
            }
        }
        if is_empty {
            self.empty_folder = Some(root.to_owned());
        }
        self.add_found(&mut found, name_start)
    }

    fn add_found(&mut self, found: &mut Vec<PathBuf>, name_start: usize) -> Result<()> {
        let looked_at = in_parallel(&Vec::from_iter(found.chunks(256)), |paths| {
            paths.iter().map(|path| metadata(path)).collect::<Result<Vec<_>>>()
        })?;
        for (path, metadata) in found.drain(..).zip(looked_at.iter().flatten()) {
            if !self.is_output(metadata) && self.is_new(&path, metadata) {
                self.files.push(InputFile::new(path, name_start, Some(metadata)));
            }
        }
        Ok(())
    }

    /// Whether something in a folder is read or entered. Its kind is unknown if it cannot be looked at.
    /// What the user's globs do not leave out, and is skipped all the same, is recorded.
    fn wants(&mut self, path: &Path, name_start: usize, kind: Option<FileType>) -> bool {
        let (name, is_folder) = (path.file_name().unwrap_or_default(), kind.is_some_and(|kind| kind.is_dir()));
        if self.exclude.matches(path, name_start) {
            self.excluded_any = true;
            return false;
        }
        let is_included =
            if is_folder { self.include.names_folder(name) } else { self.include.matches(path, name_start) };
        let is_filtered = kind.is_some() && !is_folder && !is_included && !self.include.is_empty();
        if is_filtered || (is_folder && self.is_in_output(path)) {
            return false;
        }
        // macOS puts a binary `._a.txt` beside each `a.txt`, which `--include '*.txt'` does not mean.
        let reason = Reason::of_name(name).filter(|_| !is_included || name.as_bytes().starts_with(b"._"));
        // A folder named `license` may well hold the text.
        let reason =
            reason.filter(|_| !is_folder || name.as_bytes().starts_with(b".") || name.as_bytes().starts_with(b"_"));
        let reason = reason
            .or_else(|| (is_folder && (self.holds_result)(path)).then_some(Reason::Result))
            .or(kind.filter(|kind| !kind.is_file() && !kind.is_dir()).map(|_| Reason::Special));
        reason.inspect(|&reason| self.skipped.add(reason, path)).is_none()
    }
}
