//! Checks that the options fit the input, and that an error in a record is the same on every run.

use super::origin::Origin;
use super::progress::Meter;
use super::{Chunk, Corpus, Document, DocumentSink, InputFormat, ReadOptions, Rest};
use crate::base::{Error, Result, Totals, lock};
use crate::store::input::{InputFile, Slice};
use crate::text::{LineLayout, TextError};

/// So many files of records are tried before a job starts.
const FILES_TO_TRY: usize = 64;

/// How much of a file is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Start,
    All,
}

/// A flag that applies to some forms only.
#[derive(Clone, Copy)]
struct Flag {
    name: &'static str,
    forms: &'static [InputFormat],
}

/// The flags that no input has used so far.
#[derive(Default)]
pub struct UnusedFlags {
    flags: Vec<Flag>,
    /// The forms that were seen.
    forms: Vec<InputFormat>,
    /// How many inputs are streams, whose form is not known until they are read.
    streams: usize,
}

impl UnusedFlags {
    fn new(options: &ReadOptions, streams: usize) -> Self {
        use InputFormat::{Arrow, Conllu, Csv, Json, Jsonl, Parquet, Text, Tsv, Vertical, Wet, Wiki};
        let all: [(bool, &str, &[InputFormat]); 5] = [
            (options.text_field.is_some(), "--text-field", &[Jsonl, Json, Csv, Tsv, Parquet, Arrow, Conllu, Vertical]),
            (options.id_field.is_some(), "--id-field", &[Jsonl, Json, Csv, Tsv, Parquet, Arrow, Wiki, Wet, Vertical]),
            (options.delimiter.is_some(), "--delimiter", &[Csv, Tsv]),
            (options.no_quoting, "--no-quoting", &[Csv, Tsv]),
            (options.doc_per_line, "--doc-per-line", &[Text]),
        ];
        let flags = all.into_iter().filter_map(|(is_given, name, forms)| is_given.then_some(Flag { name, forms }));
        Self { flags: flags.collect(), forms: Vec::new(), streams }
    }

    fn would_use(&self, format: InputFormat) -> bool {
        self.flags.iter().any(|flag| flag.forms.contains(&format))
    }

    fn see(&mut self, format: InputFormat) {
        self.flags.retain(|flag| !flag.forms.contains(&format));
        if !self.forms.contains(&format) {
            self.forms.push(format);
        }
    }

    /// Fails if all inputs were seen, and a flag applies to none.
    fn verdict(&self) -> Result<()> {
        let Some(flag) = self.flags.first().filter(|_| self.streams == 0 && !self.forms.is_empty()) else {
            return Ok(());
        };
        let names = |forms: &[InputFormat]| forms.iter().map(|form| form.name()).collect::<Vec<_>>().join(", ");
        Err(Error::usage(format!(
            "{} applies to no input file: it is for {}, and the input is {}. Drop the flag or, if the form was \
             detected wrongly, name it with --input-format",
            flag.name,
            names(flag.forms),
            names(&self.forms),
        )))
    }
}

/// Takes documents, and does nothing with them.
struct Ignored;

impl DocumentSink for Ignored {
    fn begin(&mut self, _: &Document<'_>) -> Result<()> {
        Ok(())
    }

    fn text(&mut self, _: &str, _: LineLayout, _: bool) -> Result<(), TextError> {
        Ok(())
    }
}

impl Corpus {
    /// Fails if a flag for records applies to none of the `files`, or if one of the first files
    /// of records lacks the chosen fields. A job calls this once, before it reads.
    pub fn check_options(&self, files: &[InputFile]) -> Result<()> {
        let on_disk = || files.iter().filter(|file| file.size.is_some());
        let format_of = |file| self.detect(file, &Meter::silent()).map(|detected| detected.form.format);
        let mut unused = UnusedFlags::new(&self.options, files.len() - on_disk().count());
        // Files whose names promise the right form come first, so that few are opened.
        let (likely, others): (Vec<_>, Vec<_>) = on_disk()
            .take(if unused.flags.is_empty() { 0 } else { usize::MAX })
            .partition(|file| InputFormat::named(file, &self.options).is_some_and(|format| unused.would_use(format)));
        for file in likely.into_iter().chain(others) {
            match format_of(file) {
                _ if unused.flags.is_empty() => break,
                Ok(format) => unused.see(format),
                Err(problem) if problem.is_in_data() && self.options.skips() => {}
                Err(problem) => return Err(problem.into()),
            }
        }
        unused.verdict()?;
        *lock(&self.unused_flags) = unused;

        let has_fields = |format: InputFormat| format.is_json() || format.is_table() || format.is_columnar();
        let with_fields =
            on_disk().enumerate().filter(|&(number, file)| match InputFormat::named(file, &self.options) {
                Some(format) => has_fields(format),
                None => number < FILES_TO_TRY && format_of(file).is_ok_and(has_fields),
            });
        let count = if self.options.skips() { 0 } else { FILES_TO_TRY };
        with_fields.take(count).try_for_each(|(_, file)| self.try_file(file, Extent::Start))
    }

    /// The part of [`Self::check_options`] that has to wait until a stream is opened.
    pub(super) fn check_options_of_stream(&self, format: InputFormat) -> Result<()> {
        let mut unused = lock(&self.unused_flags);
        unused.see(format);
        unused.streams = unused.streams.saturating_sub(1);
        unused.verdict()
    }

    /// The error to report when a thread has met `error`, in a bad record of `origin` or elsewhere.
    ///
    /// Each record of JSON has fields of its own, so many may lack one, and threads meet them in any
    /// order. The file is then read again, to report the first.
    pub(super) fn first_error(&self, origin: Option<&Origin>, error: Error) -> Error {
        let origin = origin.filter(|origin| origin.format.is_json() && origin.file.size.is_some());
        origin.and_then(|origin| self.try_file(&origin.file, Extent::All).err()).unwrap_or(error)
    }

    /// Reads and parses a file, and counts nothing.
    fn try_file(&self, file: &InputFile, extent: Extent) -> Result<()> {
        let (meter, slice) = (Meter::silent(), Slice { file: file.clone(), number: 0, range: None });
        let file = self.detect(file, &meter)?;
        let is_json = file.form.format.is_json();
        // The other forms name their fields once, and opening them checks that.
        let (mut reader, mut chunk) = (self.reader(file, &slice, &meter)?, Chunk::default());
        let mut goes_on = is_json;
        while goes_on {
            chunk.clear();
            let rest = reader.read(&mut chunk, if extent == Extent::Start { 1024 } else { self.chunk_bytes })?;
            chunk.parse(self, &mut Ignored, &mut Totals::default())?;
            goes_on = extent == Extent::All && rest != Rest::Nothing;
        }
        Ok(())
    }
}
