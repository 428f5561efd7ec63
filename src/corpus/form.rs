//! What an input form provides, and what it is given to open a file.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::align::{align, align_doc_tags};
use super::chunk::Reader;
use super::config::ReadConfig;
use super::decode::Bytes;
use super::line_reader::{LargeUnit, LineReader, LineRules};
use super::origin::Origin;
use super::progress::Meter;
use super::properties::Properties;
use super::scanner::Scanner;
use crate::base::Result;
use crate::store::Object;
use crate::store::input::InputReader;

/// One input form: an entry of the table in `forms`.
pub struct Form {
    pub properties: Properties,
    pub signature: Signature,
    /// Makes the reader of a file, or of a range of it.
    pub open: fn(OpenFile<'_>) -> Result<Box<dyn Reader>>,
}

/// How a file of a form is recognized from its first bytes. No file may match the signatures of two forms.
pub enum Signature {
    /// It is not, or `detect` has a special rule for it because it resembles another form.
    None,
    /// By a test of the raw bytes. This overrules the file's extension.
    Magic(fn(&[u8]) -> bool),
    /// By a test of the decoded text, without leading white space. This is used only if the extension is unknown.
    Text(fn(&str) -> bool),
}

/// A file that is ready to be given a reader.
pub struct OpenFile<'a> {
    pub config: &'a ReadConfig,
    pub origin: Origin,
    /// The whole file: decompressed, in UTF-8, and without a byte order mark. Pass it through [`Meter::wrap`].
    pub bytes: Bytes,
    /// The same file for reading by offset, unless it is compressed or a stream.
    pub by_offset: Option<Object>,
    /// The part of the file to read, if not all. Only forms whose framing is `Lines` or `Indexed` get one.
    pub range: Option<Range<u64>>,
    /// Neither an option, the extension nor an XML declaration named the form.
    pub is_guessed: bool,
    pub meter: &'a Arc<Meter>,
}

impl OpenFile<'_> {
    /// The reader of a line-based form. If there is a range, it reads the units that start in that range.
    pub fn into_line_reader(self, mut rules: LineRules) -> Result<Box<dyn Reader>> {
        let Self { config, mut origin, mut bytes, range, meter, .. } = self;
        if let Some(range) = &range {
            let mut scanner = Scanner::new(&origin.file)?;
            let aligned;
            (aligned, rules.layout) = match rules.large {
                LargeUnit::Share => align_doc_tags(&mut scanner, range, config, origin.number)?,
                _ => (align(&mut scanner, rules.unit, range)?, rules.layout),
            };
            // The file is opened again, so the first range must skip the byte order mark again.
            let mark = if aligned.start == 0 { scanner.byte_order_mark()? } else { 0 };
            meter.read.store(0, Relaxed);
            let mut opened = InputReader::open(&origin.file, &meter.read)?;
            opened.seek_to(aligned.start + mark);
            origin.start = aligned.start;
            bytes = Box::new(opened.take((aligned.end - aligned.start).saturating_sub(mark)));
        }
        Ok(Box::new(LineReader::new(meter.wrap(bytes), origin.into(), Arc::clone(&config.layouts), rules)))
    }
}
