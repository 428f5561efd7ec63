use icu_segmenter::{SentenceSegmenter, WordSegmenter};

use super::*;

/// The sentences of `parts`, fed one after another, with `|` after each.
fn split_parts(options: &TextOptions, parts: &[&str], memory: usize) -> String {
    let mut tokenizer = Tokenizer::new(options, 3, Capacity::new(memory, usize::MAX));
    let mut tokens = Vec::new();
    let mut take = |batch: Batch<'_>| {
        tokens.extend(batch.tokens[..batch.own].iter().map(|&id| match id {
            END => "|".to_owned(),
            id => String::from_utf8(batch.vocabulary.word(id).bytes().to_vec()).unwrap(),
        }));
        Ok(())
    };
    for (number, part) in parts.iter().enumerate() {
        tokenizer.feed(part, number + 1 == parts.len(), &mut take).unwrap();
    }
    tokenizer.drain(take).unwrap();
    tokens.join(" ")
}

fn split(text: &str) -> String {
    split_parts(&TextOptions::default(), &[text], 1 << 20)
}

#[test]
fn abbreviations_and_initials_end_no_sentence() {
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
fn lower_case_is_unicodes() {
    let options = TextOptions { lowercase: true, ..TextOptions::default() };
    assert_eq!(split_parts(&options, &["ΟΔΟΣ Éa МИР. Mr. Fox"], 0), "οδος éa мир | mr fox |");
}

#[test]
fn unwrapped_text_ends_sentences_at_blank_lines() {
    let options = TextOptions { unwrap: Some(true), ..TextOptions::default() };
    let text = "Title\n \nIt was\r\nMr.\nFox.\nHe left\r\n\r\nEnd";
    assert_eq!(split_parts(&options, &[text], 0), "Title | It was Mr Fox | He left | End |");
}

fn random_text(rng: &mut fastrand::Rng, atoms: &[&str], most: usize) -> String {
    (0..rng.usize(..most)).map(|_| *rng.choice(atoms).unwrap()).collect()
}

#[test]
fn the_fast_paths_agree_with_the_segmenters_on_whole_text() {
    // Nothing here is an abbreviation, and no quotation closes after `!`, so Unicode's rules are all.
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
    for seed in 0..3000 {
        let text =
            random_text(&mut fastrand::Rng::with_seed(seed), &atoms, 60).replace("? (", "? ").replace("? \"", "? ");
        let normal = words::NFC.normalize(&text);
        let ends: Vec<_> = sentences.segment_str(&normal).collect();
        let bounds: Vec<_> = words.segment_str(&normal).collect();
        let mut expected: Vec<&str> = Vec::new();
        let mut last_end = 0;
        for pair in bounds.windows(2).filter(|pair| normal[pair[0]..pair[1]].contains(words::is_letter_or_digit)) {
            if !expected.is_empty() && ends.iter().any(|end| (last_end..=pair[0]).contains(end)) {
                expected.push("|");
            }
            expected.push(&normal[pair[0]..pair[1]]);
            last_end = pair[1];
        }
        expected.extend((!expected.is_empty()).then_some("|"));
        assert_eq!(split(&text), expected.join(" "), "seed {seed}: {text:?}");
    }
}

#[test]
fn every_short_piece_of_ascii_is_split_as_the_segmenter_splits_it() {
    let (words, mut found) = (words::Words::new(), Vec::new());
    let marks = (' '..='~').filter(char::is_ascii_punctuation).map(String::from);
    let atoms: Vec<String> = marks.chain(["", "a", "7"].map(String::from)).collect();
    for (a, b, c) in atoms
        .iter()
        .flat_map(|a| atoms.iter().map(move |b| (a, b)))
        .flat_map(|(a, b)| atoms.iter().map(move |c| (a, b, c)))
    {
        for piece in [format!("{a}{b}{c}"), format!("x{a}{b}{c}y"), format!("1{a}{b}{c}2")] {
            words.split(&piece, &mut found);
            let expected =
                words.segments(&piece).filter(|word| piece[word.clone()].contains(words::is_letter_or_digit));
            assert_eq!(found, Vec::from_iter(expected), "{piece}");
        }
    }
}

#[test]
fn a_piece_that_is_remembered_means_what_it_would_alone() {
    let atoms = ["a", "B", "The", "No", "Mr", "7", ".", ".", "!", "/", "-", "\"", ")"];
    for seed in 0..3000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let piece = random_text(&mut rng, &atoms, 7);
        let lines = [(); 4].map(|()| format!("x {piece} {}\n", random_text(&mut rng, &atoms, 3)));
        assert_eq!(split(&lines.concat()), lines.each_ref().map(|line| split(line)).join(" "), "{lines:?}");
    }
}

#[test]
fn cuts_in_the_text_and_between_batches_change_nothing() {
    let long = ["音乐，我们。".repeat(400), "x".repeat(5000), "a,".repeat(3000), "-".repeat(5000)];
    let mut atoms = [" ", " ", "\n", "\r\n", "dog", "Mr. ", "U.S. ", "The ", ". ", "12 ", "é", "!", "\""].repeat(60);
    atoms.extend(long.iter().map(String::as_str));
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = random_text(&mut rng, &atoms, 1500);
        let options = TextOptions {
            pretokenized: rng.bool(),
            lowercase: rng.bool(),
            markers: rng.bool(),
            unwrap: Some(rng.bool()),
            ..TextOptions::default()
        };
        let (mut parts, mut rest) = (Vec::new(), &text[..]);
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(rest.ceil_char_boundary(rng.usize(..900)));
            parts.push(part);
        }
        assert!(split_parts(&options, &parts, 0) == split_parts(&options, &[&text], 1 << 24), "seed {seed}");
    }
}
