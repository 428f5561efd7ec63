//! Other encodings to UTF-8, and bytes that do not decode.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::origin::Origin;
use super::problem::Problem;
use super::{InputFormat, ReadOptions};
use crate::base::Totals;

/// The bytes of a file, at any step from the disk to a reader.
pub type Bytes = Box<dyn Read + Send>;

/// Stands for bytes that did not decode. It is not UTF-8, so the one check of every document finds
/// it, and reports, replaces or skips it as the options say.
const MALFORMED: u8 = 0xFF;

pub struct Decoded<R> {
    bytes: BufReader<R>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    text: io::Cursor<Vec<u8>>,
}

impl<R: Read> Decoded<R> {
    pub fn new(bytes: R, encoding: &'static Encoding) -> Self {
        Self {
            bytes: BufReader::with_capacity(32 << 10, bytes),
            decoder: Some(encoding.new_decoder_without_bom_handling()),
            text: io::Cursor::default(),
        }
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.bytes.fill_buf()?;
            let last = bytes.is_empty();
            self.text.set_position(0);
            let text = self.text.get_mut();
            text.resize(bytes.len().min(4096) * 3 + 16, 0);
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, text, last);
            self.bytes.consume(read);
            text.truncate(written);
            match result {
                DecoderResult::Malformed(..) => text.push(MALFORMED),
                DecoderResult::InputEmpty if last => self.decoder = None,
                _ => {}
            }
        }
        self.text.read(buffer)
    }
}

/// The next `size` bytes or all that are left. They stay in `bytes`, to be read again.
pub fn peek(bytes: &mut Bytes, size: usize) -> io::Result<bytes::Bytes> {
    let mut start = Vec::with_capacity(size);
    bytes.by_ref().take(size as u64).read_to_end(&mut start)?;
    let (start, rest) = (bytes::Bytes::from(start), std::mem::replace(bytes, Box::new(io::empty())));
    let again = io::Cursor::new(start.clone());
    // An input that has ended is not asked again, because a terminal would wait for more.
    *bytes = if start.len() < size { Box::new(again) } else { Box::new(again.chain(rest)) };
    Ok(start)
}

/// The problem of bytes that do not decode.
pub fn undecodable(options: &ReadOptions, origin: &Origin) -> Problem {
    let encoding = options.encoding.as_deref().unwrap_or(match origin.format {
        InputFormat::Html | InputFormat::Xml => "UTF-8 (or the encoding that the file declares)",
        _ => "UTF-8 (or the encoding that a byte order mark names)",
    });
    let convert = match origin.format.is_columnar() || origin.format == InputFormat::Wet {
        true => "Replace",
        false => {
            "Convert the file with iconv or, if all files have one encoding, name it with --encoding (such as \
             windows-1252). Or replace"
        }
    };
    let skip = if can_skip(options, origin) { ", or skip what holds them with --skip-bad" } else { "" };
    Problem::new(format!("these bytes are not {encoding}"), format!("{convert} such bytes with --lossy{skip}"))
}

/// Whether `--skip-bad` can skip bytes that do not decode. A file that is one document is checked
/// before any of it is counted, but a stream can be read only once.
pub fn can_skip(options: &ReadOptions, origin: &Origin) -> bool {
    origin.file.size.is_some() || !options.is_one_document(origin.format)
}

/// Counts and notes a repair of `bytes`, which do not decode.
pub fn note_replaced(bytes: &[u8], place: &str, totals: &mut Totals) {
    totals.add("replaced", bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count() as u64);
    totals.note(format!("replaced bytes that do not decode at {place}"));
}
