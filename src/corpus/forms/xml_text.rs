//! Turns the elements of XML into paragraphs of plain text.
//!
//! XML does not say which elements end a sentence. If the name of an element does not tell, its parent does:
//!
//! - In `<a>The <b>ferry</b> left</a>` the parent has text of its own, so `b` is inside a sentence.
//! - In `<a><b>Ferries</b><c>They left</c></a>` it has none, so `b` and `c` are separate paragraphs.
//!
//! The parent's text may come after the child. So the line ends around a child are only marked at first, and are
//! cancelled if the parent turns out to have text.

use quick_xml::events::BytesStart;

use super::markup::PIECE_BYTES;
use super::prose::Prose;
use super::xml_roles::{self, ElementRole};
use super::xml_writer::{MarkedText, Separator};
use crate::base::{Error, Result, Setting, message};

/// How deeply elements may be nested.
const MAX_DEPTH: usize = 1000;

/// Tracks the open elements, and writes their text.
pub struct XmlText {
    open: Vec<Element>,
    /// The names of the open elements, one after another.
    names: String,
    is_tei: bool,
    main: MarkedText,
    /// Notes that wait for the end of their paragraph.
    notes: MarkedText,
}

#[derive(Clone, Copy)]
struct Element {
    role: ElementRole,
    name_start: usize,
    /// The index of the first separator that was marked inside it.
    first_mark: usize,
    /// It holds running text, so its children do not end sentences.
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
    /// An unedited one, such as `sic`, starts at this offset. It is replaced if an edited one follows.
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

impl XmlText {
    pub fn new(prose: Prose) -> Self {
        let writer = MarkedText::new(prose);
        Self { open: Vec::new(), names: String::new(), is_tei: false, notes: writer.clone(), main: writer }
    }

    pub fn is_at_max_depth(&self) -> bool {
        self.open.len() == MAX_DEPTH
    }

    /// The name of the innermost open element.
    pub fn innermost_name(&self) -> Option<&str> {
        self.open.last().map(|element| &self.names[element.name_start..])
    }

    /// Whether text at this point is dropped.
    pub fn is_hidden(&self) -> bool {
        self.open.last().is_some_and(|element| element.is_hidden)
    }

    fn writer(&mut self) -> &mut MarkedText {
        if self.open.last().is_some_and(|element| element.in_note) { &mut self.notes } else { &mut self.main }
    }

    pub fn open(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        if self.is_at_max_depth() {
            return Err(Error::data(format!("elements are nested deeper than the limit of {MAX_DEPTH}"))
                .remedy("check that the file closes its elements")
                .remedy(message!["read it with ", Setting::InputFormat.set_to("html"), ", which has no such limit"]));
        }
        let name = tag.local_name().into_inner();
        self.is_tei |= self.open.len() < 2 && xml_roles::is_tei(name);
        let in_web = self.open.last().is_some_and(|parent| parent.in_web) || starts_web(tag);
        let mut role = if self.is_tei { xml_roles::in_tei(name) } else { xml_roles::elsewhere(name, in_web) };
        if self.is_tei && !matches!(role, ElementRole::Hidden | ElementRole::Note) && !self.choose(name) {
            role = ElementRole::Hidden;
        }
        let parent = self.open.last();
        let (in_running, was_hidden, was_in_note) =
            parent.map_or((false, false, false), |parent| (parent.is_running, parent.is_hidden, parent.in_note));
        if role == ElementRole::Note && (!in_running || was_in_note) {
            role = ElementRole::Block;
        }
        // A line or a page of the printed source may end inside a word.
        if matches!(name, "lb" | "pb" | "cb") && !was_hidden {
            role = ElementRole::Style;
            match tag.try_get_attribute("break").ok().flatten() {
                Some(attribute) if attribute.value == "no" => self.writer().join_word(),
                Some(attribute) if attribute.value == "yes" => self.writer().prose.space(),
                _ => self.writer().end_printed_line(),
            }
        }
        if !was_hidden {
            self.separate(role);
        }
        let is_inline = in_running && matches!(role, ElementRole::Style | ElementRole::Unknown);
        let first_mark = self.writer().marks();
        self.open.push(Element {
            role,
            first_mark,
            name_start: self.names.len(),
            is_running: is_inline || matches!(role, ElementRole::Paragraph | ElementRole::Note),
            is_hidden: was_hidden || role == ElementRole::Hidden,
            in_note: was_in_note || role == ElementRole::Note,
            in_web,
            reading: Reading::None,
        });
        self.names.push_str(name);
        Ok(())
    }

    /// Whether the text of a new TEI element is kept. Among alternatives, only one is: the first edited one, or else
    /// the first.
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
    pub fn close_up_to(&mut self, name: &str) {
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

    pub fn close(&mut self) {
        let Some(element) = self.open.pop() else { return };
        self.names.truncate(element.name_start);
        if !element.is_hidden {
            self.separate(element.role);
        }
        if element.role == ElementRole::Note {
            self.notes.prose.end_line();
        }
    }

    /// Writes the separator at the start or the end of a child of the innermost open element.
    fn separate(&mut self, role: ElementRole) {
        let parent = self.open.last().copied();
        let in_running = parent.is_some_and(|parent| parent.is_running);
        let writer = self.writer();
        match role {
            ElementRole::Hidden => {}
            ElementRole::Style if in_running => {}
            ElementRole::Unknown | ElementRole::Note if in_running => writer.mark(Separator::Gap),
            ElementRole::Style => writer.mark(Separator::LineEndOrNothing),
            ElementRole::Unknown | ElementRole::Note => writer.mark(Separator::LineEndOrGap),
            ElementRole::Block | ElementRole::Paragraph => {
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

    pub fn add(&mut self, text: &str) {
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
            self.writer().cancel_line_ends(first);
        }
        // White space between alternatives is only indentation. It is dropped, because they may be inside a word.
        if !(is_list && is_blank) {
            self.writer().add(text);
        }
    }

    /// Whether enough text is ready to be returned. If possible a piece ends after a line end, because the separators
    /// in it can no longer be changed afterwards.
    pub fn has_piece(&self) -> bool {
        let size = self.main.size() + self.notes.size();
        let may_be_replaced = || self.open.iter().any(|element| matches!(element.reading, Reading::Unedited(_)));
        let is_full = size >= 8 * PIECE_BYTES || (size >= PIECE_BYTES && self.main.prose.text.ends_with(b"\n"));
        is_full && (size >= 16 * PIECE_BYTES || !may_be_replaced())
    }

    pub fn take_piece(&mut self, is_last: bool) -> Vec<u8> {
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
