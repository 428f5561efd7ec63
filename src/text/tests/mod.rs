use icu_segmenter::{SentenceSegmenter, WordSegmenter};

use super::*;

mod cuts;
mod phrases;
mod wrapping;

/// The spans of some texts, each with its layout and whether it is complete, with `|` after each span.
/// A complete text ends its document.
fn split_texts(options: &TextOptions, texts: &[(&str, LineLayout, bool)], memory: usize) -> String {
    let mut tokenizer = Tokenizer::new(options, 3, BatchCapacity::new(memory, usize::MAX));
    let mut tokens = Vec::new();
    let mut take = |batch: Batch<'_>| {
        tokens.extend(batch.tokens[..batch.own].iter().map(|&id| match id {
            END => "|".to_owned(),
            id => String::from_utf8(batch.vocabulary.word(id).bytes().to_vec()).unwrap(),
        }));
        Ok(())
    };
    for &(text, layout, complete) in texts {
        tokenizer.feed(text, layout, complete, &mut take).unwrap();
        if complete {
            tokenizer.end_document();
        }
    }
    tokenizer.drain(take).unwrap();
    tokens.join(" ")
}

fn split_with(options: &TextOptions, text: &str) -> String {
    split_texts(options, &[(text, options.fixed_layout().unwrap_or(LineLayout::Lines), true)], 1 << 20)
}

fn split(text: &str) -> String {
    split_with(&TextOptions::default(), text)
}

#[test]
fn abbreviations_and_initials_do_not_end_a_sentence() {
    for (text, expected) in [
        ("Mr. Fox met J. K. Rowling.", "Mr Fox met J K Rowling |"),
        ("George W. Bush and the U.S. Senate", "George W Bush and the U.S Senate |"),
        ("Acme Corp. said it, e.g. Paris, costs 3.50 now.", "Acme Corp said it e.g Paris costs 3.50 now |"),
        ("See No. 5 In Fig. 3 Now", "See No 5 In Fig 3 Now |"),
        ("J. A. Smith wrote the .NET part", "J A Smith wrote the NET part |"),
        ("\"Stop!\" he said.", "Stop he said |"),
    ] {
        assert_eq!(split(text), expected);
    }
}

#[test]
fn sentences_end_where_a_reader_ends_them() {
    for (text, expected) in [
        ("\"Stop.\" He left.", "Stop | He left |"),
        ("It is in the U.S. The rest is not.", "It is in the U.S | The rest is not |"),
        ("I said no. Nobody came! Why?", "I said no | Nobody came | Why |"),
        ("one\ntwo\r\nthree\rfour\u{2028}five", "one | two | three | four | five |"),
    ] {
        assert_eq!(split(text), expected);
    }
}

#[test]
fn other_scripts_are_split_into_words() {
    for (text, expected) in [
        ("हिन्दी भाषा। यह है", "हिन्दी भाषा | यह है |"),
        ("كَتَبَ الوَلَدُ", "كَتَبَ الوَلَدُ |"),
        ("我们喜欢音乐。今天下雨", "我们 喜欢 音乐 | 今天 下雨 |"),
        ("東京に行く", "東京 に 行く |"),
        ("ภาษาไทย", "ภาษา ไทย |"),
        ("10\u{A0}km 10\u{202F}km 10\u{2007}km", "10 km 10 km 10 km |"),
        ("caf\u{E9} cafe\u{301}", "caf\u{E9} caf\u{E9} |"),
    ] {
        assert_eq!(split(text), expected);
    }
}

#[test]
fn lower_case_follows_unicode() {
    let options = TextOptions { lowercase: true, ..TextOptions::default() };
    assert_eq!(split_with(&options, "ΟΔΟΣ Éa МИР. Mr. Fox"), "οδος éa мир | mr fox |");
}

#[test]
fn unwrapped_text_ends_sentences_at_blank_lines() {
    let options = TextOptions { unwrap: Some(true), ..TextOptions::default() };
    let text = "Title\n \nIt was\r\nMr.\nFox.\nHe left\r\n\r\nEnd";
    assert_eq!(split_with(&options, text), "Title | It was Mr Fox | He left | End |");
}

fn random_text(rng: &mut fastrand::Rng, atoms: &[&str], most: usize) -> String {
    (0..rng.usize(..most)).map(|_| *rng.choice(atoms).unwrap()).collect()
}

