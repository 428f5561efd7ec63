//! Prints answers, and says on standard error why some phrases have none.

use std::collections::BTreeMap;
use std::io::{BufWriter, IsTerminal, StdoutLock, Write};

use crate::base::{grouped, printable};
use crate::program::{Spelling, counted};
use crate::query::Unanswerable;
use crate::{Answer, Counts, Error, Orders, Result};

use super::input::{Asked, BadLine, LONGEST_LINE};
use crate::cli::table::TableLayout;

/// This many phrases get a warning of their own, for each kind of reason. The rest are only counted.
const WARNINGS_PER_KIND: u64 = 5;

/// A warning quotes this many bytes of its phrase.
const QUOTED_BYTES: usize = 80;

/// A number in an answer.
#[derive(Clone, Copy)]
enum Cell {
    Exactly(u64),
    Below(u64),
    Unknown,
}

/// The output of `lookup`.
pub struct AnswerPrinter<'a> {
    spelling: &'a Spelling,
    out: BufWriter<StdoutLock<'static>>,
    /// On a terminal, the layout of the table.
    table: Option<TableLayout>,
    /// The number of columns with numbers: the count, and perhaps the documents.
    numbers: usize,
    orders: Orders,
    /// Whether a person types the phrases. Then there is no limit on warnings.
    is_typed: bool,
    /// How many phrases had no answer, by the kind of reason.
    unanswered: BTreeMap<&'static str, u64>,
    has_explained_asterisk: bool,
    /// Held back until the answers before them are printed.
    warnings: Vec<String>,
}

impl<'a> AnswerPrinter<'a> {
    /// Starts the output. On a terminal that is the header, where `title` names the column of text.
    pub fn new(counts: &Counts, spelling: &'a Spelling, doc_freq: bool, title: &str, is_typed: bool) -> Result<Self> {
        let mut out = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
        let header = if doc_freq { &["count", "documents", title][..] } else { &["count", title] };
        // Rows are printed as they come, so a column is as wide as any count of the result can be.
        let totals = counts.manifest().orders.iter().map(|order| order.total);
        let widest =
            totals.map(|total| grouped(total).len()).fold(grouped(counts.options().min_count).len() + 1, usize::max);
        let (widths, numbers) = (header.iter().map(|title| title.len().max(widest)).collect(), header.len() - 1);
        let table = std::io::stdout().is_terminal().then_some(TableLayout { widths, numbers });
        if let Some(table) = &table {
            table.print_row(&mut out, header)?;
            out.flush()?;
        }
        Ok(Self {
            spelling,
            out,
            table,
            numbers,
            orders: counts.options().orders,
            is_typed,
            unanswered: BTreeMap::new(),
            has_explained_asterisk: false,
            warnings: Vec::new(),
        })
    }

    /// Prints the answer to a phrase.
    pub fn answer(&mut self, asked: &Asked<'_>, answer: Answer) -> Result<()> {
        let cells = match answer {
            Answer::Counted(tally) => [tally.count, tally.documents()].map(Cell::Exactly),
            Answer::Below(limit) => [Cell::Below(limit); 2],
            Answer::Unknown(why) => {
                self.explain(asked, why);
                [Cell::Unknown; 2]
            }
        };
        if matches!(cells[0], Cell::Exactly(0) | Cell::Below(_)) {
            self.found_nothing(asked);
        }
        // A tab or a line end in the phrase would break the row.
        if asked.text.bytes().fold(false, |found, byte| found | (byte < b' ')) && self.table.is_none() {
            return self.row(asked.text.replace(|c| c < ' ', " ").as_bytes(), cells);
        }
        self.row(asked.text.as_bytes(), cells)
    }

    /// Prints an n-gram of the result.
    pub fn ngram(&mut self, ngram: &[u8], tally: crate::Tally) -> Result<()> {
        self.row(ngram, [tally.count, tally.documents()].map(Cell::Exactly))
    }

