//! `tallygram top`

use std::io::{BufWriter, IsTerminal, Write};

use crate::base::grouped;
use crate::{Counts, Entry, Orders, Ranking, Result, Scope};
use clap::Args;

use super::flags::ResultFlags;
use super::table;

/// Print the most frequent n-grams of a result
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Top {
    #[command(flatten)]
    result: ResultFlags,
    /// How many n-grams to print
    #[arg(short, default_value_t = 20)]
    k: usize,
    /// The orders (lengths) of the n-grams: 3, 1-5, 2- for two words or more, or all that were counted
    #[arg(short = 'n', long, value_name = "ORDERS", default_value_t = Orders::ALL)]
    orders: Orders,
    /// The number to rank the n-grams by
    #[arg(long, value_name = "NUMBER", default_value = "count")]
    by: Ranking,
}

const EXAMPLES: &str = "\
Examples:
  tallygram top counts -n 3 -k 50
  tallygram top counts -n 4- --by documents
  tallygram top by-article --doc Anarchism

The output is a table on a terminal, and tab-separated lines otherwise. Ties are in byte order.";

impl Top {
    pub fn run(self) -> Result<()> {
        let counts = self.result.open()?;
        let scope = counts.options().scope;
        let entries = counts.top(self.k, self.orders, self.by)?;
        let min_count = counts.options().min_count;
        // An n-gram that was left out may be in as many as `min_count - 1` documents.
        if self.by == Ranking::Documents && entries.last().is_some_and(|last| last.tally.documents() < min_count) {
            log::warn!(
                "this result lacks the n-grams that occur fewer than {min_count} times, so the ranking is complete only down to {min_count} documents"
            );
        }
        let mut out = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
        if std::io::stdout().is_terminal() {
            let (header, numbers) = header(scope);
            table::print(&mut out, header, numbers, entries.into_iter().map(|entry| cells(entry, scope)))?;
        } else {
            entries.iter().try_for_each(|entry| print_line(&mut out, entry, scope))?;
        }
        Ok(out.flush()?)
    }
}

/// Prints the `k` most frequent n-grams of each order as one aligned table, for ten orders at most.
/// Returns how many it printed.
pub fn print_most_frequent(counts: &Counts, k: usize, out: &mut impl Write) -> Result<usize> {
    const MAX_ORDERS: usize = 10;
    let (counted, scope) = (counts.options().orders, counts.options().scope);
    let highest = counted.max().min(counted.min().saturating_add(MAX_ORDERS - 1));
    let orders = Orders::new(counted.min(), highest).expect("it starts at an order that was counted");
    let lists = counts.top_of_each_order(k, orders, Ranking::Count)?;
    let printed = lists.iter().map(Vec::len).sum();
    let rows = lists.into_iter().zip(orders.min()..=highest).flat_map(|(entries, order)| {
        entries.into_iter().map(move |entry| [vec![order.to_string()], cells(entry, scope)].concat())
    });
    let (header, numbers) = header(scope);
    table::print(out, &[&["order"], header].concat(), numbers + 1, rows).map(|()| printed)
}

/// The titles of a table of entries, and how many of its columns hold numbers.
fn header(scope: Scope) -> (&'static [&'static str], usize) {
    match scope {
        Scope::Corpus => (&["count", "n-gram"], 1),
        Scope::DocFreq => (&["count", "documents", "n-gram"], 2),
        Scope::PerDoc | Scope::OneFileEach => (&["count", "n-gram", "document"], 1),
    }
}

fn numbers(entry: &Entry, scope: Scope) -> impl Iterator<Item = u64> + use<> {
    [entry.tally.count].into_iter().chain((scope == Scope::DocFreq).then_some(entry.tally.documents()))
}

fn cells(entry: Entry, scope: Scope) -> Vec<String> {
    numbers(&entry, scope).map(grouped).chain([entry.ngram]).chain(entry.document).collect()
}

/// Prints an entry as a TSV part holds it.
fn print_line(out: &mut impl Write, entry: &Entry, scope: Scope) -> std::io::Result<()> {
    if let Some(document) = &entry.document {
        write!(out, "{document}\t")?;
    }
    out.write_all(entry.ngram.as_bytes())?;
    numbers(entry, scope).try_for_each(|number| write!(out, "\t{number}"))?;
    out.write_all(b"\n")
}
