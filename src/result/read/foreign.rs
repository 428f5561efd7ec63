//! A sorted counts file from another tool: an n-gram and its count on each line.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use super::rows::Rows;
use super::tsv::pop_number;
use crate::base::{Error, ErrorKind, Message, Result, Setting, message};
use crate::result::Orders;
use crate::result::row::{Row, order_of};
use crate::runs::trie::{MAX_WORD_BYTES, Tally};
use crate::store::input::{InputFile, InputReader};
use crate::text::{CLOSING_MARKER, OPENING_MARKER};

const LINES_AT_ONCE: usize = 2048;

/// What the lines of a file show about how it was counted.
#[derive(Default)]
pub struct Contents {
    pub orders: BTreeSet<usize>,
    pub markers: bool,
}

/// How the other inputs of a sum were counted.
#[derive(Clone, Copy)]
pub struct Expected {
    pub orders: Orders,
    /// The user chose the orders, so a file may have more.
    pub chosen: bool,
    pub markers: Option<bool>,
    /// The sum has other inputs, so a file on disk may be empty.
    pub has_other_input: bool,
}

impl Contents {
    /// Fails if adding a file with these contents would give wrong counts.
    pub fn check(&self, file: &InputFile, expected: Expected) -> Result<()> {
        let Some((lowest, highest)) = self.orders.first().zip(self.orders.last()) else {
            // An empty pipe usually means that the command before it has failed.
            if file.size.is_some() && expected.has_other_input {
                return Ok(());
            }
            return Err(Error::data(format!("{file} has no counts"))
                .remedy("check the command that wrote it")
                .remedy("leave it out"));
        };
        let orders = expected.orders;
        let lacks = (orders.min()..=orders.max()).any(|order| !self.orders.contains(&order));
        let error =
            if lacks || !(expected.chosen || self.orders.iter().all(|&order| orders.contains(order))) {
                wrong_sum(format!("it has orders from {lowest} to {highest}, and the sum needs {orders}"))
                    .remedy(message!["choose orders that all inputs have with ", Setting::Orders])
            } else if expected.markers.is_some_and(|markers| markers != self.markers) {
                wrong_sum(format!("only some of the inputs have {OPENING_MARKER} and {CLOSING_MARKER}"))
                    .remedy(message!["count all of them with ", Setting::Markers, ", or all without it"])
            } else {
                return Ok(());
            };
        Err(error.in_file(file.path()))
    }
}

/// The error for inputs that cannot be added up.
pub fn wrong_sum(reason: impl Into<Message>) -> Error {
    Error::of(ErrorKind::Data, message!["the sum would be wrong, because ", reason])
}

/// Reads a counts file, and checks each line.
pub struct ForeignFile {
    file: Arc<InputFile>,
    /// Opened at the first read, so that a merge can have more files than may be open at once.
    text: Option<BufReader<Box<dyn Read + Send>>>,
    seen: Contents,
    /// What it must contain, if it is part of a sum. This is checked at its end.
    expected: Option<Expected>,
    line: Vec<u8>,
    previous: Vec<u8>,
    lines: u64,
}

impl ForeignFile {
    pub fn new(file: &InputFile, expected: Option<Expected>) -> Self {
        Self {
            file: Arc::new(file.clone()),
            text: None,
            seen: Contents::default(),
            expected,
            line: Vec::new(),
            previous: Vec::new(),
            lines: 0,
        }
    }

    /// Reads a whole file, to check it and to see how it was counted.
    pub fn contents(file: &InputFile) -> Result<Contents> {
        let mut reader = Self::new(file, None);
        while reader.more(|_| Ok(()))? {}
        Ok(reader.seen)
    }

    /// The size of the line's n-gram, and its count, unless the line is blank.
    fn parse(&self) -> Result<Option<(usize, u64)>> {
        let mut line = self.line.trim_ascii_end();
        if line.is_empty() {
            return Ok(None);
        }
        let bad = |problem: &str, remedy: &str| Err(Error::data(problem).remedy(remedy));
        if self.line.len() >= MAX_WORD_BYTES {
            return bad("the line is longer than the limit of 1 MiB", "check that this is a counts file");
        }
        let Some((count, b'\t' | b' ')) = pop_number(&mut line) else {
            return bad(
                "the line does not end in a tab and a whole count below 2^64",
                "write each line as n-gram<TAB>count, in UTF-8, with no header",
            );
        };
        if line.split(|&byte| byte == b' ').any(|word| word.is_empty() || word.iter().any(|&byte| byte < b' ')) {
            return bad(
                "the line is not words with one space between them, a tab and a count",
                "remove any other column",
            );
        }
        if simdutf8::basic::from_utf8(line).is_err() {
            return bad("the line is not UTF-8", "convert the file with iconv, and sort it again");
        }
        if *line <= *self.previous {
            return bad(
                "the n-gram does not come after the one before",
                "sort the file with LC_ALL=C sort, and keep each n-gram once",
            );
        }
        Ok(Some((line.len(), count)))
    }
}

impl Rows for ForeignFile {
    fn more(&mut self, mut visit: impl FnMut(Row<'_>) -> Result<()>) -> Result<bool> {
        for _ in 0..LINES_AT_ONCE {
            let text = match &mut self.text {
                Some(text) => text,
                none => none.insert(BufReader::with_capacity(
                    32 << 10,
                    InputReader::open(&self.file, &Arc::default())?.decompress()?.1,
                )),
            };
            self.line.clear();
            if text.take(MAX_WORD_BYTES as u64).read_until(b'\n', &mut self.line)? == 0 {
                return self.expected.map_or(Ok(()), |expected| self.seen.check(&self.file, expected)).map(|()| false);
            }
            if self.lines == 0 && self.line.starts_with("\u{FEFF}".as_bytes()) {
                self.line.drain(..3);
            }
            self.lines += 1;
            let locate = |error: Error| error.at_line(self.file.path(), self.lines);
            if let Some((size, count)) = self.parse().map_err(locate)? {
                self.line.truncate(size);
                self.seen.orders.insert(order_of(&self.line));
                self.seen.markers |=
                    self.line.starts_with(OPENING_MARKER.as_bytes()) || self.line.ends_with(CLOSING_MARKER.as_bytes());
                visit(Row { ngram: self.line[..].into(), tally: Tally::of(count), number: self.lines })
                    .map_err(locate)?;
                std::mem::swap(&mut self.line, &mut self.previous);
            }
        }
        Ok(true)
    }
}
