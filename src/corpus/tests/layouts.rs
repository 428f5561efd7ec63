//! Each document has one layout, which its start decides, wherever the file is cut.

use super::*;

/// Prose that is wrapped at 70 columns, or has a paragraph on each line.
fn prose(rng: &mut fastrand::Rng, paragraphs: usize, is_wrapped: bool) -> String {
    let mut text = String::new();
    for _ in 0..paragraphs {
        let mut column = 0;
        for number in 0..rng.usize(40..90) {
            let word = rng.choice(["the", "ferry", "harbour", "waits", "and", "slowly", "of", "evening"]).unwrap();
            if is_wrapped && column + word.len() >= 70 {
                text.push('\n');
                column = 0;
            }
            text.extend([
                if number == 0 {
                    "A "
                } else if column > 0 {
                    " "
                } else {
                    ""
                },
                word,
            ]);
            column += word.len() + 1;
        }
        text.push_str(if is_wrapped { ".\n\n" } else { ".\n" });
    }
    text
}

/// The lines or paragraphs of a text, whichever no sentence crosses in this layout.
fn passages(text: &str, layout: LineLayout) -> Vec<String> {
    let text = text.replace(if layout == LineLayout::Wrapped { "\n\n" } else { "\n" }, "\x0C");
    let words = |passage: &str| passage.split_whitespace().collect::<Vec<_>>().join(" ");
    text.split('\x0C').map(words).filter(|passage| !passage.is_empty()).collect()
}

#[test]
fn the_start_of_a_document_decides_its_layout_wherever_it_is_cut() {
    let (text_options, mut all_wrapped) = (TextOptions::default(), 0);
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut document = || {
            let [start, rest] = [8, 20]
                .map(|most| (rng.usize(..most), rng.bool()))
                .map(|(size, is_wrapped)| prose(&mut fastrand::Rng::with_seed(seed), size, is_wrapped));
            start + &rest + "The end.\n"
        };
        let documents: Vec<_> = (0..if seed % 3 == 0 { 1 } else { 4 }).map(|_| document()).collect();
        let (name, text): (_, String) = match seed % 3 {
            0 => ("a.txt", documents.concat()),
            1 => ("wiki_00", documents.iter().map(|text| format!("<doc id=\"1\">\n{text}</doc>\n")).collect()),
            _ => {
                ("a.jsonl", documents.iter().map(|text| format!("{}\n", serde_json::json!({ "text": text }))).collect())
            }
        };
        let (bytes, corpus) =
            (encode(&mut rng, &text), Corpus::new(&ReadOptions::default(), &text_options, rng.bool()));
        let found = collect(&mut rng, name, &bytes, corpus.unwrap()).unwrap();
        assert_eq!(found.documents.len(), documents.len(), "seed {seed}");
        let mut wrapped = 0;
        for (found, text) in found.documents.iter().zip(&documents) {
            let layout = text_options.layout_of(&text.as_bytes()[..text.len().min(SAMPLE_BYTES)]);
            assert!(found.layouts.iter().all(|&found| found == layout), "seed {seed}");
            assert_eq!(passages(&found.text, layout), passages(text, layout), "seed {seed}");
            wrapped += u64::from(layout == LineLayout::Wrapped);
        }
        assert_eq!(found.totals.get("unwrapped_documents"), wrapped, "seed {seed}");
        all_wrapped += wrapped;
    }
    assert!((100..800).contains(&all_wrapped), "the test needs both layouts, but {all_wrapped} are wrapped");
}

#[test]
fn one_large_document_is_shared_among_threads() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (start, is_wrapped) in [("", false), ("", true), ("<doc id=\"1\">\n", false), ("<doc id=\"1\">\n", true)] {
        let text = start.to_owned() + &prose(&mut rng, 200, is_wrapped);
        let corpus = Corpus::new(&ReadOptions::default(), &TextOptions::default(), false).unwrap();
        assert!(collect(&mut rng, "a", text.as_bytes(), corpus).unwrap().independent_chunks > 100, "{start}");
    }
}

#[test]
fn a_line_of_plain_text_that_looks_like_a_tag_does_not_end_a_paragraph() {
    let text = "one two\n<doc three\n".repeat(500);
    let mut rng = fastrand::Rng::with_seed(0);
    let unwrap = TextOptions { unwrap: Some(true), ..TextOptions::default() };
    let corpus = Corpus::new(&ReadOptions::default(), &unwrap, false).unwrap();
    let found = collect(&mut rng, "a.txt", text.as_bytes(), corpus).unwrap();
    assert_eq!(passages(&found.documents[0].text, LineLayout::Wrapped), passages(&text, LineLayout::Wrapped));
}
