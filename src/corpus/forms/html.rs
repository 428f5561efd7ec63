//! The text that a browser shows for a page of HTML.
//!
//! The page is tokenized by the rules of the HTML standard, but no tree is built. So any page can be read in constant
//! memory, however deeply its elements are nested.

use html5gum::{Emitter, IoReader, State, Tokenizer};

use super::markup::{self, Extractor, PIECE_BYTES, ValidUtf8};
use super::prose::Prose;
use crate::base::Result;
use crate::corpus::form::{Form, Signature};
use crate::corpus::options::InputFormat;
use crate::corpus::properties::Charset;

pub static HTML: Form = Form {
    properties: markup::properties(InputFormat::Html, &["html", "htm", "xhtml"], Charset::Declared),
    signature: Signature::None,
    open: |file| Ok(markup::open(file, Html::new)),
};

/// Tag names are truncated to this length. All names that affect the text are shorter.
const LONGEST_NAME: usize = 16;

struct Html(Tokenizer<IoReader<ValidUtf8>, HtmlPage>);

impl Html {
    fn new(input: ValidUtf8, prose: Prose) -> Self {
        let page = HtmlPage {
            prose,
            name: Vec::new(),
            closes: false,
            is_empty: false,
            raw: None,
            templates: 0,
            foreign: 0,
            description: None,
            is_page: None,
            in_ruby_text: false,
            preformatted: 0,
            after_link: false,
            has_ended: false,
        };
        Self(Tokenizer::new_with_emitter(IoReader::new(input), page))
    }
}

impl Extractor for Html {
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(self.0.next().transpose()?)
    }
}

/// Receives the tokens of a page, and writes its visible text.
struct HtmlPage {
    prose: Prose,
    /// The tag that is being read.
    name: Vec<u8>,
    closes: bool,
    is_empty: bool,
    /// The open element whose content is not markup, such as `script`, and whether that is shown.
    raw: Option<(Vec<u8>, bool)>,
    /// How many `template` elements are open, whose content is not shown.
    templates: usize,
    /// How many `svg` and `math` elements are open.
    foreign: usize,
    /// The open element that describes a picture or a formula, and is not shown.
    description: Option<Vec<u8>>,
    /// Whether the first tag is an HTML element. If not, the file is some other markup that is being read as HTML, and
    /// a `title` in it is visible text.
    is_page: Option<bool>,
    /// We are inside a pronunciation guide (`<rt>`). It is dropped, because it would merge with the word that it
    /// annotates.
    in_ruby_text: bool,
    /// How many elements such as `pre` are open, in which line ends are kept.
    preformatted: usize,
    /// A link has just ended.
    after_link: bool,
    has_ended: bool,
}

/// Whether a browser puts the element on its own lines.
#[rustfmt::skip]
fn is_block(name: &[u8]) -> bool {
    matches!(
        name,
        b"address" | b"article" | b"aside" | b"blockquote" | b"body" | b"br" | b"button" | b"caption" | b"center"
            | b"dd" | b"details" | b"dialog" | b"dir" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figcaption"
            | b"figure" | b"footer" | b"form" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"header" | b"hgroup"
            | b"hr" | b"html" | b"legend" | b"li" | b"listing" | b"main" | b"menu" | b"nav" | b"ol" | b"optgroup"
            | b"option" | b"p" | b"pre" | b"section" | b"select" | b"summary" | b"table" | b"td" | b"text"
            | b"textarea" | b"th" | b"tr" | b"ul" | b"xmp"
    )
}

/// Whether this is an HTML element that can occur inside a word. An unknown element separates words.
#[rustfmt::skip]
fn is_inline(name: &[u8]) -> bool {
    matches!(
        name,
        b"a" | b"abbr" | b"acronym" | b"b" | b"base" | b"bdi" | b"bdo" | b"big" | b"blink" | b"cite" | b"code"
            | b"data" | b"del" | b"dfn" | b"em" | b"font" | b"head" | b"i" | b"ins" | b"kbd" | b"link" | b"mark"
            | b"meta" | b"nobr" | b"noscript" | b"q" | b"rb" | b"rp" | b"rt" | b"rtc" | b"ruby" | b"s" | b"samp"
            | b"script" | b"slot" | b"small" | b"span" | b"strike" | b"strong" | b"style" | b"sub" | b"sup"
            | b"template" | b"time" | b"title" | b"tspan" | b"tt" | b"u" | b"var" | b"wbr"
    )
}

