//! Finds the reader for a slice of a file, and where files can be cut.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, OnceLock};

use encoding_rs::UTF_8;

use super::align::{Known, Scanner};
use super::checks::UnusedFlags;
use super::chunk::{Empty, Reader};
use super::decode::{Bytes, Decoded, peek};
use super::detect::{Form, declared_encoding};
use super::forms::arrow::ArrowReader;
use super::forms::arrow_batches::ByOffset;
use super::forms::json_values::JsonReader;
use super::forms::parquet::ParquetReader;
use super::forms::table::TableReader;
use super::forms::wet::WetReader;
use super::forms::{conllu, markup, vertical};
use super::layout::{Layouts, unit_of};
use super::line_reader::{LargeUnit, LineReader};
use super::lines::Unit;
use super::origin::Origin;
use super::problem::Problem;
use super::progress::{Meter, Metered};
use super::{InputFormat, ReadOptions, refuse};
use crate::base::{Error, Result};
use crate::store::input::{InputFile, Opened, Slice, is_compressed, read_head};
use crate::text::{LineLayout, TextOptions};

/// It is the same on every budget, because blocks of per-document output follow the chunks.
const CHUNK_BYTES: usize = 256 << 10;

/// How far into a file a declaration is looked for: of its encoding, or of its columns.
const PROLOGUE_BYTES: usize = 64 << 10;

/// How one job reads its files.
pub struct Corpus {
    pub(super) options: ReadOptions,
    pub(super) layouts: Arc<Layouts>,
    /// The tokenizer decodes `&amp;`, so a parser that has decoded it must write it again.
    escapes_ampersands: bool,
    /// A tag at the start of a file is probably a token, such as `<unk>`.
    is_pretokenized: bool,
    whole_documents: bool,
    /// Every file is a table, and the text of a row is all its cells.
    whole_rows: bool,
    pub(super) chunk_bytes: usize,
    pub(super) unused_flags: Mutex<UnusedFlags>,
    /// How many lines end before an offset, and where the `<doc>` around an offset starts.
    known_lines: Arc<Known>,
    known_documents: Known,
}

/// A file that is open, and whose form is known.
pub(super) struct Detected {
    pub form: Form,
    pub compressed: bool,
    input: Arc<InputFile>,
    file: Arc<File>,
    /// All its bytes, decompressed.
    bytes: Bytes,
}

impl Corpus {
    /// `text` decides the layout of each document. With `whole_documents`, or if n-grams cross
    /// sentences, each document goes to one thread.
    pub fn new(options: &ReadOptions, text: &TextOptions, whole_documents: bool) -> Result<Self> {
        options.encoding()?;
        if options.delimiter.is_some_and(|delimiter| !delimiter.is_ascii() || "\"\n\r".contains(delimiter)) {
            return Err(Error::usage(
                "--delimiter takes one ASCII character, other than a quotation mark or a line end",
            ));
        }
        Ok(Self {
            options: options.clone(),
            layouts: Arc::new(Layouts::new(text)),
            escapes_ampersands: text.decodes_references(),
            whole_documents: whole_documents || text.spans_sentences(),
            is_pretokenized: text.pretokenized,
            whole_rows: false,
            chunk_bytes: CHUNK_BYTES,
            unused_flags: Mutex::default(),
            known_lines: Arc::default(),
            known_documents: Known::default(),
        })
    }

    /// A corpus for a job that takes the text as it is, line by line, and does not tokenize it.
    pub fn of_lines(options: &ReadOptions, whole_documents: bool) -> Result<Self> {
        let corpus =
            Self::new(options, &TextOptions { pretokenized: true, ..TextOptions::default() }, whole_documents)?;
        Ok(Self { is_pretokenized: false, ..corpus })
    }

    /// A corpus of CSV and TSV files in which the text of a row is all its cells, each followed by
    /// [`CELL_END`](super::CELL_END).
    pub fn of_rows() -> Self {
        Self { whole_rows: true, ..Self::of_lines(&ReadOptions::default(), false).expect("the defaults are valid") }
    }

    /// The header of a table.
    pub fn columns(&self, file: InputFile) -> Result<Vec<String>> {
        let (meter, slice) = (Meter::silent(), Slice { file, number: 0, range: None });
        let Detected { form, input, mut bytes, .. } = self.detect(&slice.file, &meter)?;
        let origin = Arc::new(self.origin(input, 0, form.format));
        if form.format.is_table() {
            decode(&mut bytes, &form)?;
            TableReader::new(bytes, Arc::clone(&origin), &self.options, self.whole_rows)?;
        }
        Ok(origin.columns.get().cloned().unwrap_or_default())
    }

