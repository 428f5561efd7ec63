//! The text of XML.
//!
//! XML does not say which elements end a sentence. Where the name does not show it, the parent does.
//! In `<a>The <b>ferry</b> left</a>` the parent has text of its own, so `b` stands inside a
//! sentence. In `<a><b>Ferries</b><c>They left</c></a>` it has none, so `b` and `c` are separate. The
//! parent's text may come after the child, so a line end is only marked at first, and may be taken back.

use quick_xml::Reader;
use quick_xml::errors::{Error as XmlError, IllFormedError};
use quick_xml::events::{BytesStart, Event};

use super::entities::Entities;
use super::markup::{Checked, Extractor, PIECE_BYTES, STRAY_BRACKET};
use super::prose::Prose;
use super::references;
use super::xml_roles::{self, Role};
use super::xml_writer::{Separator, Writer};
use crate::base::lock;
use crate::corpus::BadInput;
use crate::corpus::problem::Problem;

/// How many elements may be open inside each other.
const MOST_DEPTH: usize = 1000;

pub struct Xml {
    reader: Reader<Checked>,
    buffer: Vec<u8>,
    entities: Entities,
    text: Text,
    has_ended: bool,
}

impl Xml {
    pub fn new(input: Checked, prose: Prose) -> Self {
        let writer = Writer::new(prose);
        let text = Text { open: Vec::new(), names: String::new(), is_tei: false, notes: writer.clone(), main: writer };
        let is_loose = input.is_loose;
        let mut reader = configured(Reader::from_reader(input));
        reader.config_mut().check_end_names = !is_loose;
        reader.config_mut().allow_unmatched_ends = is_loose;
        Self { reader, buffer: Vec::new(), entities: Entities::default(), text, has_ended: false }
    }

