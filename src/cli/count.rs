//! `tallygram count`

use crate::{CountOptions, Orders, Resources, Result, Scope};
use clap::Args;

use super::flags::{InputFlags, OutputFlags, TextFlags};
use super::job;
use crate::program::Program;

/// Count the n-grams of files, folders or standard input
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Count {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    counted: CountedFlags,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Args)]
#[command(next_help_heading = "What to count")]
struct CountedFlags {
    /// The orders (lengths) of the n-grams: 3, 1-5, 2- for two words or more, or all
    #[arg(short = 'n', long, value_name = "ORDERS", default_value_t = CountOptions::default().orders)]
    orders: Orders,
    /// Write counts for each document, instead of counts for the whole input
    #[arg(long)]
    per_doc: bool,
    /// With --per-doc, write a file for each document
    #[arg(long, requires_all = ["per_doc", "output"])]
    one_file_each: bool,
    /// Add a column with the number of documents that contain the n-gram
    #[arg(long, conflicts_with = "per_doc")]
    doc_freq: bool,
}

/// The flags of `count`.
pub fn definition() -> clap::Command {
    Count::augment_args(clap::Command::new("count"))
}

const EXAMPLES: &str = "\
Examples:
  tallygram count book.txt -n 2                     show its most frequent bigrams
  tallygram count articles/ -o counts --doc-freq    orders 1 to 5, with document frequency
  tallygram count c4/ -o full -n all --format model
  tallygram count news.csv --text-field body --per-doc -o by-article

To resume a job that was stopped, run the same command again.";

impl Count {
    pub fn run(self, program: &mut Program) -> Result<()> {
        let (world, screen) = program.join()?;
        let (inputs, read) = self.input.split(world.size())?;
        let CountedFlags { orders, per_doc, one_file_each, doc_freq } = self.counted;
        let scope = match (one_file_each, per_doc, doc_freq) {
            (true, ..) => Scope::OneFileEach,
            (_, true, _) => Scope::PerDoc,
            (.., true) => Scope::DocFreq,
            _ => Scope::Corpus,
        };
        let (min_count, text) = (self.output.min_count.max(1), self.text.options()?);
        job::run((world, screen), inputs, &self.output, self.resources, |world, format, setup| {
            crate::count(world, &CountOptions { orders, min_count, scope, format, text, read }, setup)
        })
    }
}