    fn row(&mut self, text: &[u8], cells: [Cell; 2]) -> Result<()> {
        let cells = cells[..self.numbers].iter();
        if let Some(table) = &self.table {
            let cells = cells.map(|cell| match *cell {
                Cell::Exactly(number) => grouped(number),
                Cell::Below(limit) => format!("<{}", grouped(limit)),
                Cell::Unknown => "?".to_owned(),
            });
            return table
                .print_row(&mut self.out, &Vec::from_iter(cells.chain([String::from_utf8_lossy(text).into()])));
        }
        self.out.write_all(text)?;
        for cell in cells {
            let mut digits = itoa::Buffer::new();
            let (before, digits) = match *cell {
                Cell::Exactly(number) => ("\t", digits.format(number)),
                Cell::Below(limit) => ("\t<", digits.format(limit)),
                Cell::Unknown => ("\t?", ""),
            };
            self.out.write_all(before.as_bytes())?;
            self.out.write_all(digits.as_bytes())?;
        }
        Ok(self.out.write_all(b"\n")?)
    }

    /// Where `*` is a token, the count of a phrase with one is exact. But if that phrase is absent, a
    /// wildcard may have been meant.
    pub fn found_nothing(&mut self, asked: &Asked<'_>) {
        if !self.has_explained_asterisk && asked.text.contains('*') {
            self.has_explained_asterisk = true;
            self.warn(asked, "was not found. In this result a * is ordinary text, and not a wildcard");
        }
    }

    fn explain(&mut self, asked: &Asked<'_>, why: Unanswerable) {
        let kind = match (asked.bad, why) {
            (Some(BadLine::NotUtf8), _) => "not UTF-8",
            (Some(BadLine::TooLong), _) | (_, Unanswerable::TooLong) => "too long",
            (_, Unanswerable::NoWords) => "with no words",
            (_, Unanswerable::UncountedOrder(_)) => "of an order that was not counted",
            (_, Unanswerable::CrossesBoundary) => "of several sentences or clauses",
            (_, Unanswerable::Wildcard) => "with a *",
            (_, Unanswerable::UncountedMarker) => "with a marker",
            (_, Unanswerable::Ambiguous) => "that can be split in two ways",
            (_, Unanswerable::UnlistedWord) => "with a word outside the vocabulary",
        };
        let seen = self.unanswered.entry(kind).or_default();
        *seen += 1;
        if *seen > WARNINGS_PER_KIND && !self.is_typed {
            return;
        }
        let reason = match (asked.bad, why) {
            (Some(BadLine::NotUtf8), _) => "it is not UTF-8 text. Convert it with iconv".to_owned(),
            (Some(BadLine::TooLong), _) => {
                format!(
                    "the line is longer than the limit of {} MiB. Put each phrase on its own line",
                    LONGEST_LINE >> 20
                )
            }
            (_, Unanswerable::UncountedOrder(_)) => {
                format!("{} (this result has -n {})", self.spelling.describe(&why.to_error()), self.orders)
            }
            _ => self.spelling.describe(&why.to_error()),
        };
        self.warn(asked, &format!("has no answer, because {reason}"));
    }

    fn warn(&mut self, asked: &Asked<'_>, message: &str) {
        let place = if asked.line > 0 { format!("standard input:{}: ", asked.line) } else { String::new() };
        let quoted = &asked.text[..asked.text.floor_char_boundary(QUOTED_BYTES)];
        let more = if quoted.len() < asked.text.len() { "..." } else { "" };
        self.warnings.push(format!("{place}\"{}{more}\" {message}", printable(quoted)));
    }

    /// Shows all that has been answered, and then the warnings about it.
    pub fn flush(&mut self) -> Result<()> {
        self.out.flush()?;
        self.warnings.drain(..).for_each(|warning| log::warn!("{warning}"));
        Ok(())
    }

    /// Fails if any phrase had no answer.
    pub fn finish(self) -> Result<()> {
        let kinds = Vec::from_iter(self.unanswered.iter().map(|(kind, &count)| format!("{} {kind}", grouped(count))));
        match self.unanswered.values().sum() {
            0 => Ok(()),
            total => {
                Err(Error::data(format!("the answer is ? for {}: {}", counted(total, "phrases"), kinds.join(", "))))
            }
        }
    }
}
