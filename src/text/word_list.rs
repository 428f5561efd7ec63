//! The set of words that are counted as themselves. All others are counted as `<unk>`.

use std::fmt;

use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{narrow, table_hash};

/// The size limit of a list, so that it fits in a manifest and in a message between ranks.
pub(super) const MAX_BYTES: usize = 256 << 20;

/// A set of words. Clones share it.
///
/// A manifest stores it as one string: the words in byte order, with a space after each.
#[derive(Clone)]
pub struct WordList(Arc<Shared>);

struct Shared {
    words: String,
    /// Where each word starts. It is built on first use, because most queries never ask for a word.
    index: OnceLock<HashTable<u32>>,
}

impl WordList {
    /// `words` must be sorted and distinct, with a space after each.
    pub(super) fn of_sorted(words: String) -> Self {
        Self(Arc::new(Shared { words, index: OnceLock::new() }))
    }

    /// Whether `word` is listed.
    pub fn contains(&self, word: &[u8]) -> bool {
        let words = self.0.words.as_bytes();
        let word_at = |&start: &u32| words[start as usize..].split(|&byte| byte == b' ').next().unwrap_or_default();
        // The table indexes by the low bits of the hash, which are the weakest bits of this one.
        let hash = |word: &[u8]| table_hash(word).rotate_left(26);
        let index = self.0.index.get_or_init(|| {
            let mut index = HashTable::with_capacity(memchr::memchr_iter(b' ', words).count());
            let mut start = 0;
            for end in memchr::memchr_iter(b' ', words) {
                index.insert_unique(hash(&words[start..end]), narrow(start), |start| hash(word_at(start)));
                start = end + 1;
            }
            index
        });
        index.find(hash(word), |start| word_at(start) == word).is_some()
    }
}

impl PartialEq for WordList {
    fn eq(&self, other: &Self) -> bool {
        self.0.words == other.0.words
    }
}

impl Eq for WordList {}

impl fmt::Debug for WordList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WordList({} words)", self.0.words.matches(' ').count())
    }
}

impl Serialize for WordList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.words)
    }
}

impl<'de> Deserialize<'de> for WordList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match String::deserialize(deserializer)? {
            words if words.len() <= MAX_BYTES && words.ends_with(' ') => Ok(Self::of_sorted(words)),
            _ => Err(serde::de::Error::custom("the vocabulary is not a list of words")),
        }
    }
}
