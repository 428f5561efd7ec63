//! CoNLL-U, the form of the Universal Dependencies treebanks: a word on each line in ten columns,
//! comments that start with `#`, and a blank line after each sentence.

use super::tokens::{self, Line, TokenColumns, cell, choose_column};
use crate::base::Result;
use crate::corpus::ReadOptions;
use crate::corpus::chunk::Edges;
use crate::corpus::lines::{Unit, unmarked};
use crate::corpus::parse::Parser;
use crate::corpus::problem::Problem;

const COLUMNS: &str = "id form lemma upos xpos feats head deprel deps misc";

fn tabs(line: &str) -> usize {
    line.bytes().filter(|&byte| byte == b'\t').count()
}

fn lines(start: &str) -> impl Iterator<Item = &str> + Clone {
    start.split(['\n', '\r']).filter(|line| !line.trim_ascii().is_empty())
}

/// Whether a text starts as CoNLL-U does.
pub fn is_likely(start: &str) -> bool {
    let first_word = lines(start).find(|line| !line.starts_with('#'));
    let is_head = |head: &str| head == "_" || head.parse::<u32>().is_ok();
    start.starts_with("# global.columns")
        || first_word.is_some_and(|line| {
            (line.starts_with("1\t") || line.starts_with("1-")) && tabs(line) == 9 && cell(line, 6).is_some_and(is_head)
        })
}

/// Whether `line` is the comment that starts a document.
pub fn opens_document(line: &[u8]) -> bool {
    let line = unmarked(line);
    let rest = line.strip_prefix(b"# newdoc").or_else(|| line.strip_prefix(b"#newdoc"));
    // `# newdoc_author = …` only describes the document.
    rest.is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace) || rest.starts_with(b"_id"))
}

/// What the `start` of a file says about it. CoNLL-U Plus names its columns in the first line.
pub fn columns(start: &str, options: &ReadOptions) -> Result<TokenColumns, Problem> {
    let declared = lines(start).next().and_then(|line| Some(line.strip_prefix("# global.columns")?.split_once('=')?.1));
    let names: Vec<_> = declared.unwrap_or(COLUMNS).split_whitespace().map(str::to_ascii_lowercase).collect();
    let columns = TokenColumns {
        column: choose_column(&names, options)?,
        count: names.len(),
        number: names.iter().position(|name| name == "id"),
        starts_with_words: true,
        sentence: Unit::Paragraph,
        document: Unit::ConlluDocument,
    };
    let first = lines(start).map(|line| classify(line, &columns)).find(|line| !matches!(line, Ok(Line::Other)));
    Ok(TokenColumns { starts_with_words: !matches!(first, Some(Ok(Line::Document(_)))), ..columns })
}

pub fn parse(parser: &mut Parser<'_>, first: u64, bytes: &[u8], edges: Edges) -> Result<()> {
    tokens::parse(parser, first, bytes, edges, classify)
}

fn classify<'a>(line: &'a str, columns: &TokenColumns) -> Result<Line<'a>, Problem> {
    if opens_document(line.as_bytes()) {
        return Ok(Line::Document(line.split_once('=').map(|(_, name)| name.trim().to_owned())));
    }
    // Where the first column is not the number, a word may start with `#` too.
    if line.starts_with('#') && (columns.number == Some(0) || tabs(line) + 1 != columns.count) {
        return Ok(Line::Other);
    }
    let found = tabs(line) + 1;
    if found != columns.count && tabs(line.trim_ascii_end()) + 1 != columns.count {
        return Err(Problem::new(
            format!(
                "the line has {found} column(s), and a word of CoNLL-U has {}, with tabs between them",
                columns.count
            ),
            "Correct the line, or skip its sentence with --skip-bad",
        ));
    }
    // `3-4` is a token such as French "du", whose words "de" and "le" follow on lines of their own.
    // `3.1` is an empty node, which stands for a word that the sentence leaves out.
    let number = columns.number.and_then(|column| cell(line, column)).unwrap_or("");
    Ok(match cell(line, columns.column) {
        Some(word) if !number.bytes().any(|byte| matches!(byte, b'-' | b'.')) => Line::Word(word.into()),
        _ => Line::Other,
    })
}
