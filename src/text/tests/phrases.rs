//! A phrase is split as the text was.

use super::*;

fn phrase(options: &TextOptions, text: &str) -> String {
    match PhraseSplitter::new(options, options.fixed_layout().unwrap_or(LineLayout::Lines)).split(text).unwrap() {
        Phrase::Ngram(words) => String::from_utf8(words.to_vec()).unwrap(),
        other => format!("{other:?}"),
    }
}

#[test]
fn a_phrase_crosses_only_the_boundaries_of_its_result() {
    for (within, markers, text, expected) in [
        (Within::Sentence, false, "yes, he said", "yes he said"),
        (Within::Sentence, false, "He left. She came", "CrossesBoundary"),
        (Within::Sentence, false, "<s> He", "UncountedMarker(\"<s>\")"),
        (Within::Sentence, true, "left </s> <s> She", "CrossesBoundary"),
        (Within::Clause, false, "yes, he said", "CrossesBoundary"),
        (Within::Clause, true, "<s> (he said),", "<s> he said"),
        (Within::Document, false, "He left. She came", "He left She came"),
        (Within::Document, true, "left. She came", "left </s> <s> She came"),
        (Within::Document, true, "left </s> <s> She", "left </s> <s> She"),
    ] {
        assert_eq!(phrase(&TextOptions { within, markers, ..TextOptions::default() }, text), expected, "{within:?}");
    }
}

#[test]
fn unlisted_words_of_a_phrase_are_unknown() {
    for pretokenized in [false, true] {
        let mut options = TextOptions { pretokenized, markers: true, lowercase: true, ..TextOptions::default() };
        options.vocab = Some(WordList::new(["The", "unk"], &options).unwrap());
        assert_eq!(phrase(&options, "THE zebra"), "the <unk>");
        assert_eq!(phrase(&options, "<s> the <unk> unk </s>"), "<s> the <unk> unk </s>");
    }
}

#[test]
fn plain_phrases_are_split_as_any_other() {
    let atoms = ["a", "I", "Bc", "7", " ", " ", " ", "'", ","];
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let options = TextOptions {
            pretokenized: rng.bool(),
            tokens: rng.choice([Tokens::Words, Tokens::Unicode, Tokens::Punctuation, Tokens::Chars]).unwrap(),
            language: rng.choice(["en", "tr"]).unwrap().parse().unwrap(),
            lowercase: rng.bool(),
            ..TextOptions::default()
        };
        let text = random_text(&mut rng, &atoms, 8);
        assert_eq!(phrase(&options, &text), split_with(&options, &text).trim_end_matches(" |"), "{options:?}");
    }
}