    /// Takes an event of the file, or of an entity inside `depth` others.
    fn take(&mut self, event: &Event<'_>, depth: usize) -> Result<(), Problem> {
        let is_loose = self.reader.get_ref().is_loose;
        match event {
            Event::Start(tag) => {
                if is_loose && self.text.open.len() == MOST_DEPTH {
                    self.text.close();
                }
                self.text.open(tag)?;
            }
            Event::End(tag) if is_loose => self.text.close_up_to(tag.local_name().into_inner()),
            Event::End(_) => self.text.close(),
            Event::Text(text) => self.add(text),
            Event::CData(text) => self.add(text),
            Event::GeneralRef(name) => self.reference(name, depth)?,
            Event::DocType(doctype) => self.entities.declare(doctype),
            Event::Eof if depth == 0 => {
                if let Some(element) = self.text.open.last().filter(|_| !is_loose) {
                    let name = self.text.names[element.name_start..].to_owned();
                    return Err(malformed(&IllFormedError::MissingEndTag(name).into()));
                }
                self.has_ended = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, text: &str) {
        match self.reader.get_ref().is_loose && text.as_bytes().contains(&STRAY_BRACKET) {
            true => self.text.add(&text.replace(char::from(STRAY_BRACKET), "<")),
            false => self.text.add(text),
        }
    }

    fn reference(&mut self, name: &str, depth: usize) -> Result<(), Problem> {
        if let Some(text) = quick_xml::escape::resolve_xml_entity(name) {
            self.text.add(text);
        } else if let Some(markup) = self.entities.expand(name, depth, self.reader.buffer_position())? {
            let mut inner = configured(Reader::from_str(&markup));
            loop {
                match inner.read_event().map_err(|cause| malformed(&cause))? {
                    Event::Eof => break,
                    event => self.take(&event, depth + 1)?,
                }
            }
        } else if let Some(text) = references::resolve(&format!("&{name};")) {
            // A DTD in another file usually declares the same names as HTML.
            self.text.add(&text);
        } else if self.reader.get_ref().is_loose
            || !name.chars().all(|letter| letter.is_alphanumeric() || "._:-#".contains(letter))
        {
            // An `&` that was not escaped, with a semicolon somewhere after it, or an entity of SGML.
            ["&", name, ";"].into_iter().for_each(|text| self.add(text));
        } else if self.text.open.last().is_none_or(|element| !element.is_hidden) {
            let input = self.reader.get_ref();
            if input.options.bad_input != BadInput::Replace {
                let remedy = "If a DTD in another file declares it, expand it first with: xmllint --noent --loaddtd. \
                              Or replace such entities with --lossy";
                return Err(Problem::new(format!("the text of the entity &{name:.80}; is not in this file"), remedy));
            }
            let mut repairs = lock(&input.origin.repairs);
            repairs.add("replaced", 1);
            repairs.note(format!("replaced the unknown entity &{name:.80}; in {}", input.origin.file));
            drop(repairs);
            self.text.add("\u{FFFD}");
        }
        Ok(())
    }
}

fn configured<R>(mut reader: Reader<R>) -> Reader<R> {
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    reader
}

fn malformed(cause: &XmlError) -> Problem {
    let cause = match cause {
        XmlError::IllFormed(inner) => inner.to_string(),
        XmlError::Syntax(inner) => inner.to_string(),
        other => other.to_string(),
    };
    Problem::new(
        format!("this is not well-formed XML ({cause:.200})"),
        "Correct the file. Or read it with --input-format html, which takes any tags, or with --input-format text",
    )
}

impl Extractor for Xml {
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>, Problem> {
        if self.has_ended {
            return Ok(None);
        }
        let mut buffer = std::mem::take(&mut self.buffer);
        while !self.has_ended && !self.text.has_piece() {
            buffer.clear();
            self.reader.get_mut().release();
            let taken = match self.reader.read_event_into(&mut buffer) {
                Ok(event) => self.take(&event, 0),
                Err(XmlError::Io(cause)) => {
                    return Err(Problem::inside(&cause).unwrap_or_else(|| std::io::Error::other(cause).into()));
                }
                Err(cause) => Err(malformed(&cause)),
            };
            let input = self.reader.get_ref();
            taken.map_err(|problem| input.origin.locate(input.line(), problem))?;
        }
        self.buffer = buffer;
        Ok(Some(self.text.take_piece(self.has_ended)))
    }
}

/// Follows the elements, and writes their text.
struct Text {
    open: Vec<Element>,
    /// The names of the open elements, one after another.
    names: String,
    is_tei: bool,
    main: Writer,
    /// Notes that wait for the end of their paragraph.
    notes: Writer,
}

#[derive(Clone, Copy)]
struct Element {
    role: Role,
    name_start: usize,
    /// The first mark in its writer that is inside it.
    first_mark: usize,
    /// It holds running text, so its children end no sentence.
    is_running: bool,
    is_hidden: bool,
    in_note: bool,
    /// It is, or is inside, XHTML or SVG.
    in_web: bool,
    reading: Reading,
}

/// Which of the alternatives in TEI's `choice` or `app` has been written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    None,
    /// One such as `sic`, from this offset on. It is replaced if an edited one follows.
    Unedited(usize),
    Final,
}

/// Whether the element starts XHTML or SVG.
fn starts_web(tag: &BytesStart<'_>) -> bool {
    let namespace = || tag.try_get_attribute("xmlns").ok().flatten();
    match tag.local_name().into_inner() {
        "html" | "svg" => true,
        "body" | "div" | "script" | "style" => namespace().is_some_and(|name| name.value.ends_with("/xhtml")),
        _ => false,
    }
}

impl Text {
    fn writer(&mut self) -> &mut Writer {
        if self.open.last().is_some_and(|element| element.in_note) { &mut self.notes } else { &mut self.main }
    }

    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Problem> {
        if self.open.len() == MOST_DEPTH {
            let cause = format!("elements are nested deeper than the limit of {MOST_DEPTH}");
            return Err(Problem::new(cause, "Read the file with --input-format html, which has no such limit"));
        }
        let name = tag.local_name().into_inner();
        self.is_tei |= self.open.len() < 2 && xml_roles::is_tei(name);
        let in_web = self.open.last().is_some_and(|parent| parent.in_web) || starts_web(tag);
        let mut role = if self.is_tei { xml_roles::in_tei(name) } else { xml_roles::elsewhere(name, in_web) };
        if self.is_tei && !matches!(role, Role::Hidden | Role::Note) && !self.choose(name) {
            role = Role::Hidden;
        }
        let parent = self.open.last();
        let (in_running, was_hidden, was_in_note) =
            parent.map_or((false, false, false), |parent| (parent.is_running, parent.is_hidden, parent.in_note));
        if role == Role::Note && (!in_running || was_in_note) {
            role = Role::Block;
        }
        // A line or a page of the printed source may end inside a word.
        if matches!(name, "lb" | "pb" | "cb") && !was_hidden {
            role = Role::Style;
            match tag.try_get_attribute("break").ok().flatten() {
                Some(attribute) if attribute.value == "no" => self.writer().join_word(),
                Some(attribute) if attribute.value == "yes" => self.writer().prose.space(),
                _ => self.writer().end_printed_line(),
            }
        }
        if !was_hidden {
            self.separate(role);
        }
        let is_inline = in_running && matches!(role, Role::Style | Role::Unknown);
        let first_mark = self.writer().marks();
        self.open.push(Element {
            role,
            first_mark,
            name_start: self.names.len(),
            is_running: is_inline || matches!(role, Role::Paragraph | Role::Note),
            is_hidden: was_hidden || role == Role::Hidden,
            in_note: was_in_note || role == Role::Note,
            in_web,
            reading: Reading::None,
        });
        self.names.push_str(name);
        Ok(())
    }

