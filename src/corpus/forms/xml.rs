//! XML. This file reads the events and expands entities. `xml_text` decides which text is kept, and where its
//! paragraphs end.

use quick_xml::Reader;
use quick_xml::errors::{Error as XmlError, IllFormedError};
use quick_xml::events::Event;

use super::entities::Entities;
use super::markup::{self, Extractor, STRAY_BRACKET, ValidUtf8};
use super::prose::Prose;
use super::xml_text::XmlText;
use crate::base::{Error, Result, Setting, lock, message};
use crate::corpus::bad_input::unwrap_own;
use crate::corpus::chunk::Reader as ChunkReader;
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::options::{BadInput, InputFormat};
use crate::corpus::properties::Charset;
use crate::corpus::references;

pub static XML: Form = Form {
    properties: markup::properties(InputFormat::Xml, &["xml", "tei"], Charset::Declared),
    signature: Signature::None,
    open,
};

fn open(file: OpenFile<'_>) -> Result<Box<dyn ChunkReader>> {
    // A file that only looks like XML may be SGML, so it does not have to be well-formed.
    let is_loose = file.is_guessed;
    Ok(markup::open(file, |input, prose| Xml::new(input, prose, is_loose)))
}

struct Xml {
    reader: Reader<ValidUtf8>,
    buffer: Vec<u8>,
    entities: Entities,
    text: XmlText,
    has_ended: bool,
}

impl Xml {
    fn new(mut input: ValidUtf8, prose: Prose, is_loose: bool) -> Self {
        input.is_loose = is_loose;
        let mut reader = configured(Reader::from_reader(input));
        reader.config_mut().check_end_names = !is_loose;
        reader.config_mut().allow_unmatched_ends = is_loose;
        Self { reader, buffer: Vec::new(), entities: Entities::default(), text: XmlText::new(prose), has_ended: false }
    }

    /// Handles an event. `depth` is the number of entities that are being expanded around it.
    fn take(&mut self, event: &Event<'_>, depth: usize) -> Result<()> {
        let is_loose = self.reader.get_ref().is_loose;
        match event {
            Event::Start(tag) => {
                if is_loose && self.text.is_at_max_depth() {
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
                if let Some(name) = self.text.innermost_name().filter(|_| !is_loose) {
                    return Err(malformed(&IllFormedError::MissingEndTag(name.to_owned()).into()));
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

    fn reference(&mut self, name: &str, depth: usize) -> Result<()> {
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
            // The entity is probably declared in an external DTD, and those usually declare the same names as HTML.
            self.text.add(&text);
        } else if self.reader.get_ref().is_loose
            || !name.chars().all(|letter| letter.is_alphanumeric() || "._:-#".contains(letter))
        {
            // This is an SGML entity, or an unescaped `&` that happens to have a semicolon after it. Keep it as text.
            ["&", name, ";"].into_iter().for_each(|text| self.add(text));
        } else if !self.text.is_hidden() {
            let input = self.reader.get_ref();
            if input.options.bad_input != BadInput::Replace {
                return Err(Error::data(format!("the text of the entity &{name:.80}; is not in this file"))
                    .remedy("expand the entities of an external DTD first with `xmllint --noent --loaddtd`")
                    .remedy(message!["replace such entities with ", Setting::Lossy]));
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

fn malformed(cause: &XmlError) -> Error {
    let cause = match cause {
        XmlError::IllFormed(inner) => inner.to_string(),
        XmlError::Syntax(inner) => inner.to_string(),
        other => other.to_string(),
    };
    Error::data(format!("this is not well-formed XML ({cause:.200})"))
        .remedy("correct the file")
        .remedy(message!["read it with ", Setting::InputFormat.set_to("html"), ", which accepts any tags"])
        .remedy(message!["read it with ", Setting::InputFormat.set_to("text")])
}

impl Extractor for Xml {
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>> {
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
                    return Err(unwrap_own(&cause).unwrap_or_else(|| std::io::Error::other(cause).into()));
                }
                Err(cause) => Err(malformed(&cause)),
            };
            let input = self.reader.get_ref();
            taken.map_err(|error| input.origin.locate(input.line(), error))?;
        }
        self.buffer = buffer;
        Ok(Some(self.text.take_piece(self.has_ended)))
    }
}
