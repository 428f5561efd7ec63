//! The words that `--vocab` keeps.

use serde::{Deserialize, Serialize};

/// A set of words. A manifest keeps it as one string: the words in byte order, with spaces between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WordList(String);
