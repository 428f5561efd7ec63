//! Builds a [`WordList`] from words or from a file, in any of the shapes in which people keep a vocabulary.

use std::path::Path;

use serde_json::Value;

use super::case::Case;
use super::list_file::read_list;
use super::normalize::normalize;
use super::options::TextOptions;
use super::pieces::{is_separator, split_pieces};
use super::word_list::{MAX_BYTES, WordList};
use crate::base::{Error, Result};

impl WordList {
    /// The list of `words`, normalized in the same way as `options` normalize a text. For example, with
    /// [`TextOptions::lowercase`], `Paris` in the list matches `paris`.
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>, options: &TextOptions) -> Result<Self> {
        let case = Case::new(options);
        let mut all = Vec::new();
        for word in words.into_iter().flat_map(split_pieces) {
            // Some input forms give their own words, which are not normalized. So both spellings are kept.
            all.push(case.of_given_word(word));
            if !options.pretokenized && (!word.is_ascii() || word.contains('&')) {
                all.push(case.of_word(&normalize(word, options.tokens.kind().corrects)).into_owned().into());
            }
        }
        all.retain(|word| !word.is_empty());
        all.sort_unstable();
        all.dedup();
        let words: String = all.iter().flat_map(|word| [word, " "]).collect();
        match words.len() {
            0 => Err(Error::data("the vocabulary has no words").remedy("list one word on each line")),
            1..=MAX_BYTES => Ok(Self::of_sorted(words)),
            _ => Err(Error::data(format!("the vocabulary is larger than the limit of {} MiB", MAX_BYTES >> 20))
                .remedy("list fewer words")),
        }
    }

    /// Reads a vocabulary in JSON, or a file of words that are separated by white space. If each line is a word and its
    /// count, the counts are ignored.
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
        list.map_err(|error| error.in_file(path))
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
            Err(Error::data(format!("this is not valid JSON: {cause}"))
                .remedy("correct it")
                .remedy("list one word on each line"))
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
        let error = Error::data(r#"this JSON is not a vocabulary such as {"the": 0, "ferry": 1} or ["the", "ferry"]"#);
        match json.pointer("/model/vocab") {
            Some(_) => error.remedy(
                "extract the vocabulary of this tokenizer with `jq .model.vocab FILE > words.json`, and give that file",
            ),
            None => error.remedy("save the words in one of these shapes").remedy("list one word on each line"),
        }
    })
}

/// Whether this is a line such as `ferry 12`, as in our own counts of single words. A line with more than two numbers
/// after the first field is a list of words that are numbers.
fn counts_follow(line: &str) -> bool {
    (2..=3).contains(&split_pieces(line).count()) && split_pieces(line).skip(1).all(is_number)
}

/// Whether this is a line such as `12 ferry`, as `uniq -c` prints it.
fn count_leads(line: &str) -> bool {
    split_pieces(line).count() == 2 && split_pieces(line).take(1).all(is_number)
}

fn is_number(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit()) && field.parse::<f64>().is_ok()
}
