//! The phrases to look up, a batch at a time.

use std::io::{BufRead, BufReader, Stdin};
use std::time::Duration;

use crate::{Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The phrases of a batch share the blocks that are read for them. A batch ends at either limit.
const BATCH_PHRASES: usize = 2_000_000;
const BATCH_BYTES: usize = 64 << 20;

/// The limit on a line of standard input.
pub const LONGEST_LINE: usize = 16 << 20;

/// This many bytes of a longer line are kept, so that the user can recognize it.
const KEPT_OF_LONG_LINE: usize = 100;

/// Why some input is not a phrase at all.
#[derive(Clone, Copy)]
pub enum BadLine {
    NotUtf8,
    TooLong,
}

/// Some phrases, end to end in one buffer.
#[derive(Default)]
pub struct PhraseBatch {
    text: String,
    items: Vec<InputItem>,
}

struct InputItem {
    end: usize,
    line: u64,
    bad: Option<BadLine>,
}

/// One phrase, as the user gave it.
pub struct Asked<'a> {
    /// Bytes that are not UTF-8 have been replaced.
    pub text: &'a str,
    /// Its line of standard input, or 0 for an argument.
    pub line: u64,
    pub bad: Option<BadLine>,
}

impl PhraseBatch {
    pub fn add(&mut self, phrase: &[u8], line: u64) {
        let bad = match str::from_utf8(phrase) {
            _ if phrase.len() > LONGEST_LINE => {
                self.text += &(String::from_utf8_lossy(&phrase[..KEPT_OF_LONG_LINE]) + "...");
                Some(BadLine::TooLong)
            }
            Ok(text) => {
                self.text += text;
                // A NUL is valid UTF-8, but it usually means that the text is UTF-16.
                text.contains('\0').then_some(BadLine::NotUtf8)
            }
            Err(_) => {
                self.text += &String::from_utf8_lossy(phrase);
                Some(BadLine::NotUtf8)
            }
        };
        self.items.push(InputItem { end: self.text.len(), line, bad });
    }

    pub fn phrases(&self) -> impl Iterator<Item = Asked<'_>> {
        let mut start = 0;
        self.items.iter().map(move |&InputItem { end, line, bad }| Asked {
            text: &self.text[std::mem::replace(&mut start, end)..end],
            line,
            bad,
        })
    }
}

/// Standard input, with a phrase on each line that is not blank. A line ends with LF, CR or CRLF.
pub struct PhraseLines {
    input: BufReader<Stdin>,
    /// The line so far. It stops growing just beyond the limit.
    line: Vec<u8>,
    number: u64,
    after_cr: bool,
    ended: bool,
}

impl PhraseLines {
    pub fn new() -> Self {
        let input = BufReader::with_capacity(1 << 20, std::io::stdin());
        Self { input, line: Vec::new(), number: 1, after_cr: false, ended: false }
    }

    /// Replaces the phrases of `batch` with the next ones. It stops early when the input pauses, so that
    /// a program that writes a phrase and waits for the answer gets it. Returns false after the last batch.
    pub fn fill(&mut self, batch: &mut PhraseBatch) -> Result<bool> {
        batch.text.clear();
        batch.items.clear();
        if self.ended {
            return Ok(false);
        }
        while !self.ended && batch.items.len() < BATCH_PHRASES && batch.text.len() < BATCH_BYTES {
            if self.input.buffer().is_empty() && !batch.items.is_empty() && !more_is_coming(batch.items.len()) {
                break;
            }
            let buffer = self.input.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let (size, line_end) = end.map_or((buffer.len(), None), |end| (end, Some(buffer[end])));
            self.line.extend_from_slice(&buffer[..size.min(LONGEST_LINE + 1 - self.line.len())]);
            self.ended = buffer.is_empty();
            self.input.consume(size + usize::from(end.is_some()));
            let ends_crlf = self.after_cr && size == 0 && line_end == Some(b'\n');
            self.after_cr = line_end == Some(b'\r');
            if self.ended || (line_end.is_some() && !ends_crlf) {
                self.end_line(batch)?;
            }
        }
        Ok(true)
    }

    fn end_line(&mut self, batch: &mut PhraseBatch) -> Result<()> {
        if self.number == 1 && matches!(self.line[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(Error::data("standard input is UTF-16").remedy("convert it with: iconv -f UTF-16 -t UTF-8"));
        }
        let is_too_long = self.line.len() > LONGEST_LINE;
        let phrase = self.line.strip_prefix("\u{FEFF}".as_bytes()).filter(|_| !is_too_long).unwrap_or(&self.line);
        if is_too_long || !phrase.trim_ascii().is_empty() {
            batch.add(phrase, self.number);
        }
        self.line.clear();
        self.number += 1;
        Ok(())
    }
}

/// Waits briefly for more input, and returns whether there is some. The wait grows with the `phrases` so far,
/// because a program that writes millions may stall, and each batch can cost a scan of the result.
fn more_is_coming(phrases: usize) -> bool {
    let wait = Duration::from_micros((2_000 + 20 * phrases as u64).min(200_000));
    let wait = Timespec::try_from(wait).expect("it is short");
    poll(&mut [PollFd::new(&std::io::stdin(), PollFlags::IN)], Some(&wait)) == Ok(1)
}
