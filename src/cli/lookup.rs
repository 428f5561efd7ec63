//! `tallygram lookup`

use std::io::{BufRead, BufReader, BufWriter, IsTerminal, Write};

use clap::Args;
use tallygram::{Answer, Counts, Error, Result, Scope, Tally};

use super::flags::ResultFlags;

/// Print the counts of phrases
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Lookup {
    #[command(flatten)]
    result: ResultFlags,
    /// Phrases, which are split and cased as the result's text was [default: the lines of standard input]
    #[arg(value_name = "PHRASE")]
    phrases: Vec<String>,
    /// List each n-gram that starts with the phrase
    #[arg(long)]
    prefix: bool,
    /// Add a column: how many documents hold the phrase
    #[arg(long)]
    doc_freq: bool,
}

const EXAMPLES: &str = "\
Examples:
  tallygram lookup counts 'of the' 'in a'
  tallygram lookup counts < phrases.txt
  tallygram lookup counts 'New York' --prefix

A phrase that does not occur has the count 0. In a result of --min-count 5, it has <5.";

/// Phrases that come together share the blocks that are read for them.
const PHRASES_AT_ONCE: usize = 200_000;

impl Lookup {
    pub fn run(self) -> Result<()> {
        let counts = self.result.open()?;
        if self.doc_freq && counts.options().scope != Scope::DocFreq {
            return Err(
                Error::data("it has no document frequencies. Count with --doc-freq").at(counts.folder().display())
            );
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        if !self.phrases.is_empty() && self.phrases != ["-"] {
            return self.answer(&counts, &self.phrases, &mut out);
        }
        if self.phrases.is_empty() && std::io::stdin().is_terminal() {
            return Err(Error::usage("there is no phrase. Give some, or - to type them one a line"));
        }
        let mut input = BufReader::with_capacity(1 << 20, std::io::stdin());
        let (mut phrases, mut line) = (Vec::new(), Vec::new());
        for number in 1.. {
            line.clear();
            let ended = input.read_until(b'\n', &mut line)? == 0;
            let text = str::from_utf8(&line).ok().filter(|text| !text.contains('\0'));
            let text = text.ok_or_else(|| {
                Error::data(format!("standard input:{number}: this is not UTF-8. Convert it with iconv"))
            })?;
            let lines = text.trim_start_matches('\u{FEFF}').split(['\n', '\r']);
            phrases.extend(lines.filter(|phrase| !phrase.trim().is_empty()).map(str::to_owned));
            // Whoever writes a phrase and waits for its answer gets it.
            if ended || phrases.len() >= PHRASES_AT_ONCE || (input.buffer().is_empty() && !more_is_coming()) {
                self.answer(&counts, &std::mem::take(&mut phrases), &mut out)?;
            }
            if ended {
                break;
            }
        }
        Ok(())
    }

    fn answer(&self, counts: &Counts, phrases: &[String], out: &mut impl Write) -> Result<()> {
        let mut print = |phrase: &[u8], answer: Answer| {
            out.write_all(phrase)?;
            match (answer, self.doc_freq) {
                (Answer::Counted(tally), true) => writeln!(out, "\t{}\t{}", tally.count, tally.documents())?,
                (Answer::Counted(Tally { count, .. }), false) => writeln!(out, "\t{count}")?,
                (Answer::Below(limit), true) => writeln!(out, "\t<{limit}\t<{limit}")?,
                (Answer::Below(limit), false) => writeln!(out, "\t<{limit}")?,
            }
            Ok(())
        };
        if self.prefix {
            phrases.iter().try_for_each(|phrase| {
                counts.extensions(phrase, |ngram, tally| print(ngram, Answer::Counted(tally)))
            })?;
        } else {
            for (phrase, answer) in phrases.iter().zip(counts.lookup(phrases)?) {
                print(phrase.replace(|c: char| c.is_ascii_control(), " ").as_bytes(), answer)?;
            }
        }
        Ok(out.flush()?)
    }
}

/// Whether standard input has more within a moment.
fn more_is_coming() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    poll(&mut [PollFd::new(&std::io::stdin(), PollFlags::IN)], Some(&Timespec { tv_sec: 0, tv_nsec: 2_000_000 }))
        == Ok(1)
}
