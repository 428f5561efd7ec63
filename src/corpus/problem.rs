//! An error in the input, with its remedy kept apart.

use std::fmt::{self, Display};
use std::io;

use crate::base::{Error, ErrorKind, Totals};

/// Why some input cannot be read. A job that stops shows the remedy too. A job that skips the
/// input notes only the place and the cause.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The place and the cause.
    error: Error,
    remedy: Option<String>,
}

impl Problem {
    /// `cause` starts in lower case and `remedy` in upper case. Neither ends with a full stop.
    #[cold]
    pub fn new(cause: impl Display, remedy: impl Display) -> Self {
        Self { error: Error::data(cause), remedy: Some(remedy.to_string()) }
    }

    /// The same problem with `place` in front of its cause.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { error: self.error.at(place), ..self }
    }

    /// Whether the input itself is at fault, and not the host or the options.
    pub fn is_in_data(&self) -> bool {
        self.error.kind() == ErrorKind::Data
    }

    /// Adds one to the count named `count`, with a note of the place and the cause.
    pub fn note_skipped(&self, count: &str, totals: &mut Totals) {
        totals.add(count, 1);
        totals.note(format!("skipped {}", self.error));
    }

    /// The problem that a reader passed through a library as an I/O error, if `cause` is one.
    pub fn inside(cause: &io::Error) -> Option<Self> {
        let inner = cause.get_ref()?;
        inner.downcast_ref::<Self>().cloned().or_else(|| inner.downcast_ref::<Error>().cloned().map(Self::from))
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.remedy {
            Some(remedy) => write!(f, "{}. {remedy}", self.error),
            None => self.error.fmt(f),
        }
    }
}

impl std::error::Error for Problem {}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { error, remedy: None }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::new(problem.error.kind(), problem)
    }
}

impl From<Problem> for io::Error {
    fn from(problem: Problem) -> Self {
        Self::other(problem)
    }
}

impl From<io::Error> for Problem {
    fn from(cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|cause| Error::from(cause).into())
    }
}
