//! A sorted counts file from another tool: an n-gram and its count on each line.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use super::{Row, Rows, order_of, pop_number};
use crate::base::{Error, Result};
use crate::counts::Orders;
use crate::input::{InputFile, Opened};
use crate::sorted::{MAX_WORD_BYTES, Tally};

const LINES_AT_ONCE: usize = 2048;

pub struct ForeignFile {
    file: Arc<InputFile>,
    /// Opened at the first read, so that any number of files can wait their turn.
    text: Option<BufReader<Box<dyn Read + Send>>>,
    /// The orders that it may have.
    orders: Orders,
    line: Vec<u8>,
    previous: Vec<u8>,
    lines: u64,
}

impl ForeignFile {
    pub fn new(file: &InputFile, orders: Orders) -> Self {
        Self { file: Arc::new(file.clone()), text: None, orders, line: Vec::new(), previous: Vec::new(), lines: 0 }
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
        if !self.orders.contains(order_of(line)) {
            return Err(format!(
                "the other inputs have only the orders {}, so the sum would be wrong here. Choose orders with -n",
                self.orders
            ));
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
                return Ok(false);
            }
            if self.lines == 0 && self.line.starts_with("\u{FEFF}".as_bytes()) {
                self.line.drain(..3);
            }
            self.lines += 1;
            let place = |error: Error| error.at(format_args!("{}:{}", self.file, self.lines));
            if let Some((size, count)) = self.parse().map_err(|problem| place(Error::data(problem)))? {
                self.line.truncate(size);
                visit(Row { ngram: self.line[..].into(), tally: Tally::of(count), number: self.lines })
                    .map_err(place)?;
                std::mem::swap(&mut self.line, &mut self.previous);
            }
        }
        Ok(true)
    }
}
