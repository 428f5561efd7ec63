//! `tallygram top`

use std::io::{BufWriter, IsTerminal, Write};

use clap::Args;
use tallygram::base::grouped;
use tallygram::{Entry, Orders, Ranking, Result, Scope};

use super::flags::ResultFlags;
use super::table;

/// Print the most frequent n-grams of a result
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Top {
    #[command(flatten)]
    result: ResultFlags,
    /// How many
    #[arg(short, default_value_t = 20)]
    k: usize,
    /// Of which orders: 3, 1-5, 2-, or all that were counted
    #[arg(short = 'n', long, value_name = "ORDERS", default_value = "all")]
    orders: Orders,
    /// What makes an n-gram frequent
    #[arg(long, value_name = "WHAT", default_value = "count")]
    by: Ranking,
}

const EXAMPLES: &str = "\
Examples:
  tallygram top counts -n 3 -k 50
  tallygram top counts -n 4- --by documents
  tallygram top models --doc Anarchism

A terminal gets aligned columns, and a pipe gets the result's own lines. Ties are in byte order.";

impl Top {
    pub fn run(self) -> Result<()> {
        let counts = self.result.open()?;
        let scope = counts.options().scope;
        let entries = counts.top(self.k, self.orders, self.by)?.into_iter();
        let numbers = |entry: &Entry| {
            [entry.tally.count].into_iter().chain((scope == Scope::DocFreq).then_some(entry.tally.documents()))
        };
        let mut out = BufWriter::new(std::io::stdout().lock());
        if std::io::stdout().is_terminal() {
            let (header, right): (&[_], _) = match scope {
                Scope::Corpus => (&["count", "n-gram"], 1),
                Scope::DocFreq => (&["count", "documents", "n-gram"], 2),
                Scope::PerDoc | Scope::OneFileEach => (&["count", "n-gram", "document"], 1),
            };
            table::print(
                &mut out,
                header,
                right,
                entries.map(|entry| numbers(&entry).map(grouped).chain([entry.ngram]).chain(entry.document).collect()),
            )?;
        } else {
            for entry in entries {
                let numbers = numbers(&entry).map(|number| number.to_string());
                writeln!(
                    out,
                    "{}",
                    entry.document.into_iter().chain([entry.ngram]).chain(numbers).collect::<Vec<_>>().join("\t")
                )?;
            }
        }
        Ok(out.flush()?)
    }
}
