//! Common Crawl's WET: WARC records that each hold the text of a page.
//!
//! A record is a version line, header lines, a blank line, and `Content-Length` bytes.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use crate::corpus::chunk::{Chunk, Reader, Shape};
use crate::corpus::decode::Bytes;
use crate::corpus::fields::{Column, Holds, Role};
use crate::corpus::lines::count_line_ends;
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::problem::Problem;
use crate::corpus::{ReadOptions, Rest};

const MOST_HEADER_BYTES: u64 = 1 << 20;

/// Whether `head` starts with a version line, such as `WARC/1.0`.
pub fn has_magic(head: &[u8]) -> bool {
    let Some(rest) = head.strip_prefix(b"WARC/") else { return false };
    let digits = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    digits >= 3 && matches!(rest.get(digits), Some(b'\r' | b'\n'))
}

pub struct WetReader {
    bytes: BufReader<Bytes>,
    origin: Arc<Origin>,
    options: ReadOptions,
    /// The header lines of the last record.
    header: Vec<u8>,
    /// The lines and the documents that were read.
    lines: u64,
    documents: u64,
}

impl WetReader {
    pub fn new(bytes: Bytes, origin: Arc<Origin>, options: &ReadOptions) -> Self {
        let bytes = BufReader::with_capacity(64 << 10, bytes);
        Self { bytes, origin, options: options.clone(), header: Vec::new(), lines: 0, documents: 0 }
    }

    fn damaged(&self, line: u64, cause: &str) -> Problem {
        let remedy = "Fetch it again, and do not convert its line ends or its encoding";
        self.origin.locate(line, Problem::new(format!("the WET file is cut off or damaged ({cause})"), remedy))
    }

    /// Reads the next header, and returns its line. `None` is the end of the file.
    fn next_header(&mut self) -> Result<Option<u64>, Problem> {
        self.header.clear();
        let mut first = self.lines;
        loop {
            let start = self.header.len();
            let size =
                self.bytes.by_ref().take(MOST_HEADER_BYTES - start as u64).read_until(b'\n', &mut self.header)?;
            self.lines += 1;
            match (start, size, self.header[start..].trim_ascii().is_empty()) {
                (0, 0, _) => return Ok(None),
                (0, _, true) => (self.header, first) = (Vec::new(), self.lines),
                (0, ..) if !has_magic(&self.header) => return Err(self.damaged(first, "no record starts here")),
                _ if !self.header.ends_with(b"\n") || size == 0 => {
                    return Err(self.damaged(first, "a header does not end"));
                }
                (.., true) => return Ok(Some(first)),
                _ => {}
            }
        }
    }

    fn fields(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.header.split(|&byte| byte == b'\n').filter_map(|line| {
            let colon = memchr::memchr(b':', line)?;
            Some((&line[..colon], line[colon + 1..].trim_ascii()))
        })
    }

    fn field(&self, name: &str) -> Option<&[u8]> {
        self.fields().find(|(key, _)| key.eq_ignore_ascii_case(name.as_bytes())).map(|(_, value)| value)
    }

    /// The page's URL, or the header field that the options choose.
    fn name(&self) -> Result<&[u8], Problem> {
        let name = match self.options.id_field.as_deref() {
            None | Some("url") => self.field("WARC-Target-URI").unwrap_or_default(),
            Some(chosen) => self.field(chosen).ok_or_else(|| {
                let column = |(key, _)| Column { path: String::from_utf8_lossy(key).into_owned(), holds: Holds::Text };
                Role::Id.problem(&self.options, &self.fields().map(column).collect::<Vec<_>>(), "")
            })?,
        };
        // Some programs write a URL between angle brackets.
        Ok(name.strip_prefix(b"<").and_then(|name| name.strip_suffix(b">")).unwrap_or(name))
    }
}

impl Reader for WetReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest, Problem> {
        while !chunk.is_full(size) {
            let Some(line) = self.next_header()? else { return Ok(Rest::Nothing) };
            let is_text = match self.field("WARC-Type") {
                Some(b"conversion") => true,
                Some(b"warcinfo") => false,
                None => return Err(self.damaged(line, "a record has no WARC-Type")),
                Some(kind) => {
                    let kind = String::from_utf8_lossy(kind);
                    let cause = format!("this is a raw WARC file and not WET: its {kind:?} records hold no plain text");
                    let remedy = "Count the WET files of the same crawl, or extract the text of its pages first \
                                  (warcio reads them)";
                    return Err(self.origin.locate(line, Problem::new(cause, remedy)));
                }
            };
            let length = self.field("Content-Length").and_then(|length| std::str::from_utf8(length).ok()?.parse().ok());
            let length: usize = length.ok_or_else(|| self.damaged(line, "a record has no Content-Length"))?;
            if length > MAX_RECORD_BYTES {
                return Err(self.origin.too_large(line));
            }
            let start = chunk.bytes.len();
            if chunk.fill(&mut self.bytes, length)? {
                return Err(self.damaged(line, "a record is shorter than its Content-Length"));
            }
            let (range, text_line) = (start..start + length, self.lines);
            self.lines += count_line_ends(&chunk.bytes[range.clone()]);
            if is_text {
                self.documents += 1;
                let (line, shape) = match self.name() {
                    Ok(name) => (text_line, Shape::Record { id: Some(chunk.add(name)), number: self.documents }),
                    Err(problem) => (line, Shape::Bad(problem)),
                };
                chunk.add_block(&self.origin, line, range, shape);
            } else {
                chunk.bytes.set_len(start);
            }
        }
        Ok(Rest::Apart)
    }
}
