//! Nothing depends on where text is cut, where batches end, or what was split before.

use super::*;

/// Bits of text that trigger each rule, for any kind of token.
const ATOMS: &str = " | | | | | |\n|\n|\r\n|\n\n|dog|dogs|Mr. |U.S. |The |. |.|12|é|!|?|\"|'|’|, |;|(|)|-|—|_|l'|İ|ﬁ|&amp;|&#10;|&|\
    \u{AD}|\u{AD}\n|&shy;\n|\u{200E}|\u{200B}|\u{200D}|\u{A0}|\u{301}|[4]|.[4, 5]| [6]|[|]| »|…|#|@|C++|www.|http://|a.org/|a@b.de|\
    😀|ℹ️|1️⃣|\u{20E3}|音乐|喜\n|欢|\n欢|。|།";

fn random_options(rng: &mut fastrand::Rng) -> TextOptions {
    let options = TextOptions {
        pretokenized: rng.u8(..6) == 0,
        tokens: rng.choice([Tokens::Words, Tokens::Unicode, Tokens::Punctuation, Tokens::Chars]).unwrap(),
        within: rng.choice([Within::Clause, Within::Sentence, Within::Document]).unwrap(),
        language: rng.choice(["en", "en", "fr", "de", "el", "tr"]).unwrap().parse().unwrap(),
        lowercase: rng.bool(),
        markers: rng.bool(),
        ..TextOptions::default()
    };
    let vocab = (rng.u8(..4) == 0).then(|| WordList::new(["dog", "The", "d", "é", ","], &options).unwrap());
    TextOptions { vocab, ..options }
}

fn random_layout(rng: &mut fastrand::Rng) -> LineLayout {
    rng.choice([LineLayout::Lines, LineLayout::Lines, LineLayout::Wrapped, LineLayout::Wrapped, LineLayout::Tokenized])
        .unwrap()
}

#[test]
fn cuts_in_the_text_and_between_batches_change_nothing() {
    let long = [
        "音乐，我们。".repeat(400),
        "x".repeat(5000),
        "a,".repeat(3000),
        "-".repeat(5000),
        "a\u{AD}\n".repeat(200),
        "欢音乐我们喜 \r\n ".repeat(300),
    ];
    let mut atoms = Vec::from_iter(ATOMS.split('|')).repeat(40);
    atoms.extend(long.iter().map(String::as_str));
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let options = random_options(&mut rng);
        let documents = [(); 3].map(|()| (random_text(&mut rng, &atoms, 1200), random_layout(&mut rng)));
        let mut parts = Vec::new();
        for (text, layout) in &documents {
            let (mut rest, most) = (&text[..], rng.choice([3, 100, 2000]).unwrap());
            while !rest.is_empty() {
                let part;
                (part, rest) = rest.split_at(rest.ceil_char_boundary(rng.usize(..most)));
                parts.push((part, *layout, rest.is_empty()));
            }
        }
        let whole = documents.iter().map(|(text, layout)| split_texts(&options, &[(text, *layout, true)], 1 << 24));
        let whole = Vec::from_iter(whole.filter(|spans| !spans.is_empty())).join(" ");
        let memory = rng.choice([0, 30_000, 1 << 20]).unwrap();
        assert!(split_texts(&options, &parts, memory) == whole, "seed {seed}: {options:?}");
    }
}

#[test]
fn a_cached_piece_is_split_as_it_would_be_without_the_cache() {
    let mut atoms = Vec::from_iter(ATOMS.split('|'));
    atoms.extend(["a", "B", "No", "Mr", "7", ".", ".", ".", "/", "5]"]);
    for seed in 0..3000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (options, piece) = (random_options(&mut rng), random_text(&mut rng, &atoms, 6));
        let texts = [(); 4].map(|()| {
            let space = rng.choice([" ", " ", "\n"]).unwrap();
            (format!("x {piece}{space}{}", random_text(&mut rng, &atoms, 4)), random_layout(&mut rng))
        });
        let texts = texts.each_ref().map(|(text, layout)| (&text[..], *layout, true));
        let alone = texts.map(|text| split_texts(&options, &[text], 0)).join(" ");
        assert_eq!(split_texts(&options, &texts, 1 << 20), alone, "{texts:?}: {options:?}");
    }
}

#[test]
fn the_kind_of_span_does_not_change_the_tokens() {
    let atoms = Vec::from_iter(ATOMS.split('|'));
    for seed in 0..1000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (options, text) = (random_options(&mut rng), random_text(&mut rng, &atoms, 60));
        let [clauses, sentences, document] = [Within::Clause, Within::Sentence, Within::Document].map(|within| {
            let spans = split_with(&TextOptions { within, ..options.clone() }, &text);
            spans.replace(" |", "").replace(" ▁", "")
        });
        assert_eq!((&clauses, &document), (&sentences, &sentences), "{text:?}: {options:?}");
    }
}
