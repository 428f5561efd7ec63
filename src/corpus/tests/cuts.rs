//! Random documents in each form come back as they were written.

use super::*;

fn random_documents(rng: &mut fastrand::Rng, newline: &str) -> Vec<(String, String)> {
    let atoms = ["word ", "é", "語", "😀", "\"", ",", "\t", "x<doc ", "</doc>x", "\\", newline];
    let text =
        |rng: &mut fastrand::Rng| (0..rng.choice([0, 5, 200]).unwrap()).map(|_| rng.choice(atoms).unwrap()).collect();
    (0..rng.usize(1..8)).map(|number| (format!("A & \"{number}\""), text(rng))).collect()
}

#[test]
fn every_form_gives_its_documents_wherever_it_is_cut() {
    for seed in 0..600 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let newline = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let mut documents = random_documents(&mut rng, newline);
        let mut options = ReadOptions::default();
        let quote = |field: &str| format!("\"{}\"", field.replace('"', "\"\""));
        let (name, mut lines): (_, Vec<_>) = match seed % 6 {
            0 => (
                "wiki_00",
                documents
                    .iter()
                    .flat_map(|(name, text)| [opening_line(name), text.clone(), CLOSING_LINE.into()])
                    .collect(),
            ),
            1 => (
                "a.JSONL",
                documents
                    .iter()
                    .map(|(id, text)| serde_json::json!({"id": id, "text": text, "n": [1]}).to_string())
                    .collect(),
            ),
            2 | 3 => {
                let (name, delimiter) = ("a.csv", if seed % 6 == 2 { "," } else { "\t" });
                options.delimiter = delimiter.parse().ok();
                let rows = documents.iter().map(|(id, text)| [quote(id), quote(text)].join(delimiter));
                (name, [["id", "text"].join(delimiter)].into_iter().chain(rows).collect())
            }
            4 => {
                documents = vec![("a.txt".into(), documents.into_iter().map(|(_, text)| text).collect())];
                ("a.txt", vec![documents[0].1.clone()])
            }
            _ => {
                options.doc_per_line = true;
                documents = documents
                    .iter()
                    .zip(1..)
                    .map(|((_, text), line)| (format!("a.txt:{line}"), text.replace(newline, "") + "."))
                    .collect();
                ("a.txt", documents.iter().map(|(_, text)| text.clone()).collect())
            }
        };
        lines.extend(rng.bool().then(String::new));
        let bytes = encode(&mut rng, &lines.join(newline));
        let expected: Vec<_> = documents.into_iter().map(|(name, text)| (name, tidy(&text))).collect();
        let whole = rng.bool();
        assert_eq!(read(&mut rng, name, &bytes, &options, whole).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn an_error_names_its_line_wherever_the_file_is_cut() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let newline = rng.choice(["\n", "\r\n", "\r"]).unwrap();
        let (name, first, line) = rng
            .choice([
                ("a.txt", "one", "some words"),
                ("a.txt", "<doc id=\"1\">", "some words"),
                ("a.csv", "text", "\"some words\""),
                ("a.jsonl", "", "{\"text\": \"some\\nwords\"}"),
                ("a.json", "[", "{\"text\": \"some\\nwords\"},"),
                ("a.html", "<html>", "<p>some words"),
                ("a.xml", "<a>", "<p>some words</p>"),
                ("a.srt", "00:01,000 --> 00:02,000", "some words"),
                ("a.vert", "<s>", "some\tNN"),
                ("a.conllu", "# newdoc", "1\tsome\t_\t_\t_\t_\t_\t_\t_\t_"),
            ])
            .unwrap();
        let bad = rng.usize(2..80);
        let lines = (2..80).map(|number| if number == bad { line.replace("some", "\x01") } else { line.into() });
        let last = (name == "a.json").then(|| "]".to_owned());
        let text = [first.to_owned()].into_iter().chain(lines).chain(last).collect::<Vec<_>>().join(newline);
        let bytes: Vec<_> = text.bytes().map(|byte| if byte == 1 { 0xE9 } else { byte }).collect();
        let error = read(&mut rng, name, &bytes, &ReadOptions::default(), false).unwrap_err().to_string();
        assert!(error.contains(&format!("{name}:{bad}: these bytes are not UTF-8")), "seed {seed}: {error}");
    }
}

/// Random sentences whose words contain the characters that are special in some form.
fn random_sentences(rng: &mut fastrand::Rng, most: usize) -> Vec<Vec<String>> {
    let atoms = ["w", "é", "語", "😀", "\"", "\\", "<", ">", "&", "]", "}", ",", "#", "1", "&amp;", "-->"];
    let word =
        |rng: &mut fastrand::Rng| (0..rng.usize(..4)).fold("a".to_owned(), |word, _| word + rng.choice(atoms).unwrap());
    (0..rng.usize(1..most)).map(|_| (0..rng.usize(1..12)).map(|_| word(rng)).collect()).collect()
}

fn escaped(word: &str) -> String {
    word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&#62;")
}

