//! Other encodings to UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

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
