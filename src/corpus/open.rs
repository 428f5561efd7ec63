//! Opens the input files of a job, and says which of them can be cut into ranges.

use std::io::Read;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use encoding_rs::UTF_8;

use super::chunk::Reader;
use super::config::ReadConfig;
use super::decode::{Bytes, Decoded, PROLOGUE_BYTES, peek};
use super::detect::Detection;
use super::form::OpenFile;
use super::forms::table;
use super::layout::Layouts;
use super::options::{InputFormat, ReadOptions};
use super::origin::Origin;
use super::progress::Meter;
use super::properties::{Charset, Framing, Properties};
use super::refuse;
use super::scanner::{OffsetCache, Scanner};
use super::sniff_markup::declared_encoding;
use super::unused_settings::UnusedSettings;
use crate::base::Result;
use crate::store::Object;
use crate::store::input::{InputFile, InputReader, is_compressed, read_head};
use crate::text::TextOptions;

/// The size of a chunk. It must not depend on the memory budget: the blocks of a per-document result end where the
/// chunks end, and a result must be the same on every machine.
const CHUNK_BYTES: usize = 256 << 10;

/// Reads the input files of one job.
pub struct Corpus {
    pub(super) config: ReadConfig,
    pub(super) chunk_bytes: usize,
    pub(super) unused_settings: Mutex<UnusedSettings>,
    /// How many lines end before an offset.
    line_counts: Arc<OffsetCache>,
}

/// A file that is open, and whose form is known.
pub(super) struct DetectedFile {
    detection: Detection,
    pub is_compressed: bool,
    input: Arc<InputFile>,
    file: Object,
    /// All its bytes, decompressed.
    bytes: Bytes,
}

impl DetectedFile {
    pub fn properties(&self) -> &'static Properties {
        &self.detection.form.properties
    }
}

impl Corpus {
    /// Fails if the options are invalid or contradict each other. `text` decides the layout of each document.
    /// With `whole_documents`, or if n-grams cross sentences, each document goes to one thread as a whole.
    pub fn new(options: &ReadOptions, text: &TextOptions, whole_documents: bool) -> Result<Self> {
        options.validate(text)?;
        let config = ReadConfig {
            options: options.clone(),
            layouts: Arc::new(Layouts::new(text)),
            escapes_ampersands: text.decodes_references(),
            is_pretokenized: text.pretokenized,
            whole_documents: whole_documents || text.spans_sentences(),
            whole_rows: false,
            document_starts: OffsetCache::default(),
        };
        Ok(Self { config, chunk_bytes: CHUNK_BYTES, unused_settings: Mutex::default(), line_counts: Arc::default() })
    }

    /// A corpus for a job that takes the text unchanged, line by line, and does not tokenize it.
    pub fn of_lines(options: &ReadOptions, whole_documents: bool) -> Result<Self> {
        let unchanged = TextOptions { pretokenized: true, ..TextOptions::default() };
        let mut corpus = Self::new(options, &unchanged, whole_documents)?;
        corpus.config.is_pretokenized = false;
        Ok(corpus)
    }

    /// A corpus of CSV and TSV files in which the text of a row is all its cells, each followed by
    /// [`CELL_END`](super::CELL_END).
    pub fn of_rows() -> Self {
        let mut corpus = Self::of_lines(&ReadOptions::default(), false).expect("the defaults are valid");
        corpus.config.whole_rows = true;
        corpus
    }

    /// The header of a table. It is empty if the file is not CSV or TSV.
    pub fn columns(&self, file: InputFile) -> Result<Vec<String>> {
        let meter = Meter::unreported();
        let file = self.detect(&file, &meter)?;
        match file.properties().format {
            InputFormat::Csv | InputFormat::Tsv => table::header(self.decode(file, 0, None, &meter)?),
            _ => Ok(Vec::new()),
        }
    }

    /// Whether several ranks can each read a range of the file.
    pub fn can_be_cut(&self, file: &InputFile) -> bool {
        let ReadConfig { options, whole_documents, .. } = &self.config;
        let Ok(mut reader) = InputReader::open(&Arc::new(file.clone()), &Arc::default()) else { return false };
        let Ok(head) = read_head(&mut reader) else { return false };
        let Ok(Detection { form, encoding, .. }) = Detection::of(file, &head, &self.config) else { return false };
        let form = &form.properties;
        let is_read_by_offset = !is_compressed(&head) && encoding.is_none_or(|encoding| encoding == UTF_8);
        let must_stay_whole =
            (options.skips() && form.can_fail_whole(options)) || (*whole_documents && form.is_one_document(options));
        is_read_by_offset && matches!(form.framing, Framing::Lines | Framing::Indexed) && !must_stay_whole
    }

    /// Opens a file and detects its form.
    pub(super) fn detect(&self, file: &InputFile, meter: &Meter) -> Result<DetectedFile> {
        let input = Arc::new(file.clone());
        let opened = InputReader::open(&input, &meter.read)?;
        let file = opened.object().clone();
        let (head, bytes, is_compressed) = opened.decompress().or_else(|error| {
            // A Git LFS pointer that is named `a.gz` fails to decompress. Report the real cause.
            if input.size.is_some_and(|size| size < refuse::LFS_POINTER_BYTES) {
                let mut file = Scanner::new(&input)?;
                let head = file.read(0..refuse::LFS_POINTER_BYTES)?;
                refuse::lfs_pointer(head).map_err(|error| error.in_file(input.path()))?;
            }
            Err(error)
        })?;
        let detection = Detection::of(&input, &head, &self.config).map_err(|error| error.in_file(input.path()))?;
        Ok(DetectedFile { detection, is_compressed, input, file, bytes })
    }

    /// The reader of the file, or of a `range` of it. `number` is the number of the file among all input files.
    pub(super) fn reader(
        &self,
        file: DetectedFile,
        number: usize,
        range: Option<Range<u64>>,
        meter: &Arc<Meter>,
    ) -> Result<Box<dyn Reader>> {
        let open = file.detection.form.open;
        open(self.decode(file, number, range, meter)?)
    }

    /// Removes the byte order mark, and converts the file to UTF-8 if it has another encoding.
    fn decode<'a>(
        &'a self,
        file: DetectedFile,
        number: usize,
        range: Option<Range<u64>>,
        meter: &'a Arc<Meter>,
    ) -> Result<OpenFile<'a>> {
        let form = file.properties();
        let DetectedFile { detection, is_compressed, input, file, mut bytes } = file;
        bytes.read_exact(&mut [0; 3][..detection.byte_order_mark])?;
        let encoding = match (detection.encoding, form.charset) {
            (None, Charset::Declared) => declared_encoding(&peek(&mut bytes, PROLOGUE_BYTES)?, form.format),
            (encoding, _) => encoding,
        };
        if let Some(encoding) = encoding.filter(|&encoding| encoding != UTF_8) {
            bytes = Box::new(Decoded::new(bytes, encoding));
        }
        let by_offset = (!is_compressed && input.size.is_some()).then_some(file);
        let origin = Origin::new(input, number, form, Arc::clone(&self.line_counts));
        Ok(OpenFile { config: &self.config, origin, bytes, by_offset, range, is_guessed: detection.is_guessed, meter })
    }
}
