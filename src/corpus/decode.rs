//! Converts other encodings to UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

/// The bytes of a file, at any step between the disk and a reader.
pub type Bytes = Box<dyn Read + Send>;

/// Replaces bytes that do not decode. It is never valid in UTF-8, so the validation that every document gets later will
/// find it, and report, replace or skip it as the options say.
const MALFORMED: u8 = 0xFF;

/// How many bytes at the start of a file are searched for a declaration of its encoding or its columns.
pub const PROLOGUE_BYTES: usize = 64 << 10;

/// Reads bytes in another encoding as UTF-8.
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

/// Returns the next `size` bytes, or all that are left, without consuming them.
pub fn peek(bytes: &mut Bytes, size: usize) -> io::Result<bytes::Bytes> {
    let mut start = Vec::with_capacity(size);
    bytes.by_ref().take(size as u64).read_to_end(&mut start)?;
    let (start, rest) = (bytes::Bytes::from(start), std::mem::replace(bytes, Box::new(io::empty())));
    let again = io::Cursor::new(start.clone());
    // Do not read again from an input that has ended, because a terminal would wait for more.
    *bytes = if start.len() < size { Box::new(again) } else { Box::new(again.chain(rest)) };
    Ok(start)
}