    fn form(&self, file: &InputFile, head: &[u8]) -> Result<Form, Problem> {
        let form = Form::of(file, head, &self.options, self.is_pretokenized)?;
        Ok(if self.whole_rows && form.format == InputFormat::Text {
            Form { format: InputFormat::Csv, ..form }
        } else {
            form
        })
    }

    /// Whether a fault in the middle of such a file can spoil all of it.
    pub(super) fn can_fail_whole(&self, format: InputFormat) -> bool {
        let has_separate_records = matches!(format, InputFormat::Text | InputFormat::Wiki | InputFormat::Jsonl);
        self.options.is_one_document(format) || !(has_separate_records || format.is_tokenized())
    }

    /// Whether several ranks can each read a range of the file.
    pub fn can_be_cut(&self, file: &InputFile) -> bool {
        let Ok(head) = File::open(file.path()).and_then(|mut file| read_head(&mut file)) else { return false };
        let form = self.form(file, &head).ok().filter(|form| form.encoding.is_none_or(|encoding| encoding == UTF_8));
        !is_compressed(&head)
            && form.is_some_and(|Form { format, .. }| match format {
                _ if self.options.skips() && self.can_fail_whole(format) => false,
                InputFormat::Text => self.options.doc_per_line || !self.whole_documents,
                InputFormat::Wiki | InputFormat::Jsonl | InputFormat::Parquet => true,
                _ => format.is_tokenized(),
            })
    }

    /// Opens a file, and detects its form.
    pub(super) fn detect(&self, file: &InputFile, meter: &Meter) -> Result<Detected, Problem> {
        let input = Arc::new(file.clone());
        let opened = Opened::new(&input, &meter.read)?;
        let file = Arc::clone(&opened.file);
        let (head, bytes, compressed) = opened.decompress().or_else(|error| {
            // A pointer that stands for `a.gz` fails as a file that is not compressed.
            if input.size.is_some_and(|size| size < refuse::LFS_POINTER_BYTES) {
                let mut file = Scanner::new(&input)?;
                refuse::lfs_pointer(file.read(0..refuse::LFS_POINTER_BYTES)?).map_err(|problem| problem.at(&input))?;
            }
            Err(Problem::from(error))
        })?;
        let form = self.form(&input, &head).map_err(|problem| problem.at(&input))?;
        Ok(Detected { form, compressed, input, file, bytes })
    }

    fn origin(&self, file: Arc<InputFile>, number: usize, format: InputFormat) -> Origin {
        Origin {
            file,
            number,
            format,
            start: 0,
            columns: OnceLock::new(),
            tokens: None,
            repairs: Mutex::default(),
            known_lines: Arc::clone(&self.known_lines),
            lines_before: OnceLock::new(),
        }
    }

    /// The reader of a slice of the file.
    pub(super) fn reader(&self, file: Detected, slice: &Slice, meter: &Arc<Meter>) -> Result<Box<dyn Reader>, Problem> {
        let Detected { form, compressed, input, file, mut bytes } = file;
        let (origin, options) = (self.origin(input, slice.number, form.format), &self.options);
        decode(&mut bytes, &form)?;
        let metered = |bytes| Box::new(Metered { bytes, meter: Arc::clone(meter) });
        Ok(match form.format {
            InputFormat::Parquet if compressed || origin.file.size.is_none() => {
                let cause = "Parquet is read by offset, so it must be a file, and not compressed again";
                return Err(Problem::new(cause, "Save it as one").at(&origin.file));
            }
            InputFormat::Parquet => {
                let file = file.try_clone().map_err(|cause| Error::io("read", origin.file.path(), &cause))?;
                Box::new(ParquetReader::new(file, slice.range.clone(), origin.into(), options, Arc::clone(meter))?)
            }
            InputFormat::Arrow => {
                let origin = Arc::new(origin);
                let file = (!compressed && origin.file.size.is_some()).then(|| ByOffset {
                    file,
                    origin: Arc::clone(&origin),
                    meter: Arc::clone(meter),
                });
                Box::new(ArrowReader::new(metered(bytes), file, origin, options)?)
            }
            InputFormat::Wet => Box::new(WetReader::new(metered(bytes), origin.into(), options)),
            InputFormat::Json => Box::new(JsonReader::new(metered(bytes), origin.into())),
            InputFormat::Csv | InputFormat::Tsv => {
                match TableReader::new(metered(bytes), origin.into(), options, self.whole_rows)? {
                    Some(reader) => Box::new(reader),
                    None => Box::new(Empty),
                }
            }
            format if format.is_markup() => {
                let origin = Arc::new(origin);
                let text = markup::text_of(metered(bytes), &origin, options, self.escapes_ampersands, form.is_guessed);
                let cutting = self.cutting(&origin, LineLayout::Lines);
                Box::new(LineReader::new(text, origin, cutting, Arc::clone(&self.layouts), Some(LineLayout::Lines)))
            }
            _ => Box::new(self.line_reader(bytes, origin, slice, meter)?),
        })
    }

