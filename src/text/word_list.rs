//! The words that `--vocab` keeps.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::TextOptions;
use super::case::Case;
use super::list_file::read_list;
use super::normalize::normalize;
use super::pieces::{is_separator, split_pieces};
use crate::base::{Error, Result, narrow, table_hash};

/// The most bytes of a list, so that it fits a manifest and a message.
const MOST_BYTES: usize = 256 << 20;

/// A set of words. Clones share it.
///
/// A manifest keeps it as one string: the words in byte order, with a space after each.
#[derive(Clone)]
pub struct WordList(Arc<Shared>);

struct Shared {
    words: String,
    /// Where each word starts. It is built on first use, because most queries never ask for a word.
    index: OnceLock<HashTable<u32>>,
}

impl WordList {
    /// The list of `words`, spelled as `options` spell the words of a text. So under `lowercase`,
    /// `Paris` in the list keeps `paris`.
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>, options: &TextOptions) -> Result<Self> {
        let case = Case::new(options);
        let mut all = Vec::new();
        for word in words.into_iter().flat_map(split_pieces) {
            // Some input forms give their own words, which are not normalized. So both spellings are kept.
            all.push(case.of_given_word(word));
            if !options.pretokenized && (!word.is_ascii() || word.contains('&')) {
                all.push(case.of_word(&normalize(word, options.tokens)).into_owned().into());
            }
        }
        all.retain(|word| !word.is_empty());
        all.sort_unstable();
        all.dedup();
        let words: String = all.iter().flat_map(|word| [word, " "]).collect();
        match words.len() {
            0 => Err(Error::data("the vocabulary has no words. List one word on each line")),
            1..=MOST_BYTES => Ok(Self::of_sorted(words)),
            _ => Err(Error::data(format!(
                "the vocabulary is larger than the limit of {} MiB. List fewer words",
                MOST_BYTES >> 20
            ))),
        }
    }

    /// Reads a JSON vocabulary, or words that stand between white space. If the lines are words with
    /// their counts, the counts are ignored.
    pub fn read(path: &Path, options: &TextOptions) -> Result<Self> {
        let text = read_list(path)?;
        let lines = || text.split(['\n', '\r']).filter(|line| !line.bytes().all(is_separator));
        // The first line may be a header.
        let all_lines =
            |test: fn(&str) -> bool| lines().skip(1).all(test) && (lines().nth(2).is_some() || lines().all(test));
        let list = if let Some(json) = parse_json(&text) {
            json.and_then(|json| Self::new(json_words(&json)?, options))
        } else if all_lines(counts_follow) {
            Self::new(lines().filter(|line| counts_follow(line)).flat_map(|line| split_pieces(line).next()), options)
        } else if all_lines(count_leads) {
            Self::new(lines().filter(|line| count_leads(line)).flat_map(|line| split_pieces(line).nth(1)), options)
        } else {
            Self::new(lines(), options)
        };
        list.map_err(|error| error.at(path.display()))
    }

    fn of_sorted(words: String) -> Self {
        Self(Arc::new(Shared { words, index: OnceLock::new() }))
    }

    /// Whether `word` is listed.
    pub fn contains(&self, word: &[u8]) -> bool {
        let words = self.0.words.as_bytes();
        let word_at = |&start: &u32| words[start as usize..].split(|&byte| byte == b' ').next().unwrap_or_default();
        // The table takes its places from the low bits, which are the weak ones of this hash.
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

/// `None` if `text` is not meant as JSON. A plain list may start with a bracket too, as in `[PAD]`.
fn parse_json(text: &str) -> Option<Result<Value>> {
    let inside = text.trim_start().strip_prefix(['{', '['])?;
    let inside = inside.trim_start_matches(|c: char| c == '{' || c == '[' || c.is_whitespace());
    let starts_with_string = inside.strip_prefix('"').is_some_and(|rest| !rest.starts_with(char::is_whitespace));
    match serde_json::from_str(text) {
        Ok(json) => Some(Ok(json)),
        Err(cause) => starts_with_string.then(|| {
            Err(Error::data(format!("this is not valid JSON: {cause}. Correct it, or list one word on each line")))
        }),
    }
}

/// The words of `{"the": 0}`, `["the"]` or `[["the", 0]]`.
fn json_words(json: &Value) -> Result<Vec<&str>> {
    fn word_of(item: &Value) -> Option<&str> {
        match item.as_array().map(Vec::as_slice) {
            Some([word, Value::Number(_)]) => word.as_str(),
            _ => item.as_str(),
        }
    }
    let words = match json {
        Value::Object(ids) => ids.iter().map(|(word, id)| id.is_number().then_some(word.as_str())).collect(),
        Value::Array(items) => items.iter().map(word_of).collect(),
        _ => None,
    };
    words.ok_or_else(|| {
        let remedy = match json.pointer("/model/vocab") {
            Some(_) => {
                "Take the vocabulary out of this tokenizer with `jq .model.vocab FILE > words.json`, and give that file"
            }
            None => "Save the words in one of these shapes, or list one word on each line",
        };
        Error::data(format!(
            r#"this JSON is not a vocabulary such as {{"the": 0, "ferry": 1}} or ["the", "ferry"]. {remedy}"#
        ))
    })
}

/// A line such as `ferry 12`, as `count -n 1` prints it. One with many numbers is a list of numbers.
fn counts_follow(line: &str) -> bool {
    (2..=3).contains(&split_pieces(line).count()) && split_pieces(line).skip(1).all(is_number)
}

/// A line such as `12 ferry`, as `uniq -c` prints it.
fn count_leads(line: &str) -> bool {
    split_pieces(line).count() == 2 && split_pieces(line).take(1).all(is_number)
}

fn is_number(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit()) && field.parse::<f64>().is_ok()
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
            words if words.len() <= MOST_BYTES && words.ends_with(' ') => Ok(Self::of_sorted(words)),
            _ => Err(serde::de::Error::custom("the vocabulary is not a list of words")),
        }
    }
}
