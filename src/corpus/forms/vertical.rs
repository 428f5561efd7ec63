//! Vertical files, as used by Sketch Engine, the Corpus Workbench and TreeTagger. Each line has a word and its
//! annotations, or a tag such as `<s>` or `<doc id="1">`.

use super::tokens::{self, Line, TokenLines, cell, choose_column, non_blank_lines};
use crate::base::{Error, Result, Setting};
use crate::corpus::bad_input::skip;
use crate::corpus::form::{Form, Signature};
use crate::corpus::lines::without_byte_order_mark;
use crate::corpus::options::{InputFormat, ReadOptions};
use crate::corpus::properties::Properties;
use crate::corpus::unit::{Unit, starts_with_empty_line};
use crate::corpus::{doc_tags, references};

pub static VERTICAL: Form = Form {
    properties: Properties {
        settings: &[Setting::TextField, Setting::IdField],
        ..Properties::of(InputFormat::Vertical, &["vert", "vrt", "vertical"])
    },
    signature: Signature::None,
    open: tokens::open::<Vertical>,
};

/// The tags that can mark a document. A file uses the one that it opens first.
const DOCUMENTS: [(&str, Unit); 4] = [
    ("doc", Unit::Matching(|_, line| opens(line, "doc"))),
    ("text", Unit::Matching(|_, line| opens(line, "text"))),
    ("document", Unit::Matching(|_, line| opens(line, "document"))),
    ("article", Unit::Matching(|_, line| opens(line, "article"))),
];
/// The other tags that end a sentence. Tags that are not listed, such as `<g/>` and `<name>`, occur inside sentences.
const STRUCTURES: [&str; 12] =
    ["s", "p", "sentence", "paragraph", "para", "head", "title", "div", "u", "item", "chapter", "corpus"];

/// The name of the tag at the start of `line`, and whether it is a closing tag. It looks only at the first few bytes,
/// as a [`Unit`] requires.
fn tag(line: &[u8]) -> Option<(&[u8], bool)> {
    let rest = without_byte_order_mark(line).strip_prefix(b"<")?;
    let (rest, closes) = rest.strip_prefix(b"/").map_or((rest, false), |rest| (rest, true));
    let size = rest.iter().take(12).position(|byte| b" >/".contains(byte))?;
    // If annotations follow after a tab, `<s>` is a word and not a tag.
    (!rest[size..].starts_with(b">\t") || rest[size + 2..].first().is_none_or(u8::is_ascii_whitespace))
        .then_some((&rest[..size], closes))
}

/// Whether `line` starts with a tag that ends a sentence.
fn ends_sentence(line: &[u8]) -> bool {
    tag(line).is_some_and(|(name, _)| {
        STRUCTURES
            .iter()
            .chain(DOCUMENTS.iter().map(|(tag, _)| tag))
            .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
    })
}

/// Whether `line` starts with an opening tag of this `name`.
fn opens(line: &[u8], name: &str) -> bool {
    tag(line).is_some_and(|(found, closes)| !closes && found.eq_ignore_ascii_case(name.as_bytes()))
}

