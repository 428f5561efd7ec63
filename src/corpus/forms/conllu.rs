//! CoNLL-U, the form of the Universal Dependencies treebanks: a word on each line in ten columns,
//! comments that start with `#`, and a blank line after each sentence.

use super::tokens::{self, Line, TokenLines, cell, choose_column, non_blank_lines};
use crate::base::{Error, Result, Setting};
use crate::corpus::bad_input::skip;
use crate::corpus::form::{Form, Signature};
use crate::corpus::lines::without_byte_order_mark;
use crate::corpus::options::{InputFormat, ReadOptions};
use crate::corpus::properties::Properties;
use crate::corpus::unit::Unit;

pub static CONLLU: Form = Form {
    properties: Properties {
        settings: &[Setting::TextField],
        ..Properties::of(InputFormat::Conllu, &["conllu", "conllup"])
    },
    signature: Signature::Text(is_likely),
    open: tokens::open::<Conllu>,
};

const COLUMNS: &str = "id form lemma upos xpos feats head deprel deps misc";

fn tabs(line: &str) -> usize {
    line.bytes().filter(|&byte| byte == b'\t').count()
}

/// Whether a text starts as CoNLL-U does.
fn is_likely(start: &str) -> bool {
    let first_word = non_blank_lines(start).find(|line| !line.starts_with('#'));
    let is_head = |head: &str| head == "_" || head.parse::<u32>().is_ok();
    start.starts_with("# global.columns")
        || first_word.is_some_and(|line| {
            (line.starts_with("1\t") || line.starts_with("1-")) && tabs(line) == 9 && cell(line, 6).is_some_and(is_head)
        })
}

/// Whether `line` is the comment that starts a document.
fn opens_document(line: &[u8]) -> bool {
    let line = without_byte_order_mark(line);
    let rest = line.strip_prefix(b"# newdoc").or_else(|| line.strip_prefix(b"#newdoc"));
    // `# newdoc_author = …` only describes the document.
    rest.is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace) || rest.starts_with(b"_id"))
}

struct Conllu {
    /// How many columns a word line has.
    columns: usize,
    /// The index of the column that is counted.
    text_column: usize,
    /// The index of the column that numbers the words of a sentence, if there is one.
    id_column: Option<usize>,
    starts_with_words: bool,
}

impl TokenLines for Conllu {
    /// CoNLL-U Plus names its columns in the first line.
    fn new(start: &str, options: &ReadOptions) -> Result<Self> {
        let first_line = non_blank_lines(start).next();
        let declared = first_line.and_then(|line| Some(line.strip_prefix("# global.columns")?.split_once('=')?.1));
        let names: Vec<_> = declared.unwrap_or(COLUMNS).split_whitespace().map(str::to_ascii_lowercase).collect();
        let rules = Self {
            columns: names.len(),
            text_column: choose_column(&names, options)?,
            id_column: names.iter().position(|name| name == "id"),
            starts_with_words: true,
        };
        let first =
            non_blank_lines(start).map(|line| rules.classify(line)).find(|line| !matches!(line, Ok(Line::Other)));
        Ok(Self { starts_with_words: !matches!(first, Some(Ok(Line::Document(_)))), ..rules })
    }

    fn starts_with_words(&self) -> bool {
        self.starts_with_words
    }

    fn sentence(&self) -> Unit {
        Unit::Paragraph
    }

    fn document(&self) -> Unit {
        Unit::Matching(|_, line| opens_document(line))
    }

    fn classify<'a>(&self, line: &'a str) -> Result<Line<'a>> {
        if opens_document(line.as_bytes()) {
            return Ok(Line::Document(line.split_once('=').map(|(_, name)| name.trim().to_owned())));
        }
        // If the first column is not the id, a line that starts with `#` may be a word and not a comment.
        if line.starts_with('#') && (self.id_column == Some(0) || tabs(line) + 1 != self.columns) {
            return Ok(Line::Other);
        }
        let found = tabs(line) + 1;
        if found != self.columns && tabs(line.trim_ascii_end()) + 1 != self.columns {
            return Err(Error::data("the line has the wrong number of tab-separated columns for CoNLL-U")
                .mismatch(self.columns, found)
                .remedy("correct the line")
                .remedy(skip("its sentence")));
        }
        // Two kinds of line are not counted. The id `3-4` marks a token such as French "du", whose words "de" and
        // "le" follow on their own lines. The id `3.1` marks an empty node: a word that the sentence omits.
        let id = self.id_column.and_then(|column| cell(line, column)).unwrap_or("");
        Ok(match cell(line, self.text_column) {
            Some(word) if !id.bytes().any(|byte| matches!(byte, b'-' | b'.')) => Line::Word(word.into()),
            _ => Line::Other,
        })
    }
}
