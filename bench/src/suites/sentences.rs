//! Sentence ends compared with NLTK's Punkt, and the detection of hard-wrapped text. It needs `nltk_data`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::timing::Bench;
use crate::command::{CommandLine, args};
use crate::report::page::{Target, escape_markdown};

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
    bench.method = "Punkt and all texts except Wikipedia are from `nltk_data` (conda-forge has it: set `NLTK_DATA`).\n\
     \n\
     For F1, the sentences of each article or paragraph are joined into one line. The sentence ends that \
     are found within the lines are compared with those that the makers of the corpus marked. Ends with \
     no `.`, `!` or `?`, such as those of headlines, are excluded, and so are lines with a character \
     reference or a citation mark. The treebanks in languages other than English mark no paragraphs, so \
     every ten sentences make a line, with the spaces before punctuation removed. The rules were tuned on \
     the training sets of the Universal Treebanks, which are not scored, and on none of the other texts. \
     Punkt was trained for English on the Wall Street Journal. `nltk_data` has no sentences that people \
     marked in Greek, Kazakh, Russian or Turkish.\n\
     \n\
     The other rows count all 4-grams twice: with the default detection, and with the flag that is \
     correct for the text."
        .into();
    Ok(())
}

fn against_punkt(bench: &mut Bench<'_>) -> Result<()> {
    let env = bench.env;
    for line in args![env.python("punkt.txt")?, "-B", env.peer("on_punkt.py"), env.program].output()?.lines() {
        let [name, ends, ours, punkt] = Vec::from_iter(line.split('\t'))[..] else {
            anyhow::bail!("not a score: {line}")
        };
        let least = punkt.parse::<f64>()?.max(if name.starts_with("English") { 0.99 } else { 0.0 });
        let target = Target::AtLeast(least).verdict(ours.parse()?);
        bench.row(vec![name.into(), format!("F1 of {ends} ends"), ours.into(), format!("Punkt: {punkt}"), target]);
    }
    Ok(())
}

/// Adds a row with the difference in percent between the number of 4-grams by default and with `flag`.
fn against_flag(bench: &mut Bench<'_>, name: &str, input: CommandLine, flag: &str, most_percent: f64) -> Result<()> {
    let count = bench.count(args![input, "-n", "4", "--format", "model", "--lossy"]);
    let (detected, with_flag) = (bench.ngrams(&count)?, bench.ngrams(&args![count, flag])?);
    let percent = (detected - with_flag).abs() / with_flag * 100.0;
    let target = format!("{percent:.3}% apart, {}", Target::AtMost(most_percent).verdict(percent));
    bench.row(vec![
        escape_markdown(name),
        "4-grams".into(),
        detected.to_string(),
        format!("`{flag}`: {with_flag}"),
        target,
    ]);
    Ok(())
}
