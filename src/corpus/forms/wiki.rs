//! The output of WikiExtractor: documents between `<doc>` and `</doc>` tags. `doc_tags` has the rules for the tags.

use std::sync::Arc;

use crate::base::{Result, Setting};
use crate::corpus::chunk::Reader;
use crate::corpus::doc_tags::{closings, opening_size, openings};
use crate::corpus::document::Label;
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::line_reader::{LargeUnit, LineRules};
use crate::corpus::lines::count_line_ends;
use crate::corpus::options::InputFormat;
use crate::corpus::parser::{Lines, Parser};
use crate::corpus::properties::Properties;
use crate::corpus::unit::Unit;

pub static WIKI: Form = Form {
    properties: Properties { settings: &[Setting::IdField], ..Properties::of(InputFormat::Wiki, &[]) },
    signature: Signature::None,
    open,
};

fn open(file: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let large = match file.config {
        // A document can be skipped only if none of it has been counted.
        config if config.options.skips() => LargeUnit::Hold,
        config if config.whole_documents => LargeUnit::Stream,
        _ => LargeUnit::Share,
    };
    let layout = file.config.layouts.fixed;
    file.into_line_reader(LineRules { unit: Unit::TaggedDocument, large, layout, parse: Arc::new(parse) })
}

/// Finds the documents in a fragment. A document is everything from one opening tag to the next, without the closing
/// tags. Text before the first tag of a file is also a document.
fn parse(parser: &mut Parser<'_>, Lines { bytes, first: mut line, edges, .. }: Lines<'_>) -> Result<()> {
    let mut starts = openings(bytes, edges.starts_line).peekable();
    let (mut start, mut opens, mut known) = (0, starts.next_if_eq(&0).is_some(), edges.layout);
    for end in starts.chain([bytes.len()]) {
        let document = &bytes[start..end];
        let layout = known.take().unwrap_or_else(|| parser.config.layouts.of_tagged(document));
        if let Some(text) = parser.decode(line, document)? {
            let mut at = 0;
            if opens {
                at = opening_size(text.as_bytes());
                let chosen = parser.config.options.id_field.as_deref();
                parser.begin(line, Label::OpeningLine(&text[..at], chosen), layout)?;
            } else if edges.starts_file && !text.trim_ascii().is_empty() {
                parser.begin(line, Label::File, layout)?;
            }
            let body = at;
            for tag in closings(&text.as_bytes()[body..]) {
                parser.text(line, &text, at..body + tag.start, layout, true)?;
                at = body + tag.end;
            }
            parser.text(line, &text, at..text.len(), layout, edges.complete || end < bytes.len())?;
        }
        line += count_line_ends(document);
        (start, opens) = (end, true);
    }
    Ok(())
}
