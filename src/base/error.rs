//! The one error type. An error is data: what is wrong, where, what was expected and found, and the remedies.
//!
//! Each interface turns that into words with [`Error::describe`], and spells the settings in its own way.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Message, Setting};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an error, which decides whether the work is worth trying again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The options are not valid.
    Usage,
    /// The input or a stored result is bad, and would be so on any host.
    Data,
    /// This host could not read or write something. Another host might.
    Host,
    /// The job was cancelled, or lost a rank that it needs. Running it again resumes it.
    Interrupted,
    /// The reader of standard output has closed it.
    ClosedPipe,
    /// The job failed, and rank 0 has the reason.
    Elsewhere,
    /// A panic.
    Bug,
}

/// Where an error happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Location {
    /// A file or a folder.
    File {
        /// Its path, or `-` for standard input.
        path: OsString,
        /// The line or the row, from 1.
        line: Option<u64>,
    },
    /// A process of the job.
    Rank {
        /// Its number.
        rank: usize,
        /// Its host, or nothing if that is not known.
        host: String,
    },
    /// Anything else, such as the key that a `reduce` was called with.
    Other(String),
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { path, line } => {
                if path == "-" { f.write_str("standard input") } else { path.display().fmt(f) }?;
                line.map_or(Ok(()), |line| write!(f, ":{line}"))
            }
            Self::Rank { rank, host } if host.is_empty() => write!(f, "rank {rank}"),
            Self::Rank { rank, host } => write!(f, "rank {rank} on {host}"),
            Self::Other(place) => f.write_str(place),
        }
    }
}

/// An error, with its place, its cause and its remedies.
///
/// ```
/// let error = tallygram::Counts::open("samples").err().expect("the folder holds no result");
/// assert_eq!(error.kind(), tallygram::ErrorKind::Data);
/// assert!(error.to_string().contains("samples"));
/// ```
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(Box<ErrorData>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct ErrorData {
    kind: ErrorKind,
    locations: Vec<Location>,
    problem: Message,
    expected_and_found: Option<(String, String)>,
    remedies: Vec<Message>,
}

impl Error {
    /// An error of any kind. `problem` says what is wrong.
    #[cold]
    pub fn new(kind: ErrorKind, problem: impl Display) -> Self {
        Self::of(kind, problem.to_string())
    }

    /// An error of the kind [`ErrorKind::Usage`].
    pub fn usage(problem: impl Display) -> Self {
        Self::new(ErrorKind::Usage, problem)
    }

    /// An error of the kind [`ErrorKind::Data`].
    pub fn data(problem: impl Display) -> Self {
        Self::new(ErrorKind::Data, problem)
    }

    /// A failure to `action` (such as "read") the file or folder at `path`.
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let error = Self::new(ErrorKind::Host, format_args!("cannot {action} {}: {cause}", path.display()));
        match cause.kind() {
            io::ErrorKind::NotFound => error.remedy("check the path"),
            io::ErrorKind::PermissionDenied => error.remedy("check its permissions"),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => error.remedy("free some space there"),
            _ => error,
        }
    }

    /// An error whose problem may name settings.
    #[cold]
    pub(crate) fn of(kind: ErrorKind, problem: impl Into<Message>) -> Self {
        let (locations, remedies) = (Vec::new(), Vec::new());
        Self(Box::new(ErrorData { kind, locations, problem: problem.into(), expected_and_found: None, remedies }))
    }

    /// The same error inside `place`.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        self.within(Location::Other(place.to_string()))
    }

    /// The same error in a file or a folder.
    #[must_use]
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        self.within(Location::File { path: path.as_ref().into(), line: None })
    }

    /// The same error at a line of a file.
    #[must_use]
    pub fn at_line(self, path: impl AsRef<Path>, line: u64) -> Self {
        self.within(Location::File { path: path.as_ref().into(), line: Some(line) })
    }

    pub(crate) fn within(mut self, location: Location) -> Self {
        self.0.locations.insert(0, location);
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn mismatch(mut self, expected: impl Display, found: impl Display) -> Self {
        self.0.expected_and_found = Some((expected.to_string(), found.to_string()));
        self
    }

    /// Adds one way to fix the problem: a command to the user, in lower case. It must work by itself, because an
    /// interface leaves out the remedies that name a setting that it lacks.
    pub(crate) fn remedy(mut self, remedy: impl Into<Message>) -> Self {
        self.0.remedies.push(remedy.into());
        self
    }

    /// The kind of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where it happened, from the outermost place: a rank comes before a file.
    pub fn locations(&self) -> &[Location] {
        &self.0.locations
    }

    /// What is wrong, with no place and no remedy.
    pub fn problem(&self) -> String {
        self.0.problem.to_string()
    }

    /// What was expected and what was found, if the problem is that they differ.
    pub fn expected_and_found(&self) -> Option<(&str, &str)> {
        self.0.expected_and_found.as_ref().map(|(expected, found)| (&**expected, &**found))
    }

    /// The whole error in words. `spell` writes a setting, and its value if there is one, as the caller's users
    /// would. If it returns `None`, they have no such setting, and the remedies that need it are left out.
    pub fn describe(&self, spell: impl Fn(Setting, Option<&str>) -> Option<String>) -> String {
        let ErrorData { locations, problem, expected_and_found, remedies, .. } = &*self.0;
        let mut text: String = locations.iter().map(|location| format!("{location}: ")).collect();
        text += &problem.spelled(&spell).unwrap_or_else(|| problem.to_string());
        if let Some((expected, found)) = expected_and_found {
            text += &format!(" (expected {expected}, found {found})");
        }
        let remedies = Vec::from_iter(remedies.iter().filter_map(|remedy| remedy.spelled(&spell))).join(", or ");
        let mut characters = remedies.chars();
        if let Some(first) = characters.next() {
            text += &format!(". {}{}", first.to_ascii_uppercase(), characters.as_str());
        }
        text
    }

    /// The place and the problem, with no remedy. This is for a note on something that was skipped.
    pub(crate) fn without_remedies(mut self) -> Self {
        self.0.remedies.clear();
        self
    }
}

/// Settings are spelled as the Rust interface has them.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(Setting::in_rust))
    }
}

/// This is what `main` and `unwrap` print, so it is the same sentence.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.kind())
    }
}

impl std::error::Error for Error {}

/// Lets an error pass through `Read` and `Write` unchanged.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(ErrorKind::ClosedPipe, error),
            _ => Self::new(ErrorKind::Host, error),
        })
    }
}
