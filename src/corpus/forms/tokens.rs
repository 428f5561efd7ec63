//! What CoNLL-U and vertical files share: a word on each line, in one of several columns.

use std::borrow::Cow;
use std::sync::Arc;

use memchr::memchr_iter;

use crate::base::{Result, Setting, message};
use crate::corpus::chunk::Reader;
use crate::corpus::decode::{PROLOGUE_BYTES, peek};
use crate::corpus::document::Label;
use crate::corpus::fields::{Column, FieldRole, FieldType, find_column};
use crate::corpus::form::OpenFile;
use crate::corpus::line_reader::{LargeUnit, LineRules};
use crate::corpus::lines::{lines, without_byte_order_mark};
use crate::corpus::options::ReadOptions;
use crate::corpus::parser::{Lines, Parser};
use crate::corpus::unit::Unit;
use crate::text::LineLayout;

/// The rules for one file that has a word on each line.
pub trait TokenLines: Sized + Send + Sync + 'static {
    /// Learns the columns and the structure of a file from its `start`.
    fn new(start: &str, options: &ReadOptions) -> Result<Self>;

    /// Whether words come before the first document starts. They form a document that is named after the file.
    fn starts_with_words(&self) -> bool;

    fn sentence(&self) -> Unit;

    fn document(&self) -> Unit;

    /// What a line means. It is not called for blank lines.
    fn classify<'a>(&self, line: &'a str) -> Result<Line<'a>>;
}

pub fn open<T: TokenLines>(mut file: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let start = peek(&mut file.bytes, PROLOGUE_BYTES)?;
    let rules = T::new(&String::from_utf8_lossy(&start), &file.config.options);
    let rules = rules.map_err(|error| error.in_file(file.origin.file.path()))?;
    let (unit, large) = match file.config.whole_documents {
        true => (rules.document(), LargeUnit::StreamBy(rules.sentence())),
        false => (rules.sentence(), LargeUnit::Hold),
    };
    let parse = Arc::new(move |parser: &mut Parser<'_>, lines: Lines<'_>| parse(parser, lines, &rules));
    file.into_line_reader(LineRules { unit, large, layout: Some(LineLayout::Tokenized), parse })
}

pub fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(['\n', '\r']).filter(|line| !line.trim_ascii().is_empty())
}

/// The index of the column that the options choose, by its name or its number. The default is the word form.
pub fn choose_column(names: &[String], options: &ReadOptions) -> Result<usize> {
    let any_of = |wanted: &[&str]| wanted.iter().find_map(|name| find_column(names, name));
    let word = any_of(&["form", "word"]).unwrap_or(0);
    let Some(chosen) = options.text_field.as_deref() else { return Ok(word) };
    let by_other_name = || match &*chosen.to_ascii_lowercase() {
        "form" | "word" | "text" => Some(word),
        "pos" | "tag" => any_of(&["pos", "tag", "upos"]),
        number => number.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len()),
    };
    find_column(names, chosen).or_else(by_other_name).ok_or_else(|| {
        let columns: Vec<_> =
            names.iter().map(|name| Column { path: name.clone(), field_type: FieldType::Text }).collect();
        FieldRole::Text.error(options, &columns).remedy(message![
            "give ",
            Setting::TextField,
            " the number of a column"
        ])
    })
}

/// The cell in the `column` of a line.
pub fn cell(line: &str, column: usize) -> Option<&str> {
    let mut tabs = memchr_iter(b'\t', line.as_bytes());
    let start = if column == 0 { 0 } else { tabs.nth(column - 1)? + 1 };
    Some(&line[start..tabs.next().unwrap_or(line.len())])
}

/// What a line means.
pub enum Line<'a> {
    Word(Cow<'a, str>),
    /// A word that ends its sentence.
    LastWord(Cow<'a, str>),
    SentenceEnd,
    /// The start of a document, with its name if it has one.
    Document(Option<String>),
    Other,
}

/// Finds the sentences in a fragment. If a bad line is skipped, its whole sentence is skipped.
fn parse(parser: &mut Parser<'_>, Lines { bytes, first, edges, .. }: Lines<'_>, rules: &impl TokenLines) -> Result<()> {
    let origin = parser.origin;
    if edges.starts_file && rules.starts_with_words() {
        parser.begin(first, Label::File, LineLayout::Tokenized)?;
    }
    let valid = simdutf8::basic::from_utf8(bytes).ok();
    let mut sentence = Sentence { words: String::new(), line: first, is_bad: false };
    for ((range, _), number) in lines(bytes).zip(first..) {
        let (line, decodes) = match valid {
            Some(text) => (text[range].into(), true),
            None if sentence.is_bad => (String::from_utf8_lossy(&bytes[range]), true),
            None => match parser.decode(number, &bytes[range.clone()])? {
                Some(line) => (line, true),
                None => (String::from_utf8_lossy(&bytes[range]), false),
            },
        };
        let line = &line[line.len() - without_byte_order_mark(line.as_bytes()).len()..];
        match if line.trim_ascii().is_empty() { Ok(Line::SentenceEnd) } else { rules.classify(line) } {
            Ok(Line::Word(word)) => sentence.add(&word, number),
            Ok(Line::LastWord(word)) => {
                sentence.add(&word, number);
                sentence.is_bad |= !decodes;
                sentence.end(parser)?;
                continue;
            }
            Ok(Line::SentenceEnd) => sentence.end(parser)?,
            Ok(Line::Document(name)) => {
                sentence.end(parser)?;
                parser.begin(number, Label::Record(name.as_deref(), None), LineLayout::Tokenized)?;
            }
            Ok(Line::Other) => {}
            Err(_) if sentence.is_bad || !decodes => {}
            Err(error) => {
                parser.bad_record(origin.locate(number, error))?;
                sentence.is_bad = true;
            }
        }
        sentence.is_bad |= !decodes;
    }
    sentence.end(parser)
}

struct Sentence {
    words: String,
    /// The line of its first word.
    line: u64,
    is_bad: bool,
}

impl Sentence {
    /// Adds a word. One that contains spaces, such as `10 000`, stays one word: `10_000`.
    fn add(&mut self, word: &str, line: u64) {
        if self.words.is_empty() {
            self.line = line;
        } else {
            self.words.push(' ');
        }
        match word.bytes().any(|byte| byte <= b' ') {
            true => self.words.push_str(&word.split_ascii_whitespace().collect::<Vec<_>>().join("_")),
            false => self.words.push_str(word),
        }
    }

    fn end(&mut self, parser: &mut Parser<'_>) -> Result<()> {
        if !std::mem::take(&mut self.is_bad) && !self.words.is_empty() {
            parser.text(self.line, &self.words, 0..self.words.len(), LineLayout::Tokenized, true)?;
        }
        self.words.clear();
        Ok(())
    }
}
