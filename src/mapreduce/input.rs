//! The inputs that a step can be run on. Their type must match what its `map` reads.

use std::path::{Path, PathBuf};

use super::results::Table;
use crate::engine::StageOutput;

/// Stands for the input of a step that reads lines, documents or rows.
pub enum Text {}

/// The input of a step that reads `I`:
///
/// | The step is made with | Its input is |
/// |---|---|
/// | `Step::lines`, `documents` or `rows` | a reference to a slice, an array or a vector of paths, or of [`Stage`](super::Stage)s |
/// | `Step::table` | `&table` |
/// | `Step::join` | `(&left, &right)` |
pub trait StepInput<I> {
    #[doc(hidden)]
    fn into_input(self) -> AnyInput;
}

pub enum AnyInput {
    Paths(Vec<PathBuf>),
    Tables(Vec<StageOutput>),
}

/// A list of paths, behind any number of references.
pub trait PathList {
    fn to_paths(&self) -> Vec<PathBuf>;
}

impl<P: AsRef<Path>> PathList for [P] {
    fn to_paths(&self) -> Vec<PathBuf> {
        self.iter().map(|path| path.as_ref().to_owned()).collect()
    }
}

impl<P: AsRef<Path>, const N: usize> PathList for [P; N] {
    fn to_paths(&self) -> Vec<PathBuf> {
        self[..].to_paths()
    }
}

impl<P: AsRef<Path>> PathList for Vec<P> {
    fn to_paths(&self) -> Vec<PathBuf> {
        self[..].to_paths()
    }
}

impl<L: PathList + ?Sized> PathList for &L {
    fn to_paths(&self) -> Vec<PathBuf> {
        L::to_paths(self)
    }
}

impl<L: PathList + ?Sized> StepInput<Text> for &L {
    fn into_input(self) -> AnyInput {
        AnyInput::Paths(self.to_paths())
    }
}

impl<K, T> StepInput<Table<K, T>> for &Table<K, T> {
    fn into_input(self) -> AnyInput {
        AnyInput::Tables(vec![self.output.clone()])
    }
}

impl<K, L, R> StepInput<(Table<K, L>, Table<K, R>)> for (&Table<K, L>, &Table<K, R>) {
    fn into_input(self) -> AnyInput {
        AnyInput::Tables(vec![self.0.output.clone(), self.1.output.clone()])
    }
}
