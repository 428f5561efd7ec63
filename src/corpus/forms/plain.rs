//! Plain text. A file is one document, or each of its lines is one.

use std::sync::Arc;

use crate::base::{Result, Setting};
use crate::corpus::chunk::Reader;
use crate::corpus::config::ReadConfig;
use crate::corpus::decode::peek;
use crate::corpus::document::Label;
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::line_reader::{LargeUnit, LineRules};
use crate::corpus::lines::lines;
use crate::corpus::options::InputFormat;
use crate::corpus::parser::{Lines, Parser};
use crate::corpus::properties::Properties;
use crate::corpus::unit::Unit;
use crate::text::LineLayout;

/// It has no extensions, because the form of a `.txt` file is detected from its content.
pub static TEXT: Form = Form {
    properties: Properties { settings: &[Setting::DocPerLine], ..Properties::of(InputFormat::Text, &[]) },
    signature: Signature::None,
    open,
};

fn open(mut file: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let config @ ReadConfig { options, layouts, .. } = file.config;
    let rules = match layouts.fixed {
        fixed if options.doc_per_line => document_per_line(config, fixed.unwrap_or(LineLayout::Lines)),
        Some(layout) => one_document(config, layout),
        None => one_document(config, layouts.of(&peek(&mut file.bytes, layouts.sample_bytes)?)),
    };
    file.into_line_reader(rules)
}

/// The rules for text that is one document.
pub fn one_document(config: &ReadConfig, layout: LineLayout) -> LineRules {
    let parse = move |parser: &mut Parser<'_>, Lines { bytes, first, edges, .. }: Lines<'_>| {
        parser.document(first, edges.starts_file.then_some(Label::File), bytes, layout, edges.complete)
    };
    let unit = if config.whole_documents { Unit::File } else { Unit::of_sentences(layout) };
    LineRules { unit, large: LargeUnit::Stream, layout: Some(layout), parse: Arc::new(parse) }
}

fn document_per_line(config: &ReadConfig, layout: LineLayout) -> LineRules {
    let parse = move |parser: &mut Parser<'_>, Lines { bytes, first, edges, .. }: Lines<'_>| {
        lines(bytes).zip(first..).try_for_each(|((range, has_line_end), line)| {
            let label = (edges.starts_line || range.start > 0).then_some(Label::Record(None, None));
            parser.document(line, label, &bytes[range], layout, has_line_end || edges.complete)
        })
    };
    // A line can be skipped only if none of it has been counted.
    let large = if config.options.skips() { LargeUnit::Hold } else { LargeUnit::Stream };
    LineRules { unit: Unit::Line, large, layout: Some(layout), parse: Arc::new(parse) }
}
