//! `tallygram lookup`

mod input;
mod report;

use std::ffi::OsString;
use std::io::IsTerminal;

use crate::{Answer, Counts, Error, Result};
use clap::Args;

use super::flags::ResultFlags;
use crate::program::Spelling;
use input::{Asked, PhraseBatch, PhraseLines};
use report::AnswerPrinter;

/// Print the counts of phrases
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Lookup {
    #[command(flatten)]
    result: ResultFlags,
    /// The phrases. They are split into words, and lowercased or not, like the text that was counted [default: the lines of standard input]
    #[arg(value_name = "PHRASE")]
    phrases: Vec<OsString>,
    /// List each n-gram that starts with the phrase
    #[arg(long)]
    prefix: bool,
    /// Add a column with the number of documents that contain the phrase
    #[arg(long)]
    doc_freq: bool,
}

const EXAMPLES: &str = "\
Examples:
  tallygram lookup counts 'of the' 'in a'
  tallygram lookup counts < phrases.txt
  tallygram lookup counts 'New York' --prefix

A phrase that does not occur has the count 0, or <5 in a result of --min-count 5.
If the result cannot give the count of a phrase, ? is printed and the exit status is 1.";

impl Lookup {
    pub fn run(self, spelling: &Spelling) -> Result<()> {
        let counts = self.result.open()?;
        if self.doc_freq {
            counts.require_doc_freq()?;
        }
        let is_typed = self.phrases == ["-"] && std::io::stdin().is_terminal();
        if self.phrases.is_empty() && std::io::stdin().is_terminal() {
            return Err(Error::usage("there is no phrase. Give some as arguments, or give - to type one on each line"));
        }
        // This must fail before a header is printed or a line is read.
        counts.require_one_count_per_ngram()?;
        if let (true, min_count @ 2..) = (self.prefix, counts.options().min_count) {
            log::warn!(
                "this result has only the n-grams that occur at least {min_count} times, so the list lacks the others"
            );
        }
        let mut report = AnswerPrinter::new(
            &counts,
            spelling,
            self.doc_freq,
            if self.prefix { "n-gram" } else { "phrase" },
            is_typed,
        )?;
        let mut batch = PhraseBatch::default();
        if self.phrases.is_empty() || self.phrases == ["-"] {
            let mut lines = PhraseLines::new();
            while lines.fill(&mut batch)? {
                self.answer(&counts, &batch, &mut report)?;
            }
        } else {
            self.phrases.iter().for_each(|phrase| batch.add(phrase.as_encoded_bytes(), 0));
            self.answer(&counts, &batch, &mut report)?;
        }
        report.finish()
    }

    fn answer(&self, counts: &Counts, batch: &PhraseBatch, report: &mut AnswerPrinter<'_>) -> Result<()> {
        if self.prefix {
            let mut search = counts.prefix_search()?;
            for asked in batch.phrases() {
                let mut found = false;
                let outcome = search.extensions(question(&asked), |ngram, tally| {
                    found = true;
                    report.ngram(ngram, tally)
                })?;
                match outcome {
                    Err(why) => report.answer(&asked, Answer::Unknown(why))?,
                    Ok(()) if !found => report.found_nothing(&asked),
                    Ok(()) => {}
                }
            }
        } else {
            let answers = counts.lookup(&Vec::from_iter(batch.phrases().map(|asked| question(&asked))))?;
            batch.phrases().zip(answers).try_for_each(|(asked, answer)| report.answer(&asked, answer))?;
        }
        report.flush()
    }
}

/// What to ask the result. A bad line is asked as the empty phrase, which never has an answer.
fn question<'a>(asked: &Asked<'a>) -> &'a str {
    if asked.bad.is_some() { "" } else { asked.text }
}
