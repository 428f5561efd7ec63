//! `tallygram count`

use crate::{CountOptions, Orders, Result, Scope};
use clap::Args;

use super::flags::{InputFlags, OutputFlags, TextFlags};
use super::job;
use crate::program::{Program, ResourceFlags};

/// Count the n-grams of files, folders or standard input
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Count {
    /// Which orders: 3, 1-5, 2-, or all for the full model
    #[arg(short = 'n', long, value_name = "ORDERS", default_value = "1-5")]
    orders: Orders,
    /// Make a model for each document, not one for the corpus
    #[arg(long)]
    per_doc: bool,
    /// With --per-doc, write a file for each document
    #[arg(long, requires_all = ["per_doc", "output"])]
    one_file_each: bool,
    /// Add a column: how many documents hold the n-gram
    #[arg(long, conflicts_with = "per_doc")]
    doc_freq: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    resources: ResourceFlags,
}

const EXAMPLES: &str = "\
Examples:
  tallygram count book.txt -n 2                     show its most frequent bigrams
  tallygram count articles/ -o counts --doc-freq    orders 1 to 5, with document frequency
  tallygram count c4/ -o full -n all --format model
  tallygram count news.csv --text-field body --per-doc -o models

A job that was stopped goes on when the same command is run again.";

impl Count {
    pub fn run(self, program: &mut Program) -> Result<()> {
        let (world, screen) = program.join()?;
        let (inputs, read) = self.input.split(world.size())?;
        let scope = match (self.one_file_each, self.per_doc, self.doc_freq) {
            (true, ..) => Scope::OneFileEach,
            (_, true, _) => Scope::PerDoc,
            (.., true) => Scope::DocFreq,
            _ => Scope::Corpus,
        };
        let (orders, min_count, text) = (self.orders, self.output.min_count.max(1), self.text.options()?);
        job::run((world, screen), inputs, &self.output, self.resources.into(), |world, format, setup| {
            crate::count(world, &CountOptions { orders, min_count, scope, format, text, read }, setup)
        })
    }
}
