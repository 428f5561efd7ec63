//! Vertical files, as Sketch Engine, the Corpus Workbench and TreeTagger have them: a word on each
//! line with its annotations, and tags such as `<s>` and `<doc id="1">` on lines of their own.

use super::tokens::{self, Line, TokenColumns, cell, choose_column};
use super::{references, wiki};
use crate::base::Result;
use crate::corpus::ReadOptions;
use crate::corpus::chunk::Edges;
use crate::corpus::lines::{Unit, unmarked};
use crate::corpus::parse::Parser;
use crate::corpus::problem::Problem;

/// The tags that may stand for a document. The first that a file opens is the one.
const DOCUMENTS: [&str; 4] = ["doc", "text", "document", "article"];
/// Other tags that no sentence crosses. Those such as `<g/>` and `<name>` stand inside sentences.
const STRUCTURES: [&str; 12] =
    ["s", "p", "sentence", "paragraph", "para", "head", "title", "div", "u", "item", "chapter", "corpus"];

/// The name of the tag that `line` starts with, and whether the tag closes. It looks at few bytes.
fn tag(line: &[u8]) -> Option<(&[u8], bool)> {
    let rest = unmarked(line).strip_prefix(b"<")?;
    let (rest, closes) = rest.strip_prefix(b"/").map_or((rest, false), |rest| (rest, true));
    let size = rest.iter().take(12).position(|byte| b" >/".contains(byte))?;
    // With a tab after it, `<s>` is a word.
    (!rest[size..].starts_with(b">\t") || rest[size + 2..].first().is_none_or(u8::is_ascii_whitespace))
        .then_some((&rest[..size], closes))
}

/// Whether `line` starts with a tag that ends a sentence.
pub fn ends_sentence(line: &[u8]) -> bool {
    tag(line).is_some_and(|(name, _)| {
        STRUCTURES.iter().chain(&DOCUMENTS).any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
    })
}

/// Whether `line` starts with an opening tag of this `name`.
pub fn opens(line: &[u8], name: &str) -> bool {
    tag(line).is_some_and(|(found, closes)| !closes && found.eq_ignore_ascii_case(name.as_bytes()))
}

/// Whether the word on `line` has the tag that TreeTagger gives to the end of a sentence.
pub fn is_last_word(line: &[u8]) -> bool {
    line.split(|&byte| byte == b'\t').nth(1) == Some(b"SENT")
}

fn opens_sentence(line: &str) -> bool {
    opens(line.as_bytes(), "s") || opens(line.as_bytes(), "sentence")
}

/// Whether the line is markup, and not a word such as `<` or `<3`.
fn is_markup(line: &str) -> bool {
    let line = line.trim_ascii_end();
    let is_tag = |inside: &str| inside.starts_with(|first: char| first.is_alphabetic() || "/!?".contains(first));
    line.strip_prefix('<').is_some_and(is_tag)
        && line.ends_with('>')
        && line.split_once('\t').is_none_or(|(first, _)| first.contains(' ') && !first.ends_with('>'))
}

fn lines(start: &str) -> impl Iterator<Item = &str> + Clone {
    start.split(['\n', '\r']).filter(|line| !line.trim_ascii().is_empty())
}

/// Whether a text starts as a vertical file does: with tags, and then words that are each alone on
/// a line among tags such as `<s>` or `<g/>`, or are followed by the same number of columns.
pub fn is_likely(start: &str) -> bool {
    if !start.starts_with('<') {
        return false;
    }
    // The last line may be cut off.
    let lines = lines(&start[..start.rfind(['\n', '\r']).unwrap_or(0)]);
    let words = lines.clone().filter(|line| !is_markup(line));
    let columns = |line: &str| line.split('\t').count();
    let Some(count) = words.clone().next().map(columns) else { return false };
    let is_word = |line: &str| columns(line) == count && !line.starts_with('\t') && !line.contains("</");
    let is_lone_tag = |line: &str| is_markup(line) && line.matches('<').count() == 1;
    let has_token_tags =
        lines.clone().any(|line| is_lone_tag(line) && (opens_sentence(line) || line.trim_ascii_end() == "<g/>"));
    // Some words have a space, as `New York` does. Most lines of running text have one.
    let (all, with_spaces) = (words.clone().count(), words.clone().filter(|line| line.contains(' ')).count());
    lines.clone().next().is_some_and(is_lone_tag)
        && (has_token_tags || (count > 1 && all > 1))
        && with_spaces * if count > 1 { 2 } else { 3 } <= all
        && words.filter(|line| is_word(line)).count() * 10 >= all * 9
}

/// What the `start` of a file says about it. The columns are a word, its tag and its lemma, unless
/// a comment names them: `<!-- #vrt positional-attributes: word lemma pos -->`.
pub fn columns(start: &str, options: &ReadOptions) -> Result<TokenColumns, Problem> {
    let prologue = lines(start).take_while(|line| is_markup(line));
    let declared = prologue.clone().find_map(|line| line.split_once("positional-attributes:")?.1.split("-->").next());
    let names: Vec<String> = match declared {
        Some(names) => names.split_whitespace().map(|name| name.trim_end_matches('/').to_owned()).collect(),
        None => {
            let count = lines(start).find(|line| !is_markup(line)).map_or(3, |line| line.split('\t').count());
            let usual = ["word", "tag", "lemma"].map(String::from);
            usual.into_iter().chain((4..).map(|number: usize| number.to_string())).take(count).collect()
        }
    };
    let opened_by = |line: &str| DOCUMENTS.into_iter().find(|name| opens(line.as_bytes(), name));
    Ok(TokenColumns {
        column: choose_column(&names, options)?,
        count: names.len(),
        number: None,
        starts_with_words: !prologue.clone().any(|line| opened_by(line).is_some()),
        sentence: if lines(start).any(opens_sentence) { Unit::VerticalSentence } else { Unit::TreeTaggerSentence },
        document: Unit::VerticalDocument(lines(start).find_map(opened_by).unwrap_or(DOCUMENTS[0])),
    })
}

pub fn parse(parser: &mut Parser<'_>, first: u64, bytes: &[u8], edges: Edges) -> Result<()> {
    let options = &parser.corpus.options;
    tokens::parse(parser, first, bytes, edges, |line, columns| classify(line, columns, options))
}

fn classify<'a>(line: &'a str, columns: &TokenColumns, options: &ReadOptions) -> Result<Line<'a>, Problem> {
    if line.starts_with('<') {
        if matches!(columns.document, Unit::VerticalDocument(name) if opens(line.as_bytes(), name)) {
            let mut wanted = options.id_field.as_deref().into_iter().chain(["title", "id"]);
            let name = wanted.find_map(|name| wiki::attribute(line, name).filter(|value| !value.is_empty()));
            return Ok(Line::Document(name.map(|name| references::decode(name).into_owned())));
        } else if ends_sentence(line.as_bytes()) {
            return Ok(Line::SentenceEnd);
        } else if is_markup(line) {
            return Ok(Line::Other);
        }
    }
    let word = cell(line, columns.column).ok_or_else(|| {
        let cause = format!("the line has no column {}", columns.column + 1);
        Problem::new(cause, "Correct the line, or skip its sentence with --skip-bad")
    })?;
    let is_last = columns.sentence == Unit::TreeTaggerSentence && is_last_word(line.as_bytes());
    Ok(if is_last { Line::LastWord(references::decode(word)) } else { Line::Word(references::decode(word)) })
}
