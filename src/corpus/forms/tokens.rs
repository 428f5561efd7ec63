//! What CoNLL-U and vertical files share: a word on each line, in one of several columns.

use memchr::memchr_iter;

use crate::base::Result;
use crate::corpus::ReadOptions;
use crate::corpus::chunk::Edges;
use crate::corpus::document::Label;
use crate::corpus::fields::{Column, Holds, Role, find_column};
use crate::corpus::lines::{Unit, lines, unmarked};
use crate::corpus::parse::Parser;
use crate::corpus::problem::Problem;
use crate::text::LineLayout;

/// What the start of a file says about the rest.
pub struct TokenColumns {
    /// The column with the words, from 0, and how many columns there are.
    pub column: usize,
    pub count: usize,
    /// The column that numbers the words of a sentence, if there is one.
    pub number: Option<usize>,
    /// Words come before the first start of a document, and so are a document named after the file.
    pub starts_with_words: bool,
    pub sentence: Unit,
    pub document: Unit,
}

/// The column that the options choose among `names`, by its name or its number. The default is the word form.
pub fn choose_column(names: &[String], options: &ReadOptions) -> Result<usize, Problem> {
    let any_of = |wanted: &[&str]| wanted.iter().find_map(|name| find_column(names, name));
    let word = any_of(&["form", "word"]).unwrap_or(0);
    let Some(chosen) = options.text_field.as_deref() else { return Ok(word) };
    let by_other_name = || match &*chosen.to_ascii_lowercase() {
        "form" | "word" | "text" => Some(word),
        "pos" | "tag" => any_of(&["pos", "tag", "upos"]),
        number => number.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len()),
    };
    find_column(names, chosen).or_else(by_other_name).ok_or_else(|| {
        let columns: Vec<_> = names.iter().map(|name| Column { path: name.clone(), holds: Holds::Text }).collect();
        Role::Text.problem(options, &columns, ", or the number of a column")
    })
}

/// The cell in the `column` of a line.
pub fn cell(line: &str, column: usize) -> Option<&str> {
    let mut tabs = memchr_iter(b'\t', line.as_bytes());
    let start = if column == 0 { 0 } else { tabs.nth(column - 1)? + 1 };
    Some(&line[start..tabs.next().unwrap_or(line.len())])
}

/// What a line is.
pub enum Line<'a> {
    Word(std::borrow::Cow<'a, str>),
    /// A word that ends its sentence.
    LastWord(std::borrow::Cow<'a, str>),
    SentenceEnd,
    /// It starts a document, which may have a name.
    Document(Option<String>),
    Other,
}

/// Hands on the sentences of a block. `classify` says what each line is. A bad line spoils its sentence.
pub fn parse(
    parser: &mut Parser<'_>,
    first: u64,
    bytes: &[u8],
    edges: Edges,
    classify: impl for<'a> Fn(&'a str, &TokenColumns) -> Result<Line<'a>, Problem>,
) -> Result<()> {
    let origin = parser.origin;
    let columns = origin.tokens.as_ref().expect("the start of the file was read");
    if edges.starts_file && columns.starts_with_words {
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
        let line = &line[line.len() - unmarked(line.as_bytes()).len()..];
        match if line.trim_ascii().is_empty() { Ok(Line::SentenceEnd) } else { classify(line, columns) } {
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
            Err(problem) => {
                parser.bad_record(origin.locate(number, problem))?;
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
    /// A word that holds spaces, such as `10 000`, stays one word: `10_000`.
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
