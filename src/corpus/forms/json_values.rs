//! Finds the records in JSON that is not one a line: the items of an array, or values that each
//! span several lines. Only brackets and strings are followed here. `json` parses each record.

use std::io::{BufRead, BufReader};
use std::sync::Arc;

use memchr::memchr2;

use crate::corpus::Rest;
use crate::corpus::chunk::{Chunk, Reader, Shape};
use crate::corpus::decode::Bytes;
use crate::corpus::lines::{BYTE_ORDER_MARK, LineCount};
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::problem::Problem;

pub struct JsonReader {
    bytes: BufReader<Bytes>,
    origin: Arc<Origin>,
    in_array: bool,
    lines: LineCount,
    records: u64,
}

/// How far into a value the search for its end has come.
#[derive(Default)]
struct Scan {
    depth: usize,
    in_string: bool,
    /// The last byte was a backslash in a string.
    escaped: bool,
}

impl Scan {
    /// Takes more bytes of the value. Returns where it ends, if that is among them.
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
                    // A number or a word ends before what follows it.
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
    pub fn new(bytes: Bytes, origin: Arc<Origin>) -> Self {
        let bytes = BufReader::with_capacity(64 << 10, bytes);
        Self { bytes, origin, in_array: false, lines: LineCount::default(), records: 0 }
    }

    fn broken(&self, line: u64, cause: &str) -> Problem {
        let remedy = "Correct the file, or fetch it again if it is cut off";
        self.origin.locate(line, Problem::new(format!("this is not JSON ({cause})"), remedy))
    }

    /// Moves to the start of the next record, and returns whether there is one.
    fn find_record(&mut self) -> Result<bool, Problem> {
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
                (Some(b']' | b'}'), _) => return Err(self.broken(self.lines.lines, "a bracket closes nothing")),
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
    fn add_record(&mut self, chunk: &mut Chunk) -> Result<(), Problem> {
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
        chunk.add_block(&self.origin, line, start..chunk.bytes.len(), Shape::Json { number: self.records });
        Ok(())
    }
}

impl Reader for JsonReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest, Problem> {
        while !chunk.is_full(size) {
            if !self.find_record()? {
                return Ok(Rest::Nothing);
            }
            self.add_record(chunk)?;
        }
        Ok(Rest::Apart)
    }
}
