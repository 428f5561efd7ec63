//! Common Crawl's WET: WARC records that each hold the text of a page.
//!
//! A record is a version line, header lines, a blank line, and `Content-Length` bytes.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use crate::base::{Error, Result, Setting};
use crate::corpus::chunk::{Chunk, Content, Reader, Rest};
use crate::corpus::decode::Bytes;
use crate::corpus::fields::{Column, FieldRole, FieldType};
use crate::corpus::form::{Form, OpenFile, Signature};
use crate::corpus::lines::count_line_ends;
use crate::corpus::options::{InputFormat, ReadOptions};
use crate::corpus::origin::{MAX_RECORD_BYTES, Origin};
use crate::corpus::properties::{Charset, Framing, Properties};

pub static WET: Form = Form {
    properties: Properties {
        settings: &[Setting::IdField],
        framing: Framing::Records,
        charset: Charset::AlwaysUtf8,
        ..Properties::of(InputFormat::Wet, &["wet", "warc", "wat"])
    },
    signature: Signature::Magic(has_magic),
    open,
};

const MAX_HEADER_BYTES: u64 = 1 << 20;

/// Whether `head` starts with a version line, such as `WARC/1.0`.
fn has_magic(head: &[u8]) -> bool {
    let Some(rest) = head.strip_prefix(b"WARC/") else { return false };
    let digits = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    digits >= 3 && matches!(rest.get(digits), Some(b'\r' | b'\n'))
}

fn open(OpenFile { config, origin, bytes, meter, .. }: OpenFile<'_>) -> Result<Box<dyn Reader>> {
    let (bytes, options) = (BufReader::with_capacity(64 << 10, meter.wrap(bytes)), config.options.clone());
    Ok(Box::new(WetReader { bytes, origin: origin.into(), options, header: Vec::new(), lines: 0, documents: 0 }))
}

struct WetReader {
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
    fn damaged(&self, line: u64, cause: &str) -> Error {
        let error = Error::data(format!("the WET file is cut off or damaged ({cause})"));
        self.origin.locate(line, error.remedy("download it again, and do not convert its line ends or its encoding"))
    }

    /// Reads the next header, and returns its line. `None` is the end of the file.
    fn next_header(&mut self) -> Result<Option<u64>> {
        self.header.clear();
        let mut first = self.lines;
        loop {
            let start = self.header.len();
            let size = self.bytes.by_ref().take(MAX_HEADER_BYTES - start as u64).read_until(b'\n', &mut self.header)?;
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
    fn name(&self) -> Result<&[u8]> {
        let name = match self.options.id_field.as_deref() {
            None | Some("url") => self.field("WARC-Target-URI").unwrap_or_default(),
            Some(chosen) => self.field(chosen).ok_or_else(|| {
                let column =
                    |(key, _)| Column { path: String::from_utf8_lossy(key).into_owned(), field_type: FieldType::Text };
                FieldRole::Id.error(&self.options, &self.fields().map(column).collect::<Vec<_>>())
            })?,
        };
        // Some programs write a URL between angle brackets.
        Ok(name.strip_prefix(b"<").and_then(|name| name.strip_suffix(b">")).unwrap_or(name))
    }
}

impl Reader for WetReader {
    fn read(&mut self, chunk: &mut Chunk, size: usize) -> Result<Rest> {
        while !chunk.is_full(size) {
            let Some(line) = self.next_header()? else { return Ok(Rest::Nothing) };
            let is_text = match self.field("WARC-Type") {
                Some(b"conversion") => true,
                Some(b"warcinfo") => false,
                None => return Err(self.damaged(line, "a record has no WARC-Type")),
                Some(kind) => {
                    let kind = String::from_utf8_lossy(kind);
                    let problem =
                        format!("this is a raw WARC file and not WET: its {kind:?} records hold no plain text");
                    let error = Error::data(problem)
                        .remedy("count the WET files of the same crawl")
                        .remedy("extract the text of its pages first (warcio reads them)");
                    return Err(self.origin.locate(line, error));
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
                let (line, content) = match self.name() {
                    Ok(name) => (text_line, Content::Record { id: Some(chunk.add(name)), number: self.documents }),
                    Err(error) => (line, Content::Bad(error)),
                };
                chunk.add_fragment(&self.origin, line, range, content);
            } else {
                chunk.bytes.set_len(start);
            }
        }
        Ok(Rest::AnyThread)
    }
}