    /// The reader of a form that can be cut into ranges. `bytes` are those of the whole file.
    fn line_reader(
        &self,
        mut bytes: Bytes,
        mut origin: Origin,
        slice: &Slice,
        meter: &Arc<Meter>,
    ) -> Result<LineReader, Problem> {
        let mut layout = self.layouts.fixed;
        match origin.format {
            InputFormat::Wiki => {}
            InputFormat::Text if layout.is_none() && !self.options.doc_per_line => {
                layout = Some(self.layouts.of(&peek(&mut bytes, self.layouts.sample_bytes)?));
            }
            format if format.is_tokenized() => {
                let start = peek(&mut bytes, PROLOGUE_BYTES)?;
                let columns = if format == InputFormat::Conllu { conllu::columns } else { vertical::columns };
                let columns = columns(&String::from_utf8_lossy(&start), &self.options);
                origin.tokens = Some(columns.map_err(|problem| problem.at(&origin.file))?);
                layout = Some(LineLayout::Tokenized);
            }
            _ => layout = layout.or(Some(LineLayout::Lines)),
        }
        let cutting = self.cutting(&origin, layout.unwrap_or(LineLayout::Lines));
        if let Some(range) = &slice.range {
            let mut scanner = Scanner::new(&origin.file)?;
            let aligned;
            (aligned, layout) = match cutting {
                (_, LargeUnit::Share) => {
                    scanner.align_wiki(range, &self.layouts, (&self.known_documents, slice.number))?
                }
                (unit, _) => (scanner.align(unit, range)?, layout),
            };
            // The reader of the first range skips a byte order mark, as `bytes` did.
            let mark = if aligned.start == 0 { scanner.mark()? } else { 0 };
            meter.read.store(0, std::sync::atomic::Ordering::Relaxed);
            let mut opened = Opened::new(&origin.file, &meter.read)?;
            let sought = opened.file.seek(SeekFrom::Start(aligned.start + mark));
            sought.map_err(|cause| Error::io("read", origin.file.path(), &cause))?;
            origin.start = aligned.start;
            bytes = Box::new(opened.take((aligned.end - aligned.start).saturating_sub(mark)));
        }
        let bytes = Box::new(Metered { bytes, meter: Arc::clone(meter) });
        Ok(LineReader::new(bytes, origin.into(), cutting, Arc::clone(&self.layouts), layout))
    }

    /// Where the lines of a file may be cut. `layout` is that of a file that is one document.
    fn cutting(&self, origin: &Origin, layout: LineLayout) -> (Unit, LargeUnit) {
        let (whole, skips) = (self.whole_documents, self.options.skips());
        match (origin.format, &origin.tokens) {
            (_, Some(tokens)) if whole => (tokens.document, LargeUnit::StreamBy(tokens.sentence)),
            (_, Some(tokens)) => (tokens.sentence, LargeUnit::Hold),
            (format, _) if self.options.is_one_document(format) => {
                (if whole { Unit::File } else { unit_of(layout) }, LargeUnit::Stream)
            }
            (InputFormat::Wiki, _) if skips => (Unit::WikiDocument, LargeUnit::Hold),
            (InputFormat::Wiki, _) => (Unit::WikiDocument, if whole { LargeUnit::Stream } else { LargeUnit::Share }),
            (InputFormat::Text, _) if !skips => (Unit::Line, LargeUnit::Stream),
            _ => (Unit::Line, LargeUnit::Hold),
        }
    }
}

/// Makes `bytes` UTF-8 with no byte order mark.
fn decode(bytes: &mut Bytes, form: &Form) -> Result<(), Problem> {
    bytes.read_exact(&mut [0; 3][..form.mark])?;
    let encoding = match (form.encoding, form.format) {
        (None, InputFormat::Html | InputFormat::Xml) => declared_encoding(&peek(bytes, PROLOGUE_BYTES)?, form.format),
        (encoding, _) => encoding,
    };
    if let Some(encoding) = encoding.filter(|&encoding| encoding != UTF_8) {
        *bytes = Box::new(Decoded::new(std::mem::replace(bytes, Box::new(std::io::empty())), encoding));
    }
    Ok(())
}
