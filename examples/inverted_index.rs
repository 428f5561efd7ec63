//! Lists the documents of each word: `inverted_index INPUT... -o DIR`
//!
//! The lines are `word<TAB>document<TAB>count`. Words end at white space and ASCII punctuation,
//! and are put in lower case.

use std::io::Write;
use std::process::ExitCode;

use tallygram::mapreduce::{self, Files, Step};

fn main() -> ExitCode {
    mapreduce::main(|flow, Files { inputs }| {
        let index = Step::<String, String>::documents(|line, out| {
            let text = line.text().to_lowercase();
            let mut words =
                text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation()).filter(|word| !word.is_empty());
            words.try_for_each(|word| out.emit(word, line.document().to_owned()))
        })
        .reduce(|word, documents, out| {
            // "the" is in every document, but they come as a stream.
            for (document, count) in documents.distinct() {
                writeln!(out, "{word}\t{document}\t{count}")?;
            }
            Ok(())
        });
        Ok(flow.finish(index, &inputs)?)
    })
}
