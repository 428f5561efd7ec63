//! A sorted counts file from another tool: an n-gram and its count on each line.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use super::{Row, Rows, order_of, pop_number};
use crate::base::{Error, Result};
use crate::result::Orders;
use crate::runs::trie::{MAX_WORD_BYTES, Tally};
use crate::store::input::{InputFile, Opened};
use crate::text::{CLOSING_MARKER, OPENING_MARKER};

const LINES_AT_ONCE: usize = 2048;

/// What can be told of how a file was counted.
#[derive(Default)]
pub struct Contents {
    pub orders: BTreeSet<usize>,
    pub markers: bool,
}

/// How the other inputs of a sum were counted.
#[derive(Clone, Copy)]
pub struct Expected {
    pub orders: Orders,
    /// The orders were chosen, so a file may have more.
    pub chosen: bool,
    pub markers: Option<bool>,
    /// The sum has other inputs, so a file on disk may be empty.
    pub has_other_input: bool,
}

impl Contents {
    /// Fails if adding a file with these contents would give wrong counts.
    pub fn check(&self, file: &InputFile, expected: Expected) -> Result<()> {
        let Some((lowest, highest)) = self.orders.first().zip(self.orders.last()) else {
            // An empty pipe is what a failed command leaves.
            let is_harmless = file.size.is_some() && expected.has_other_input;
            let message = format!("{file} has no counts. Check the command that wrote it, or leave it out");
            return if is_harmless { Ok(()) } else { Err(Error::data(message)) };
        };
        let orders = expected.orders;
        let lacks = (orders.min()..=orders.max()).any(|order| !self.orders.contains(&order));
        let why = if lacks || !(expected.chosen || self.orders.iter().all(|&order| orders.contains(order))) {
            format!(
                "it has orders from {lowest} to {highest}, and the sum is to have {orders}. Choose orders that all inputs have with -n"
            )
        } else if expected.markers.is_some_and(|markers| markers != self.markers) {
            format!(
                "only some of the inputs have {OPENING_MARKER} and {CLOSING_MARKER}. Count all with --markers, or none"
            )
        } else {
            return Ok(());
        };
        Err(Error::data(format!("{file}: the sum would be wrong, because {why}")))
    }
}

pub struct ForeignFile {
    file: Arc<InputFile>,
    /// Opened at the first read, so that any number of files can wait their turn.
    text: Option<BufReader<Box<dyn Read + Send>>>,
    seen: Contents,
    /// What it must turn out to hold, if it is part of a sum.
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

    /// Reads a file through.
    pub fn contents(file: &InputFile) -> Result<Contents> {
        let mut reader = Self::new(file, None);
        while reader.more(|_| Ok(()))? {}
        Ok(reader.seen)
    }

    /// The size of the line's n-gram, and its count, unless the line is blank.
    fn parse(&self) -> Result<Option<(usize, u64)>, String> {
        let mut line = self.line.trim_ascii_end();
        if line.is_empty() {
            return Ok(None);
        }
        if self.line.len() >= MAX_WORD_BYTES {
            return Err("the line is longer than the limit of 1 MiB. Check that this is a counts file".into());
        }
        let Some((count, b'\t' | b' ')) = pop_number(&mut line) else {
            return Err("the line does not end in a tab and a whole count below 2^64. Each line must be n-gram<TAB>count, in UTF-8, with no header".into());
        };
        if line.split(|&byte| byte == b' ').any(|word| word.is_empty() || word.iter().any(|&byte| byte < b' ')) {
            return Err(
                "the line is not words with one space between them, a tab and a count. Remove any other column".into(),
            );
        }
        if simdutf8::basic::from_utf8(line).is_err() {
            return Err("the line is not UTF-8. Convert the file with iconv, and sort it again".into());
        }
        if *line <= *self.previous {
            return Err("the n-gram does not come after the one before. Sort the file with LC_ALL=C sort, with each n-gram once".into());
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
                    Opened::new(&self.file, &Arc::default())?.decompress()?.1,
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
            let place = |error: Error| error.at(format_args!("{}:{}", self.file, self.lines));
            if let Some((size, count)) = self.parse().map_err(|problem| place(Error::data(problem)))? {
                self.line.truncate(size);
                self.seen.orders.insert(order_of(&self.line));
                self.seen.markers |=
                    self.line.starts_with(OPENING_MARKER.as_bytes()) || self.line.ends_with(CLOSING_MARKER.as_bytes());
                visit(Row { ngram: self.line[..].into(), tally: Tally::of(count), number: self.lines })
                    .map_err(place)?;
                std::mem::swap(&mut self.line, &mut self.previous);
            }
        }
        Ok(true)
    }
}
