//! The files of a job, in a stable order, each once.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::open::COMPRESSED_EXTENSIONS;
use crate::base::{Error, Result};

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
}

impl InputFile {
    fn new(path: PathBuf, name_start: usize, metadata: Option<&Metadata>) -> Self {
        let regular = metadata.filter(|metadata| metadata.is_file());
        let modified = regular.map_or((0, 0), |metadata| (metadata.mtime(), metadata.mtime_nsec()));
        Self { path: path.into(), name_start, size: regular.map(Metadata::len), modified }
    }

    /// The file at `path`, or standard input for `-`.
    pub fn at(path: &Path) -> Result<Self> {
        let metadata = (path != Path::new("-")).then(|| metadata(path)).transpose()?;
        Ok(Self::new(path.into(), 0, metadata.as_ref()))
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

    /// Fails unless this host sees the file as rank 0 saw it.
    pub fn check(&self, metadata: std::io::Result<Metadata>) -> Result<()> {
        let size = metadata.map_err(|cause| Error::io("read", self.path(), &cause))?.len();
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

impl Inputs {
    /// These files and folders, with nothing filtered out.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Lists the files. A walk passes over hidden names, and over folders that are `not_input`.
    pub fn list(&self, not_input: impl Fn(&Path) -> bool) -> Result<Vec<InputFile>> {
        let mut walk = Walk {
            include: globs(&self.include)?,
            exclude: globs(&self.exclude)?,
            seen: HashSet::new(),
            files: Vec::new(),
        };
        // Output that is redirected into the input folder is no input.
        if let Ok(stat) = rustix::fs::fstat(std::io::stdout()).map(|stat| (stat.st_dev as _, stat.st_ino)) {
            walk.seen.extend(rustix::fs::tell(std::io::stdout()).is_ok().then_some(stat));
        }
        for path in &self.paths {
            walk.add(path, &not_input)?;
        }
        if let Some(list) = &self.files_from {
            for (line, path) in read_list(list)? {
                walk.add(&path, &not_input).map_err(|error| error.at(format_args!("{}:{line}", list.display())))?;
            }
        }
        if walk.files.is_empty() && !self.include.is_empty() {
            log::warn!("no file matches --include {}", self.include.join(", "));
        }
        Ok(walk.files)
    }
}

fn metadata(path: &Path) -> Result<Metadata> {
    path.metadata().map_err(|cause| Error::data(Error::io("read", path, &cause)))
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(Glob::new(pattern.trim_end_matches('/')).map_err(Error::usage)?);
    }
    set.build().map_err(Error::usage)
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
    include: GlobSet,
    exclude: GlobSet,
    /// The device and inode of each file and folder so far.
    seen: HashSet<(u64, u64)>,
    files: Vec<InputFile>,
}

impl Walk {
    fn is_new(&mut self, metadata: &Metadata) -> bool {
        self.seen.insert((metadata.dev(), metadata.ino()))
    }

    fn add(&mut self, path: &Path, not_input: &impl Fn(&Path) -> bool) -> Result<()> {
        if path == Path::new("-") {
            if !self.files.iter().any(InputFile::is_stdin) {
                self.files.push(InputFile::new(path.into(), 0, None));
            }
            return Ok(());
        }
        let metadata = metadata(path)?;
        if metadata.is_dir() {
            self.add_folder(path, not_input)?;
        } else if self.is_new(&metadata) {
            self.files.push(InputFile::new(path.into(), 0, Some(&metadata)));
        }
        Ok(())
    }

    fn add_folder(&mut self, root: &Path, not_input: &impl Fn(&Path) -> bool) -> Result<()> {
        let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
        let mut entries = WalkDir::new(root).follow_links(true).min_depth(1).sort_by(by_name).into_iter();
        let name_start = root.join("x").as_os_str().len() - 1;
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
                if self.passes_over(path, name_start) || not_input(path) {
                    entries.skip_current_dir();
                }
            } else if entry.file_type().is_file()
                && !self.passes_over(path, name_start)
                && (self.include.is_empty() || matches(&self.include, path, name_start))
            {
                let metadata = metadata(path)?;
                if self.is_new(&metadata) {
                    self.files.push(InputFile::new(entry.into_path(), name_start, Some(&metadata)));
                }
            }
        }
        Ok(())
    }

    fn passes_over(&self, path: &Path, name_start: usize) -> bool {
        path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"."))
            || matches(&self.exclude, path, name_start)
    }
}

/// Whether a glob matches the path below the input folder, or its last name.
fn matches(globs: &GlobSet, path: &Path, name_start: usize) -> bool {
    let below = OsStr::from_bytes(&path.as_os_str().as_bytes()[name_start..]);
    !globs.is_empty() && (globs.is_match(below) || path.file_name().is_some_and(|name| globs.is_match(name)))
}