    /// Whether a child of the last open element of TEI is written. Of alternatives only one is: the
    /// first that is edited, or else the first.
    fn choose(&mut self, name: &str) -> bool {
        let offset = self.writer().prose.text.len();
        let Some(parent) = self.open.last_mut() else { return true };
        let in_choice = &self.names[parent.name_start..] == "choice" && !matches!(name, "lb" | "pb" | "cb");
        if !in_choice && !matches!(name, "lem" | "rdg" | "rdgGrp") {
            return true;
        }
        match (parent.reading, xml_roles::is_unedited(name)) {
            (Reading::None, true) => parent.reading = Reading::Unedited(offset),
            (Reading::None, false) => parent.reading = Reading::Final,
            (Reading::Unedited(start), false) => {
                parent.reading = Reading::Final;
                self.writer().truncate(start);
            }
            _ => return false,
        }
        true
    }

    /// Closes the innermost open element of this `name`, if there is one, and those inside it.
    fn close_up_to(&mut self, name: &str) {
        let mut end = self.names.len();
        let found = self.open.iter().rposition(|element| {
            let range = element.name_start..end;
            end = range.start;
            self.names[range].eq_ignore_ascii_case(name)
        });
        while found.is_some_and(|depth| self.open.len() > depth) {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some(element) = self.open.pop() else { return };
        self.names.truncate(element.name_start);
        if !element.is_hidden {
            self.separate(element.role);
        }
        if element.role == Role::Note {
            self.notes.prose.end_line();
        }
    }

    /// Writes what stands at the start and at the end of a child of the last open element.
    fn separate(&mut self, role: Role) {
        let parent = self.open.last().copied();
        let in_running = parent.is_some_and(|parent| parent.is_running);
        let writer = self.writer();
        match role {
            Role::Hidden => {}
            Role::Style if in_running => {}
            Role::Unknown | Role::Note if in_running => writer.mark(Separator::Gap),
            Role::Style => writer.mark(Separator::LineEndOrNothing),
            Role::Unknown | Role::Note => writer.mark(Separator::LineEndOrGap),
            Role::Block | Role::Paragraph => {
                writer.prose.end_line();
                if !parent.is_some_and(|parent| parent.in_note) && !self.notes.prose.text.is_empty() {
                    self.add_notes();
                }
            }
        }
    }

    fn add_notes(&mut self) {
        self.main.prose.end_line();
        self.main.prose.text.extend(self.notes.take());
    }

    fn add(&mut self, text: &str) {
        let is_blank = text.trim_ascii_start().is_empty();
        let (mut wrong_marks, mut is_list) = (None, false);
        if let Some(element) = self.open.last_mut() {
            if element.is_hidden {
                return;
            }
            let is_first_text = !is_blank && !std::mem::replace(&mut element.is_running, true);
            wrong_marks = is_first_text.then_some(element.first_mark);
            is_list = self.is_tei && matches!(&self.names[element.name_start..], "choice" | "app" | "subst");
        }
        if let Some(first) = wrong_marks {
            self.writer().take_back_line_ends(first);
        }
        // The indent between alternatives is not text, and they may stand inside a word.
        if !(is_list && is_blank) {
            self.writer().add(text);
        }
    }

    /// A piece ends after a line if it can, where no line end is in doubt.
    fn has_piece(&self) -> bool {
        let size = self.main.size() + self.notes.size();
        let may_be_replaced = || self.open.iter().any(|element| matches!(element.reading, Reading::Unedited(_)));
        let is_full = size >= 8 * PIECE_BYTES || (size >= PIECE_BYTES && self.main.prose.text.ends_with(b"\n"));
        is_full && (size >= 16 * PIECE_BYTES || !may_be_replaced())
    }

    fn take_piece(&mut self, is_last: bool) -> Vec<u8> {
        if is_last || self.notes.size() >= 4 * PIECE_BYTES {
            self.add_notes();
        }
        self.open.iter_mut().filter(|element| !element.in_note).for_each(|element| element.first_mark = 0);
        for element in self.open.iter_mut().filter(|element| element.reading != Reading::None) {
            element.reading = Reading::Final;
        }
        self.main.take()
    }
}
