//! Checks before a job starts that the options fit the input, and makes errors in records the same on every run.

use super::bad_input::is_in_data;
use super::chunk::{Chunk, ParseFailure, Rest};
use super::detect::named_form;
use super::document::{Document, DocumentSink};
use super::open::Corpus;
use super::progress::Meter;
use super::properties::{Fields, Properties};
use super::unused_settings::UnusedSettings;
use crate::base::{Error, Result, Totals, lock};
use crate::store::input::InputFile;
use crate::text::{LineLayout, TextError};

/// How many files have their fields checked before a job starts.
const FILES_TO_TRY: usize = 64;

/// How much of a file is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Start,
    All,
}

/// A sink that discards all documents.
struct Discard;

impl DocumentSink for Discard {
    fn begin(&mut self, _: &Document<'_>) -> Result<()> {
        Ok(())
    }

    fn text(&mut self, _: &str, _: LineLayout, _: bool) -> Result<(), TextError> {
        Ok(())
    }
}

impl Corpus {
    /// Fails if an option applies to none of the `files`, or if one of the first files of records lacks the chosen
    /// fields. A job calls this once, before it reads.
    pub fn check_options(&self, files: &[InputFile]) -> Result<()> {
        let options = &self.config.options;
        let on_disk = || files.iter().filter(|file| file.size.is_some());
        let named = |file| named_form(file, options).map(|form| &form.properties);
        let detected = |file| self.detect(file, &Meter::unreported()).map(|file| file.properties());
        let mut unused = UnusedSettings::new(options, files.len() - on_disk().count());
        // Files whose names suggest a form that uses the settings are tried first, so that few must be opened.
        let (likely, others): (Vec<_>, Vec<_>) = on_disk()
            .take(if unused.is_empty() { 0 } else { usize::MAX })
            .partition(|file| named(file).is_some_and(|form| unused.would_use(form)));
        for file in likely.into_iter().chain(others) {
            match detected(file) {
                _ if unused.is_empty() => break,
                Ok(form) => unused.add_file(form),
                Err(error) if is_in_data(&error) && options.skips() => {}
                Err(error) => return Err(error),
            }
        }
        unused.check()?;
        *lock(&self.unused_settings) = unused;

        let has_fields = |form: &Properties| form.fields != Fields::None;
        let with_fields = on_disk().enumerate().filter(|&(number, file)| match named(file) {
            Some(form) => has_fields(form),
            None => number < FILES_TO_TRY && detected(file).is_ok_and(has_fields),
        });
        let count = if options.skips() { 0 } else { FILES_TO_TRY };
        with_fields.take(count).try_for_each(|(_, file)| self.try_file(file, Extent::Start))
    }

    /// The part of [`Self::check_options`] that must wait until a stream is opened.
    pub(super) fn check_options_of_stream(&self, form: &Properties) -> Result<()> {
        let mut unused = lock(&self.unused_settings);
        unused.add_stream(form);
        unused.check()
    }

    /// The error to report for a chunk that could not be parsed.
    ///
    /// If each record names its own fields, many records may lack the chosen one, and threads reach them in any
    /// order. The file is then read again from its start, so that the first bad record is always the one reported.
    pub(super) fn first_error(&self, ParseFailure { error, origin }: ParseFailure) -> Error {
        let origin = origin.filter(|origin| origin.form.fields == Fields::InEachRecord && origin.file.size.is_some());
        origin.and_then(|origin| self.try_file(&origin.file, Extent::All).err()).unwrap_or(error)
    }

    /// Reads and parses a file only to find errors.
    fn try_file(&self, file: &InputFile, extent: Extent) -> Result<()> {
        let meter = Meter::unreported();
        let file = self.detect(file, &meter)?;
        // If the fields are named in a header, making the reader has already checked them.
        let mut has_more = file.properties().fields == Fields::InEachRecord;
        let (mut reader, mut chunk) = (self.reader(file, 0, None, &meter)?, Chunk::default());
        while has_more {
            chunk.clear();
            let rest = reader.read(&mut chunk, if extent == Extent::Start { 1024 } else { self.chunk_bytes })?;
            chunk.parse(&self.config, &mut Discard, &mut Totals::default())?;
            has_more = extent == Extent::All && rest != Rest::Nothing;
        }
        Ok(())
    }
}
