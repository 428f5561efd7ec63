//! The files of a job, in a stable order, each once.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::InputFile;
use super::file::metadata;
use super::globs::Globs;
use crate::base::{Error, Result, in_parallel};

/// So many files of a folder are looked at together, on all cores.
const FILES_AT_ONCE: usize = 8192;

/// Where the text is.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Files, folders to walk, and `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// A file that lists more paths, one a line. `-` is standard input.
    pub files_from: Option<PathBuf>,
    /// If there are any, a file in a folder is read only if one of these globs matches.
    pub include: Vec<String>,
    /// Globs for the files and folders in a folder that are passed over.
    pub exclude: Vec<String>,
}

impl Inputs {
    /// These files and folders, with nothing filtered out.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Lists the files. A walk passes over hidden names, the `output` folder, and folders that
    /// hold a result.
    pub fn list(&self, output: Option<&Path>, holds_result: fn(&Path) -> bool) -> Result<Vec<InputFile>> {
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
        };
        for path in &self.paths {
            walk.add(path)?;
        }
        if let Some(list) = &self.files_from {
            for (line, path) in read_list(list)? {
                walk.add(&path).map_err(|error| error.at(format_args!("{}:{line}", list.display())))?;
            }
        }
        match (&walk.files[..], &self.include[..]) {
            ([], []) => log::warn!("the input has no files"),
            ([], globs) => {
                let globs = globs.join(", ");
                return Err(Error::usage(format!(
                    "no file matches --include {globs}. Write a glob in quotes, such as '*.txt'"
                )));
            }
            _ => {}
        }
        if !walk.excluded_any && !self.exclude.is_empty() {
            log::warn!("nothing in a folder matches --exclude {}", self.exclude.join(", "));
        }
        Ok(walk.files)
    }
}

/// The paths in a list, with their line numbers. NULs separate them if there are any.
fn read_list(list: &Path) -> Result<Vec<(usize, PathBuf)>> {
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
}

impl Walk {
    fn is_new(&mut self, path: &Path, metadata: &Metadata) -> bool {
        let real_path = (metadata.nlink() > 1).then(|| path.canonicalize().ok()).flatten();
        self.seen.insert((metadata.dev(), metadata.ino(), real_path))
    }

    fn is_in_output(&self, path: &Path) -> bool {
        self.output_folder.as_ref().is_some_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
    }

    fn is_earlier_result(&self, folder: &Path) -> bool {
        (self.holds_result)(folder).then(|| log::info!("passing over the result in {}", folder.display())).is_some()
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
        let mut found = Vec::new();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    if path != root && self.passes_over(&path, name_start) {
                        continue;
                    }
                    let error = Error::io("read", &path, &error.into_io_error().expect("it is no loop"));
                    return Err(Error::data(format!("{error}, or pass over it with --exclude")));
                }
                Ok(entry) => entry,
            };
            let path = entry.path();
            if entry.file_type().is_dir() {
                if self.passes_over(path, name_start) || self.is_in_output(path) || self.is_earlier_result(path) {
                    entries.skip_current_dir();
                }
            } else if entry.file_type().is_file()
                && !self.passes_over(path, name_start)
                && (self.include.is_empty() || self.include.matches(path, name_start))
            {
                found.push(entry.into_path());
                if found.len() == FILES_AT_ONCE {
                    self.add_found(&mut found, name_start)?;
                }
            }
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

    fn passes_over(&mut self, path: &Path, name_start: usize) -> bool {
        let excluded = self.exclude.matches(path, name_start);
        self.excluded_any |= excluded;
        excluded || path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"."))
    }
}
