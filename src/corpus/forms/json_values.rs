//! JSON that does not have one record on each line: the items of an array, or values that each span several lines.
//!
//! The reader only finds where each record ends, by following brackets and strings. `json` parses the records later, on
//! any thread.

use std::io::{BufRead, BufReader};
use std::sync::Arc;

use memchr::memchr2;

use super::json;
use crate::base::{Error, Result};
use crate::corpus::chunk::{Chunk, Content, Reader, Rest};
use crate::corpus::decode::Bytes;
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::lines::{BYTE_ORDER_MARK, LineCount};
use crate::corpus::options::InputFormat;
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::properties::Framing;

pub static JSON: Form = Form {
    properties: json::properties(InputFormat::Json, &["json"], Framing::Records),
    signature: Signature::None,
    open,
};

fn open(OpenFile { origin, bytes, meter, .. }: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let bytes = BufReader::with_capacity(64 << 10, meter.wrap(bytes));
    Ok(Box::new(JsonReader { bytes, origin: origin.into(), in_array: false, lines: LineCount::default(), records: 0 }))
}

struct JsonReader {
    bytes: BufReader<Bytes>,
    origin: Arc<Origin>,
    in_array: bool,
    lines: LineCount,
    records: u64,
}

/// The state of the search for the end of a value.
#[derive(Default)]
struct Scan {
    depth: usize,
    in_string: bool,
    /// The last byte was a backslash in a string.
    escaped: bool,
}

impl Scan {
    /// Scans more bytes of the value. Returns the offset of its end, if that is in `bytes`.
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            if self.in_string {
                at += usize::from(self.escaped);
                self.escaped = at > bytes.len();
                at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
                self.escaped = bytes[at] == b'\\';
                self.in_string = self.escaped;
            } else {
                match bytes.get(at)? {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    // A number, `true`, `false` or `null` ends at the first byte that is not part of it.
                    b'}' | b']' | b',' | b' ' | b'\t' | b'\n' | b'\r' if self.depth == 0 => return Some(at),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
            }
            at += 1;
            if self.depth == 0 && !self.in_string && matches!(bytes[at - 1], b'"' | b'}' | b']') {
                return Some(at);
            }
        }
    }
}

impl JsonReader {
    fn broken(&self, line: u64, cause: &str) -> Error {
        let error = Error::data(format!("this is not JSON ({cause})"));
        self.origin.locate(line, error.remedy("correct the file").remedy("download it again if it is cut off"))
    }

    /// Moves to the start of the next record, and returns whether there is one.
    fn find_record(&mut self) -> Result<bool> {
        loop {
            let bytes = self.bytes.fill_buf()?;
            let is_between =
                |byte: &&u8| byte.is_ascii_whitespace() || **byte == b',' || BYTE_ORDER_MARK.contains(byte);
            let size = match (bytes.first(), self.in_array) {
                (None, false) => return Ok(false),
                (None, true) => return Err(self.broken(self.lines.lines, "the array does not end")),
                (Some(b'['), false) | (Some(b']'), true) => {
                    self.in_array = !self.in_array;
                    1
                }
                (Some(b']' | b'}'), _) => {
                    return Err(self.broken(self.lines.lines, "a closing bracket has no opening bracket"));
                }
                _ => bytes.iter().take_while(is_between).count(),
            };
            if size == 0 {
                return Ok(true);
            }
            self.lines.add(&bytes[..size]);
            self.bytes.consume(size);
        }
    }

    /// Adds the record that starts here to the chunk.
    fn add_record(&mut self, chunk: &mut Chunk) -> Result<()> {
        let (start, line, mut scan) = (chunk.bytes.len(), self.lines.lines, Scan::default());
        loop {
            let bytes = self.bytes.fill_buf()?;
            if bytes.is_empty() && (scan.depth > 0 || scan.in_string) {
                return Err(self.broken(line, "the record that starts here does not end"));
            }
            let end = if bytes.is_empty() { Some(0) } else { scan.end_in(bytes) };
            let size = chunk.add(&bytes[..end.unwrap_or(bytes.len())]).len();
            self.bytes.consume(size);
            if chunk.bytes.len() - start > MAX_RECORD_BYTES {
                return Err(self.origin.too_large(line));
            }
            if end.is_some() {
                break;
            }
        }
        self.lines.add(&chunk.bytes[start..]);
        self.records += 1;
        chunk.add_fragment(
            &self.origin,
            line,
            start..chunk.bytes.len(),
            Content::Unparsed { parse: json::parse_value, number: self.records },
        );
        Ok(())
    }
}

impl Reader for JsonReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        while !chunk.is_full(size) {
            if !self.find_record()? {
                return Ok(Rest::Nothing);
            }
            self.add_record(chunk)?;
        }
        Ok(Rest::AnyThread)
    }
}
