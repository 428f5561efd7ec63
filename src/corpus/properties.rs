//! The facts about an input form that the shared reading code needs.

use super::options::{InputFormat, ReadOptions};
use crate::base::Setting;

/// Describes one input form. Code outside `forms` looks at these fields, and not at which form it is.
pub struct Properties {
    pub format: InputFormat,
    /// The file name extensions that select the form, in lower case.
    pub extensions: &'static [&'static str],
    /// Which of [`ReadOptions::form_specific_settings`] the form uses.
    pub settings: &'static [Setting],
    pub framing: Framing,
    pub charset: Charset,
    pub fields: Fields,
    /// Whether a line end in a document's text is also a line end in the file. If so, an error in the text is
    /// reported at its exact line. If not, it is reported at the line or row where the record starts.
    pub keeps_line_ends: bool,
}

/// How the documents are laid out in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// In lines. A reader can start in the middle of the file, and a bad line does not affect later ones.
    Lines,
    /// In records that can be found only by reading the file from its start.
    Records,
    /// In groups of records that an index lists, so that a reader can start at any group.
    Indexed,
    /// The file is one document, and a parser extracts its text.
    Markup,
}

/// What decides the character encoding of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    /// A byte order mark, or else the options, or else it is UTF-8.
    Chosen,
    /// Like `Chosen`, but before UTF-8 is assumed, a declaration in the file is looked for.
    Declared,
    /// The text is always UTF-8. The file holds lengths in bytes, so converting it would break it.
    AlwaysUtf8,
}

/// Where a form names the fields that the options choose from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fields {
    /// The form has no fields that must be checked before a job starts.
    None,
    /// Once, in a header or a schema.
    InHeader,
    /// In each record, so that any record may lack one.
    InEachRecord,
}

impl Properties {
    /// The properties of line-based text with no fields. A form overrides those that differ.
    pub const fn of(format: InputFormat, extensions: &'static [&'static str]) -> Self {
        Self {
            format,
            extensions,
            settings: &[],
            framing: Framing::Lines,
            charset: Charset::Chosen,
            fields: Fields::None,
            keeps_line_ends: true,
        }
    }

    /// Whether the whole file is one document, which is either counted or skipped completely.
    pub fn is_one_document(&self, options: &ReadOptions) -> bool {
        self.framing == Framing::Markup || (self.format == InputFormat::Text && !options.doc_per_line)
    }

    /// Whether damage in the middle of the file can make the whole file unusable, and not just one record.
    pub fn can_fail_whole(&self, options: &ReadOptions) -> bool {
        self.is_one_document(options) || self.framing != Framing::Lines
    }
}