/// Puts some of the words, or their ends, into an inline element.
fn with_styles(rng: &mut fastrand::Rng, sentence: &[String], tag: &str) -> String {
    let styled = |word: &String| match rng.u8(..6) {
        0 => format!("<{tag}>{}</{tag}>", escaped(word)),
        1 => format!("a<{tag}>{}</{tag}>", escaped(&word[1..])),
        _ => escaped(word),
    };
    sentence.iter().map(styled).collect::<Vec<_>>().join(" ")
}

/// One document in the form that the `extension` names, with LF for line ends.
fn written(rng: &mut fastrand::Rng, extension: &str, name: &str, sentences: &[Vec<String>]) -> String {
    let plain = sentences.iter().map(|words| words.join(" ") + "\n").collect::<String>();
    let mut each = |write: &dyn Fn(&mut fastrand::Rng, usize, &[String]) -> String| -> String {
        sentences.iter().enumerate().map(|(number, words)| write(rng, number, words)).collect()
    };
    let cue = |rng: &mut fastrand::Rng, number: usize, words: &[String]| {
        format!("{number}\n{number}:00.000 --> {number}:02.000\n{}\n\n", with_styles(rng, words, "i"))
    };
    match extension {
        "json" => format!("{:#}\n", serde_json::json!({"id": name, "n": [1, {"a": "]"}], "text": plain})),
        "wet" => format!(
            "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {name}\r\nContent-Length: {}\r\n\r\n{plain}\r\n\r\n",
            plain.len()
        ),
        "wiki" => format!("<doc id=\"{name}\">{}</doc>{}", plain.trim_end(), rng.choice(["", " ", "\n"]).unwrap()),
        "conllu" => {
            let line = |(at, word): (usize, &String)| format!("{}\t{word}\t_\t_\t_\t_\t0\t_\t_\t_\n", at + 1);
            format!(
                "# newdoc id = {name}\n{}",
                each(&|_, _, words| format!("# x\n{}\n", words.iter().enumerate().map(line).collect::<String>()))
            )
        }
        "vert" => {
            let line = |word: &String| format!("{}\tX\n<g/>\n", escaped(word));
            format!(
                "<doc id=\"{name}\">\n{}</doc>\n",
                each(&|_, _, words| format!("<s>\n{}</s>\n", words.iter().map(line).collect::<String>()))
            )
        }
        "html" => format!(
            "<html><script>a<b</script>{}",
            each(&|rng, _, words| format!("<p>\n{}", with_styles(rng, words, "b")))
        ),
        "xml" => {
            format!("<r>{}</r>", each(&|rng, _, words| format!("<p>{}\n<y/> </p>", with_styles(rng, words, "hi"))))
        }
        "srt" => each(&cue),
        _ => format!("WEBVTT\n\nNOTE no text\n\n{}", each(&cue)),
    }
}

#[test]
fn markup_and_treebanks_give_their_sentences_wherever_they_are_cut() {
    let forms = ["json", "wet", "wiki", "conllu", "vert", "html", "xml", "srt", "vtt"];
    for (seed, extension) in (0..540).zip(forms.into_iter().cycle()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Half of the files have no extension, and are detected by their content.
        let file = if rng.bool() { format!("a.{extension}") } else { "a".to_owned() };
        let names = match forms[5..].contains(&extension) {
            true => vec![file.clone()],
            false => (0..rng.usize(1..6)).map(|number| format!("d{number}")).collect(),
        };
        // Some files are larger than the buffers of their parsers.
        let most = if seed % 10 == 0 { 3000 } else { 30 };
        let documents: Vec<_> = names.into_iter().map(|name| (name, random_sentences(&mut rng, most))).collect();
        let texts: Vec<_> = documents.iter().map(|(name, text)| written(&mut rng, extension, name, text)).collect();
        let text = if extension == "json" && rng.bool() { format!("[{}]", texts.join(",")) } else { texts.concat() };
        let text =
            if extension == "wet" { text } else { text.replace('\n', rng.choice(["\n", "\r\n", "\r"]).unwrap()) };
        let bytes = if extension == "wet" { text.into_bytes() } else { encode(&mut rng, &text) };
        let lines =
            |sentences: Vec<Vec<String>>| sentences.iter().map(|words| words.join(" ")).collect::<Vec<_>>().join("|");
        let expected: Vec<_> = documents.into_iter().map(|(name, sentences)| (name, lines(sentences))).collect();
        let (options, whole) =
            (on_bad_input(rng.choice([BadInput::Stop, BadInput::Replace, BadInput::Skip]).unwrap()), rng.bool());
        assert!(read(&mut rng, &file, &bytes, &options, whole).unwrap() == expected, "seed {seed}, {extension}");
    }
}

#[test]
fn a_file_that_is_cut_off_inside_a_record_is_an_error() {
    let mut rng = fastrand::Rng::with_seed(0);
    for extension in ["json", "wet", "xml"] {
        let sentences = random_sentences(&mut rng, 3);
        let text = written(&mut rng, extension, "d", &sentences);
        // The line ends after a record are not part of it, but one before them is part of WET's text.
        for size in 2..text.trim_end().len() {
            let found =
                read(&mut rng, &format!("a.{extension}"), &text.as_bytes()[..size], &ReadOptions::default(), false);
            assert!(found.is_err(), "{extension} of {size} bytes");
        }
    }
}