/// Whether the word on `line` has the tag that TreeTagger gives to the end of a sentence.
fn is_last_word(line: &[u8]) -> bool {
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

/// Whether a text starts like a vertical file: with a tag on its own line, followed by words. The words must either be
/// among tags such as `<s>` or `<g/>`, or all have the same number of columns.
pub fn is_likely(start: &str) -> bool {
    if !start.starts_with('<') {
        return false;
    }
    // The last line may be cut off.
    let lines = non_blank_lines(&start[..start.rfind(['\n', '\r']).unwrap_or(0)]);
    let words = lines.clone().filter(|line| !is_markup(line));
    let columns = |line: &str| line.split('\t').count();
    let Some(count) = words.clone().next().map(columns) else { return false };
    let is_word = |line: &str| columns(line) == count && !line.starts_with('\t') && !line.contains("</");
    let is_lone_tag = |line: &str| is_markup(line) && line.matches('<').count() == 1;
    let has_token_tags =
        lines.clone().any(|line| is_lone_tag(line) && (opens_sentence(line) || line.trim_ascii_end() == "<g/>"));
    // A few words contain a space, such as `New York`. In running text, most lines do.
    let (all, with_spaces) = (words.clone().count(), words.clone().filter(|line| line.contains(' ')).count());
    lines.clone().next().is_some_and(is_lone_tag)
        && (has_token_tags || (count > 1 && all > 1))
        && with_spaces * if count > 1 { 2 } else { 3 } <= all
        && words.filter(|line| is_word(line)).count() * 10 >= all * 9
}

/// Whether a sentence starts with `line`, because it is empty or is a tag that ends the previous sentence.
fn starts_sentence(line: &[u8]) -> bool {
    starts_with_empty_line(line) || ends_sentence(line)
}

/// Whether `before`, which lacks the last byte of its line end, ends with a whole line that is tagged `SENT`.
fn ends_with_last_word(before: &[u8]) -> bool {
    let before = before.strip_suffix(b"\r").unwrap_or(before);
    memchr::memrchr2(b'\n', b'\r', before).is_some_and(|at| is_last_word(&before[at + 1..]))
}

struct Vertical {
    /// The index of the column that is counted.
    text_column: usize,
    /// The attribute that names a document, if the options choose one.
    id_field: Option<String>,
    /// One of [`DOCUMENTS`].
    document: (&'static str, Unit),
    /// Without sentence tags, a word that TreeTagger has tagged `SENT` ends a sentence.
    has_sentence_tags: bool,
    starts_with_words: bool,
}

impl TokenLines for Vertical {
    /// The columns are a word, its tag and its lemma, unless a comment names them:
    /// `<!-- #vrt positional-attributes: word lemma pos -->`.
    fn new(start: &str, options: &ReadOptions) -> Result<Self> {
        let lines = || non_blank_lines(start);
        let prologue = || lines().take_while(|line| is_markup(line));
        let declared = prologue().find_map(|line| line.split_once("positional-attributes:")?.1.split("-->").next());
        let names: Vec<String> = match declared {
            Some(names) => names.split_whitespace().map(|name| name.trim_end_matches('/').to_owned()).collect(),
            None => {
                let count = lines().find(|line| !is_markup(line)).map_or(3, |line| line.split('\t').count());
                let usual = ["word", "tag", "lemma"].map(String::from);
                usual.into_iter().chain((4..).map(|number: usize| number.to_string())).take(count).collect()
            }
        };
        let opened_by = |line: &str| DOCUMENTS.into_iter().find(|(tag, _)| opens(line.as_bytes(), tag));
        Ok(Self {
            text_column: choose_column(&names, options)?,
            id_field: options.id_field.clone(),
            document: lines().find_map(opened_by).unwrap_or(DOCUMENTS[0]),
            has_sentence_tags: lines().any(opens_sentence),
            starts_with_words: !prologue().any(|line| opened_by(line).is_some()),
        })
    }

    fn starts_with_words(&self) -> bool {
        self.starts_with_words
    }

    fn sentence(&self) -> Unit {
        match self.has_sentence_tags {
            true => Unit::Matching(|_, line| starts_sentence(line)),
            false => Unit::Matching(|before, line| starts_sentence(line) || ends_with_last_word(before)),
        }
    }

    fn document(&self) -> Unit {
        self.document.1
    }

    fn classify<'a>(&self, line: &'a str) -> Result<Line<'a>> {
        if line.starts_with('<') {
            if opens(line.as_bytes(), self.document.0) {
                let mut wanted = self.id_field.as_deref().into_iter().chain(["title", "id"]);
                let name = wanted.find_map(|name| doc_tags::attribute(line, name).filter(|value| !value.is_empty()));
                return Ok(Line::Document(name.map(|name| references::decode(name).into_owned())));
            } else if ends_sentence(line.as_bytes()) {
                return Ok(Line::SentenceEnd);
            } else if is_markup(line) {
                return Ok(Line::Other);
            }
        }
        let word = cell(line, self.text_column).ok_or_else(|| {
            let problem = format!("the line has no column {}", self.text_column + 1);
            Error::data(problem).remedy("correct the line").remedy(skip("its sentence"))
        })?;
        let is_last = !self.has_sentence_tags && is_last_word(line.as_bytes());
        Ok(if is_last { Line::LastWord(references::decode(word)) } else { Line::Word(references::decode(word)) })
    }
}