#[test]
fn the_fast_paths_agree_with_the_segmenters_on_whole_text() {
    // Nothing here is an abbreviation, and no quotation closes after `!`, so only Unicode's rules apply.
    let atoms = [
        " ",
        " ",
        " ",
        " ",
        " ",
        "\n",
        "\t",
        "dog",
        "Cat",
        "мир",
        "Да",
        "12",
        "ée",
        "e\u{301}e",
        "dog. ",
        "Cat.",
        "12.",
        ", ",
        ",",
        "-",
        "dog'",
        "_dog",
        ":",
        "dog? ",
        " (",
        "dog)",
        "dog\"",
        "dog.\" ",
        "dog). ",
        "\u{A0}",
        "音乐",
        "音乐。",
        "भाषा",
    ];
    let (words, sentences) =
        (WordSegmenter::new_dictionary(Default::default()), SentenceSegmenter::new(Default::default()));
    let unicode = TextOptions { tokens: Tokens::Unicode, ..TextOptions::default() };
    for seed in 0..3000 {
        let text =
            random_text(&mut fastrand::Rng::with_seed(seed), &atoms, 60).replace("? (", "? ").replace("? \"", "? ");
        let normal = normalize::NFC.normalize(&text);
        let ends: Vec<_> = sentences.segment_str(&normal).collect();
        let bounds: Vec<_> = words.segment_str(&normal).collect();
        let mut expected: Vec<&str> = Vec::new();
        let mut last_end = 0;
        for pair in bounds.windows(2).filter(|pair| normal[pair[0]..pair[1]].contains(segmenter::is_letter_or_digit)) {
            if !expected.is_empty() && ends.iter().any(|end| (last_end..=pair[0]).contains(end)) {
                expected.push("|");
            }
            expected.push(&normal[pair[0]..pair[1]]);
            last_end = pair[1];
        }
        expected.extend((!expected.is_empty()).then_some("|"));
        assert_eq!(split_with(&unicode, &text), expected.join(" "), "seed {seed}: {text:?}");
    }
}

#[test]
fn every_short_piece_of_ascii_is_split_as_the_segmenter_splits_it() {
    let (words, mut found) = (segmenter::Segmenter::new(), Vec::new());
    let marks = (' '..='~').filter(char::is_ascii_punctuation).map(String::from);
    let atoms: Vec<String> = marks.chain(["", "a", "7"].map(String::from)).collect();
    for (a, b, c) in atoms
        .iter()
        .flat_map(|a| atoms.iter().map(move |b| (a, b)))
        .flat_map(|(a, b)| atoms.iter().map(move |c| (a, b, c)))
    {
        for piece in [format!("{a}{b}{c}"), format!("x{a}{b}{c}y"), format!("1{a}{b}{c}2")] {
            found.clear();
            words.words(&piece, |word| found.push(word));
            let expected =
                words.segments(&piece).filter(|word| piece[word.clone()].contains(segmenter::is_letter_or_digit));
            assert_eq!(found, Vec::from_iter(expected), "{piece}");
        }
    }
}

#[test]
fn each_language_file_has_only_known_sections_and_settings() {
    let sections = ["settings", "titles", "abbreviations", "before-numbers", "openers", "elisions", "sentence-marks"];
    let settings = ["capitalize", "ordinals", "number-or-dash-starts", "lower-case-starts"];
    assert!(Language::all().count() >= 11);
    for language in Language::all() {
        let path = format!("{}/src/text/languages/{language}.txt", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap();
        assert!(normalize::NFC.is_normalized(&text), "{language}");
        for header in text.lines().filter(|line| line.starts_with('[')) {
            assert!(sections.contains(&header.trim_matches(['[', ']'])), "{language}: {header}");
        }
        assert!(language.section("settings").all(|setting| settings.contains(&setting)), "{language}");
        let options = TextOptions { language, ..TextOptions::default() };
        for title in language.section("titles") {
            assert_eq!(split_with(&options, &format!("{title}. Xy")), format!("{title} Xy |"), "{language}");
        }
    }
}

#[test]
fn options_that_have_no_effect_do_not_count_as_a_difference() {
    let stored = r#"{"pretokenized": true, "lowercase": true, "markers": false, "unwrap": false, "abbreviations": []}"#;
    let stored: TextOptions = serde_json::from_str(stored).unwrap();
    let today = TextOptions { pretokenized: true, lowercase: true, ..TextOptions::default() };
    let in_language = |tag: &str| TextOptions { language: tag.parse().unwrap(), ..today.clone() };
    assert_eq!(stored.flags(), ["--pretokenized", "--lowercase"]);
    assert_eq!(stored.difference(&today), None);
    assert_eq!(stored.difference(&in_language("de")), None);
    assert_eq!(stored.difference(&in_language("tr")), Some("--language"));
    let running = TextOptions { pretokenized: false, ..stored };
    assert_eq!(running.flags(), ["--tokens unicode", "--lowercase", "--no-unwrap"]);
}