/// How the content of an element is read if it is not markup, and whether it is shown.
fn raw_content(name: &[u8]) -> Option<(State, bool)> {
    Some(match name {
        b"script" => (State::ScriptData, false),
        b"style" | b"title" | b"noscript" | b"iframe" | b"noembed" | b"noframes" => (State::RawText, false),
        b"textarea" => (State::RcData, true),
        b"xmp" => (State::RawText, true),
        _ => return None,
    })
}

impl Emitter for HtmlPage {
    type Token = Vec<u8>;

    fn pop_token(&mut self) -> Option<Vec<u8>> {
        (self.prose.text.len() >= if self.has_ended { 1 } else { PIECE_BYTES }).then(|| self.prose.take())
    }

    fn emit_eof(&mut self) {
        self.has_ended = true;
    }

    fn emit_string(&mut self, text: &[u8]) {
        if self.templates > 0 || self.in_ruby_text || self.description.is_some() || matches!(self.raw, Some((_, false)))
        {
            return;
        }
        self.after_link = false;
        if self.preformatted == 0 {
            return self.prose.add(text);
        }
        for (number, line) in text.split(|&byte| byte == b'\n').enumerate() {
            if number > 0 {
                self.prose.end_line();
            }
            self.prose.add(line);
        }
    }

    fn init_start_tag(&mut self) {
        self.name.clear();
        (self.closes, self.is_empty) = (false, false);
    }

    fn init_end_tag(&mut self) {
        self.init_start_tag();
        self.closes = true;
    }

    fn push_tag_name(&mut self, part: &[u8]) {
        self.name.extend(part.iter().take(LONGEST_NAME - self.name.len()));
    }

    /// XHTML writes `<script/>` for an element with no content.
    fn set_self_closing(&mut self) {
        self.is_empty = true;
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.closes && self.raw.as_ref().is_some_and(|(name, _)| *name == self.name)
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let opens = !self.closes && !self.is_empty;
        let nest = |depth: usize| (depth + usize::from(opens)).saturating_sub(usize::from(self.closes));
        match &*self.name {
            b"template" => self.templates = nest(self.templates),
            b"pre" | b"listing" | b"textarea" | b"xmp" => self.preformatted = nest(self.preformatted),
            b"rt" | b"rp" | b"rtc" => self.in_ruby_text = opens,
            b"ruby" | b"rb" => self.in_ruby_text = false,
            // Adjacent links are usually a menu, whose items a style sheet separates.
            b"a" if self.closes => self.after_link = true,
            b"a" if self.after_link => self.prose.space(),
            b"svg" | b"math" => self.foreign = nest(self.foreign),
            b"desc" | b"metadata" | b"annotation" | b"annotation-xml" if opens && self.foreign > 0 => {
                self.description.get_or_insert_with(|| self.name.clone());
            }
            _ => {}
        }
        self.description.take_if(|name| self.foreign == 0 || (self.closes && *name == self.name));
        let (is_block, is_inline) = (is_block(&self.name), is_inline(&self.name));
        let is_page = *self.is_page.get_or_insert(is_block || is_inline || self.foreign > 0);
        let is_heading = !is_page && self.foreign == 0 && self.name == b"title";
        if (is_block || is_heading) && self.templates == 0 {
            self.prose.end_line();
            self.in_ruby_text = false;
        } else if !is_inline && self.templates == 0 {
            self.prose.space();
        }
        let raw = raw_content(&self.name).filter(|_| opens && !is_heading);
        self.raw = raw.map(|(_, is_shown)| (self.name.clone(), is_shown));
        raw.map(|(state, _)| state)
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // Errors, comments, attributes, doctypes and processing instructions have no visible text.
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_attribute(&mut self) {}
    fn push_attribute_name(&mut self, _: &[u8]) {}
    fn push_attribute_value(&mut self, _: &[u8]) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
