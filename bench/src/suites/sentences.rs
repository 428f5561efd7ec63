//! Sentence ends: against NLTK's Punkt, and where hard-wrapped text is detected. It reads `nltk_data`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::timing::Bench;
use crate::command::{Line, args};
use crate::report::page::{Target, literal};

const NOVELS: [&str; 11] = [
    "austen-emma",
    "austen-persuasion",
    "austen-sense",
    "bryant-stories",
    "burgess-busterbrown",
    "carroll-alice",
    "chesterton-ball",
    "chesterton-brown",
    "chesterton-thursday",
    "edgeworth-parents",
    "melville-moby_dick",
];

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    bench.columns = &["Text", "Measure", ">tallygram", ">Against", "Target"];
    against_punkt(bench)?;
    let corpora = PathBuf::from(std::env::var_os("NLTK_DATA").context("set NLTK_DATA to the folder of nltk_data")?);
    let corpora = corpora.join("corpora");
    for novel in NOVELS {
        against_flag(bench, novel, args![corpora.join(format!("gutenberg/{novel}.txt"))], "--unwrap", 1.0)?;
    }
    let (europarl, tweets) = (corpora.join("europarl_raw"), corpora.join("twitter_samples"));
    for (name, input) in [
        ("Wikipedia", args![bench.corpus.files]),
        ("Europarl, 11 languages", args![europarl, "--include", "ep-*"]),
        ("Tweets", args![tweets, "--include", "*.json"]),
    ] {
        against_flag(bench, name, input, "--no-unwrap", 0.1)?;
    }
    bench.method = "The texts but Wikipedia, and Punkt's models, are from `nltk_data` (conda-forge has it: set `NLTK_DATA`).\n\n\
        For F1, the sentences of each article or paragraph are joined into one line, and the ends within the lines are \
        scored against those of the corpus's makers. Ends with no `.`, `!` or `?`, such as headlines', are left out, and so are \
        lines with a character reference or a citation mark. The treebanks other than English mark no paragraphs, so each ten \
        sentences make a line, with their punctuation closed up. The rules were tuned to the training parts of the Universal \
        Treebanks, which are not scored, and to none of the other texts. Punkt's English model was trained on the Wall Street \
        Journal. `nltk_data` has no sentences that people marked in Greek, Kazakh, Russian or Turkish.\n\n\
        The other rows count all 4-grams by default, and with the flag that is right for the text."
        .into();
    Ok(())
}

fn against_punkt(bench: &mut Bench<'_>) -> Result<()> {
    let site = bench.site;
    for line in args![site.python("punkt.txt")?, "-B", site.peer("on_punkt.py"), site.program].output()?.lines() {
        let [name, ends, ours, punkt] = Vec::from_iter(line.split('\t'))[..] else {
            anyhow::bail!("not a score: {line}")
        };
        let least = punkt.parse::<f64>()?.max(if name.starts_with("English") { 0.99 } else { 0.0 });
        let target = Target::AtLeast(least).judge(ours.parse()?);
        bench.row(vec![name.into(), format!("F1 of {ends} ends"), ours.into(), format!("Punkt: {punkt}"), target]);
    }
    Ok(())
}

/// Adds by how many percent the number of 4-grams differs from that with `flag`.
fn against_flag(bench: &mut Bench<'_>, name: &str, input: Line, flag: &str, most_percent: f64) -> Result<()> {
    let count = bench.count(args![input, "-n", "4", "--format", "model", "--lossy"]);
    let (detected, told) = (bench.ngrams(&count)?, bench.ngrams(&args![count, flag])?);
    let percent = (detected - told).abs() / told * 100.0;
    let target = format!("{percent:.3}% apart, {}", Target::AtMost(most_percent).judge(percent));
    bench.row(vec![literal(name), "4-grams".into(), detected.to_string(), format!("`{flag}`: {told}"), target]);
    Ok(())
}
